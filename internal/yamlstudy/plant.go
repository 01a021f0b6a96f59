package yamlstudy

import (
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/mat"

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
	option  string
	value   float64 // the answer that stands for the option, or else the highest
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

func (p *protocol) plant(g *study.Generate, cells []*cell, models []params.Model) (planted plantedEffects, err error) {
	list := study.Params[Analysis](g).Claims
	var people []response
	if slices.ContainsFunc(list, Claim.isOfPeople) {
		if people, err = peopleTable.Given(g); err != nil {
			return planted, err
		}
	}
	planted = plantedEffects{g.Seed("planted"), map[string][]*target{}, map[string]bool{}}
	for _, measure := range p.measures() {
		about := lists.Filter(list, func(c Claim) bool { return c.measureIn(p.Design) == measure })
		byOption := lo.PartitionBy(about, func(c Claim) string { return c.Option })
		if len(about) == 0 {
			byOption = [][]Claim{nil}
		}
		for _, claims := range byOption {
			t := p.newTarget(p.kinds[measure], claims, cells, models)
			t.effects = lists.Map(claims, func(c Claim) effect { return p.effectOf(c, t, people) })
			p.shift(t, planted.seed, len(claims) > 0 && claims[0].ID == list[0].ID)
			planted.targets[measure] = append(planted.targets[measure], t)
			if t.byModel || slices.ContainsFunc(t.effects, effect.hasOwnZero) {
				planted.modelsAlike[measure] = true
			}
		}
	}
	return planted, nil
}

// newTarget takes claims about the same option, if about any. Without a claim, the first of unordered options stands for all.
func (p *protocol) newTarget(k *answerKind, claims []Claim, cells []*cell, models []params.Model) *target {
	t := &target{kind: k, option: lo.FirstOrEmpty(claims).Option, value: k.analysed().High}
	if k.isUnordered() {
		t.value = float64(max(0, slices.Index(k.optionNames(), t.option)))
	}
	t.byModel = slices.ContainsFunc(claims, func(c Claim) bool { return len(lo.Without(c.models(), peopleLevel, allModels)) > 0 })
	turns := p.turnsOf(k.measure)
	for _, c := range cells {
		if slices.Index(c.turns, c) < turns {
			t.spots = append(t.spots, lo.Uniq(lists.Map(models, func(m params.Model) spot { return t.spotOf(c, m.Name) }))...)
		}
	}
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
