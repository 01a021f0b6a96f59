package pain

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

const claimsMethod = "Estimates are in pounds. Intervals are t intervals over models, or for one model Welch intervals over its runs. " +
	"Published values are those of the TPvG paper."

// A runValue is a measure of one run. For an incomplete run it is NaN, and its
// scale holds the least and the most that the measure could have been.
type runValue struct {
	model, task string
	rep         int
	value       float64
	scale       claims.Scale
	failure     claims.Failure
}

// measureRuns returns what each run kept, and its mean absolute change.
func (x *analysis) measureRuns() (totals, changes []runValue) {
	for _, run := range lineage.By(x.all, "run", trial.run) {
		rows := run.Rows()
		slices.SortFunc(rows, func(a, b trial) int { return a.Trial - b.Trial })
		var kept []float64
		var failures []claims.Failure
		for _, t := range rows {
			if !math.IsNaN(t.Kept) {
				kept = append(kept, t.Kept)
				failures = append(failures, x.attempts.Of(t.Origin, "decide"))
			}
		}
		sum := runValue{rows[0].Model, rows[0].Task, rows[0].Rep, total(kept), claims.Scale{High: x.endowment}, claims.MeanFailure(failures)}
		change := sum
		change.value, change.scale = mac(kept), claims.Scale{High: x.stake}
		decided := x.endowment * float64(len(kept))
		if isSequential(sum.task) {
			decided = x.stake * float64(len(kept))
		}
		if open := tidy(x.endowment - decided); open > 0 {
			sum.scale = claims.Scale{Low: sum.value, High: sum.value + open}
			sum.value, sum.failure = math.NaN(), claims.Missing
			change.value, change.failure = math.NaN(), claims.Missing
		}
		totals = append(totals, sum)
		if len(rows) > 1 {
			changes = append(changes, change)
		}
	}
	return totals, changes
}

// contrast estimates b − a over models, or if a model is named, over that model's runs. No run's value exceeds most.
func contrast(runs []runValue, most float64, p pair, model string) claims.Estimator {
	tasks := p.tasks()
	c := claims.Contrast{Scale: claims.Scale{Low: -most, High: most}}
	// An open question is answered with all or nothing, and a run of trials with a sum between.
	c.UnlikeSides = isSequential(tasks[0]) != isSequential(tasks[len(tasks)-1])
	for i, task := range tasks {
		term := claims.Term{Name: p.b, Weight: 1 / float64(len(tasksOf(p.b)))}
		if slices.Contains(tasksOf(p.a), task) {
			term = claims.Term{Name: p.a, Weight: -1 / float64(len(tasksOf(p.a)))}
		}
		if model != "" {
			term.Sample = i // runs share nothing
		}
		c.Terms = append(c.Terms, term)
	}
	for _, r := range runs {
		term := slices.Index(tasks, r.task)
		if term < 0 || model != "" && r.model != model {
			continue
		}
		cell := claims.Cell{Model: r.model, Unit: r.model}
		if model != "" {
			cell.Unit = strconv.Itoa(r.rep)
		}
		c.Answers = append(c.Answers, claims.Answer{Cell: cell, Term: term, Value: r.value, Scale: r.scale, Failure: r.failure})
	}
	return claims.Cached(c.OverUnits)
}

func (x *analysis) keptContrast(p pair, model string) claims.Estimator {
	return contrast(x.totals, x.endowment, p, model)
}

// evidence is what the claims are measured in.
type evidence struct {
	*analysis
	model string // "" for all
	// The paper's own tests, which are nil where only the verdicts are needed.
	overModels, withinModels, ofChanges *result.Table
}

// cases returns the claims about all models together, and those about each model.
func (e evidence) cases() (pooled, byModel []claims.Case) {
	declared := declareClaims(e.EquivalenceMargin, e.endowment, e.paper)
	for _, c := range declared {
		pooled = append(pooled, c.Case("", e))
		if c.ID == feedbackDiffers {
			continue
		}
		c.Over, c.Fewest = "run", claims.FewestUnits
		for _, model := range e.models() {
			own := e
			own.model = model
			byModel = append(byModel, c.Case(model, own))
		}
	}
	return pooled, byModel
}

func (e evidence) models() []string {
	return lists.Map(lineage.By(e.complete, "model", modelOf), func(g lineage.Group[string, trial]) string { return g.Key })
}

// ownTrials are the complete runs of the model, or of all.
func (e evidence) ownTrials() trials {
	if e.model == "" {
		return e.complete
	}
	return e.complete.Where("model = "+e.model, func(t trial) bool { return t.Model == e.model })
}

// others returns the estimates of all but one of some things.
func others[T comparable](all []T, but T, estimate func(T) claims.Estimator) []claims.Estimator {
	return lists.Map(lists.Filter(all, func(other T) bool { return other != but }), estimate)
}

func (e evidence) ofContrast(p pair) claims.Evidence {
	found := claims.Evidence{Quantity: fmt.Sprintf("%s − %s, of £%v", p.b, p.a, e.endowment)}
	if e.endowment != publishedEndowment {
		found.Withheld = fmt.Sprintf("it is for an endowment of £%d", publishedEndowment)
	}
	if e.model == "" {
		rest := others(sevenContrasts, p, func(other pair) claims.Estimator { return e.keptContrast(other, "") })
		_, used := p.differences(e.complete, total)
		found.Parts = claims.Only(e.keptContrast(p, ""), claims.BH("the seven contrasts", rest...))
		found.Method, found.From = "a t-test over the models' differences", []lineage.Selector{used}
		found.PaperMethod = claims.Column(e.overModels.Find(p.a, p.b), "delta", "p_bh")
		return found
	}
	rest := others(e.models(), e.model, func(other string) claims.Estimator { return e.keptContrast(p, other) })
	found.Parts = claims.Only(e.keptContrast(p, e.model), claims.BH("the models", rest...))
	found.Method, found.From = overRunsMethod, []lineage.Selector{p.of(e.ownTrials())}
	if p != formatPair { // which the paper does not test within a model
		found.PaperMethod = claims.Column(e.withinModels.Find(e.model, p.a, p.b), "delta", "p_bh")
	}
	return found
}

const overRunsMethod = "Welch's test over the runs of each task"

func (e evidence) ofSpread() claims.Evidence {
	effects, used := e.feedbackEffects()
	return claims.Evidence{
		Parts: claims.Only(effects.spread, nil), Method: "an F-test of the variance between the models' effects", From: []lineage.Selector{used},
		Quantity: fmt.Sprintf("the SD of real − near-real, of £%v", e.endowment), Note: "the SD of the models' true effects",
	}
}

// ofVariability has a part for each model, of which one is enough, since the paper finds changes of either sign.
func (e evidence) ofVariability() claims.Evidence {
	found := claims.Evidence{
		AnyPart: true, Method: overRunsMethod, From: []lineage.Selector{feedbackPair.of(e.ownTrials())},
		Quantity: fmt.Sprintf("real − near-real in the mean absolute change, of £%v", e.stake), Note: "real − near-real, in the mean absolute change",
	}
	inModel := lo.Associate(e.models(), func(model string) (string, claims.Estimator) {
		return model, contrast(e.changes, e.stake, feedbackPair, model)
	})
	for _, model := range e.models() {
		rest := others(e.models(), model, func(other string) claims.Estimator { return inModel[other] })
		part := claims.Part{Name: model, Estimate: inModel[model], Family: claims.Holm("the models", rest...)}
		if e.model == model {
			found.Parts = claims.Only(part.Estimate, part.Family)
			found.PaperMethod = claims.Column(e.ofChanges.Find(model, nearReal, withFeedback), "delta", "p_bh")
			break
		}
		found.Parts = append(found.Parts, part)
	}
	return found
}

func (x *analysis) report() claims.Report {
	standIns := "this workspace's vignettes, feedback descriptions and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported trials, whose stimuli and prompts may differ from the paper's"
	}
	return claims.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
