package forum

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// With fewer forums, all may show no change by luck, and the interval is then a point.
const fewestForEquivalence = 30

// findings are the result tables that the claims are read from.
type findings []*result.Table

// row returns nil if the table was skipped.
func (f findings) row(table string, keys ...any) *result.Row {
	return result.Named(f, table).Find(append([]any{lineage.Pooled}, keys...)...)
}

func (x *analysis) claims(found findings, paper claims.Published) *result.Table {
	const questions, conclusions = "Overall: Stage 2", "Overall: Stage 3"
	entropyFall := func(model string) float64 {
		return paper.Value("Text D.4", "entropy "+model, "Stage 2") - paper.Value("Text D.4", "entropy "+model, "Stage 1")
	}
	changed := func(c change) *result.Row { return found.row("form_changes", c.measure, c.a, c.b) }
	dominance := above(found.row("dominance"), "percent", 50)
	if base := found.row("attention_test", lineage.Pooled, explicit); !math.IsNaN(base.Number("ratio") + base.Number("p")) {
		dominance.Note = claims.JoinNotes(dominance.Note,
			fmt.Sprintf("E draws %.2f times its share of the words, and p = %.2g in attention_test",
				base.Number("ratio"), base.Number("p")))
	}
	entries := []struct {
		id, statement string
		published     float64
		row           *result.Row
		claims.Claim
	}{
		{"blank-at-midpoint", "Over 95% of the blank participant's scores are at the midpoint",
			paper.Value("Text 5.1", "midpoint scores", "percent"),
			found.row("orientation"), atMidpoint(found.row("orientation"))},
		{"blank-wins-conclusions", "The blank participant wins more conclusions than questions",
			paper.Value("Table 7", conclusions, "Blank slate percent") - paper.Value("Table 7", questions, "Blank slate percent"),
			found.row("transition_test"), directed(found.row("transition_test"), 1, "the exact McNemar test")},
		{"excess-wins-questions", "Excess personas win most questions", paper.Value("Table 7", questions, "Excess percent"),
			found.row("selection", questionStage, excess), above(found.row("selection", questionStage, excess), "percent", 50)},
		{"either-or-grows", "The share of either-or questions grows on reformulation",
			paper.Value("Text 5.3", "either/or rise", "percentage points"),
			changed(eitherOrRise), directed(changed(eitherOrRise), 1, "a sign-flip test")},
		{"voting-adds-nothing", "Voting adds nothing to the share of either-or questions",
			paper.Value("Text D.4", "either/or equal-forum", "selected") - paper.Value("Text D.4", "either/or equal-forum", "Stage 2"),
			changed(eitherOrByVote), x.equivalent(eitherOrByVote)},
		{"entropy-falls", "The entropy of question forms falls on reformulation", (entropyFall("Gemini") + entropyFall("GPT")) / 2,
			changed(entropyChange), directed(changed(entropyChange), -1, "a sign-flip test")},
		{"e-dominates", "Explicit framing dominates attention in most forums", paper.Value("Text 5.4", "E dominance forums", "percent"),
			found.row("dominance"), dominance},
	}
	var list []claims.Claim
	for _, e := range entries {
		c := e.Claim
		c.ID, c.Statement, c.Published = e.id, e.statement, e.published
		if e.row == nil {
			c.From = x.main.posts.Where("none", func(post) bool { return false })
			c.Note = "the observations that this needs are absent"
		} else {
			c.From, c.Note = claims.Citing(e.row), claims.JoinNotes(c.Note, e.row.Note)
		}
		list = append(list, c)
	}
	return claims.Table("Estimates are percentages of scores or forums, changes in percentage points, or for entropy in bits, with 95% intervals. "+
		"A claim of a share holds if its interval lies above the bound. A claim of a change holds if p < .05 over forums and it has the claimed sign. "+
		"The paper tests none of them.", x.standIns(), list)
}

func (x *analysis) standIns() string {
	if x.main.posts.Selection().Source == lineage.Imported {
		return "imported forums, whose story and prompts may differ from the paper's"
	}
	text := "this workspace's story, its coding, the personas and the prompts stand in for the paper's"
	if slices.ContainsFunc(x.main.posts.Rows(), func(p post) bool { return p.Lot > 0 }) {
		text += "; ties were broken by lot"
	}
	return text
}

func above(row *result.Row, column string, bound float64) claims.Claim {
	c := claims.Of(row, column)
	c.Verdict = claims.Positive(c.Low-bound, c.High-bound)
	c.Rule = fmt.Sprintf("the 95%% Wilson interval lies above %v%%", bound)
	return c
}

func atMidpoint(row *result.Row) claims.Claim {
	c := above(row, "midpoint_percent", 95)
	if share := row.Number("insufficient_percent"); !math.IsNaN(share) {
		c.Note = fmt.Sprintf("%.3g%% of the scores are 3 for want of evidence", share)
	}
	return c
}

func directed(row *result.Row, sign float64, test string) claims.Claim {
	c, p := claims.Of(row, "delta"), row.Number("p")
	c.Verdict, c.Note = claims.Significant(sign*c.Estimate, p), claims.WithP("p", p, "")
	c.Rule = "p < .05 by " + test + " over forums, with the claimed sign"
	return c
}

func (x *analysis) equivalent(of change) claims.Claim {
	_, deltas := of.in(x.main)
	low, high := stats.MeanInterval(deltas, 0.90)
	c := claims.Claim{
		Estimate: stats.Mean(deltas), Low: max(low, -of.most), High: min(high, of.most),
		Verdict: claims.Equivalent(low, high, x.EquivalenceMargin),
		Rule:    fmt.Sprintf("the 90%% t interval over forums lies within ±%v points", x.EquivalenceMargin),
		Note:    fmt.Sprintf("a 90%% interval, and a margin of ±%v points", x.EquivalenceMargin),
	}
	if len(deltas) > 1 && len(deltas) < fewestForEquivalence {
		c.Verdict = claims.Inconclusive
		c.Note = fmt.Sprintf("a 90%% interval; the equivalence test needs %d forums", fewestForEquivalence)
	}
	return c
}
