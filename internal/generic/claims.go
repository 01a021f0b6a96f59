package generic

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/frame"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/design"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/words"
)

const (
	points = "points" // of the scale, in place of log odds
	noTerm = -1

	claimsMethod = "Estimates are b − a. Those in log odds are from a cumulative logit mixed model in which the effect varies over items, " +
		"and those in points are differences of the items' means. Both have t intervals over items."
)

// weights are those of the means that a claim compares, in the order of termOf.
func (c Claim) weights() []float64 {
	if c.By == (Pair{}) {
		return []float64{-1, 1}
	}
	return []float64{1, -1, -1, 1}
}

// pointOf returns the levels that make up a term. Its bit i says whether pair i is at b.
func (c Claim) pointOf(term int) design.Point {
	point := design.Point{}
	for i, pair := range c.pairs() {
		point[pair.Factor] = words.Either(term>>i&1 == 1, pair.B, pair.A)
	}
	for _, r := range c.Where {
		point[r.Factor] = r.Level
	}
	return point
}

// termOf undoes pointOf. It returns noTerm for levels that the claim is not about.
func (c Claim) termOf(columns frame.Others) (term int) {
	if slices.ContainsFunc(c.Where, func(r Restriction) bool { return columns[r.Factor] != r.Level }) {
		return noTerm
	}
	for i, pair := range c.pairs() {
		switch columns[pair.Factor] {
		case pair.A:
		case pair.B:
			term += 1 << i
		default:
			return noTerm
		}
	}
	return term
}

func (c Claim) unit() string { return words.Either(c.In == points, "points", "log odds") }

func (c Claim) statement() string {
	relation := words.Either(c.Margin == nil, "higher", "no different")
	text := fmt.Sprintf("Answers are %s with %s %s than with %s", relation, c.Factor, c.B, c.A)
	if c.By != (Pair{}) {
		text = fmt.Sprintf("The effect of %s (%s − %s) is %s with %s %s than with %s", c.Factor, c.B, c.A, relation, c.By.Factor, c.By.B, c.By.A)
	}
	for _, r := range c.Where {
		text += fmt.Sprintf(", where %s is %s", r.Factor, r.Level)
	}
	return cmp.Or(c.Statement, text)
}

// A comparison is a claim's evidence, of one model or of all.
type comparison struct {
	*experiment
	claim    Claim
	contrast verdicts.Contrast
	rows     []answer // one for each of the contrast's answers, valid or not
	others   []answer // the valid answers that the claim is not about
}

func (e *experiment) compare(claim Claim, final answers, attempts verdicts.Attempts) *comparison {
	c := &comparison{experiment: e, claim: claim}
	for term, weight := range claim.weights() {
		// Items that differ in a column are independent samples.
		sample, samples := 0, 1
		for i, pair := range claim.pairs() {
			if !e.factor(pair.Factor).crossed() {
				sample += samples * (term >> i & 1)
				samples *= 2
			}
		}
		c.contrast.Terms = append(c.contrast.Terms, verdicts.Term{Weight: weight, Sample: sample})
	}
	for _, row := range final.Rows() {
		term, failure := claim.termOf(row.Columns), attempts.Of(row.Origin)
		if row.missing() {
			failure = verdicts.Missing
		}
		if term != noTerm {
			c.rows = append(c.rows, row)
			c.contrast.Answers = append(c.contrast.Answers,
				verdicts.Answer{Cell: c.cellOf(row), Term: term, Value: row.Value, Scale: e.Answer.analysed(), Failure: failure})
		} else if !row.missing() {
			c.others = append(c.others, row)
		}
	}
	return c
}

func (c *comparison) cellOf(a answer) verdicts.Cell {
	return verdicts.Cell{Model: a.Model, Unit: a.Item, Name: c.conditionOf(a, c.claim.factors())}
}

// ownFormula has a mean for each term, which varies over items, and allows for the other factors and the model.
func (c *comparison) ownFormula() string {
	formula := "answer ~ term"
	for _, name := range c.factorNames() {
		if c.factor(name).crossed() && !slices.Contains(c.claim.factors(), name) && len(c.variable(name, c.rows).Levels) > 1 {
			formula += " + " + name
		}
	}
	formula += modelTerms(c.rows)
	bySample := make([]string, len(c.contrast.Terms))
	for i, term := range c.contrast.Terms {
		bySample[term.Sample] += " + t" + strconv.Itoa(i)
	}
	if bySample[1] == "" {
		return formula + " + (term | item)"
	}
	for _, terms := range bySample {
		if terms != "" {
			formula += " + (0" + terms + " | item)"
		}
	}
	return formula
}

// byOwnModel fits a formula in the claim's terms to the cells that have all of them.
func (c *comparison) byOwnModel(formula string) verdicts.Estimator {
	return c.inLogOdds(func(rows []answer) (*ordinal.Model, error) {
		terms := lists.Map(rows, func(a answer) float64 { return float64(c.claim.termOf(a.Columns)) })
		extra := []design.Variable{design.Numeric("term", terms).AsFactor()}
		for term := range c.contrast.Terms {
			inTerm := lists.Map(rows, func(a answer) float64 { return stats.Indicator(c.claim.termOf(a.Columns) == term) })
			extra = append(extra, design.Numeric("t"+strconv.Itoa(term), inTerm))
		}
		return c.fit(formula, rows, extra...)
	}, func(term int) design.Point { return design.Point{"term": strconv.Itoa(term)} })
}

// byFormula fits the user's formula, to the other answers too.
func (c *comparison) byFormula(formula string) verdicts.Estimator {
	return c.inLogOdds(func(rows []answer) (*ordinal.Model, error) {
		return c.fit(formula, slices.DeleteFunc(slices.Concat(rows, c.others), c.lacksCovariate(formula)))
	}, c.claim.pointOf)
}

func (c *comparison) inLogOdds(fit func([]answer) (*ordinal.Model, error), pointOf func(term int) design.Point) verdicts.Estimator {
	return c.contrast.ByModel(func(values []float64) (found stats.Estimate, itemSD float64) {
		rows := slices.Clone(c.rows)
		for i, value := range values {
			rows[i].Value = value
		}
		model, err := fit(slices.DeleteFunc(rows, answer.missing))
		if err != nil {
			return stats.NotEstimable(err.Error()), 0
		}
		var at []design.Point
		for term := range c.contrast.Terms {
			at = append(at, pointOf(term))
		}
		for _, spread := range model.Random {
			if spread.Term == "term1" && len(at) == 2 {
				itemSD = spread.SD
			}
		}
		return model.Combination(at, c.claim.weights()), itemSD
	})
}

// state returns the claim for the shared procedure, and the formula of its estimate if it has one.
func (c *comparison) state(final answers, usersFormula string) (stated verdicts.Claim, formula string) {
	claim := c.claim
	concerned := final.Where("the levels of the claim", func(a answer) bool { return claim.termOf(a.Columns) != noTerm })
	stated = verdicts.Claim{
		ID: claim.ID, Statement: claim.statement(), Hypothesis: verdicts.Above(0), Unit: "item", Note: "in " + claim.unit(),
		Published: verdicts.Figure(valueOr(claim.Published, math.NaN()), valueOr(claim.SE, math.NaN())),
		From:      []lineage.Selector{verdicts.Compared(c.contrast, validOnly(concerned), c.cellOf)},
	}
	if claim.Margin != nil {
		stated.Hypothesis = verdicts.Within(*claim.Margin)
	}
	if claim.In == points {
		stated.Parts, stated.Method = verdicts.Only(c.contrast.OverUnits, nil), "t-test over the items' means"
		return stated, ""
	}
	check := func(name, formula string) {
		stated.Checks = append(stated.Checks,
			verdicts.Check{Name: name, Parts: verdicts.Only(c.byOwnModel(formula), nil), Reason: verdicts.ModelDependent})
	}
	formula = c.ownFormula()
	stated.Parts = verdicts.Only(c.byOwnModel(formula), nil)
	if slices.ContainsFunc(c.rows, func(a answer) bool { return c.sizeOf(a.Columns) > 1 }) {
		check("with a variance for the conversations", formula+" + (0 + in_group | conversation)")
	}
	if usersFormula != "" { // it may lack the slope that the claim needs
		check("when the effect varies over items", formula)
		formula = usersFormula
		stated.Parts = verdicts.Only(c.byFormula(formula), nil)
		others := final.Where("the other levels", func(a answer) bool { return claim.termOf(a.Columns) == noTerm })
		stated.From = append(stated.From, validOnly(others))
	}
	stated.Method = formula
	return stated, formula
}

// claimsTable decides every claim for each group of answers, and writes them with a verdicts.Report.
func (e *experiment) claimsTable(a Analysis, write func([]verdicts.Claim) *result.Table, attempts verdicts.Attempts, groups ...group) *result.Table {
	var list []verdicts.Claim
	var formulas []string
	for _, g := range groups {
		for _, claim := range a.Claims {
			stated, formula := e.compare(claim, g.Set, attempts).state(g.Set, a.Formula)
			stated.Model = g.Key
			list, formulas = append(list, stated), append(formulas, formula)
		}
	}
	t := write(list)
	for i, row := range t.Rows {
		claim := a.Claims[i%len(a.Claims)]
		if formulas[i] == "" {
			continue
		}
		e.noteModel(row, formulas[i]).Setting("factor", claim.Factor).Setting("b", claim.B)
		if claim.By != (Pair{}) {
			row.Setting("by", claim.By.Factor).Setting("by b", claim.By.B)
		}
		if row.Text("reason") == string(verdicts.NoFit) {
			row.Notef("a claim with `in: points` needs no model")
		}
	}
	return t
}
