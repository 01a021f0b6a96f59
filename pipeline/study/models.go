package study

import (
	"fmt"
	"slices"

	"trolley/pipeline/params"
)

// Models returns the models under study. If all are simulated, and the command
// line did not name them, numbered ones make up their number to simulated.
func (g *Generate) Models(simulated int) []params.Model {
	g.work.Use(g.study.Name+".models_under_study", "models_named")
	p := g.runner.Params
	models := params.For(g.study.Name, p.Models)
	if p.ModelsNamed || !AllSimulated(models) {
		return models
	}
	for n := len(models) + 1; len(models) < simulated; n++ {
		name := fmt.Sprintf("sim-%02d", n)
		if !slices.ContainsFunc(models, func(m params.Model) bool { return m.Name == name || m.Model == name }) {
			models = append(models, g.Complete(params.Model{Provider: "sim", Model: name}))
		}
	}
	return models
}

// Judges returns the supporting models. There is at least one.
func (g *Generate) Judges() []params.Model {
	g.work.Use(g.study.Name + ".supporting_models")
	return g.runner.Params.JudgesFor(g.study.Name)
}

// Complete fills in what a model named in a study's own parameters leaves out.
func (g *Generate) Complete(m params.Model) params.Model {
	g.work.Use(params.SamplingKeys...)
	return g.runner.Params.Complete(m)
}

// AllSimulated reports whether no model is a real one.
func AllSimulated(models []params.Model) bool {
	return !slices.ContainsFunc(models, func(m params.Model) bool { return !m.Simulated() })
}

// ModelsNamed reports whether the command line chose the models, which then also
// take the place of supporting models in a study's own parameters.
func (g *Generate) ModelsNamed() bool {
	g.work.Use("models_named")
	return g.runner.Params.ModelsNamed
}
