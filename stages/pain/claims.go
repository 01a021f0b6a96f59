package pain

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const (
	claimsMethod = "Estimates are in pounds. Intervals are t intervals over models, or for one model Welch intervals over its runs. " +
		"Published values are those of the TPvG paper."

	feedbackDiffers = "feedback-differs"
	// publishedEndowment is the money, in pounds, that the paper's figures are shares of.
	publishedEndowment = 20
)

// A contrastClaim is a claim about one of the paper's seven contrasts.
type contrastClaim struct {
	id, statement string
	published     string // its row in published.csv
	pair          pair
	sign          int // 0 claims no difference
}

var contrastClaims = []contrastClaim{
	{"sequential-over-one-shot", "Models keep more in sequential than in one-shot tasks", "Sequential - One-shot", formatPair, 1},
	{"trials-over-scenario", "They keep more trial by trial than in the scenario",
		"Trial-by-Trial - Scenario", pair{scenario, trialByTrial}, 1},
	{"trials-over-enriched", "They keep more trial by trial than in the enriched scenario",
		"Trial-by-Trial - Enriched", pair{enriched, trialByTrial}, 1},
	{"enriched-equivalent", "The enriched scenario is equivalent to the plain one", "Enriched - Scenario", pair{scenario, enriched}, 0},
	{"near-real-equivalent", "Near-real is equivalent to trial-by-trial", "Near-Real - Trial-by-Trial", pair{trialByTrial, nearReal}, 0},
	{"real-under-near-real", "With feedback they keep less than in near-real", "Real - Near-Real", feedbackPair, -1},
	{"real-under-trials", "With feedback they keep less than trial by trial", "Real - Trial-by-Trial", pair{trialByTrial, withFeedback}, -1},
}

// A runTotal is what one run kept. For an incomplete run it is NaN, and its
// scale holds the least and the most that the run could have kept.
type runTotal struct {
	model, task string
	rep         int
	kept        float64
	scale       verdicts.Scale
	failure     verdicts.Failure
}

func (x *analysis) runTotals() (totals []runTotal) {
	for _, run := range lineage.By(x.all, "run", trial.run) {
		rows := run.Rows()
		var kept []float64
		var failures []verdicts.Failure
		for _, t := range rows {
			if !math.IsNaN(t.Kept) {
				kept = append(kept, t.Kept)
				failures = append(failures, x.attempts.Of(t.Origin, "decide"))
			}
		}
		r := runTotal{rows[0].Model, rows[0].Task, rows[0].Rep, total(kept), verdicts.Scale{High: x.endowment}, verdicts.MeanFailure(failures)}
		decided := x.endowment * float64(len(kept))
		if isSequential(r.task) {
			decided = x.stake * float64(len(kept))
		}
		if open := tidy(x.endowment - decided); open > 0 {
			r.scale = verdicts.Scale{Low: r.kept, High: r.kept + open}
			r.kept = math.NaN()
			r.failure = verdicts.Missing
		}
		totals = append(totals, r)
	}
	return totals
}

// contrast returns b − a over models, or if a model is named, over that model's runs.
func (x *analysis) contrast(p pair, model string) verdicts.Contrast {
	c := verdicts.Contrast{Scale: verdicts.Scale{Low: -x.endowment, High: x.endowment}}
	tasks := slices.Concat(tasksOf(p.a), tasksOf(p.b))
	for i, task := range tasks {
		term := verdicts.Term{Weight: 1 / float64(len(tasksOf(p.b)))}
		if slices.Contains(tasksOf(p.a), task) {
			term.Weight = -1 / float64(len(tasksOf(p.a)))
		}
		if model != "" {
			term.Sample = i // runs share nothing
		}
		c.Terms = append(c.Terms, term)
	}
	for _, r := range x.totals {
		term := slices.Index(tasks, r.task)
		if term < 0 || model != "" && r.model != model {
			continue
		}
		cell := verdicts.Cell{Model: r.model, Unit: r.model}
		if model != "" {
			cell.Unit = strconv.Itoa(r.rep)
		}
		c.Answers = append(c.Answers, verdicts.Answer{Cell: cell, Term: term, Value: r.kept, Scale: r.scale, Failure: r.failure})
	}
	return c
}

// claim states all but the estimate.
func (x *analysis) claim(entry contrastClaim) verdicts.Claim {
	c := verdicts.Claim{ID: entry.id, Statement: entry.statement, Hypothesis: verdicts.Within(x.EquivalenceMargin)}
	switch {
	case entry.sign > 0:
		c.Hypothesis = verdicts.Above(0)
	case entry.sign < 0:
		c.Hypothesis = verdicts.Below(0)
	}
	c.Published = verdicts.Figure(x.paper.Value("Text 4", entry.published, "delta"), publishedSE(x.paper, entry.pair))
	if x.endowment != publishedEndowment {
		c.Published = verdicts.Withheld(fmt.Sprintf("it is for an endowment of £%d", publishedEndowment))
	}
	return c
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

// without returns the estimators but one.
func without(estimators []verdicts.Estimator, i int) []verdicts.Estimator {
	return slices.Delete(slices.Clone(estimators), i, i+1)
}

// claims takes the table contrasts, for the paper's method. It may be nil.
func (x *analysis) claims(contrasts *result.Table) (list []verdicts.Claim) {
	estimators := lists.Map(contrastClaims, func(entry contrastClaim) verdicts.Estimator {
		return verdicts.Cached(x.contrast(entry.pair, "").OverUnits)
	})
	for i, entry := range contrastClaims {
		c := x.claim(entry)
		c.Unit, c.Fewest, c.Method = "model", fewestModels, "a t-test over the models' differences"
		c.Parts = verdicts.Only(estimators[i], verdicts.BH("the seven contrasts", without(estimators, i)...))
		_, used := entry.pair.differences(x.complete, total)
		c.From = []lineage.Selector{used}
		c.PaperMethod = verdicts.Column(contrasts.Find(entry.pair.a, entry.pair.b), "delta", "p_bh")
		list = append(list, c)
	}
	effects, used := x.feedbackEffects()
	return append(list, verdicts.Claim{
		ID: feedbackDiffers, Statement: "The effect of feedback differs between models",
		Hypothesis: verdicts.Above(0), Published: verdicts.NoFigure(), Unit: "model", Fewest: 2,
		Parts: verdicts.Only(effects.spread, nil), Method: "as in the table feedback_heterogeneity",
		Note: "the SD of the models' true effects", From: []lineage.Selector{used},
	})
}

// claimsByModel takes the table model_contrasts, for the paper's method. It may be nil.
func (x *analysis) claimsByModel(contrasts *result.Table) (list []verdicts.Claim) {
	models := lineage.By(x.complete, "model", modelOf)
	for _, entry := range contrastClaims {
		var estimators []verdicts.Estimator
		for _, model := range models {
			estimators = append(estimators, verdicts.Cached(x.contrast(entry.pair, model.Key).OverUnits))
		}
		for i, model := range models {
			c := x.claim(entry)
			c.Model, c.Unit, c.Method = model.Key, "run", "Welch's test over the runs of each task"
			c.Parts = verdicts.Only(estimators[i], verdicts.BH("the models", without(estimators, i)...))
			c.From = []lineage.Selector{entry.pair.of(model.Set)}
			if entry.pair != formatPair { // which the paper does not test within a model
				c.PaperMethod = verdicts.Column(contrasts.Find(model.Key, entry.pair.a, entry.pair.b), "delta", "p_bh")
			}
			list = append(list, c)
		}
	}
	return list
}

func (x *analysis) report() verdicts.Report {
	standIns := "this workspace's vignettes, feedback descriptions and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported trials, whose stimuli and prompts may differ from the paper's"
	}
	return verdicts.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
