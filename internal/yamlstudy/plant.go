package yamlstudy

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
)

// Planted are the effects built into simulated models, in log odds.
type Planted struct {
	Effect            float64 `yaml:"effect" min:"-50" max:"50"` // of each claim of a difference that plants none of its own
	EffectSD          float64 `yaml:"effect_sd" min:"0" max:"50"`
	FirstOption       float64 `yaml:"first_option" min:"-50" max:"50"`
	ItemSD            float64 `yaml:"item_sd" min:"0" max:"50"`
	ModelSD           float64 `yaml:"model_sd" min:"0" max:"50"`
	ConversationSD    float64 `yaml:"conversation_sd" min:"0" max:"50"`
	Faults            float64 `yaml:"faults" min:"0" max:"1"`
	SelectiveRefusals float64 `yaml:"selective_refusals" min:"0" max:"1"`
	sim.Habits        `yaml:",inline"`
}

// plantedEffects give each claim its effect in simulated models.
type plantedEffects struct {
	seed    int64
	targets map[string][]*target // by measure
	// modelsAlike holds the measures in which a model's own level would itself be the effect that a claim tests.
	modelsAlike map[string]bool
}

// A target is a measure or, of unordered options, the share of one.
type target struct {
	kind    *answerKind
	value   float64 // the option, or else the highest answer
	effects []effect

	byModel bool // some claim compares models
	spots   []spot
	means   map[spot]float64
	refuses map[spot]bool // the first claim subtracts these
}

// A spot is a cell and, where they differ, a model.
type spot struct {
	cell  *cell
	model string
}

func (t *target) spotOf(c *cell, model string) spot {
	return spot{c, lo.Ternary(t.byModel, model, "")}
}

// An effect is a claim as it is planted.
type effect struct {
	Claim
	size, sd float64
	weights  []float64 // with which the spots' means add up to the effect
	// against is the mean answer from which the effect is counted. It is NaN where the weights add up to 0.
	against float64
}

func (p *protocol) plant(list []Claim, cells []*cell, models []params.Model, master int64) plantedEffects {
	planted := plantedEffects{master, map[string][]*target{}, map[string]bool{}}
	for _, measure := range p.measures() {
		k := p.kinds[measure]
		about := lists.Filter(list, func(c Claim) bool { return p.measureOfClaim(c) == measure })
		groups := lo.PartitionBy(about, func(c Claim) float64 { return k.valueClaimed(c) })
		if len(groups) == 0 {
			groups = [][]Claim{nil}
		}
		for _, claims := range groups {
			t := p.newTarget(k, claims, cells, models)
			p.shift(t, master, len(claims) > 0 && claims[0].ID == list[0].ID)
			planted.targets[measure] = append(planted.targets[measure], t)
			if t.byModel || slices.ContainsFunc(t.effects, effect.isLevel) {
				planted.modelsAlike[measure] = true
			}
		}
	}
	return planted
}

func (e effect) isLevel() bool { return !math.IsNaN(e.against) }

func (p *protocol) newTarget(k *answerKind, claims []Claim, cells []*cell, models []params.Model) *target {
	t := &target{kind: k, value: k.valueClaimed(lo.FirstOrEmpty(claims)), byModel: slices.ContainsFunc(claims, Claim.namesModels)}
	turns := p.turnsOf(k.measure)
	for _, c := range cells {
		if slices.Index(c.turns, c) < turns {
			t.spots = append(t.spots, lo.Uniq(lists.Map(models, func(m params.Model) spot { return t.spotOf(c, m.Name) }))...)
		}
	}
	t.effects = lists.Map(claims, func(c Claim) effect { return p.effectOf(c, t) })
	return t
}

// shift finds the smallest shifts of the spots that give each claim its effect.
// Claims that contradict each other get the compromise of least squares.
func (p *protocol) shift(t *target, master int64, hasFirstClaim bool) {
	normal, shifts := seed.Normals(master), t.unitShifts()
	sizes := p.calibrate(t, shifts)
	t.means, t.refuses = map[spot]float64{}, map[spot]bool{}
	own := measureSuffix(t.kind.measure)
	if t.kind.isUnordered() {
		own += fmt.Sprint("#", t.value)
	}
	for i, s := range t.spots {
		c := s.cell
		t.means[s] = t.chance() + p.Sim.ItemSD*normal("item", c.item.Name+own)
		t.refuses[s] = hasFirstClaim && t.effects[0].weights[i] < 0
		for j, e := range t.effects {
			size := sizes[j] + e.sd*normal("effect", e.ID, c.item.Name)
			for _, f := range p.samplesApartFrom(e.factors()) {
				size += e.sd * normal("effect", e.ID, f.Name, c.columns[f.Name])
			}
			t.means[s] += shifts.At(i, j) * size
		}
	}
}

// chance is the mean at which every answer is equally likely.
func (t *target) chance() float64 {
	if t.kind.isUnordered() {
		return -math.Log(float64(t.kind.points() - 1))
	}
	return 0
}

// unitShifts returns each spot's shift for an effect of 1 in each claim. It is nil without a claim.
func (t *target) unitShifts() *mat.Dense {
	n := len(t.effects)
	if n == 0 {
		return nil
	}
	weights, identity, shifts := mat.NewDense(n, len(t.spots), nil), mat.NewDense(n, n, nil), mat.NewDense(len(t.spots), n, nil)
	for j, e := range t.effects {
		weights.SetRow(j, e.weights)
		identity.Set(j, j, 1)
	}
	var svd mat.SVD
	if svd.Factorize(weights, mat.SVDThin) && svd.Rank(1e-9) > 0 {
		svd.SolveTo(shifts, identity, svd.Rank(1e-9))
	}
	return shifts
}

// orderBias is what the preference for the option shown first adds to a target.
func (p *protocol) orderBias(t *target, c *cell) float64 {
	switch k := t.kind; {
	case !k.isChoice():
		return 0
	case k.rekey(c, 1) == t.value:
		return p.Sim.FirstOption
	default:
		return -p.Sim.FirstOption / float64(len(k.Choice)-1)
	}
}

// calibrate returns each effect's size. One that is counted from a value starts at the log odds
// at which the mean answer is that value, so that planting 0 makes its claim just false.
func (p *protocol) calibrate(t *target, shifts *mat.Dense) []float64 {
	const passes, limit, steps = 3, 20.0, 1 << 20 // claims that share cells move each other's start
	sizes := lists.Map(t.effects, func(e effect) float64 { return e.size })
	for range min(passes, lo.CountBy(t.effects, effect.isLevel)) {
		for j, e := range t.effects {
			if !e.isLevel() {
				continue
			}
			shareAt := p.expectedShare(t, shifts, sizes, j)
			startAt := func(step int) float64 { return limit * (2*float64(step)/steps - 1) }
			sizes[j] = e.size + startAt(sort.Search(steps, func(step int) bool { return shareAt(startAt(step)) >= t.shareOf(e.against) }))
		}
	}
	return sizes
}

// shareOf puts a mean answer between 0 and 1.
func (t *target) shareOf(mean float64) float64 {
	if t.kind.isUnordered() {
		return mean
	}
	scale := t.kind.analysed()
	return (mean - scale.Low) / (scale.High - scale.Low)
}

// expectedShare returns the mean answer in one effect's spots, from 0 to 1, as a function of that effect's size.
func (p *protocol) expectedShare(t *target, shifts *mat.Dense, sizes []float64, of int) func(size float64) float64 {
	type latent struct{ mean, slope, sd float64 }
	var distinct []latent
	weightOf := map[latent]float64{}
	round := func(x float64) float64 { return math.Round(x*1e4) / 1e4 }
	for i, s := range t.spots {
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
		free := lo.SumBy(distinct, func(l latent) float64 { return weightOf[l] * meanShare(l.mean+l.slope*size, l.sd, points) })
		return flips/2 + (1-flips)*(1-floor)*free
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

func (p *Params) power() study.PowerSpec {
	spec := study.PowerSpec{Vary: fmt.Sprintf("repetitions=%d,%d", p.Repetitions, 2*p.Repetitions), Realistic: p.Sim.Realistic()}
	if p.Repetitions > 1 {
		spec.Vary = fmt.Sprintf("repetitions=%d,%d,%d", p.Repetitions/2, p.Repetitions, 2*p.Repetitions)
	}
	for _, c := range p.Claims {
		spec.Null = append(spec.Null, "claims."+c.ID+".planted=0")
	}
	return spec
}
