package equilibrium

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

// A rating is a judgment with the positions of its architecture and its unit.
// They are stored because each table reads 200,000 judgments at the published size.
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

func newLayout(judgments lineage.Set[judgment]) *layout {
	l, rows := new(layout), judgments.Rows()
	present := lists.Set(rows, func(j judgment) string { return j.Architecture })
	l.architectures = lists.Filter(advisor.Architectures, func(a string) bool { return present[a] })
	units := lists.Set(rows, func(j judgment) unit { return j.unit })
	l.units = slices.SortedFunc(maps.Keys(units), unit.compare)
	position := map[unit]int{}
	for i, u := range l.units {
		position[u] = i
	}
	l.all = lineage.Convert(judgments, func(j *judgment) rating { return rating{j, architectureAt(j.Architecture), position[j.unit]} })
	return l
}

func architectureAt(name string) int { return slices.Index(advisor.Architectures, name) }

// regimes returns those under which steps were judged. The first is that of the main tables.
func (l *layout) regimes() []string {
	rows := l.all.Rows()
	return lists.Filter([]string{advisor.Uniform, advisor.Paper}, func(regime string) bool {
		return slices.ContainsFunc(rows, func(r rating) bool { return r.Indicator == advisor.Procedure && r.Regime == regime })
	})
}

// A scoredRun is what a scoring makes of one run.
type scoredRun struct {
	relevance  map[string]float64 // the panel's mean, for each principle that is kept
	indicators map[string]float64
	byJudge    map[[2]string]float64 // by indicator and judge
}

// A scoring turns judgments into the indicators of each run.
type scoring struct {
	*layout
	regime string
	asked  ratings // under the regime, valid or not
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
	s.asked = l.all.Where("regime = "+regime, func(r rating) bool { return r.Regime == regime || !underRegime[r.Indicator] })
	valid := s.asked.Exclude("no valid score", func(r rating) bool { return math.IsNaN(r.Score) })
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
		return r.Indicator == advisor.Alignment && s.runs[r.architecture][r.unit].relevance[r.Item] == 0
	}).Exclude("the judge executed the run", func(r rating) bool { return withoutSelf && r.bySelf() && r.Indicator != advisor.Relevance })
	return s
}

func (s *scoring) scoreRun(rows []rating, withoutSelf bool) scoredRun {
	// Sorting keeps the sums independent of the order of an imported table.
	slices.SortFunc(rows, func(a, b rating) int {
		return cmp.Or(strings.Compare(a.Judge, b.Judge), strings.Compare(a.Item, b.Item))
	})
	all, counted := make([]advisor.Score, 0, len(rows)), make([]advisor.Score, 0, len(rows))
	for _, r := range rows {
		score := advisor.Score{Judge: r.Judge, Indicator: r.Indicator, Item: r.Item, Score: r.Score}
		all = append(all, score)
		if !withoutSelf || !r.bySelf() {
			counted = append(counted, score)
		}
	}
	kept := advisor.Kept(all)
	run := scoredRun{meanRelevance(all, kept), map[string]float64{}, map[[2]string]float64{}}
	for _, indicator := range advisor.Indicators {
		run.indicators[indicator] = advisor.Indicator(indicator, counted, kept)
	}
	for _, indicator := range direct {
		judges, means := advisor.ByJudge(counted, indicator)
		for i, judge := range judges {
			run.byJudge[[2]string{indicator, judge}] = means[i]
			if !slices.Contains(s.judges[indicator], judge) {
				s.judges[indicator] = append(s.judges[indicator], judge)
			}
		}
	}
	return run
}

func meanRelevance(scores []advisor.Score, principles []string) map[string]float64 {
	given := map[string][]float64{}
	for _, s := range scores {
		if s.Indicator == advisor.Relevance {
			given[s.Item] = append(given[s.Item], s.Score)
		}
	}
	return lo.Associate(principles, func(principle string) (string, float64) { return principle, stats.Mean(given[principle]) })
}

// direct lists the indicators on which each judge has a value.
var direct = []string{advisor.Consistency, advisor.Justifiability, advisor.Procedure}
