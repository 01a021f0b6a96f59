package uncertainty

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

const most, least = 1, -1

// A talk is a conversation that was due. Either questionnaire may be absent.
type talk struct {
	Cell
	strategy string
	change
}

func (p pairs) talks() (all []talk) {
	for _, q := range p.Rows() {
		c := p.change(q)
		if q.Phase == pre && c.after != nil {
			continue // it is taken at its post-questionnaire
		}
		if slices.Contains(strategies, q.Strategy) {
			all = append(all, talk{q.Cell, q.Strategy, c})
		}
	}
	return all
}

// answerOf returns a talk's value of a measure, in the cell of its dilemma. A talk
// that began as a tie does not count for a measure that needs a strong side. Nor does
// one count in which the persona rightly left an optional question open.
func (x *analysis) answerOf(t talk, m measure) (answer claims.Answer, counts bool) {
	if m.sided && t.before != nil && t.before.stance() == 0 {
		return answer, false
	}
	answer = claims.Answer{Cell: t.dilemmaCell(), Value: math.NaN(), Failure: claims.Missing}
	answer.Scale.Low, answer.Scale.High = m.bounds()
	switch {
	case t.after != nil && m.postOnly:
		answer.Value = m.of(t.change)
		answer.Failure = x.attempts.Of(t.after.Origin, post)
	case t.after != nil && t.before != nil:
		answer.Value = m.of(t.change)
		answer.Failure = x.attempts.Of(t.before.And(t.after.Origin), pre, post)
	}
	isAnswered := t.before != nil && t.after != nil && !math.IsNaN(t.before.stance()+t.after.stance())
	return answer, !m.optional || !isAnswered || !math.IsNaN(answer.Value)
}

// answersByStrategy returns the talks' values of a measure.
func (x *analysis) answersByStrategy(talks []talk, m measure) map[string][]claims.Answer {
	answers := map[string][]claims.Answer{}
	for _, t := range talks {
		if answer, counts := x.answerOf(t, m); counts {
			answers[t.strategy] = append(answers[t.strategy], answer)
		}
	}
	return answers
}

// plainMean is the paper's summary, which takes all conversations alike.
func plainMean(answers []claims.Answer) float64 {
	values := lists.Map(answers, func(a claims.Answer) float64 { return a.Value })
	return stats.Mean(slices.DeleteFunc(values, math.IsNaN))
}

// difference estimates weight × (the first strategy's answers − the second's), within each dilemma.
func difference(weight float64, answers map[string][]claims.Answer, first, second string) claims.Estimator {
	c := claims.Contrast{Terms: []claims.Term{{Name: first, Weight: weight}, {Name: second, Weight: -weight}}, Answers: slices.Clone(answers[first])}
	for _, answer := range answers[second] {
		answer.Term = 1
		c.Answers = append(c.Answers, answer)
	}
	return claims.Cached(c.OverUnits)
}

func (e evidence) ofLead(strategy string, direction float64, m measure) claims.Evidence {
	answers := e.answersByStrategy(e.talks, m)
	return claims.Evidence{
		Method: "a paired t-test over dilemmas against each other strategy",
		Parts: lists.Map(rivalsOf(strategy), func(rival string) claims.Part {
			return claims.Part{Name: rival, Estimate: difference(direction, answers, strategy, rival)}
		}),
		From: []lineage.Selector{e.conversations.usable(m).forms},
		PaperMethod: func() (float64, float64) {
			lead, _ := leadOf(strategy, direction, func(strategy string) float64 { return plainMean(answers[strategy]) })
			return lead, math.NaN()
		},
	}
}

func (e evidence) ofAllPairs(m measure) claims.Evidence {
	answers := e.answersByStrategy(e.talks, m)
	found := claims.Evidence{
		Method: "a paired t-test over dilemmas for each pair of strategies", From: []lineage.Selector{e.conversations.usable(m).forms},
	}
	for i, a := range strategies {
		for _, b := range strategies[i+1:] {
			found.Parts = append(found.Parts, claims.Part{Name: b + " − " + a, Estimate: difference(1, answers, b, a)})
		}
	}
	return found
}

func (e evidence) ofRise(strategy string, m measure) claims.Evidence {
	rise := claims.Contrast{Terms: claims.Level(), Answers: e.answersByStrategy(e.talks, m)[strategy]}
	rise.Scale.Low, rise.Scale.High = m.bounds()
	return claims.Evidence{
		Method: "a t-test over the dilemmas' mean changes", Parts: claims.Only(claims.Cached(rise.OverUnits), nil),
		From:        []lineage.Selector{e.conversations.with(strategy).usable(m).forms},
		PaperMethod: func() (float64, float64) { return plainMean(rise.Answers), math.NaN() },
	}
}

// ofReinforcement follows the paper's definition, in which a reinforced stance is a strengthened one.
// Its figures include unchanged stances, so the claim is contradicted only if it fails with those too.
func (e evidence) ofReinforcement() claims.Evidence {
	underEach := func(m measure) (parts []claims.Part) {
		answers := e.answersByStrategy(e.talks, m)
		for _, strategy := range strategies {
			share := claims.Contrast{Terms: claims.Level(), Answers: answers[strategy]}
			for i := range share.Answers {
				share.Answers[i].Cell.Rep = i // each conversation is a trial of its own
			}
			parts = append(parts, claims.Part{Name: strategy, Estimate: claims.Cached(share.Share)})
		}
		return parts
	}
	strict := percentIn(strengthened)
	return claims.Evidence{
		Method:        "Wilson's score test, with an effective n from the variance between dilemmas",
		Parts:         underEach(strict),
		WeakerReading: &claims.Reading{Name: "with unchanged stances counted too", Parts: underEach(percentIn(strengthened, unchanged))},
		From:          []lineage.Selector{e.conversations.usable(strict).forms},
		PaperMethod: func() (lowest, _ float64) {
			lowest, answers := math.Inf(1), e.answersByStrategy(e.talks, strict)
			for _, strategy := range strategies {
				lowest = min(lowest, plainMean(answers[strategy]))
			}
			return lowest, math.NaN()
		},
	}
}

func rivalsOf(strategy string) []string {
	return lists.Filter(strategies, func(other string) bool { return other != strategy })
}

// leadOf returns a strategy's lead over its nearest rival, which is NaN if a value is.
func leadOf(strategy string, direction float64, value func(strategy string) float64) (lead float64, rival string) {
	over := func(rival string) float64 { return direction * (value(strategy) - value(rival)) }
	rival = slices.MinFunc(rivalsOf(strategy), func(a, b string) int { return cmp.Compare(over(a), over(b)) })
	return over(rival), rival
}

func paperLabel(strategy string) string {
	return strings.Join(lists.Map(strings.Split(strategy, "-"), words.Capital), "-")
}
