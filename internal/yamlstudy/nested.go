package yamlstudy

import (
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/mat"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// separableColumns divides the factors that are columns of the items. One model can tell apart the effects of those
// that go together. Each of the others is tied to them, as a story's kind is to the story, and would leave their contrasts without an estimate.
func (e *experiment) separableColumns(rows []answer) (together, apart []string) {
	levels := func(name string) int { return len(e.variable(name, rows).Levels) }
	rows = lo.UniqBy(rows, answer.item)
	columns := lists.Filter(e.factorNames(), func(name string) bool {
		return !e.factor(name).crossed() && !e.factor(name).isSample() && !e.hasTooManyLevels(name, rows)
	})
	slices.SortStableFunc(columns, func(a, b string) int { return levels(b) - levels(a) })
	for _, name := range columns {
		if len(together) == 0 || e.areSeparable(append(slices.Clip(together), name), rows) {
			together = append(together, name)
		} else {
			apart = append(apart, name)
		}
	}
	return together, apart
}

// areSeparable reports whether the design matrix of some columns has full rank.
func (e *experiment) areSeparable(columns []string, items []answer) bool {
	if len(items) == 0 {
		return true
	}
	indicators := slices.Repeat([]float64{1}, len(items))
	for _, name := range columns {
		for _, level := range e.variable(name, items).Levels[1:] {
			indicators = append(indicators, lists.Map(items, func(a answer) float64 { return stats.Indicator(a.Columns[name] == level) })...)
		}
	}
	effects := len(indicators) / len(items)
	var svd mat.SVD
	return svd.Factorize(mat.NewDense(effects, len(items), indicators), mat.SVDNone) && svd.Rank(1e-9) == effects
}
