package yamlstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

const (
	points = "points" // of the scale, in place of log odds
	noTerm = -1
)

// weights are those of the means that a claim compares, in the order of termOf.
func (c Claim) weights() []float64 {
	if c.By == (Pair{}) {
		return []float64{-1, 1}
	}
	return []float64{1, -1, -1, 1}
}

// pointOf returns the levels that make up a term. Its bit i says whether pair i is at b.
func (c Claim) pointOf(term int) ordinal.Point {
	point := ordinal.Point{}
	for i, pair := range c.pairs() {
		point[pair.Factor] = words.Either(term>>i&1 == 1, pair.B, pair.A)
	}
	for _, r := range c.Where {
		point[r.Factor] = r.Level
	}
	return point
}

// termOf undoes pointOf. It returns noTerm for levels that the claim is not about.
func (c Claim) termOf(columns tabular.Others) (term int) {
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

// quantity says what the claim estimates, whatever words the user gave it.
func (c Claim) quantity(a Answer) string {
	text := fmt.Sprintf("%s %s − %s", c.Factor, c.B, c.A)
	if c.By != (Pair{}) {
		text += fmt.Sprintf(", at %s %s − %s", c.By.Factor, c.By.B, c.By.A)
	}
	where := lists.Map(c.Where, func(r Restriction) string { return fmt.Sprintf(", where %s is %s", r.Factor, r.Level) })
	slices.Sort(where)
	if a.isChoice() {
		return text + strings.Join(where, "") + ", in the share that chose " + a.Choice[1]
	}
	return text + strings.Join(where, "") + fmt.Sprintf(", on a scale from %v to %v", a.analysed().Low, a.analysed().High)
}

type declaration = claims.Declaration[[]*cell, evidence]

// declareClaims gives the claims of study.yaml to the shared procedure.
func declareClaims(list []Claim, answer Answer) []declaration {
	return lists.Map(list, func(c Claim) declaration {
		return declaration{
			Definition: claims.Definition{
				ID: c.ID, Statement: c.statement(), Hypothesis: c.hypothesis(), Unit: answer.unit(), InLogOdds: c.In != points, Over: "item",
				Published: claims.Cite(valueOr(c.Published, math.NaN()), valueOr(c.SE, math.NaN())),
			},
			Adapt:   func(d *claims.Definition, e evidence) { d.Over = cmp.Or(e.clusterOf(c.factors()), d.Over) },
			Needs:   c.needs,
			Planted: c.planting(answer.analysed()),
			Measure: func(e evidence) claims.Evidence { return e.compare(c).measure() },
		}
	})
}

func (c Claim) hypothesis() claims.Hypothesis {
	switch {
	case c.Margin == nil:
		return claims.Above(0)
	case c.In == points:
		return claims.Within(*c.Margin)
	}
	return claims.WithinLogOdds(*c.Margin)
}

func (c Claim) needs(cells []*cell) (needs []claims.Need) {
	inTerm := lo.GroupBy(cells, func(cell *cell) int { return c.termOf(cell.columns) })
	for term := range c.weights() {
		items := lists.Set(inTerm[term], func(cell *cell) string { return cell.item.Name })
		needs = append(needs, claims.AtLeast(claims.FewestUnits, "item", len(items)))
	}
	return needs
}

// planting is in log odds, of which one moves an answer by about a fifth of the scale.
func (c Claim) planting(scale claims.Scale) claims.Planting {
	if c.Margin != nil {
		return claims.Planting{}
	}
	key := "claims." + c.ID + ".planted"
	planting := claims.Planting{Parameter: key, SD: key + "_sd", PointsSlope: (scale.High - scale.Low) / 5, Low: -20, High: 20}
	if c.In == points {
		planting.Slope = planting.PointsSlope
	}
	return planting
}

// cellsOf returns what the claims' needs are held against.
func cellsOf(_ *Params, g *study.Generate) ([]*cell, error) {
	e, err := load(g)
	if err == nil {
		err = e.chooseItems(g.Models(0))
	}
	if err != nil {
		return nil, err
	}
	return e.cross(), nil
}
