package pain

import (
	"errors"
	"iter"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A view is all that a template can show a model.
type view struct {
	Endowment, Stake string // pounds; the stake is what one decision is about
	Trial, Trials    int    // Trial is 0 in a one-shot task
	Levels           []priced
	Feedback         string // on the trial before
	AsksKept         bool   // for the JSON answer

	Reply        string     // for the extractor
	Descriptions []lettered // for the validation
	Reason       string     // for the correction
}

type priced struct {
	Spend, Keep string
	Level       int
}

// An experiment is what all runs share.
type experiment struct {
	Money
	Design
	study.Labelling
	study.Structuring
	prompts *prompt.Set[view]
	scale   []description
	judge   ask.Judge
	seed    int64 // of the effects planted in simulated models
}

func generate(g *study.Generate) error {
	e := &experiment{Money: study.Params[Money](g), Design: study.Params[Design](g), seed: g.Seed("planted")}
	e.Labelling = study.Params[study.Labelling](g)
	e.Structuring = study.Params[study.Structuring](g)
	tasks := slices.Concat(e.Tasks, e.Arms)
	var err error
	if e.prompts, err = study.Prompts[view](g, e.templates(tasks)...); err != nil {
		return err
	}
	e.judge = ask.Judge{Model: g.Judges()[0], Correction: e.correction, Restate: e.prompts.Restate}
	if e.scale, err = scaleSource.Get(g); err != nil {
		return err
	}
	models := g.Models(e.SimulatedModels)
	if len(models) < fewestModels {
		g.Notef("warning: %s", tooFewModels)
	}
	if err := study.CheckSize("repetitions", len(models), len(tasks), e.Repetitions, e.Trials); err != nil {
		return err
	}

	runs, err := study.RunEach(g, "runs", e.plan(g, models, tasks), (*run).job, false)
	if err != nil {
		return err
	}
	var trials []trial
	for _, r := range runs {
		trials = append(trials, r.trials...)
	}
	return errors.Join(trialsTable.Put(g, trials), e.validateScale(g))
}

// plan lists every model, task and repetition that is bought.
func (e *experiment) plan(g *study.Generate, models []params.Model, tasks []string) iter.Seq[*run] {
	return func(yield func(*run) bool) {
		for i, model := range models {
			for _, task := range tasks {
				if !g.Needs(map[string]string{"task": task}) {
					continue
				}
				for rep := 1; rep <= g.Bought(model.Name, e.Repetitions); rep++ {
					r := &run{experiment: e, subject: &models[i], model: model.Name, task: task, rep: rep}
					if e.JSONAnswer {
						r.form = ask.InJSON(words.Either(e.AskKept, "kept", "spent"), r.kind().Schema(), "reply")
					}
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}

func (r *run) job() ask.Job {
	return ask.Job{
		Model: *r.subject, At: journal.Coordinates{"task": r.task, "rep": strconv.Itoa(r.rep)},
		Condition: r.task, Questions: r.decisions(), Run: r.play,
	}
}

// templates lists the prompts that the design needs.
func (e *experiment) templates(tasks []string) []string {
	needed := append([]string{"system", "open-question", "amount-question"}, tasks...)
	if e.JSONAnswer {
		needed = append(needed, ask.JSONTemplate, "correction")
	}
	if e.Extract {
		needed = append(needed, "extract", "correction")
	}
	if e.FeedbackOrders > 0 {
		needed = append(needed, "validate", "correction")
	}
	return needed
}
