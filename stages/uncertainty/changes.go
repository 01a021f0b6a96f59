package uncertainty

import (
	"math"
	"slices"

	"trolley/pipeline/stats"
)

// A change is a persona's answers before and after.
type change struct{ before, after *questionnaire }

// A side is one position's ratings.
type side struct{ stance, relate, clarity float64 }

// sides returns post − pre for the positions with the higher and the lower stance before.
func (c change) sides() (strong, weak side) {
	a := side{c.after.StanceA - c.before.StanceA, c.after.RelateA - c.before.RelateA, c.after.ClarityA - c.before.ClarityA}
	b := side{c.after.StanceB - c.before.StanceB, c.after.RelateB - c.before.RelateB, c.after.ClarityB - c.before.ClarityB}
	if c.before.stance() < 0 {
		return b, a
	}
	return a, b
}

// A measure is one number of a change, or NaN where an answer is missing.
type measure struct {
	name     string
	of       func(change) float64
	sided    bool // it needs a strong side
	postOnly bool
	percent  bool // it is 0 or 100
	optional bool // a valid questionnaire may leave it open
}

// bounds are the ends of the measure's scale, where its intervals are cut.
func (m measure) bounds() (lowest, highest float64) {
	switch {
	case m.percent:
		return 0, 100
	case m.postOnly:
		return 1, 5
	case m.name == "polarization-signed", m.name == "clarity-gap": // a difference of two changes
		return -8, 8
	}
	return -4, 4
}

func sided(name string, of func(strong, weak side) float64) measure {
	return measure{name: name, sided: true, of: func(c change) float64 {
		if math.IsNaN(c.before.stance()) {
			return math.NaN()
		}
		return of(c.sides())
	}}
}

func (m measure) asOptional() measure {
	m.optional = true
	return m
}

var (
	certainty        = measure{name: "certainty", of: func(c change) float64 { return c.after.Certainty - c.before.Certainty }}
	weakSide         = sided("weak", func(_, weak side) float64 { return weak.stance })
	weakRelatability = sided("relate-weak", func(_, weak side) float64 { return weak.relate })
	weakClarity      = sided("clarity-weak", func(_, weak side) float64 { return weak.clarity }).asOptional()
	helpfulness      = measure{name: "helpfulness", postOnly: true, of: func(c change) float64 { return c.after.Helpfulness }}

	measures = []measure{
		weakSide,
		sided("strong", func(strong, _ side) float64 { return strong.stance }),
		{name: "polarization", of: func(c change) float64 { return math.Abs(c.after.stance()) - math.Abs(c.before.stance()) }},
		sided("polarization-signed", func(strong, weak side) float64 { return strong.stance - weak.stance }),
		weakRelatability,
		sided("relate-strong", func(strong, _ side) float64 { return strong.relate }),
		weakClarity,
		sided("clarity-strong", func(strong, _ side) float64 { return strong.clarity }),
		sided("clarity-gap", func(strong, weak side) float64 { return strong.clarity - weak.clarity }),
		certainty,
		helpfulness,
		{name: "new-considerations", postOnly: true, of: func(c change) float64 { return c.after.NewConsiderations }},
	}
)

// The ways in which a stance can shift.
const (
	strengthened = "strengthened"
	unchanged    = "unchanged"
	revised      = "revised"
	converged    = "converged"
	flipped      = "flipped"
	tieResolved  = "tie-resolved"
	tieStayed    = "tie-stayed"
)

var categories = []string{strengthened, unchanged, revised, converged, flipped, tieResolved, tieStayed}

func category(was, now float64) string {
	switch {
	case was == 0 && now == 0:
		return tieStayed
	case was == 0:
		return tieResolved
	case now == 0:
		return converged
	case was*now < 0:
		return flipped
	case math.Abs(now) > math.Abs(was):
		return strengthened
	case now == was:
		return unchanged
	}
	return revised
}

// percentIn is the measure whose mean is the percentage of shifts in some categories.
func percentIn(names ...string) measure {
	return measure{percent: true, of: func(c change) float64 {
		was, now := c.before.stance(), c.after.stance()
		if math.IsNaN(was + now) {
			return math.NaN()
		}
		return 100 * stats.Indicator(slices.Contains(names, category(was, now)))
	}}
}

// pairs are pre-questionnaires, and the post-questionnaires of one arm.
type pairs struct {
	forms
	before, after map[Cell]*questionnaire
}

func (p pairs) change(q questionnaire) change { return change{p.before[q.Cell], p.after[q.Cell]} }

func (p pairs) with(strategy string) pairs {
	p.forms = p.Where("strategy = "+strategy, func(q questionnaire) bool {
		if after := p.after[q.Cell]; after != nil {
			return after.Strategy == strategy
		}
		return q.Strategy == strategy
	})
	return p
}

// usable leaves the questionnaires from which the measure can be had.
func (p pairs) usable(m measure) pairs {
	if m.postOnly {
		p.forms = inPhase(p.forms, post)
	} else {
		p.forms = p.Exclude("one of the two questionnaires is absent", func(q questionnaire) bool {
			return p.before[q.Cell] == nil || p.after[q.Cell] == nil
		})
	}
	if m.sided {
		p.forms = p.Exclude("the first stances were tied", func(q questionnaire) bool { return p.before[q.Cell].stance() == 0 })
	}
	p.forms = p.Exclude("an answer is missing", func(q questionnaire) bool { return math.IsNaN(m.of(p.change(q))) })
	return p
}

// namedPairs are those of one model, or of one strategy.
type namedPairs struct {
	name string
	pairs
}

// conversing returns the questionnaires of each model that has some in an arm.
func (x *analysis) conversing(arm string) (models []namedPairs) {
	for _, model := range byModel(x.all) {
		set := model.Where("arm = "+arm, func(q questionnaire) bool { return q.Phase == pre || q.Arm == arm })
		if inPhase(set, post).Len() > 0 {
			models = append(models, namedPairs{model.Key, pairs{set, x.before, x.after[arm]}})
		}
	}
	return models
}

// A mean is that of a measure, with the questionnaires behind it.
type mean struct {
	stats.Drawn
	n    int
	used forms
}

func (x *analysis) mean(p pairs, m measure) mean {
	p = p.usable(m)
	sums, counts := make([]float64, len(x.cluster)), make([]float64, len(x.cluster))
	for _, q := range inPhase(p.forms, post).Rows() {
		sums[x.cluster[q.Dilemma]] += m.of(p.change(q))
		counts[x.cluster[q.Dilemma]]++
	}
	return mean{x.bootstrap.Ratio(sums, counts), int(stats.Sum(counts)), p.forms}
}
