package uncertainty

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// A standing holds a statistic for each strategy.
type standing map[string]stats.Drawn

const most, least = 1, -1

func (x *analysis) claimStrategies(list *claimList, model modelPairs, paper claims.Published) {
	standingOf := func(m measure) (standing, forms) {
		s := standing{}
		for _, group := range model.byStrategy() {
			s[group.strategy] = x.mean(group.pairs, m).Drawn
		}
		return s, model.usable(m).forms
	}
	reinforced, used := standingOf(percentIn(strengthened, unchanged))
	list.add("reinforcement-is-majority", model.name, "most stances are reinforced, under every strategy (the lowest percentage)",
		paper.Value("Text 4.4", "shift percent range", "reinforced min"), allAbove(50, reinforced.of(strategies), strategies, used))

	for _, entry := range []struct {
		id, statement, row, strategy string
		measure                      measure
		direction                    float64
	}{
		{"process-revises-most", "process-reflecting revises most stances (percentage points)",
			"Revised", process, percentIn(revised), most},
		{"process-helps-most", "process-reflecting helps most", "Helpfulness", process, helpfulness, most},
		{"perspective-lifts-weak-side", "perspective-multiplying lifts the weak side most", "Delta Weak pos.", perspective, weakSide, most},
		{"persuasive-helps-least", "persuasive helps least", "Helpfulness", persuasive, helpfulness, least},
	} {
		s, used := standingOf(entry.measure)
		published := publishedLead(entry.strategy, entry.direction, func(label string) float64 {
			return paper.Value("Table 4", entry.row, label)
		})
		list.add(entry.id, model.name, entry.statement, published, s.leads(entry.strategy, entry.direction, used))
	}
}

func (x *analysis) claimRecognition(list *claimList, model lineage.Group[string, classification], paper claims.Published) {
	all, f1 := x.recognise(model.Set), standing{}
	for _, r := range all {
		f1[r.strategy] = r.f1
	}
	// A judge who guesses, in whatever proportions, has a mean F1 of 1/k at most.
	chance := 1 / float64(max(1, len(all)))
	list.add("strategies-told-apart", model.Key, "a judge can tell the strategies apart (mean F1)", paper.Value("Table 3", "Overall", "F1"),
		allAbove(chance, []stats.Drawn{macroF1(all)}, []string{"mean F1"}, model.Set))
	list.add("baseline-hardest", model.Key, "the baseline is the hardest to recognise (F1)",
		publishedLead(baseline, least, func(label string) float64 { return paper.Value("Table 3", label, "F1") }),
		f1.leads(baseline, least, model.Set))
}

// of returns nothing unless all of the strategies have a statistic.
func (s standing) of(names []string) (values []stats.Drawn) {
	for _, name := range names {
		d, ok := s[name]
		if !ok {
			return nil
		}
		values = append(values, d)
	}
	return values
}

func rivalsOf(strategy string) []string {
	return slices.DeleteFunc(slices.Clone(strategies), func(other string) bool { return other == strategy })
}

// leads judges the claim that a strategy is beyond each of the others.
func (s standing) leads(strategy string, direction float64, from lineage.Selector) claims.Claim {
	var margins []stats.Drawn
	if rivals := s.of(rivalsOf(strategy)); s.of(strategies) != nil {
		for _, rival := range rivals {
			if direction == most {
				margins = append(margins, s[strategy].Minus(rival))
			} else {
				margins = append(margins, rival.Minus(s[strategy]))
			}
		}
	}
	return allAbove(0, margins, rivalsOf(strategy), from)
}

// allAbove is an intersection–union test: every part must hold, so they need no
// adjustment. One part is enough to contradict it, so that does.
func allAbove(bar float64, parts []stats.Drawn, names []string, from lineage.Selector) claims.Claim {
	if len(parts) == 0 || slices.ContainsFunc(parts, func(d stats.Drawn) bool { return math.IsNaN(d.Value) }) {
		return claims.Untested("some strategies have no valid observation", from)
	}
	nearest, holds, fails, untestable := 0, true, false, false
	for i, d := range parts {
		if d.Value < parts[nearest].Value {
			nearest = i
		}
		p := d.P(bar)
		holds = holds && d.Value > bar && p < claims.Alpha
		fails = fails || d.Value < bar && p < claims.Alpha/float64(len(parts))
		untestable = untestable || math.IsNaN(p)
	}
	c := claims.Claim{
		Estimate: parts[nearest].Value, From: from, Verdict: claims.Decide(untestable && !fails, holds, fails),
		Rule: fmt.Sprintf("every 95%% bootstrap interval is above %.3g; contradicted if one is below it after Bonferroni's adjustment", bar),
	}
	c.Low, c.High = parts[nearest].Interval()
	if len(parts) > 1 {
		c.Note = "the closest case is " + names[nearest]
	}
	if untestable {
		c.Note = claims.JoinNotes(c.Note, "an interval needs dilemmas that differ")
	}
	return c
}

// publishedLead returns the paper's lead of a strategy over its nearest rival.
func publishedLead(strategy string, direction float64, value func(label string) float64) float64 {
	lead := math.Inf(1)
	for _, rival := range rivalsOf(strategy) {
		lead = min(lead, direction*(value(paperLabel(strategy))-value(paperLabel(rival))))
	}
	return lead
}

func paperLabel(strategy string) string {
	parts := strings.Split(strategy, "-")
	for i, part := range parts {
		parts[i] = words.Capital(part)
	}
	return strings.Join(parts, "-")
}
