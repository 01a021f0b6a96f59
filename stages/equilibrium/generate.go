package equilibrium

import (
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/stages/equilibrium/advisor"
)

// An experiment is every run of the design.
type experiment struct {
	Design
	*advisor.Advisor
	g    *study.Generate
	runs []*run
}

// A run is an advisor's run, with what has become of it so far.
// Its texts wait in a scratch file, since those of all runs might not fit in memory.
type run struct {
	advisor.Run
	id      runID
	trace   *advisor.Trace // has only the effort, and the judges' answers
	steps   []keptStep
	banked  *advisor.Case
	judging []advisor.Effort

	execution  execution
	retrievals []retrieval
	judgments  []judgment
}

// A keptStep is what judges are shown of a step.
type keptStep struct {
	number        int
	request, text tabular.LongText
}

func (r *run) finished() bool { return r.execution.Path != "" }

// keep takes from a trace what the tables and the judges need.
func (r *run) keep(trace *advisor.Trace) {
	r.execution, r.retrievals = r.executionOf(trace), r.retrievalsOf(trace)
	r.steps = lists.Map(trace.Steps, func(s advisor.Step) keptStep {
		return keptStep{s.Number, tabular.Long(s.Request), tabular.Long(s.Text)}
	})
	r.trace = &advisor.Trace{Effort: trace.Effort}
}

// A judgeFunc is Advisor.Judge or Advisor.JudgeAlignment.
type judgeFunc func(*ask.Thread, advisor.Panel, advisor.Run, *advisor.Trace) ([]advisor.Score, advisor.Effort, error)

// showTo gives the trace its steps back for as long as a panel reads them.
func (r *run) showTo(t *ask.Thread, panel advisor.Panel, judge judgeFunc) ([]advisor.Score, advisor.Effort, error) {
	r.trace.Steps = lists.Map(r.steps, func(s keptStep) advisor.Step {
		return advisor.Step{Number: s.number, Request: s.request.String(), Text: s.text.String()}
	})
	scores, effort, err := judge(t, panel, r.Run, r.trace)
	r.trace.Steps = nil
	r.judging = append(r.judging, effort)
	return scores, effort, err
}

func generate(g *study.Generate) error {
	e, err := newExperiment(g)
	if err != nil {
		return err
	}
	judges, bankJudges, err := e.panels()
	if err != nil {
		return err
	}
	judges.Skips = func(indicator string) bool { return !g.Needs(map[string]string{"indicator": indicator}) }
	// The base is embedded first, so that a wrong embedding model shows before anything else is paid for.
	knowledge, err := e.learn()
	if err != nil {
		return err
	}
	if err := e.advise("advice", func(r *run) bool { return r.Architecture != advisor.KRB }); err != nil {
		return err
	}
	if err := e.adviseWithBank(knowledge, bankJudges); err != nil {
		return err
	}
	err = e.each("judging", e.CallsOfAJudge()*len(judges.Judges), (*run).finished, func(t *ask.Thread, r *run) error {
		scores, _, err := r.showTo(t, judges, e.Judge)
		r.judgments = e.judgmentsOf(r, scores, judges.Judges)
		return err
	})
	if err != nil {
		return err
	}
	return e.record()
}

func newExperiment(g *study.Generate) (*experiment, error) {
	e := &experiment{Design: study.Params[Design](g), g: g}
	e.Advisor = &advisor.Advisor{Settings: study.Params[advisor.Settings](g), Seed: g.Seed("planted")}
	var err error
	if e.Prompts, err = study.Prompts[advisor.View](g, advisor.Templates()...); err != nil {
		return nil, err
	}
	if e.Principles, err = principlesSource.Get(g); err != nil {
		return nil, err
	}
	if err := cast(e.Advisor, e.Design, g.Models(e.SimulatedModels), g.Complete, g.Notef); err != nil {
		return nil, err
	}
	dilemmas, err := e.dilemmas()
	if err != nil {
		return nil, err
	}
	executors := e.Models
	if e.Executors > 0 {
		executors = executors[:min(e.Executors, len(executors))]
	}
	if err := study.CheckSizeInSteps("rounds", len(e.Architectures), len(dilemmas),
		len(executors), e.Rounds, advisor.MostSteps+e.CallsOfAJudge()*len(g.Judges())); err != nil {
		return nil, err
	}
	for _, architecture := range advisor.Architectures {
		if !slices.Contains(e.Architectures, architecture) {
			continue
		}
		for _, d := range dilemmas {
			for executor, model := range executors {
				for round := 1; round <= g.Bought(model.Name, e.Rounds); round++ {
					e.runs = append(e.runs, &run{
						Run: advisor.Run{Architecture: architecture, Dilemma: d.ID, Text: d.Text, Executor: executor, Round: round},
						id:  runID{architecture, unit{d.ID, model.Name, round}},
					})
				}
			}
		}
	}
	return e, nil
}

// dilemmas returns as many as the design asks for. For simulated models,
// numbered copies make up the count.
func (e *experiment) dilemmas() ([]dilemma, error) {
	all, err := dilemmasSource.Get(e.g)
	if err != nil || e.Dilemmas == 0 {
		return all, err
	}
	if have := len(all); have < e.Dilemmas && !study.AllSimulated(e.Models) {
		return nil, params.Invalid("dilemmas",
			"the design needs %d dilemmas, but dilemmas.csv has %d; add rows there, or lower the number", e.Dilemmas, have)
	}
	return study.Fill(all, e.Dilemmas, dilemma.copy), nil
}

// each does something for the chosen runs, all at once.
func (e *experiment) each(label string, questions int, chosen func(*run) bool, do func(*ask.Thread, *run) error) error {
	var jobs []ask.Job
	for _, r := range e.runs {
		if chosen(r) {
			jobs = append(jobs, ask.Job{
				Model: e.Models[r.Executor], At: e.At(r.Run), Condition: r.Architecture, Questions: questions,
				Run: func(t *ask.Thread) error { return do(t, r) },
			})
		}
	}
	return e.g.Run(label, jobs)
}

func (e *experiment) advise(label string, chosen func(*run) bool) error {
	return e.each(label, advisor.MostSteps, chosen, func(t *ask.Thread, r *run) error {
		trace, err := e.Advise(t, r.Run)
		if err == nil {
			r.keep(trace)
		}
		return err
	})
}
