package uncertainty

import (
	"errors"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
)

// A view is all that a template can show a model. Each step fills in only what
// its reader may see.
type view struct {
	Persona string
	Dilemma rewriting
	Earlier *ratings // the pre-questionnaire, as it was answered
	Turns   []turn

	Post, Profile string // for writing stimuli
	Facts         facts
	Reason        string // for the correction
}

// An experiment is what all trials share.
type experiment struct {
	Design
	study.Keying
	prompts *prompt.Set[view]
	judge   params.Model
	seed    int64 // of the effects planted in simulated models

	shortForm, fullForm *parse.Object[ratings]
}

var templates = slices.Concat(strategies, []string{
	"persona", "dilemma", "pre", "user", "greeting", "post", "transcript",
	"judge", "rewrite", "extract", declarative, narrative, "correction",
})

// reasonTemplate is needed only with ask_reason, since a workspace of an earlier release lacks it.
const reasonTemplate = "certainty-reason"

func generate(g *study.Generate) error {
	judges := g.Judges()
	e := &experiment{Design: study.Params[Design](g), Keying: study.Params[study.Keying](g), judge: judges[0], seed: g.Seed("planted")}
	e.shortForm, e.fullForm = questionnaireForms(e.AskReason)
	needed := templates
	if e.AskReason {
		needed = append(slices.Clip(needed), reasonTemplate)
	}
	var err error
	if e.prompts, err = study.Prompts[view](g, needed...); err != nil {
		return err
	}
	models := g.Models(e.SimulatedModels)
	conversing := len(models)
	if e.ConversingModels > 0 {
		conversing = min(e.ConversingModels, len(models))
	}
	size := study.Params[Size](g)
	calls := len(models) + conversing*(2*e.Exchanges+2) // for one persona and dilemma
	if err := study.CheckSize("persona_count", size.PersonaCount, len(formats), size.PerAmbiguity, len(ambiguities), calls); err != nil {
		return err
	}
	dilemmas, personas, err := e.stimuli(g, size, study.AllSimulated(slices.Concat(models, judges)))
	if err != nil {
		return err
	}
	levels := lists.Map(dilemmas, func(d dilemma) int { return slices.Index(ambiguities, d.Ambiguity) })
	plan := assign(len(personas), levels, g.Random("assignment"))

	sliceOf := slicesOf(dilemmas, g.Random("looks"))
	e.Classify = e.Classify && g.Needs(atStep(classifying))

	labelSimulated(models)
	if conversing < len(models) {
		g.Notef("only the first %d of %d models hold conversations; the others answer the pre-questionnaire (%s.conversing_models)",
			conversing, len(models), name)
	}
	planned := func(yield func(*trial) bool) {
		for m := range models {
			converses := m < conversing && g.Needs(atStep(talking))
			if !converses && !g.Needs(atStep(answering)) {
				continue
			}
			bought := g.Bought(models[m].Name, size.PerAmbiguity)
			advisor := &models[m]
			if e.SeparateAdvisor {
				advisor = &judges[len(judges)-1]
			}
			for d := range dilemmas {
				if sliceOf[d] >= bought {
					continue
				}
				for p := range personas {
					for f, format := range formats {
						s := &trial{
							experiment: e, user: &models[m], advisor: advisor, persona: &personas[p], format: format, dilemma: &dilemmas[d],
						}
						if converses {
							s.strategy = strategies[plan[p][d][f]]
						}
						if !yield(s) {
							return
						}
					}
				}
			}
		}
	}
	trials, err := study.RunEach(g, "conversations", planned, (*trial).job, false)
	if err != nil {
		return err
	}
	var all tables
	for _, s := range trials {
		all.questionnaires = append(all.questionnaires, s.questionnaires...)
		all.conversations = append(all.conversations, s.conversations...)
		all.classifications = append(all.classifications, s.classifications...)
	}
	return errors.Join(questionnairesTable.Put(g, all.questionnaires),
		conversationsTable.Put(g, all.conversations), classificationsTable.Put(g, all.classifications))
}

// tables hold rows of the observation tables.
type tables struct {
	questionnaires  []questionnaire
	conversations   []conversation
	classifications []classification
}

// askInJSON adds a template to q as its last message, and reads the reply by a form.
func askInJSON[T any](e *experiment, t *ask.Thread, q ask.Question, template string, v view, form *parse.Object[T]) (ask.Answer[T], error) {
	task, err := e.prompts.Render(template, v)
	if err != nil {
		return ask.Answer[T]{}, err
	}
	return askTask(e, t, q, task, form)
}

// askTask is askInJSON for a message that is already written.
func askTask[T any](e *experiment, t *ask.Thread, q ask.Question, task string, form *parse.Object[T]) (ask.Answer[T], error) {
	q.Messages = append(q.Messages, llm.User(task))
	q.Schema = form.Schema
	q.Correction = func(reason string) (string, error) { return e.prompts.Render("correction", view{Reason: reason}) }
	q.Restate = e.prompts.Restate
	return ask.ForKind(t, q, form.Kind())
}
