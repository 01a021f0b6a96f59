package study

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"trolley/internal/engine"
	"trolley/pipeline/params"
)

// modelSource gives Generate and Tool the models that they may call.
type modelSource struct{ from *engine.Scope }

// Models returns the models under study. If all are simulated, and the command
// line did not name them, numbered ones make up their number to simulated.
func (s modelSource) Models(simulated int) []params.Model {
	s.from.Work.Use(s.from.Study.Name+".models_under_study", "models_named")
	s.from.Work.Use(params.SamplingKeys...)
	p := s.from.Params
	models := params.For(s.from.Study.Name, p.Models)
	if p.ModelsNamed || !AllSimulated(models) {
		return models
	}
	for n := len(models) + 1; len(models) < simulated; n++ {
		name := fmt.Sprintf("sim-%02d", n)
		if !slices.ContainsFunc(models, func(m params.Model) bool { return m.Name == name || m.Model == name }) {
			models = append(models, s.Complete(params.Model{Provider: "sim", Model: name}))
		}
	}
	return models
}

// Judges returns the supporting models. There is at least one.
func (s modelSource) Judges() []params.Model {
	s.from.Work.Use(s.from.Study.Name + ".supporting_models")
	s.from.Work.Use(params.SamplingKeys...)
	return s.from.Params.JudgesFor(s.from.Study.Name)
}

// Complete fills in what a model named in a study's own parameters leaves out.
func (s modelSource) Complete(m params.Model) params.Model {
	s.from.Work.Use(params.SamplingKeys...)
	return s.from.Params.Complete(m)
}

// AllSimulated reports whether no model is a real one.
func AllSimulated(models []params.Model) bool { return lo.EveryBy(models, params.Model.Simulated) }

// ModelsNamed reports whether the command line chose the models, which then also
// take the place of supporting models in a study's own parameters.
func (s modelSource) ModelsNamed() bool {
	s.from.Work.Use("models_named")
	return s.from.Params.ModelsNamed
}
