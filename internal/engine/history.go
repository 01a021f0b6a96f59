package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/internal/engine/history"
	"trolley/internal/engine/stage"
	"trolley/internal/generate/batches"
	"trolley/internal/generate/connect"
	"trolley/internal/generate/forecast"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// History returns what is known of a study's runs on real models, and the parts that its journal
// lacks. It changes no file. If only the journal cannot be surveyed, the history comes with the error.
func (e *Engine) History(study string) (h *history.History, missing []string, err error) {
	if h, err = history.Read(e.Dir, study); err != nil {
		return nil, nil, err
	}
	if err := e.catchUp(study, h); err != nil {
		return nil, nil, err
	}
	if missing, err = h.Survey(e.Dir, study); err != nil {
		return h, nil, err
	}
	unsynced, err := batches.Store{Dir: e.Dir, Study: study}.Missing()
	return h, append(missing, unsynced...), err
}

// catchUp adds the journal's files that the last finished run saw. The history may
// lack them, because an earlier release kept none, or because it has not synced either.
func (e *Engine) catchUp(study string, h *history.History) error {
	record, err := e.Load(e.Outputs.Of(study).Record(stage.Generate))
	if record == nil {
		return err
	}
	h.Expect(record.Folders[workspace.Runs(study)])
	return nil
}

func (e *Engine) updateHistory(study string, change func(*history.History) error) error {
	return history.Update(e.Dir, study, func(h *history.History) error { return cmp.Or(e.catchUp(study, h), change(h)) })
}

func (s *Scope) noteSegments() error {
	return s.updateHistory(s.Study.Name, func(h *history.History) error {
		_, err := h.Survey(s.Dir, s.Study.Name)
		return err
	})
}

// claimSegments notes the files that have come since noteSegments as this run's.
func (s *Scope) claimSegments() error {
	return s.updateHistory(s.Study.Name, func(h *history.History) error {
		return h.Claim(s.Dir, s.Study.Name, s.Outputs.Variant())
	})
}

// MissingError says what a journal lacks, and how to go on.
func MissingError(missing []string) error {
	return fmt.Errorf("a part of the journal is missing, so its calls would be bought again and the results would change:\n  %s\n"+
		"Restore it, or let the folder finish syncing. To go on without it, add --without-missing (for make: SET=without_missing=true)",
		strings.Join(missing, "\n  "))
}

// beforeFirstCall stops a run that would buy replies again unasked, and puts any other on record.
func (s *Scope) beforeFirstCall(ctx context.Context) error {
	name := s.Study.Name
	h, missing, err := s.History(name)
	if err != nil {
		return err
	} else if len(missing) > 0 && !s.Params.WithoutMissing {
		return MissingError(missing)
	}
	plan, err := s.planIfRecorded(ctx, h)
	if err != nil {
		return err
	}
	if err := s.confirmLeftovers(plan); err != nil {
		return err
	}
	sources, err := s.ingestInMemory(s.Study)
	if err != nil {
		return err
	}
	basis := s.basisOf(name, sources.read, s.Work.SoFar())
	maps.DeleteFunc(basis.Inputs, func(file, _ string) bool { return s.Outputs.Holds(file) }) // the raw files explain those
	return s.updateHistory(name, func(h *history.History) error {
		h.Add(s.Outputs.Variant(), s.Command.Options, maps.Clone(basis.Params))
		for _, l := range plan.Unused {
			basis.Unused = l.All
			h.SetBasis(history.BasisKey(s.Outputs.Variant(), l.Model.ID()), basis)
		}
		for _, m := range plan.Moved {
			if m.Study != name {
				h.Excused = append(h.Excused, excuseFor(m.Study))
			}
		}
		if len(missing) == 0 {
			return nil
		}
		s.Notef("going on without what is missing: %s", strings.Join(missing, "; "))
		return errors.Join(h.Excuse(s.Dir, name), batches.Store{Dir: s.Dir, Study: name}.GiveUpMissing())
	})
}

// planIfRecorded spares a rehearsal where no recorded call can go unused.
func (s *Scope) planIfRecorded(ctx context.Context, h *history.History) (Plan, error) {
	if len(h.Segments) > 0 || len(s.orphans(h)) > 0 {
		return s.Plan(ctx, s.Study)
	}
	models := slices.Concat(params.For(s.Study.Name, s.Params.Models), s.Params.JudgesFor(s.Study.Name))
	return Plan{Unused: lists.Map(models, func(m params.Model) Leftover { return Leftover{Model: m} })}, nil
}

// confirmLeftovers warns of recorded calls that the run leaves unused, and asks if it is a paid one.
// It stops a paid run that would buy their very prompts again.
func (s *Scope) confirmLeftovers(plan Plan) error {
	warned := false
	for _, l := range plan.Unused {
		if l.New > 0 {
			s.Notef("warning: %s", l)
			warned = true
		}
	}
	paid := slices.ContainsFunc(plan.Models, func(e forecast.Estimate) bool {
		return e.High.Calls > 0 && (connect.Paid(e.Model) || e.Model.Prices != nil && e.Model.Prices.Listed())
	})
	if paid && len(plan.Moved) > 0 && !s.Params.WithoutMissing {
		return MovedError(plan.Moved)
	}
	for _, m := range plan.Moved {
		s.Notef("warning: %s", m)
	}
	if paid && warned && s.Command.Confirm != nil {
		return s.Command.Confirm()
	}
	return nil
}

// basisOf joins what some stages read, but for the journals.
func (e *Engine) basisOf(study string, records ...*stage.Record) history.Basis {
	basis := history.Basis{Params: history.Values{}, Inputs: map[string]string{}}
	for _, record := range records {
		if record != nil {
			maps.Copy(basis.Params, record.Params)
			maps.Copy(basis.Inputs, record.Inputs)
		}
	}
	maps.DeleteFunc(basis.Inputs, func(file, _ string) bool { return e.Outputs.Of(study).InJournal(file) })
	return basis
}

// lastBasis returns what the present observations rest on.
func (e *Engine) lastBasis(s Study) (history.Basis, error) {
	ingest, err1 := e.Load(e.Outputs.Of(s.Name).Record(stage.Ingest))
	generate, err2 := e.Load(e.Outputs.Of(s.Name).Record(stage.Generate))
	return e.basisOf(s.Name, ingest, generate), errors.Join(err1, err2)
}

// rememberRun keeps the run that made the present observations. It returns nil if that had no real model.
func (e *Engine) rememberRun(s Study, options *history.Options) (run *history.Run, err error) {
	basis, err := e.lastBasis(s)
	if err != nil || !basis.Params.HaveRealModel(s.Name) {
		return nil, err
	}
	err = e.updateHistory(s.Name, func(h *history.History) error {
		run = new(h.Add(e.Outputs.Variant(), options, basis.Params))
		return nil
	})
	return run, err
}

// afterGenerate keeps a real run's options, or says how to bring back the earlier one whose outputs go.
func (e *Engine) afterGenerate(s Study, earlier *history.Run) error {
	now, err := e.rememberRun(s, e.Command.Options)
	imported := e.Dir.IsFolder(workspace.Imported(s.Name)) // which no option would undo
	if err == nil && now == nil && earlier != nil && !imported && e.Command.Repeat != nil {
		e.Log.Printf("%s: warning: these outputs replace those of real models. Their replies are kept, and this brings them back with no call:\n  %s",
			s.Name, e.Command.Repeat(s.Name, *earlier))
	}
	return err
}
