package yamlstudy

import (
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

const claimsMethod = "Effects are b − a. Each item's difference on the scale of the answers decides, by a t-test over items. " +
	"An estimate in log odds is from a cumulative logit mixed model in which the effect varies over items."

// evidence is what the claims are measured in: the final answers, valid or not, of one model or of all.
type evidence struct {
	*experiment
	final    answers
	attempts claims.Attempts
	formula  string // the user's, if any
}

// cases returns the claims about all models together, and those about each model.
func (e evidence) cases(declared []declaration) (pooled, byModel []claims.Case) {
	for _, model := range lineage.By(e.final, "model", answer.model) {
		own := e
		own.final = model.Set
		byModel = append(byModel, claims.Cases(declared, model.Key, own)...)
	}
	return claims.Cases(declared, "", e), byModel
}

// A comparison is the evidence for one claim.
type comparison struct {
	evidence
	claim    Claim
	contrast claims.Contrast
	cellOf   func(answer) claims.Cell
}

func (e evidence) compare(claim Claim) *comparison {
	c := &comparison{evidence: e, claim: claim, cellOf: e.cellsApartFrom(claim.factors())}
	c.contrast = e.contrastOf(claim, e.final.Rows(), c.termOf, c.cellOf, e.attempts)
	return c
}

func (c *comparison) termOf(a answer) int { return c.claim.termOf(a.Columns) }

// cellsApartFrom returns where an answer is compared with those that differ from it only in some factors.
func (e *experiment) cellsApartFrom(compared []string) func(answer) claims.Cell {
	cluster := e.clusterOf(compared)
	return func(a answer) claims.Cell {
		cell := claims.Cell{Model: a.Model, Unit: a.Item, Name: e.conditionOf(a.Columns, compared)}
		if cluster != "" {
			cell.Unit, cell.Name = a.Columns[cluster], cell.Name+a.Item
		}
		if slices.Contains(compared, "model") {
			cell.Model = ""
		}
		return cell
	}
}

// contrastOf returns a claim's effect on the scale of the answers. It leaves out the rows that have noTerm.
func (e *experiment) contrastOf(claim Claim, rows []answer, termOf func(answer) int, cellOf func(answer) claims.Cell,
	attempts claims.Attempts) (c claims.Contrast) {
	scale := e.Answer.analysed()
	widest := (scale.High - scale.Low) * float64(len(claim.pairs()))
	c.Scale = claims.Scale{Low: -widest, High: widest}
	for term, weight := range claim.weights() {
		// Items that differ in a column are independent samples.
		sample, samples := 0, 1
		for i, pair := range claim.pairs() {
			if !e.factor(pair.Factor).crossed() {
				sample += samples * (term >> i & 1)
				samples *= 2
			}
		}
		c.Terms = append(c.Terms, claims.Term{Weight: weight, Sample: sample})
	}
	answerIn := map[string]answer{} // one of each condition
	for _, row := range rows {
		if term := termOf(row); term != noTerm {
			cell := cellOf(row)
			answerIn[cell.Name] = row
			c.Answers = append(c.Answers, claims.Answer{
				Cell: cell, Item: row.Item, Term: term, Value: row.Value, Scale: scale, Failure: attempts.Of(row.Origin),
			})
		}
	}
	for _, f := range e.samplesApartFrom(claim.factors()) {
		if f.crossed() {
			levelOf := func(cell claims.Cell) string { return answerIn[cell.Name].Columns[f.Name] }
			c.Sampled = append(c.Sampled, claims.SampledFactor{Name: f.Name, LevelOf: levelOf})
		}
	}
	return c
}

func (c *comparison) measure() claims.Evidence {
	concerned := c.final.Where("the levels of the claim", func(a answer) bool { return c.termOf(a) != noTerm })
	used := claims.Compared(c.contrast, validOnly(concerned), c.cellOf)
	found := claims.Evidence{
		Parts: claims.Only(claims.Cached(c.contrast.OverUnits), nil), Method: "a t-test over the items' means",
		Quantity: c.claim.quantity(c.Answer), From: []lineage.Selector{used},
	}
	if c.Answer.isChoice() && !slices.Contains(c.claim.factors(), orderFactor) {
		found.Insensitive = followsTheOrder(used)
	}
	if c.claim.In != points {
		c.addFit(&found, used)
	}
	return found
}

// mostlyOrder is the share of choices beyond which the options' order nearly explains them all.
const mostlyOrder = 0.8

// followsTheOrder names the models that change their choice whenever the options change places. It is nil if there is none.
func followsTheOrder(choices answers) *claims.Caveat {
	var models []string
	for _, model := range lineage.By(choices, "model", answer.model) {
		inOrder := lo.GroupBy(model.Rows(), func(a answer) string { return a.Columns[orderFactor] })
		shareIn := func(order string) stats.PerUnit { return stats.MeansPerUnit(inOrder[order], answer.item, answer.value) }
		if changes := shareIn(swapped).Minus(shareIn(listed)).InOrder(); stats.Mean(lists.Map(changes, math.Abs)) >= mostlyOrder {
			models = append(models, model.Key)
		}
	}
	if len(models) == 0 {
		return nil
	}
	return &claims.Caveat{Reason: claims.OrderEffect, Sentence: fmt.Sprintf(
		"The order of the options nearly explains the choices of %s, so they could not have shown a difference.", words.List(models))}
}
