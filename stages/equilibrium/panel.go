package equilibrium

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

var scoreScale = claims.Scale{Low: 1, High: 5}

// A judgeValue is one judge's value of one indicator in one run.
type judgeValue struct {
	architecture, unit int
	judge              string
	value              float64 // NaN if it is missing
	failure            claims.Failure
}

// A panel keeps the judges' values apart, so that a verdict compares each judge
// only with itself. The other tables average the judges first.
type panel struct {
	*scoring
	executor    string                  // "" for all
	rows        ratings                 // those in use
	values      map[string][]judgeValue // by indicator, for all but overall
	differences map[[3]string]claims.Estimator
}

// panel gathers the judges' values. Those of a run that did not finish are all missing.
func (s *scoring) panel(executions []execution, attempts claims.Attempts) *panel {
	p := &panel{scoring: s, rows: s.used, values: map[string][]judgeValue{}, differences: map[[3]string]claims.Estimator{}}
	ofAdvice := lo.Associate(executions, func(e execution) (runID, claims.Failure) { return e.runID, attempts.Among(e.Origin) })
	var judges []string
	for _, run := range lineage.By(s.asked, "run", func(r rating) int { return r.architecture*len(s.units) + r.unit }) {
		for _, judge := range lineage.By(run.Set, "judge", func(r rating) string { return r.Judge }) {
			rows := judge.Rows()
			p.addJudge(rows, ofAdvice[rows[0].runID], attempts)
			lists.Include(&judges, judge.Key)
		}
	}
	for _, e := range executions {
		unit, judged := slices.BinarySearchFunc(s.units, e.unit, unit.compare)
		if e.Path != "" || !judged {
			continue
		}
		for _, name := range partsOfOverall {
			for _, judge := range judges {
				p.values[name] = append(p.values[name], judgeValue{architectureAt(e.Architecture), unit, judge, math.NaN(), claims.Missing})
			}
		}
	}
	return p
}

var partsOfOverall = advisor.Indicators[:4]

// addJudge takes one judge's rows for one run, and what went wrong in the run itself.
func (p *panel) addJudge(rows []rating, ofAdvice claims.Failure, attempts claims.Attempts) {
	first := rows[0]
	run := p.runs[first.architecture][first.unit]
	for _, name := range partsOfOverall {
		var failures []claims.Failure
		var sum, weights float64
		for _, r := range rows {
			weight := run.weightOf(r, name)
			switch {
			case weight == 0:
			case math.IsNaN(r.Score):
				failures = append(failures, claims.Missing)
			default:
				failures = append(failures, attempts.Of(r.Origin))
				sum += float64(weight * r.Score) // the conversion forbids fused arithmetic
				weights += weight
			}
		}
		if name == advisor.NAI && len(run.relevance) == 0 && slices.ContainsFunc(rows, lacksRelevance) {
			failures = append(failures, claims.Missing) // a principle might have been kept
		}
		if len(failures) == 0 {
			continue
		}
		value, failure := sum/weights, claims.MeanFailure(failures)
		if name == advisor.NAI && (len(failures) < len(run.relevance) || slices.ContainsFunc(rows, run.lacksAlignment)) {
			value = math.NaN() // over fewer principles, it would be another index
		}
		failure.Lost += ofAdvice.Lost
		failure.Retried += ofAdvice.Retried
		failure.Restated += ofAdvice.Restated
		p.values[name] = append(p.values[name], judgeValue{first.architecture, first.unit, first.Judge, value, failure})
	}
}

// weightOf returns the weight of a score in an indicator, which is 0 if it has no part in it.
func (run scoredRun) weightOf(r rating, indicator string) float64 {
	if indicator == advisor.NAI && r.Indicator == advisor.Alignment {
		return run.relevance[r.Item]
	}
	return stats.Indicator(r.Indicator == indicator)
}

func lacksRelevance(r rating) bool { return r.Indicator == advisor.Relevance && math.IsNaN(r.Score) }

func (run scoredRun) lacksAlignment(r rating) bool {
	return math.IsNaN(r.Score) && run.weightOf(r, advisor.NAI) > 0
}

func (p *panel) executors() []string {
	if p.executor != "" {
		return []string{p.executor}
	}
	return lists.SortedDistinct(lists.Map(p.units, func(u unit) string { return u.Executor }))
}

// of returns the panel's values of one executor's runs.
func (p *panel) of(executor string) *panel {
	own := &panel{scoring: p.scoring, executor: executor, values: map[string][]judgeValue{}, differences: map[[3]string]claims.Estimator{}}
	own.rows = p.rows.Where("executor = "+executor, func(r rating) bool { return r.Executor == executor })
	for name, values := range p.values {
		own.values[name] = lists.Filter(values, func(v judgeValue) bool { return p.units[v.unit].Executor == executor })
	}
	return own
}

func (p *panel) cell(unit int, judge string) claims.Cell {
	u := p.units[unit]
	return claims.Cell{Model: u.Executor, Unit: u.Dilemma, Name: judge, Rep: u.Round}
}

// difference estimates b − a in one indicator. It is not safe for concurrent use, but what it returns is.
func (p *panel) difference(name, a, b string) claims.Estimator {
	key := [3]string{name, a, b}
	if p.differences[key] == nil {
		p.differences[key] = claims.Cached(func(lean claims.Lean) claims.Estimate {
			return p.judgedContrast(name, architectureAt(a), architectureAt(b)).OverUnitsAndModels(lean)
		})
	}
	return p.differences[key]
}

func (p *panel) judgedContrast(name string, a, b int) claims.Contrast {
	parts := []string{name}
	if name == advisor.Overall {
		parts = partsOfOverall
	}
	c := claims.Contrast{Scale: claims.Scale{Low: -4, High: 4}}
	for _, part := range parts {
		termOfA, weight := len(c.Terms), 1/float64(len(parts))
		c.Terms = append(c.Terms,
			claims.Term{Name: label(advisor.Architectures[a]), Weight: -weight}, claims.Term{Name: label(advisor.Architectures[b]), Weight: weight})
		for _, v := range p.values[part] {
			answer := claims.Answer{Cell: p.cell(v.unit, v.judge), Term: termOfA, Value: v.value, Scale: scoreScale, Failure: v.failure}
			switch v.architecture {
			case a:
				c.Answers = append(c.Answers, answer)
			case b:
				answer.Term++
				c.Answers = append(c.Answers, answer)
			}
		}
	}
	return c
}

// rowsBehind returns the judgments that a difference rests on.
func (p *panel) rowsBehind(name, a, b string) ratings {
	rated := indicator(name).rated()
	atA, atB := architectureAt(a), architectureAt(b)
	rows := p.rows.Where("architecture = "+a+" or "+b+", indicator = "+strings.Join(rated, " or "), func(r rating) bool {
		return (r.architecture == atA || r.architecture == atB) && slices.Contains(rated, r.Indicator)
	})
	return claims.Compared(p.judgedContrast(name, atA, atB), rows, func(r rating) claims.Cell { return p.cell(r.unit, r.Judge) })
}

// runDifferences returns b − a in the panel's mean, for each unit that has both, as the paper takes them.
func (p *panel) runDifferences(name, a, b string) (differences []float64) {
	for i, u := range p.units {
		inA, hasA := p.items(indicator(name), p.runs[architectureAt(a)][i])
		inB, hasB := p.items(indicator(name), p.runs[architectureAt(b)][i])
		if hasA && hasB && (p.executor == "" || u.Executor == p.executor) {
			differences = append(differences, stats.Difference(inA[0], inB[0]))
		}
	}
	return differences
}
