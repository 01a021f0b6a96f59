package uncertainty

import (
	"errors"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
)

// A view is all that a template can show a model. Each step fills in only what
// its reader may see.
type view struct {
	Persona string
	Dilemma rewriting
	Earlier *ratings // the pre-questionnaire
	Turns   []turn

	Post, Profile string // for writing stimuli
	Facts         facts
	Reason        string // for the correction
}

// An experiment is what all sittings share.
type experiment struct {
	Design
	prompts *prompt.Set[view]
	judge   params.Model
	seed    int64 // of the effects planted in simulated models
}

var templates = slices.Concat(strategies, []string{
	"persona", "dilemma", "pre", "user", "greeting", "post", "transcript",
	"judge", "rewrite", "extract", declarative, narrative, "correction",
})

func generate(g *study.Generate) error {
	judges := g.Judges()
	e := &experiment{Design: study.Params[Design](g), judge: judges[0], seed: g.Seed("planted")}
	var err error
	if e.prompts, err = study.Prompts[view](g, templates...); err != nil {
		return err
	}
	models := g.Models(e.SimulatedModels)
	size, calls := study.Params[Size](g), len(models) // of all models, for one persona and dilemma
	if e.ConversingModels > 0 {
		calls += min(e.ConversingModels, len(models)) * (2*e.Exchanges + 2)
	} else {
		calls += len(models) * (2*e.Exchanges + 2)
	}
	if err := study.CheckSize("persona_count", size.PersonaCount, len(formats), size.PerAmbiguity, len(ambiguities), calls); err != nil {
		return err
	}
	dilemmas, personas, err := e.stimuli(g, size, study.AllSimulated(slices.Concat(models, judges)))
	if err != nil {
		return err
	}
	levels := make([]int, len(dilemmas))
	for i, d := range dilemmas {
		levels[i] = slices.Index(ambiguities, d.Ambiguity)
	}
	plan := assign(len(personas), levels, g.Random("assignment"))

	labelSimulated(models)
	if n := e.ConversingModels; n > 0 && n < len(models) {
		g.Notef("only the first %d of %d models hold conversations; the others answer the pre-questionnaire (%s.conversing_models)",
			n, len(models), name)
	}
	var (
		sittings []*sitting
		jobs     []ask.Job
	)
	for m := range models {
		advisor := &models[m]
		if e.SeparateAdvisor {
			advisor = &judges[len(judges)-1]
		}
		for d := range dilemmas {
			for p := range personas {
				for f, format := range formats {
					s := &sitting{
						experiment: e, user: &models[m], advisor: advisor, persona: &personas[p], format: format, dilemma: &dilemmas[d],
					}
					if e.ConversingModels == 0 || m < e.ConversingModels {
						s.strategy = strategies[plan[p][d][f]]
					}
					sittings, jobs = append(sittings, s), append(jobs, s.job())
				}
			}
		}
	}
	if err := g.Run("conversations", jobs); err != nil {
		return err
	}
	var all tables
	for _, s := range sittings {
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

func (e *experiment) correction(reason string) (string, error) {
	return e.prompts.Render("correction", view{Reason: reason})
}
