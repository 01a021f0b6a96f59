package yamlstudy

import (
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
)

const claimsMethod = "Effects are b − a. Each item's difference on the scale of the answers decides, by a t-test over items. " +
	"An estimate in log odds is from a cumulative logit mixed model in which the effect varies over items."

// evidence is what the claims are measured in: the final answers, valid or not, of one model or of all.
type evidence struct {
	*experiment
	final    answers
	people   answers
	attempts claims.Attempts
	formula  string // the user's, if any
}

// cases returns the claims about all models together, and those about each model.
func (e evidence) cases(list []Claim) (pooled, byModel []claims.Case) {
	for _, model := range lineage.By(e.final, "model", answer.model) {
		own := e
		own.final = model.Set
		apply := lists.Filter(list, func(c Claim) bool { return c.appliesTo(model.Key) })
		byModel = append(byModel, claims.Cases(declareClaims(apply, e.Design), model.Key, own)...)
	}
	return claims.Cases(declareClaims(list, e.Design), "", e), byModel
}

// appliesTo reports whether a claim can be held against one model's answers.
func (c Claim) appliesTo(model string) bool {
	named := c.models()
	isBetweenModels := slices.Contains(c.compared(), modelFactor) && !c.isOfPeople()
	return len(named) == 0 || slices.Contains(named, allModels) || slices.Contains(named, model) && !isBetweenModels
}

// A comparison is the evidence for one claim. Its answers are those to the claim's outcome.
type comparison struct {
	outcome
	claim         Claim
	terms         terms
	final, people answers
	usersFormula  string

	cellOf   func(answer) claims.Cell
	contrast claims.Contrast
	panels   panels
}

func (e evidence) compare(claim Claim) *comparison {
	o := e.outcomeOf(claim)
	c := &comparison{outcome: o, claim: claim, terms: o.termsOf(claim), final: o.in(e.final), usersFormula: o.formula(e.formula), cellOf: o.cellsOf(claim)}
	c.people = o.in(e.people).Where("the levels of the claim", c.concerns)
	c.contrast = o.contrastOf(claim, c.final.Rows(), e.attempts)
	if claim.isOfPeople() {
		c.addPeople()
	}
	return c
}

func (c *comparison) concerns(a answer) bool { return c.terms.of(a) != noTerm }

// cellsOf returns where an answer is compared with those that differ from it only in the factors that a claim compares.
func (e *experiment) cellsOf(claim Claim) func(answer) claims.Cell {
	compared, cluster := claim.compared(), e.clusterOf(claim.factors())
	isBetweenModels := slices.Contains(compared, modelFactor) && !claim.isOfPeople()
	return func(a answer) claims.Cell {
		cell := claims.Cell{Model: a.Model, Unit: a.Item, Name: e.conditionOf(a.Columns, compared)}
		if e.OneConversation {
			cell.Name += strconv.Itoa(a.Rep) + " "
		}
		if cluster != "" {
			cell.Unit, cell.Name = a.Columns[cluster], cell.Name+a.Item
		}
		if isBetweenModels {
			cell.Model = ""
		}
		return cell
	}
}

// contrastOf returns a claim's quantity on the scale of the answers, from those of the models' rows that it is about.
func (o outcome) contrastOf(claim Claim, rows []answer, attempts claims.Attempts) claims.Contrast {
	t, cellOf := o.termsOf(claim), o.cellsOf(claim)
	c := claims.Contrast{Scale: t.reach(o.scale), UnlikeSides: slices.Contains(claim.compared(), modelFactor)}
	for term, weight := range t.weights() {
		// Items that differ in a column are independent samples.
		sample := 0
		for i, position := range slices.Backward(t.positions(term)) {
			if !o.factor(t.axes[i].factor).crossed() {
				sample = sample*len(t.axes[i].levels) + position
			}
		}
		c.Terms = append(c.Terms, claims.Term{Name: t.nameOf(term), Weight: weight, Sample: sample})
	}
	answerIn := map[string]answer{} // one of each condition
	for _, row := range rows {
		if term := t.of(row); term != noTerm {
			cell := cellOf(row)
			answerIn[cell.Name] = row
			c.Answers = append(c.Answers, claims.Answer{
				Cell: cell, Item: row.Item, Term: term, Value: row.Value, Scale: o.scale, Failure: attempts.Of(row.Origin),
			})
		}
	}
	for _, f := range o.samplesApartFrom(claim.factors()) {
		if f.crossed() && len(answerIn) > 0 {
			levelOf := func(cell claims.Cell) string { return answerIn[cell.Name].Columns[f.Name] }
			c.Sampled = append(c.Sampled, claims.SampledFactor{Name: f.Name, LevelOf: levelOf})
		}
	}
	if o.OneConversation && len(answerIn) > 0 { // one conversation's answers lean the same way, as one person's do
		repOf := func(cell claims.Cell) string { return strconv.Itoa(answerIn[cell.Name].Rep) }
		c.Sampled = append(c.Sampled, claims.SampledFactor{Name: "rep", LevelOf: repOf})
	}
	return c
}

// usesScoreTest reports whether a share is held against a value other than a half, where its skew would mislead a t-test.
func (c Claim) usesScoreTest(kind Answer) bool {
	return c.isOfLevel() && scaleOf(kind, c.Option) == shares && c.bound() != 0.5
}

func (c *comparison) estimate(lean claims.Lean) claims.Estimate {
	e := c.contrast.OverUnitsAndParticipants(c.panels.named, lean)
	e.Failed += c.panels.missing - c.panels.inDoubt // a panel stands in many cells, but its answers count once
	e.Models = slices.DeleteFunc(e.Models, func(name string) bool { return name == peopleLevel })
	if slices.Contains(e.Models, "") { // the cells hold both models
		e.Models = lists.SortedDistinct(c.claim.models())
	}
	if c.claim.usesScoreTest(c.kind) {
		return e.AsShare()
	}
	return e
}

func (c *comparison) measure() claims.Evidence {
	used := claims.Compared(c.contrast, validOnly(c.final.Where("the levels of the claim", c.concerns)), c.cellOf)
	found := claims.Evidence{
		Parts: claims.Only(claims.Cached(c.estimate), nil), Method: "a t-test over the items' means",
		Quantity: c.claim.quantity(c.outcome), From: []lineage.Selector{used}, Settings: c.pointsSettings(),
	}
	if c.claim.usesScoreTest(c.kind) {
		found.Method = "Wilson's score test over the items' means"
	}
	if c.claim.isOfPeople() {
		c.describePeople(&found)
	}
	if len(c.kind.Choice) == 2 && !slices.Contains(c.claim.factors(), orderFactor) {
		found.Insensitive = followsTheOrder(used)
	}
	if c.claim.inLogOdds(c.kind) {
		c.addFit(&found, used)
	}
	if reps := lists.Set(used.Rows(), func(a answer) int { return a.Rep }); c.restsOnRepetitions(c.claim) && len(reps) > 0 && len(reps) < claims.FewestUnits {
		found.Untestable = &claims.Caveat{Reason: claims.NoData, Sentence: "With all items in one conversation, a verdict needs at least 3 repetitions."}
	}
	if absent := c.absentModel(); absent != "" {
		found.Untestable = &claims.Caveat{Reason: claims.NoData, Sentence: fmt.Sprintf("There are no answers of %s that this claim is about.", absent)}
	}
	return found
}

// restsOnRepetitions reports whether only repetitions show how whole conversations differ. A sample of personas would show it too.
func (e *experiment) restsOnRepetitions(claim Claim) bool {
	return e.OneConversation && !slices.ContainsFunc(e.samplesApartFrom(claim.factors()), factor.crossed)
}

// absentModel returns a side of a claim between models, or against people, that has no rows. It is "" if both have some.
func (c *comparison) absentModel() string {
	present := lists.Set(slices.Concat(c.final.Rows(), c.people.Rows()), answer.model)
	for _, name := range c.claim.models() {
		if slices.Contains(c.claim.compared(), modelFactor) && name != allModels && !present[name] {
			return name
		}
	}
	return ""
}
