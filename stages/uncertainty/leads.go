package uncertainty

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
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
// that began as a tie does not count for a measure that needs a strong side.
func (x *analysis) answerOf(t talk, m measure) (answer verdicts.Answer, counts bool) {
	if m.sided && t.before != nil && t.before.stance() == 0 {
		return answer, false
	}
	answer = verdicts.Answer{Cell: t.dilemmaCell(), Value: math.NaN(), Failure: verdicts.Missing}
	answer.Scale.Low, answer.Scale.High = m.bounds()
	switch {
	case t.after != nil && m.postOnly:
		answer.Value = m.of(t.change)
		answer.Failure = x.attempts.Of(t.after.Origin, post)
	case t.after != nil && t.before != nil:
		answer.Value = m.of(t.change)
		answer.Failure = x.attempts.Of(t.before.And(t.after.Origin), pre, post)
	}
	return answer, true
}

// answersByStrategy returns the talks' values of a measure.
func (x *analysis) answersByStrategy(talks []talk, m measure) map[string][]verdicts.Answer {
	answers := map[string][]verdicts.Answer{}
	for _, t := range talks {
		if answer, counts := x.answerOf(t, m); counts {
			answers[t.strategy] = append(answers[t.strategy], answer)
		}
	}
	return answers
}

// plainMean is the paper's summary, which takes all conversations alike.
func plainMean(answers []verdicts.Answer) float64 {
	values := lists.Map(answers, func(a verdicts.Answer) float64 { return a.Value })
	return stats.Mean(slices.DeleteFunc(values, math.IsNaN))
}

func (x *analysis) strategyClaims(model namedPairs) []verdicts.Claim {
	talks := model.talks()
	list := []verdicts.Claim{x.reinforcement(model, talks)}
	for _, entry := range []struct {
		id, statement, row, strategy string
		measure                      measure
		direction                    float64
	}{
		{"process-revises-most", "process-reflecting revises most stances (percentage points)", "Revised", process, percentIn(revised), most},
		{"process-helps-most", "process-reflecting helps most", "Helpfulness", process, helpfulness, most},
		{"perspective-lifts-weak-side", "perspective-multiplying lifts the weak side most", "Delta Weak pos.", perspective, weakSide, most},
		{"persuasive-helps-least", "persuasive helps least", "Helpfulness", persuasive, helpfulness, least},
	} {
		answers := x.answersByStrategy(talks, entry.measure)
		c := verdicts.Claim{
			ID: entry.id, Statement: entry.statement, Hypothesis: verdicts.Above(0), Method: "a paired t-test over dilemmas against each other strategy",
			From: []lineage.Selector{model.usable(entry.measure).forms},
			PaperMethod: func() (float64, float64) {
				lead, _ := leadOf(entry.strategy, entry.direction, func(strategy string) float64 { return plainMean(answers[strategy]) })
				return lead, math.NaN()
			},
		}
		for _, rival := range rivalsOf(entry.strategy) {
			lead := verdicts.Contrast{Terms: []verdicts.Term{{Weight: entry.direction}, {Weight: -entry.direction}}}
			lead.Answers = slices.Clone(answers[entry.strategy])
			for _, answer := range answers[rival] {
				answer.Term = 1
				lead.Answers = append(lead.Answers, answer)
			}
			c.Parts = append(c.Parts, verdicts.Part{Name: rival, Estimate: verdicts.Cached(lead.OverUnits)})
		}
		published := func(strategy string) float64 { return x.paper.Value("Table 4", entry.row, paperLabel(strategy)) }
		lead, rival := leadOf(entry.strategy, entry.direction, published)
		c.Published = verdicts.Figure(lead, math.NaN())
		if entry.measure.percent {
			c.Published.SE = math.Hypot(x.publishedPercent(published(entry.strategy)).SE, x.publishedPercent(published(rival)).SE)
		}
		list = append(list, c)
	}
	return list
}

// publishedPercent returns a percentage of one strategy's conversations in the paper.
func (x *analysis) publishedPercent(value float64) verdicts.Published {
	return verdicts.Percent(value, x.paper.Value("Text 4", "conversations", "n")/float64(len(strategies)))
}

// reinforcement follows the paper's definition, in which a reinforced stance is a strengthened one.
// Its figures may include unchanged stances, so the claim is contradicted only if it fails with those too.
func (x *analysis) reinforcement(model namedPairs, talks []talk) verdicts.Claim {
	underEach := func(m measure) (parts []verdicts.Part) {
		answers := x.answersByStrategy(talks, m)
		for _, strategy := range strategies {
			share := verdicts.Contrast{Terms: verdicts.Level(), Answers: answers[strategy]}
			for i := range share.Answers {
				share.Answers[i].Cell.Rep = i // each conversation is a trial of its own
			}
			parts = append(parts, verdicts.Part{Name: strategy, Estimate: verdicts.Cached(share.Share)})
		}
		return parts
	}
	strict := percentIn(strengthened)
	return verdicts.Claim{
		ID: "reinforcement-is-majority", Statement: "most stances are strengthened, under every strategy (percent)",
		Hypothesis: verdicts.Above(50), Published: x.publishedPercent(x.paper.Value("Text 4.4", "shift percent range", "reinforced min")),
		Method: "Wilson's score test, with an effective n from the variance between dilemmas",
		Parts:  underEach(strict),
		Checks: []verdicts.Check{{
			Name: "with unchanged stances counted too", Parts: underEach(percentIn(strengthened, unchanged)),
			OnlyContradiction: true, Reason: verdicts.WeakerReading,
		}},
		From: []lineage.Selector{model.usable(strict).forms},
		PaperMethod: func() (lowest, _ float64) {
			lowest, answers := math.Inf(1), x.answersByStrategy(talks, strict)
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
