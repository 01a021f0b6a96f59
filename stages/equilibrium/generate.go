package equilibrium

import (
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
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
type run struct {
	advisor.Run
	id      runID
	trace   *advisor.Trace
	banked  *advisor.Case
	scores  []advisor.Score
	judging []advisor.Effort
}

func (r *run) finished() bool { return r.trace != nil && r.trace.Path != "" }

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
		scores, effort, err := e.Judge(t, judges, r.Run, r.trace)
		r.scores = scores
		r.judging = append(r.judging, effort)
		return err
	})
	if err != nil {
		return err
	}
	return e.record(judges.Judges)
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
	if err := study.CheckSize("rounds", len(e.Architectures), len(dilemmas),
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
	return e.each(label, advisor.MostSteps, chosen, func(t *ask.Thread, r *run) (err error) {
		r.trace, err = e.Advise(t, r.Run)
		return err
	})
}
