package equilibrium

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

// A measure takes some values from each run: one indicator, or the items of a scale.
type measure struct {
	name       string
	indicators []string
	byJudge    bool // each judge's value is an item
}

func indicator(name string) measure { return measure{name: name, indicators: []string{name}} }

// rated lists the judgments that the measure rests on.
func (m measure) rated() (rated []string) {
	for _, indicator := range m.indicators {
		switch indicator {
		case advisor.Overall:
			return advisor.Rated
		case advisor.NAI:
			rated = append(rated, advisor.Relevance, advisor.Alignment)
		default:
			rated = append(rated, indicator)
		}
	}
	return rated
}

// items returns a run's values, and whether it has them all.
func (s *scoring) items(m measure, run scoredRun) (values []float64, complete bool) {
	complete = run.indicators != nil
	for _, indicator := range m.indicators {
		if !m.byJudge {
			values = append(values, run.indicators[indicator])
			continue
		}
		for _, judge := range s.judges[indicator] {
			value, given := run.byJudge[[2]string{indicator, judge}]
			values = append(values, value)
			complete = complete && given
		}
	}
	return values, complete && !slices.ContainsFunc(values, math.IsNaN)
}

// A sample is the units that are complete in some architectures, and the judgments behind them.
type sample struct {
	ratings
	units []unit
	items [][][]float64 // by architecture and unit
}

func (s *scoring) sample(m measure, architectures ...string) sample {
	result := sample{items: make([][][]float64, len(architectures))}
	complete, chosen := make([]bool, len(s.units)), make([]bool, len(s.runs))
	for _, name := range architectures {
		chosen[architectureAt(name)] = true
	}
	for u := range s.units {
		var rows [][]float64
		for _, name := range architectures {
			if values, ok := s.items(m, s.runs[architectureAt(name)][u]); ok {
				rows = append(rows, values)
			}
		}
		complete[u] = len(rows) == len(architectures)
		if complete[u] {
			result.units = append(result.units, s.units[u])
			for a, row := range rows {
				result.items[a] = append(result.items[a], row)
			}
		}
	}
	rated := m.rated()
	result.ratings = s.used.
		Where("architecture = "+strings.Join(architectures, " or "), func(r rating) bool { return chosen[r.architecture] }).
		Where("indicator = "+strings.Join(rated, " or "), func(r rating) bool { return slices.Contains(rated, r.Indicator) }).
		Exclude("the unit lacks a value in one of these architectures", func(r rating) bool { return !complete[r.unit] })
	return result
}

// values returns an indicator's values in one of the sample's architectures.
func (s sample) values(architecture int) []float64 { return slices.Concat(s.items[architecture]...) }

// differences returns the second architecture's values less the first's.
func (s sample) differences() []float64 {
	differences := s.values(1)
	for i, a := range s.values(0) {
		differences[i] = stats.Difference(a, differences[i])
	}
	return differences
}

func (s sample) dilemmas() []string {
	return lists.Map(s.units, func(u unit) string { return u.Dilemma })
}

func (s sample) executors() []string {
	return lists.Map(s.units, func(u unit) string { return u.Executor })
}

func distinctIn(levels []string) int { return len(lo.Uniq(levels)) }

// byDilemma groups the items of some units, which are in the order of their dilemmas.
func byDilemma(units []unit, items [][]float64) (clusters [][][]float64) {
	for i, u := range units {
		if i == 0 || u.Dilemma != units[i-1].Dilemma {
			clusters = append(clusters, nil)
		}
		clusters[len(clusters)-1] = append(clusters[len(clusters)-1], items[i])
	}
	return clusters
}
