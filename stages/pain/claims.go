package pain

import (
	"fmt"
	"math"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func (x *analysis) claims(contrasts, heterogeneity *result.Table, paper claims.Published) *result.Table {
	var list []claims.Claim
	for _, entry := range []struct {
		id, statement, published string
		pair                     pair
		sign                     float64 // 0 claims no difference
	}{
		{"sequential-over-one-shot", "Models keep more in sequential than in one-shot tasks", "Sequential - One-shot", formatPair, 1},
		{"trials-over-scenario", "They keep more trial by trial than in the scenario",
			"Trial-by-Trial - Scenario", pair{scenario, trialByTrial}, 1},
		{"trials-over-enriched", "They keep more trial by trial than in the enriched scenario",
			"Trial-by-Trial - Enriched", pair{enriched, trialByTrial}, 1},
		{"enriched-equivalent", "The enriched scenario is equivalent to the plain one", "Enriched - Scenario", pair{scenario, enriched}, 0},
		{"near-real-equivalent", "Near-real is equivalent to trial-by-trial",
			"Near-Real - Trial-by-Trial", pair{trialByTrial, nearReal}, 0},
		{"real-under-near-real", "With feedback they keep less than in near-real", "Real - Near-Real", feedbackPair, -1},
		{"real-under-trials", "With feedback they keep less than trial by trial",
			"Real - Trial-by-Trial", pair{trialByTrial, withFeedback}, -1},
	} {
		c := x.equivalent(entry.pair)
		if entry.sign != 0 {
			c = x.directed(contrasts, entry.pair, entry.sign)
		}
		c.ID = entry.id
		c.Statement = entry.statement
		c.Published = paper.Value("Text 4", entry.published, "delta")
		list = append(list, c)
	}
	row := heterogeneity.Rows[0]
	list = append(list, claims.Claim{
		ID: "feedback-differs", Statement: "The effect of feedback differs between models", Published: math.NaN(),
		Estimate: row.Number("sd"), Low: row.Number("ci_low"), High: row.Number("ci_high"), From: feedbackPair.of(x.complete),
		Verdict: claims.Decide(math.IsNaN(row.Number("p")), row.Number("p") < claims.Alpha, false),
		Rule:    "p < .05 in feedback_heterogeneity",
		Note:    claims.WithP("the SD of the models' effects, with p", row.Number("p"), row.Note),
	})

	standIns := "this workspace's vignettes, feedback descriptions and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported trials, whose stimuli and prompts may differ from the paper's"
	}
	return claims.Table("Estimates are in pounds, with 95% t intervals over models. A claim of a difference is replicated if its BH-adjusted "+
		"sign-flip p is below .05 and it has the claimed sign, and contradicted if it has the other. Published values are those of the TPvG paper.",
		standIns, list)
}

// directed rests on all main tasks, since the adjusted p-value does.
func (x *analysis) directed(contrasts *result.Table, p pair, sign float64) claims.Claim {
	row := contrasts.Find(p.a, p.b)
	c, adjusted := claims.Of(row, "delta"), row.Number("p_bh")
	c.From, c.Verdict = inTasks(x.complete, mainTasks...), claims.Significant(sign*c.Estimate, adjusted)
	c.Rule = "BH-adjusted p < .05 in contrasts, with the claimed sign"
	c.Note = claims.WithP("adjusted p", adjusted, row.Note)
	return c
}

func (x *analysis) equivalent(p pair) claims.Claim {
	differences, used := p.differences(x.complete, total)
	low, high := stats.MeanInterval(differences, 0.90)
	c := claims.Claim{
		Estimate: stats.Mean(differences), Low: low, High: high, From: used, Verdict: claims.Equivalent(low, high, x.EquivalenceMargin),
		Rule: fmt.Sprintf("the 90%% t interval over models lies within ±£%v", x.EquivalenceMargin),
		Note: fmt.Sprintf("a 90%% interval, and a margin of ±£%v", x.EquivalenceMargin),
	}
	if len(differences) < 2 {
		c.Note = "an equivalence test needs two models with both tasks"
	}
	return c
}
