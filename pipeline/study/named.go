package study

// ModelsNamed reports whether the command line chose the models, which then also
// take the place of supporting models in a study's own parameters.
func (g *Generate) ModelsNamed() bool {
	g.work.Use("models_named")
	return g.runner.Params.ModelsNamed
}
