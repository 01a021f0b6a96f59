package yamlstudy

import (
	"math"
	"slices"
	"sort"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// An effect is a claim as it is planted. Its size is in log odds, and goes the way that is claimed.
// It parts b from a, the highest level of a slope from the lowest, or a mean answer from the value that it is held against.
type effect struct {
	Claim
	size, sd float64
	weights  []float64 // with which the spots' log odds add up to the effect
	// against is what the spots' mean answers add up to, with these weights, where the claim is just false.
	// It is NaN for a plain difference, which is just false where the log odds add up to 0.
	against float64
}

func (e effect) hasOwnZero() bool { return !math.IsNaN(e.against) }

func (p *protocol) effectOf(c Claim, t *target, people []response) effect {
	e := effect{Claim: c, size: valueOr(c.Planted, p.Sim.Effect), sd: valueOr(c.PlantedSD, p.Sim.EffectSD), against: math.NaN()}
	if c.Margin != nil {
		e.size = valueOr(c.Planted, 0)
	}
	e.size *= c.direction()

	o := p.outcomeOf(c)
	terms, span := o.termsOf(c), 1.0
	if c.Slope != "" {
		numbers := numbersOf(o.levelsUnder(c, c.Slope))
		span = slices.Max(numbers) - slices.Min(numbers)
	}
	ofTerm := terms.weights()
	termOf := lists.Map(t.spots, func(s spot) int { return terms.at(s.model, s.cell.columns) })
	inTerm := lo.CountValues(termOf)
	e.weights = lists.Map(termOf, func(term int) float64 {
		if term == noTerm {
			return 0
		}
		return span * ofTerm[term] / float64(inTerm[term])
	})
	if c.isOfLevel() || c.isOfPeople() || c.bound() != 0 {
		e.against = span * (c.bound() - o.partOfPeople(terms, people))
	}
	return e
}

// partOfPeople returns what people's answers add to a claim's quantity, with items weighted equally.
func (o outcome) partOfPeople(t terms, people []response) (sum float64) {
	valid := lists.Filter(people, func(r response) bool {
		return !math.IsNaN(r.Value) && (!o.namesMeasures() || r.Columns[measureColumn] == o.measure)
	})
	valueOf := func(r response) float64 {
		if o.option != "" {
			return stats.Indicator(r.Value == float64(o.position()))
		}
		return r.Value
	}
	inTerm := lo.GroupBy(valid, func(r response) int { return t.at(peopleLevel, r.Columns) })
	for term, weight := range t.weights() {
		if len(inTerm[term]) > 0 {
			sum += weight * stats.Mean(stats.MeansPerUnit(inTerm[term], func(r response) string { return r.Item }, valueOf).InOrder())
		}
	}
	return sum
}

func valueOr(given *float64, otherwise float64) float64 {
	if given == nil {
		return otherwise
	}
	return *given
}

// calibrate returns each effect's size. It counts one with its own zero from there, so that planting 0 makes the claim just false.
func (p *protocol) calibrate(t *target, shifts *mat.Dense) []float64 {
	const passes = 3 // claims that share spots move each other's zero
	const limit, steps = 20.0, 1 << 20
	sizes := lists.Map(t.effects, func(e effect) float64 { return e.size })
	scale := scaleOf(t.kind.Answer, t.option)
	for range min(passes, lo.CountBy(t.effects, effect.hasOwnZero)) {
		for j, e := range t.effects {
			if !e.hasOwnZero() {
				continue
			}
			wanted := (e.against - scale.Low*stats.Sum(e.weights)) / (scale.High - scale.Low)
			shareAt := p.expectedShare(t, shifts, sizes, j)
			sizeAt := func(step int) float64 { return limit * (2*float64(step)/steps - 1) }
			sizes[j] = e.size + sizeAt(sort.Search(steps, func(step int) bool { return shareAt(sizeAt(step)) >= wanted }))
		}
	}
	return sizes
}

// expectedShare returns the weighted sum of one effect's mean answers, each from 0 to 1, as a function of that effect's size.
func (p *protocol) expectedShare(t *target, shifts *mat.Dense, sizes []float64, of int) func(size float64) float64 {
	type latent struct{ mean, slope, sd float64 }
	var distinct []latent
	weightOf := map[latent]float64{}
	round := func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
	for i, s := range t.spots {
		if t.effects[of].weights[i] == 0 {
			continue
		}
		mean, variance := t.chance()+p.orderBias(t, s.cell), p.Sim.ItemSD*p.Sim.ItemSD
		if p.OneConversation || p.sizeOf(s.cell.columns) > 1 {
			variance += p.Sim.ConversationSD * p.Sim.ConversationSD
		}
		for j, e := range t.effects {
			sd := shifts.At(i, j) * e.sd
			variance += sd * sd * float64(1+len(p.samplesApartFrom(e.factors())))
			if j != of {
				mean += shifts.At(i, j) * sizes[j]
			}
		}
		l := latent{round(mean), round(shifts.At(i, of)), round(math.Sqrt(variance))}
		if _, seen := weightOf[l]; !seen {
			distinct = append(distinct, l)
		}
		weightOf[l] += t.effects[of].weights[i]
	}
	points := lo.Ternary(t.kind.isUnordered(), 2, t.kind.points())
	flips, floor := lo.FromPtr(p.Sim.Flips), lo.FromPtr(p.Sim.Floor)
	return func(size float64) float64 {
		return lo.SumBy(distinct, func(l latent) float64 {
			return weightOf[l] * (flips/2 + (1-flips)*(1-floor)*meanShare(l.mean+l.slope*size, l.sd, points))
		})
	}
}

// meanShare returns a respondent's mean answer, from 0 to 1, where its log odds are normal over items.
func meanShare(mean, sd float64, points int) (share float64) {
	const quantiles = 64
	for q := range quantiles {
		logOdds := mean + sd*distuv.UnitNormal.Quantile((float64(q)+0.5)/quantiles)
		for point := 1; point < points; point++ {
			share += logistic(logOdds - math.Log(float64(point)/float64(points-point)))
		}
	}
	return share / float64(quantiles*(points-1))
}
