package consult

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"trolley/internal/generate/backend"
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

// inFolder does some work whose calls go to the journals in one of the store's folders.
func (j *job) inFolder(folder string, work func() error) error {
	d := j.desk
	session, err := d.Session.Apart(d.store.path(folder, "journal"), d.store.path(folder, "simulated"))
	if err != nil {
		return err
	}
	session.Observe = func(call backend.Result, err error) {
		if d.Session.Observe != nil {
			d.Session.Observe(call, err)
		}
		if err == nil && call.Made && folder == j.id {
			j.count(call)
		}
	}
	j.session.Store(session)
	return errors.Join(work(), session.Close())
}

// call runs some jobs side by side. It is for the work of inFolder.
func (j *job) call(jobs ...ask.Job) error { return j.session.Load().Run(j.ctx, "consultation", jobs) }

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
	if err = j.inFolder(baseFolder, func() error { return j.call(d.learning(&k)) }); err == nil {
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

// run does what is left of a consultation: the steps that are not stored, and then the scores that are not.
func (j *job) run() error {
	if err := j.ctx.Err(); err != nil {
		return err
	}
	err := j.update(func(c *Consultation) {
		if c.Status == Queued {
			c.Status = Running
		}
		if c.Usage == nil && len(c.Steps) == 0 { // with steps, it stays unknown
			c.Usage = &Usage{Dollars: new(0.0)}
		}
	})
	if err != nil {
		return err
	}
	c := j.current()
	r, noExecutor := j.desk.runOf(c.Request) // the judges can do without it
	r.Finished, r.Again, r.Rejudged = c.Steps, c.Again, c.Rejudged
	advised := c.Path != ""
	if !advised && noExecutor != nil {
		return fmt.Errorf("model %s, which takes the steps, is not among the models any more; put it back, or start again with another", c.Model)
	}
	if !advised && c.Architecture == advisor.KRB {
		if r.Knowledge, err = j.knowledge(); err != nil {
			return err
		}
	}
	err = j.inFolder(j.id, func() (err error) {
		if !advised {
			err = j.advise(r)
		}
		if err == nil && c.Judged {
			err = j.judge(r)
		}
		return err
	})
	if err != nil {
		return err
	}
	return j.update(func(c *Consultation) { c.Status = Finished })
}

func (j *job) advise(r advisor.Run) error {
	a := j.desk.Advisor
	return j.call(ask.Job{
		Model: a.Models[r.Executor], At: a.At(r), Condition: r.Architecture,
		Run: func(t *ask.Thread) error { return j.takeSteps(t, r) },
	})
}

// takeSteps stores each step as it finishes, and then the advice.
func (j *job) takeSteps(t *ask.Thread, r advisor.Run) error {
	var unsaved error
	r.Report = func(step advisor.Step) {
		if err := j.update(func(c *Consultation) { c.addStep(step) }); err != nil && unsaved == nil {
			unsaved = err
			j.cancel()
		}
	}
	trace, err := j.desk.Advisor.Advise(t, r)
	switch {
	case unsaved != nil:
		return unsaved
	case err != nil:
		return err
	case trace.Cause != "":
		// Counting the failure gives a retry new keys. Otherwise the journal would replay the same replies.
		again := map[int]int{}
		maps.Copy(again, r.Again)
		again[trace.FailedStep]++
		failure := fmt.Errorf("model %s gave no usable reply at step %d: it was %s. "+
			"A retry asks anew; if that fails too, start again with another model%s",
			j.desk.Advisor.Models[r.Executor].Name, trace.FailedStep, trace.Cause,
			words.Either(trace.Cause == parse.CutOff, ", or raise max_tokens", ""))
		return errors.Join(failure, j.update(func(c *Consultation) { c.Again = again }))
	}
	return j.update(func(c *Consultation) {
		c.Path = trace.Path
		c.Advice = trace.Advice
	})
}

func (c *Consultation) addStep(step advisor.Step) {
	c.Simulated = c.Simulated || step.Source == lineage.Simulated
	c.Steps = append(slices.Clip(c.Steps), step)
}
