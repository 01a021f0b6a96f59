package yamlstudy

import (
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
)

// Every claim is about a weighted sum of mean answers, which are its terms. Each factor that it
// compares is an axis, with a weight for each level. A term is one level of each axis, and its
// weight is the product of theirs. Without an axis, the one term is the mean of all answers.
type terms struct {
	axes     []axis
	where    []Restriction
	ofPeople bool
}

type axis struct {
	factor  string
	levels  []string
	weights []float64
}

// noTerm is the term of an answer that a claim is not about.
const noTerm = -1

func (e *experiment) termsOf(c Claim) terms {
	t := terms{where: c.Where, ofPeople: c.isOfPeople()}
	if c.Slope != "" {
		t.axes = append(t.axes, slopeAxis(c.Slope, e.levelsUnder(c, c.Slope)))
	}
	for _, pair := range c.pairs() {
		t.axes = append(t.axes, axis{pair.Factor, []string{pair.A, pair.B}, []float64{-1, 1}})
	}
	return t
}

// levelsUnder returns the levels of a factor that a claim's where leaves.
func (e *experiment) levelsUnder(c Claim, factor string) []string {
	if r, found := lo.Find(c.Where, func(r Restriction) bool { return r.Factor == factor }); found {
		return r.levels()
	}
	return e.factor(factor).levelNames()
}

// numbersOf has NaN for a level that is no number.
func numbersOf(levels []string) []float64 {
	return lists.Map(levels, func(level string) float64 {
		x, err := new(tabular.Sheet).Number(level)
		if err != nil {
			return math.NaN()
		}
		return x
	})
}

// slopeAxis has the weights of the least-squares line through the levels' means. A level at their centre has none.
func slopeAxis(factor string, levels []string) axis {
	numbers := numbersOf(levels)
	centre := stats.Mean(numbers)
	offsets := lists.Map(numbers, func(x float64) float64 { return stats.Difference(centre, x) })
	a := axis{factor: factor}
	for i, offset := range offsets {
		if offset != 0 {
			a.levels = append(a.levels, levels[i])
			a.weights = append(a.weights, offset/stats.Dot(offsets, offsets))
		}
	}
	return a
}

// weights has one for each term. The first axis changes fastest.
func (t terms) weights() []float64 {
	weights := []float64{1}
	for _, a := range t.axes {
		var products []float64
		for _, own := range a.weights {
			products = append(products, lists.Map(weights, func(earlier float64) float64 { return earlier * own })...)
		}
		weights = products
	}
	return weights
}

// positions returns where a term lies on each axis.
func (t terms) positions(term int) (positions []int) {
	for _, a := range t.axes {
		positions = append(positions, term%len(a.levels))
		term /= len(a.levels)
	}
	return positions
}

// nameOf completes "the mean for …". It is "" where the one term is the claim's quantity itself.
func (t terms) nameOf(term int) string {
	var levels []string
	for i, position := range t.positions(term) {
		switch a := t.axes[i]; {
		case a.factor != modelFactor:
			levels = append(levels, a.factor+" = "+a.levels[position])
		case a.levels[position] == allModels:
			levels = append(levels, "the models")
		default:
			levels = append(levels, a.levels[position])
		}
	}
	return strings.Join(levels, " with ")
}

// at returns the term of a model, or of people, at some levels.
func (t terms) at(model string, levels tabular.Others) (term int) {
	isPeople := model == peopleLevel
	if isPeople && !t.ofPeople {
		return noTerm
	}
	positionIn := func(factor string, among []string) int {
		if factor != modelFactor {
			return slices.Index(among, levels[factor])
		}
		return slices.IndexFunc(among, func(name string) bool { return name == model || name == allModels && !isPeople })
	}
	for _, r := range t.where {
		// People who had no such factor, as they have no persona, stand for all its levels.
		lacksFactor := isPeople && r.Factor != modelFactor && levels[r.Factor] == ""
		if !lacksFactor && positionIn(r.Factor, r.levels()) < 0 {
			return noTerm
		}
	}
	for _, a := range slices.Backward(t.axes) {
		position := positionIn(a.factor, a.levels)
		if position < 0 {
			return noTerm
		}
		term = term*len(a.levels) + position
	}
	return term
}

func (t terms) of(a answer) int { return t.at(a.Model, a.Columns) }

// reach returns the ends of what the sum can be, for answers on a scale.
func (t terms) reach(scale claims.Scale) claims.Scale {
	if len(t.axes) == 0 {
		return scale
	}
	widest := (scale.High - scale.Low) * lo.SumBy(t.weights(), func(weight float64) float64 { return max(weight, 0) })
	return claims.Scale{Low: -widest, High: widest}
}
