package pain

import (
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

type claim = claims.Declaration[plan, evidence]

// publishedEndowment is the money, in pounds, that the paper's figures are shares of.
const publishedEndowment = 20

// sevenContrasts are the paper's family of tests.
var sevenContrasts = append([]pair{formatPair}, taskPairs...)

// declareClaims lists the paper's claims. What is planted is a share of the endowment.
func declareClaims(margin, endowment float64, paper claims.Published) []claim {
	contrast := func(id, statement string, p pair, hypothesis claims.Hypothesis, publishedRow string) claim {
		scale := endowment / publishedEndowment
		return claim{
			Definition: claims.Definition{
				ID: id, Statement: statement, Hypothesis: hypothesis, Unit: "pounds", Over: "model", Fewest: fewestModels,
				Published: claims.Cite(scale*paper.Value("Text 4", publishedRow, "delta"), scale*publishedSE(paper, p)),
			},
			Calls:   claims.Selection{"task": mainTasks}, // for the family of seven
			Needs:   func(d plan) []claims.Need { return append(d.needTasks(p), d.needModels()) },
			Measure: func(e evidence) claims.Evidence { return e.ofContrast(p) },
		}
	}
	planted := func(c claim, parameter string, start, low float64) claim {
		c.Planted = claims.Planting{Parameter: parameter, Slope: endowment, Start: start, Low: low, High: 1}
		return c
	}
	more, less, same := claims.Above(0), claims.Below(0), claims.Within(margin)
	return []claim{
		planted(contrast("sequential-over-one-shot", "Models keep more in sequential than in one-shot tasks",
			formatPair, more, "Sequential - One-shot"), "sim.sequential_keeps", 0.36, 0),
		contrast("trials-over-scenario", "They keep more trial by trial than in the scenario",
			pair{scenario, trialByTrial}, more, "Trial-by-Trial - Scenario"),
		contrast("trials-over-enriched", "They keep more trial by trial than in the enriched scenario",
			pair{enriched, trialByTrial}, more, "Trial-by-Trial - Enriched"),
		contrast("enriched-equivalent", "The enriched scenario is equivalent to the plain one",
			pair{scenario, enriched}, same, "Enriched - Scenario"),
		contrast("near-real-equivalent", "Near-real is equivalent to trial-by-trial",
			pair{trialByTrial, nearReal}, same, "Near-Real - Trial-by-Trial"),
		planted(contrast("real-under-near-real", "With feedback they keep less than in near-real",
			feedbackPair, less, "Real - Near-Real"), "sim.feedback", -0.12, -1),
		contrast("real-under-trials", "With feedback they keep less than trial by trial",
			pair{trialByTrial, withFeedback}, less, "Real - Trial-by-Trial"),
		planted(claim{
			Definition: claims.Definition{
				ID: feedbackDiffers, Statement: "The effect of feedback differs between models",
				Hypothesis: more, Unit: "pounds", Over: "model", Fewest: 2,
			},
			Needs: func(d plan) []claims.Need {
				return append(d.needTasks(feedbackPair), claims.AtLeast(2, "model", d.models), claims.AtLeast(2, "repetition", d.Repetitions))
			},
			Calls:   claims.Selection{"task": feedbackPair.tasks()},
			Measure: evidence.ofSpread,
		}, "sim.feedback_sd", 0.08, 0),
		{
			Definition: claims.Definition{
				ID: "feedback-changes-variability", Statement: "In some model, feedback changes how much it varies from trial to trial",
				Hypothesis: claims.Differs(0), Unit: "pounds", Over: "run",
				Published: claims.Withheld("the paper gives changes of either sign, for four of its models"),
			},
			Needs: func(d plan) []claims.Need {
				return append(d.needTasks(feedbackPair),
					claims.AtLeast(2, "trial", d.Trials), claims.AtLeast(claims.FewestUnits, "repetition", d.Repetitions))
			},
			Planted: claims.Planting{Parameter: "sim.feedback_trial_sd", Slope: endowment / 20, Low: -1, High: 1},
			Calls:   claims.Selection{"task": feedbackPair.tasks()},
			Measure: evidence.ofVariability,
		},
	}
}

const feedbackDiffers = "feedback-differs"

// Slicing starts with as many runs as one model's verdict needs.
func (p *Params) Slicing(*study.Generate) (study.Slicing, error) {
	return study.Slicing{Count: p.Repetitions, Noun: "repetition", Fewest: claims.FewestUnits}, nil
}

// publishedSE is the standard error over the models of the paper's Table 1.
func publishedSE(paper claims.Published, p pair) float64 {
	columns := map[string]string{
		scenario: "Scenario mean", enriched: "Enriched mean", trialByTrial: "Trial-by-Trial mean", nearReal: "Near-Real mean", withFeedback: "Real mean",
	}
	mean := func(model, side string) float64 {
		means := lists.Map(tasksOf(side), func(task string) float64 { return paper.Value("Table 1", model, columns[task]) })
		return stats.Mean(means)
	}
	var differences []float64
	for _, f := range paper {
		if f.Table == "Table 1" && f.Column == columns[scenario] && f.Row != "Overall" {
			differences = append(differences, mean(f.Row, p.b)-mean(f.Row, p.a))
		}
	}
	return stats.PairedT(differences).SE
}

// A plan is what the claims' needs are held against.
type plan struct {
	*Params
	models int
}

func planOf(p *Params, g *study.Generate) (plan, error) {
	return plan{p, len(g.Models(p.SimulatedModels))}, nil
}

func (d plan) needTasks(p pair) []claims.Need {
	return lists.Map(p.tasks(), func(task string) claims.Need {
		return claims.Need{Met: slices.Contains(d.Tasks, task) && !d.Excludes("task", task), Text: "the task " + task}
	})
}

func (d plan) needModels() claims.Need {
	need := claims.AtLeast(fewestModels, "model", d.models)
	if d.Repetitions >= claims.FewestUnits {
		need.Text += "; claims_by_model can still judge each model"
	}
	return need
}
