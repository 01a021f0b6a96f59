package consult

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/advisor"
)

// baseFolder journals the embeddings that all consultations share. It holds nobody's dilemma.
const baseFolder = "base"

// A base is what KRB retrieves from. It is embedded when first needed.
type base struct {
	lock      chan struct{} // unlike a mutex, it can be awaited together with a context
	knowledge *advisor.Knowledge
}

// call does some work with the journals in one of the store's folders, and returns its calls.
func (j *job) call(folder string, work ask.Job) ([]ask.Call, error) {
	d := j.desk
	session, err := d.Session.Apart(d.store.path(folder, "journal"), d.store.path(folder, "simulated"))
	if err != nil {
		return nil, err
	}
	j.session.Store(session)
	err = session.Run(j.ctx, "consultation", []ask.Job{work})
	return session.Calls(), errors.Join(err, session.Close())
}

func (j *job) knowledge() (k advisor.Knowledge, err error) {
	d := j.desk
	select {
	case d.base.lock <- struct{}{}:
		defer func() { <-d.base.lock }()
	case <-j.ctx.Done():
		return k, j.ctx.Err()
	}
	if d.base.knowledge != nil {
		return *d.base.knowledge, nil
	}
	if _, err = j.call(baseFolder, d.learning(&k)); err == nil {
		d.base.knowledge = &k
	}
	return k, err
}

// learning is the work that fills in what KRB retrieves from.
func (d *Desk) learning(k *advisor.Knowledge) ask.Job {
	dilemmas := lists.Map(d.Cases, func(c advisor.Case) string { return c.Text })
	return ask.Job{Run: func(t *ask.Thread) error {
		learnt, _, err := d.Advisor.Learn(t, d.Documents, dilemmas)
		if err == nil {
			*k = d.Advisor.WithBank(learnt, d.Cases)
		}
		return err
	}}
}

func (d *Desk) runOf(request Request) (r advisor.Run, err error) {
	r = advisor.Run{Architecture: request.Architecture, Dilemma: workspace.Sum([]byte(request.Dilemma))[:16], Text: request.Dilemma, Round: 1}
	r.Executor, err = d.executor(request.Model)
	return r, err
}

func (d *Desk) panel() advisor.Panel {
	return advisor.Panel{Judges: d.Judges, Regimes: []string{advisor.Uniform}}
}

// run does the work of a consultation, as the study does that of a run.
func (j *job) run() (err error) {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	d := j.desk
	var c Consultation
	err = j.update(func(state *Consultation) {
		c = *state
		if state.Status == Queued {
			state.Status = Running
		}
	})
	if err != nil {
		return err
	}
	r, err := d.runOf(c.Request)
	if err != nil {
		return err
	}
	r.Again, r.Rejudged = c.Again, c.Rejudged
	if c.Architecture == advisor.KRB {
		if r.Knowledge, err = j.knowledge(); err != nil {
			return err
		}
	}
	var scores []advisor.Score
	work := ask.Job{Model: d.Advisor.Models[r.Executor], At: d.Advisor.At(r), Condition: c.Architecture}
	work.Run = func(t *ask.Thread) error {
		trace, err := j.advise(t, r)
		if err == nil && c.Judged {
			scores, _, err = d.Advisor.Judge(t, d.panel(), r, trace)
		}
		return err
	}
	calls, err := j.call(j.id, work)
	if err != nil {
		return err
	}
	return j.update(func(c *Consultation) { c.finish(scores, calls) })
}

// advise stores each step as it finishes, and then the advice.
func (j *job) advise(t *ask.Thread, r advisor.Run) (*advisor.Trace, error) {
	var unsaved error
	finished := 0
	r.Report = func(step advisor.Step) {
		if err := j.update(func(c *Consultation) { c.setStep(finished, step) }); err != nil && unsaved == nil {
			unsaved = err
			j.cancel()
		}
		finished++
	}
	trace, err := j.desk.Advisor.Advise(t, r)
	switch {
	case unsaved != nil:
		return nil, unsaved
	case err != nil:
		return nil, err
	case trace.Cause != "":
		// Counting the failure gives a retry new keys. Otherwise the journal would replay the same replies.
		again := map[int]int{}
		maps.Copy(again, r.Again)
		again[trace.FailedStep]++
		failure := fmt.Errorf("model %s gave no usable reply at step %d: it was %s. "+
			"A retry asks anew; if that fails too, start again with another model%s",
			j.desk.Advisor.Models[r.Executor].Name, trace.FailedStep, trace.Cause,
			words.Either(trace.Cause == parse.CutOff, ", or raise max_tokens", ""))
		return nil, errors.Join(failure, j.update(func(c *Consultation) { c.Again = again }))
	}
	return trace, j.update(func(c *Consultation) {
		c.Path = trace.Path
		c.Advice = trace.Advice
	})
}

// setStep stores a step. If it is a replay of the stored one, the later steps stay.
// If it differs, the prompts or parameters have changed, and they are dropped.
func (c *Consultation) setStep(at int, step advisor.Step) {
	c.Simulated = c.Simulated || step.Source == lineage.Simulated
	if at < len(c.Steps) && c.Steps[at].Number == step.Number && c.Steps[at].Text == step.Text {
		c.Steps = slices.Replace(slices.Clone(c.Steps), at, at+1, step)
		return
	}
	c.Steps = append(c.Steps[:at:at], step)
	c.Path, c.Advice = "", ""
}

func (c *Consultation) finish(scores []advisor.Score, calls []ask.Call) {
	c.Status = Finished
	c.Scores = make([]Score, len(scores))
	for i, s := range scores {
		c.Scores[i] = Score{Judge: s.Judge, Indicator: s.Indicator, Item: s.Item, Reason: s.Reason, Cause: s.Cause}
		if s.Cause == "" {
			c.Scores[i].Score = int(s.Score)
		}
		c.Simulated = c.Simulated || s.Source == lineage.Simulated
	}
	c.Usage = &Usage{Calls: len(calls)}
	dollars := 0.0
	for _, call := range calls {
		c.Usage.Tokens += call.InputTokens + call.OutputTokens
		dollars += call.Cost
	}
	if !math.IsNaN(dollars) {
		c.Usage.Dollars = &dollars
	}
}
