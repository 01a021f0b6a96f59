package engine

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"trolley/internal/engine/history"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/backend"
	"trolley/internal/generate/forecast"
	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A Plan is what a study has still to ask, and what the user should know first.
type Plan struct {
	forecast.Forecast
	Undecidable []string      // a sentence for each claim that the design cannot decide
	Warnings    []string      // from ingest and the protocol
	Preview     []llm.Message // one prompt, if the study offers it
	Missing     []string      // parts of the journal
	Unused      []Leftover    // one for each real model, if any has calls to make
	Moved       []Moved       // recorded calls whose prompts would be asked again
	Imported    bool          // imported tables take the place of calls
	Recipe      stage.Recipe  // what ingest and the protocol read
}

// A Leftover is a model's recorded calls that the design has no use for.
type Leftover struct {
	Model params.Model
	All   int
	New   int      // those that had a use when the model was last asked
	Why   []string // what has changed since
}

// String warns of the new ones.
func (l Leftover) String() string {
	why := "the design differs from the one that they were made for"
	if len(l.Why) > 0 {
		why = words.Clip(strings.Join(l.Why, "; "), 600)
	}
	return fmt.Sprintf("%s of %s will go unused, while new ones are made: %s. Undoing that brings them back",
		words.Count(l.New, "recorded call"), l.Model.Name, why)
}

// Plan rehearses a study's protocol, to say what it has still to ask. It makes no call,
// takes no lock and changes no file, so it can run beside a run.
func (e *Engine) Plan(ctx context.Context, s Study) (plan Plan, err error) {
	sources, err := e.ingestInMemory(s)
	plan.Imported, plan.Recipe = sources.imported, stage.RecipeOf(sources.read)
	if err != nil || sources.imported {
		return plan, err
	}
	// These are listed first, since a call that another process adds from now on may be unknown to the rehearsal.
	h, missing, err := e.History(s.Name)
	if err != nil {
		return plan, err
	}
	unused, err := e.recordedCalls(s, h)
	if err != nil {
		return plan, e.failed(s, stage.Generate, err)
	}
	mayHaveMoved := len(unused) > 0 || len(e.orphans(h)) > 0
	wanted := newWantedCalls()
	var observing sync.Mutex
	scope := e.silent().inMemory(s, sources.tables)
	config := scope.SessionConfig(s.Name)
	config.Observe = func(replayed backend.Result, err error) {
		observing.Lock()
		defer observing.Unlock()
		if err == nil {
			delete(unused, replayed.Key())
		} else if mayHaveMoved {
			wanted.add(replayed.Call)
		}
	}
	session, err := ask.Rehearse(config)
	if err != nil {
		return plan, e.failed(s, stage.Generate, err)
	}
	if err = scope.protocol(ctx, session); err == nil {
		plan.Forecast, err = session.Forecast()
	}
	if err == nil && s.Undecidable != nil {
		plan.Undecidable, err = s.Undecidable(ctx, scope, session)
	}
	if err := errors.Join(err, session.Close()); err != nil {
		return plan, e.failed(s, stage.Generate, err)
	}
	plan.Warnings, plan.Preview = slices.Concat(sources.warnings, scope.warnings), scope.Preview
	plan.Recipe = stage.RecipeOf(scope.Work.SoFar(), sources.read)
	plan.Missing = missing
	if plan.Unused, err = e.leftovers(s, h, plan.Models, unused); err != nil {
		return plan, err
	}
	plan.Moved, err = e.moved(s, h, wanted, plan.Unused, unused)
	return plan, err
}

// recordedCalls returns the id of the model behind each usable reply that this run bought,
// by the call's key. What another run bought is that run's to use.
func (e *Engine) recordedCalls(s Study, h *history.History) (map[string]string, error) {
	models := map[string]string{}
	err := journal.Summarise(e.Dir.Path(workspace.Runs(s.Name)), func(r journal.Summary) {
		if !r.Void && h.Buyer(filepath.ToSlash(r.Segment)) == e.Outputs.Variant() {
			models[r.Key] = r.Provider + "/" + r.Model
		}
	})
	return models, err
}

func (e *Engine) leftovers(s Study, h *history.History, estimates []forecast.Estimate, unused map[string]string) (all []Leftover, err error) {
	hasCalls := func(e forecast.Estimate) bool { return !e.Model.Simulated() && e.High.Calls > 0 }
	if !slices.ContainsFunc(estimates, hasCalls) {
		return nil, nil
	}
	for _, estimate := range estimates {
		m := estimate.Model
		if !m.Simulated() && !slices.ContainsFunc(all, func(l Leftover) bool { return l.Model.ID() == m.ID() }) {
			all = append(all, Leftover{Model: m})
		}
	}
	unusedByModel := map[string]int{}
	for _, model := range unused {
		unusedByModel[model]++
	}
	for i := range all {
		l := &all[i]
		basis, known := h.Bases[history.BasisKey(e.Outputs.Variant(), l.Model.ID())]
		l.All = unusedByModel[l.Model.ID()]
		l.New = max(0, l.All-basis.Unused)
		if l.New == 0 {
			continue
		}
		if !known {
			if basis, err = e.lastBasis(s); err != nil {
				return nil, err
			}
		}
		changes, err := e.Changes(&stage.Record{Program: e.Program, Params: basis.Params, Inputs: basis.Inputs})
		if err != nil {
			return nil, err
		}
		l.Why = lists.Map(changes, reasonOf)
	}
	return all, nil
}
