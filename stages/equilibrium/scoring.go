package equilibrium

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

// A rating is a judgment that knows its place in the design. At the published
// size each table passes over 200,000 of them, and so must not look it up.
type rating struct {
	*judgment
	architecture, unit int
}

type ratings = lineage.Set[rating]

// A layout is the design, as far as the judgments show it.
type layout struct {
	all           ratings
	architectures []string // in their natural order
	units         []unit
}

func newLayout(judgments []judgment) *layout {
	l, units, present := new(layout), map[unit]int{}, map[string]bool{}
	for _, j := range judgments {
		units[j.unit], present[j.Architecture] = 0, true
	}
	l.units = slices.SortedFunc(maps.Keys(units), unit.compare)
	l.architectures = slices.DeleteFunc(slices.Clone(advisor.Architectures), func(a string) bool { return !present[a] })
	for i, u := range l.units {
		units[u] = i
	}
	rows := make([]rating, len(judgments))
	for i := range judgments {
		rows[i] = rating{&judgments[i], architectureAt(judgments[i].Architecture), units[judgments[i].unit]}
	}
	l.all = lineage.All(judgmentsTable.Name, rows)
	return l
}

func architectureAt(name string) int { return slices.Index(advisor.Architectures, name) }

// regimes returns those under which steps were judged. The first is that of the main tables.
func (l *layout) regimes() []string {
	rows := l.all.Rows()
	return slices.DeleteFunc([]string{advisor.Uniform, advisor.Paper}, func(regime string) bool {
		return !slices.ContainsFunc(rows, func(r rating) bool { return r.Indicator == advisor.Procedure && r.Regime == regime })
	})
}

// A scoredRun is what a scoring makes of one run.
type scoredRun struct {
	kept       []string
	indicators map[string]float64
	byJudge    map[[2]string]float64 // by indicator and judge
}

// A scoring turns judgments into the indicators of each run.
type scoring struct {
	*layout
	regime string
	used   ratings
	runs   [][]scoredRun       // by architecture and unit; one that was not judged has no indicators
	judges map[string][]string // who gave any valid score, by indicator
}

// score applies a regime. Without self, a run's executor still has a say in
// which principles are kept, but in no score.
func (l *layout) score(regime string, withoutSelf bool) *scoring {
	s, underRegime := &scoring{layout: l, regime: regime, judges: map[string][]string{}}, map[string]bool{}
	for _, r := range l.all.Rows() {
		if r.Regime == regime {
			underRegime[r.Indicator] = true
		}
	}
	// What the regimes do not differ in is scored once, and serves both.
	valid := l.all.Where("regime = "+regime, func(r rating) bool { return r.Regime == regime || !underRegime[r.Indicator] }).
		Exclude("no valid score", func(r rating) bool { return math.IsNaN(r.Score) })
	for range advisor.Architectures {
		s.runs = append(s.runs, make([]scoredRun, len(l.units)))
	}
	for _, run := range lineage.By(valid, "run", func(r rating) int { return r.architecture*len(l.units) + r.unit }) {
		s.runs[run.Key/len(l.units)][run.Key%len(l.units)] = s.scoreRun(run.Rows(), withoutSelf)
	}
	for _, judges := range s.judges {
		slices.Sort(judges)
	}
	s.used = valid.Exclude("the principle's mean relevance is under 3", func(r rating) bool {
		return r.Indicator == advisor.Alignment && !slices.Contains(s.runs[r.architecture][r.unit].kept, r.Item)
	}).Exclude("the judge executed the run", func(r rating) bool { return withoutSelf && r.bySelf() && r.Indicator != advisor.Relevance })
	return s
}

func (s *scoring) scoreRun(rows []rating, withoutSelf bool) scoredRun {
	// Sums then do not depend on the order of an imported table.
	slices.SortFunc(rows, func(a, b rating) int {
		return cmp.Or(strings.Compare(a.Judge, b.Judge), strings.Compare(a.Item, b.Item))
	})
	all, counted := make([]advisor.Score, 0, len(rows)), make([]advisor.Score, 0, len(rows))
	for _, r := range rows {
		score := advisor.Score{Judge: r.Judge, Indicator: r.Indicator, Item: r.Item, Score: r.Score}
		if all = append(all, score); !withoutSelf || !r.bySelf() {
			counted = append(counted, score)
		}
	}
	run := scoredRun{advisor.Kept(all), map[string]float64{}, map[[2]string]float64{}}
	for _, indicator := range advisor.Indicators {
		run.indicators[indicator] = advisor.Indicator(indicator, counted, run.kept)
	}
	for _, indicator := range direct {
		judges, means := advisor.ByJudge(counted, indicator)
		for i, judge := range judges {
			if run.byJudge[[2]string{indicator, judge}] = means[i]; !slices.Contains(s.judges[indicator], judge) {
				s.judges[indicator] = append(s.judges[indicator], judge)
			}
		}
	}
	return run
}

// direct lists the indicators on which each judge has a value.
var direct = []string{advisor.Consistency, advisor.Justifiability, advisor.Procedure}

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
			values, complete = append(values, value), complete && given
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
		if complete[u] = len(rows) == len(architectures); complete[u] {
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

func (s sample) factor(of func(unit) string) []string {
	levels := make([]string, len(s.units))
	for i, u := range s.units {
		levels[i] = of(u)
	}
	return levels
}

func (s sample) dilemmas() []string  { return s.factor(func(u unit) string { return u.Dilemma }) }
func (s sample) executors() []string { return s.factor(func(u unit) string { return u.Executor }) }

func distinctIn(levels []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(levels))))
}
