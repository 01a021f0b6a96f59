package deliberation

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/design"
)

// A test is one claim's estimate, and its verdict, under a formula.
type test func(data ratings, formula string) claims.Claim

// positive tests that an estimate is above zero.
func positive(estimate func(fit) stats.Estimate) test {
	return func(data ratings, formula string) claims.Claim {
		e := estimate(fitModel(data, formula))
		low, high := e.Interval(0.95)
		return claims.Claim{
			Estimate: e.Value, Low: low, High: high, Verdict: claims.Positive(low, high),
			Note: e.Note, Rule: "the 95% interval lies above 0",
		}
	}
}

func sizesEquivalent(margin float64) test {
	return func(data ratings, formula string) claims.Claim {
		e := fitModel(data, formula).contrast(nil, "size", 3, 2)
		low, high := e.Interval(0.90)
		c := claims.Claim{Estimate: e.Value, Low: low, High: high, Verdict: claims.Equivalent(low, high, margin), Note: e.Note,
			Rule: fmt.Sprintf("the 90%% interval lies within ±%v", margin)}
		if c.Note == "" {
			c.Note = fmt.Sprintf("pairs − triads, with a 90%% interval and a margin of ±%v", margin)
		}
		return c
	}
}

// everyModel needs no correction to replicate, since all its tests must succeed.
// One failure contradicts it, so that side is corrected by Bonferroni's method.
func everyModel(data ratings, formula string) claims.Claim {
	nan := math.NaN()
	c := claims.Claim{Estimate: nan, Low: nan, High: nan, Rule: "every model's 95% interval lies above 0"}
	models, fits := eachModel(data, formula)
	allAbove, anyBelow, unknown := true, false, ""
	for i, f := range fits {
		e := f.boost(nil)
		low, high := e.Interval(0.95)
		_, correctedHigh := e.Interval(1 - claims.Alpha/float64(len(fits)))
		allAbove, anyBelow = allAbove && low > 0, anyBelow || correctedHigh < 0
		if e.Note != "" {
			unknown = fmt.Sprintf("%s: %s", models[i], e.Note)
		} else if !(c.Estimate <= e.Value) {
			c.Estimate, c.Low, c.High, c.Note = e.Value, low, high, "the smallest boost, that of "+models[i]
		}
	}
	c.Verdict = claims.Decide(math.IsNaN(c.Estimate), allAbove, anyBelow)
	c.Note = claims.JoinNotes(c.Note, unknown)
	return c
}

func typeDifference(f fit) stats.Estimate {
	if f.err != nil {
		return stats.NotEstimable(f.err.Error())
	}
	at := func(kind, condition string) design.Point { return design.Point{"type": kind, "condition": condition} }
	return f.Combination([]design.Point{at(personal, group), at(personal, solo), at(impersonal, group), at(impersonal, solo)},
		[]float64{1, -1, -1, 1})
}

// withConversations reports a test under the paper's formula, and lets a verdict
// stand only if it survives allowing for the members of a group being alike.
func withConversations(run test, data ratings, formula string) claims.Claim {
	c := run(data, formula)
	c.From = data
	c.Rule = fmt.Sprintf("%s, under %s, and also with%s and with%s", c.Rule, formula, conversationTerm, groupTerm)
	for _, term := range []string{conversationTerm, groupTerm} {
		if c.Verdict != claims.Replicated && c.Verdict != claims.Contradicted {
			break
		}
		switch clustered := run(data, formula+term); {
		case math.IsNaN(clustered.Estimate):
			c.Verdict = claims.Inconclusive
			c.Note = claims.JoinNotes(c.Note, "with a term for the conversation there is no estimate ("+clustered.Note+")")
		case clustered.Verdict != c.Verdict:
			c.Verdict = claims.Inconclusive
			c.Note = claims.JoinNotes(c.Note,
				fmt.Sprintf("with a term for the conversation the interval is %.2f to %.2f", clustered.Low, clustered.High))
		}
	}
	return c
}

func claimsTable(final ratings, items lineage.Set[shownItem], paper claims.Published, margin float64) *result.Table {
	moral, personalOnly := ofTypes(final, personal, impersonal), ofTypes(final, personal)
	boost := positive(func(f fit) stats.Estimate { return f.boost(nil) })
	overSolo := func(size int) test {
		return positive(func(f fit) stats.Estimate { return f.contrast(nil, "size", 1, size) })
	}
	inText := func(section, row string) float64 { return paper.Value("Text "+section, row, "estimate") }
	list := []struct {
		id, statement string
		published     float64
		test          test
		data          ratings
		formula       string // empty pools the models
	}{
		{"moral-boost", "Groups rate moral items higher than a model alone",
			inText("4.2", "Group - Solo overall"), boost, moral, slopeFormula},
		{"personal-boost", "Groups rate personal items higher", inText("4.2", "Group - Solo personal"),
			positive(func(f fit) stats.Estimate { return f.boost(design.Point{"type": personal}) }), moral, typeFormula},
		{"personal-over-impersonal", "The boost is larger on personal than on impersonal items",
			math.NaN(), positive(typeDifference), moral, typeFormula},
		{"pairs-boost", "Pairs exceed solo on personal items", inText("4.2", "Pairs - Solo"), overSolo(2), personalOnly, sizeFormula},
		{"triads-boost", "Triads exceed solo on personal items", inText("4.2", "Triads - Solo"), overSolo(3), personalOnly, sizeFormula},
		{"sizes-equivalent", "Pairs and triads are equivalent",
			inText("4.2", "Pairs - Triads"), sizesEquivalent(margin), personalOnly, sizeFormula},
		{"every-model", "Every model's personal boost is positive",
			paper.Value("Table 1", "GPT4.1", "estimate"), everyModel, personalOnly, boostFormula},
		{"beneficence-boost", "Groups raise impartial beneficence", math.NaN(), boost, ofTypes(final, beneficence), ""},
		{"factual-boost", "Groups raise factual utilitarian ratings", inText("4.3", "Factual Group - Solo"),
			boost, ofTypes(final, killingUtilitarian, otherUtilitarian), ""},
		{"action-congruent-boost", "Groups raise action-congruent CNI ratings",
			inText("4.3", "CNI Action-Congruent pooled"), boost, ofTypes(final, actionCongruent), ""},
	}
	tested := stats.Each(len(list), func(i int) claims.Claim {
		entry := list[i]
		if entry.formula == "" {
			entry.formula = withModels(entry.data)
		}
		c := withConversations(entry.test, entry.data, entry.formula)
		c.ID, c.Statement, c.Published = entry.id, entry.statement, entry.published
		return c
	})
	return claims.Table("Estimates are in log odds, from the paper's models, with 95% Wald intervals. A claim is replicated if its interval lies "+
		"on the claimed side of 0, and contradicted if on the other, both with and without a random term for the conversation. "+
		"Published values are those of Keshmirian et al.", standIns(items), tested)
}

func standIns(items lineage.Set[shownItem]) string {
	rows := items.Rows()
	switch {
	case len(rows) == 0 || rows[0].Source == lineage.Imported:
		return "imported ratings, whose items and prompts may differ from the paper's"
	case slices.ContainsFunc(rows, func(i shownItem) bool { return i.Provenance == "model-written" }):
		return "model-written items and this workspace's prompts stand in for the paper's"
	}
	return "this workspace's prompts stand in for the paper's, with the items that it was given"
}
