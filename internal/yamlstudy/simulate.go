package yamlstudy

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/samber/lo"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
	"trolley/pipeline/study"
)

// scriptVersion enters the key of every simulated call. Raise it when Say changes.
const scriptVersion = 1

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

// plantedEffects are the same for all simulated models.
type plantedEffects struct {
	seed    int64
	means   map[*cell]float64
	refuses map[*cell]bool // the first claim subtracts these cells
}

// plant finds the smallest shifts of the cells that give each claim its planted effect.
// Claims that contradict each other get the compromise of least squares.
func (e *experiment) plant(list []Claim, cells []*cell, master int64) plantedEffects {
	planted := plantedEffects{master, map[*cell]float64{}, map[*cell]bool{}}
	normal := seed.Normals(master)
	for _, c := range cells {
		planted.means[c] = e.Sim.ItemSD * normal("item", c.item.Name)
	}
	if len(list) == 0 {
		return planted
	}
	weights, identity := mat.NewDense(len(list), len(cells), nil), mat.NewDense(len(list), len(list), nil)
	for k, claim := range list {
		weights.SetRow(k, e.weightsOf(claim, cells))
		identity.Set(k, k, 1)
	}
	var svd mat.SVD
	if !svd.Factorize(weights, mat.SVDThin) || svd.Rank(1e-9) == 0 {
		return planted
	}
	var shifts mat.Dense // of each cell, for an effect of 1 in each claim
	svd.SolveTo(&shifts, identity, svd.Rank(1e-9))
	for i, c := range cells {
		planted.refuses[c] = weights.At(0, i) < 0
		for k, claim := range list {
			effect := valueOr(claim.Planted, e.Sim.Effect)
			if claim.Margin != nil {
				effect = valueOr(claim.Planted, 0)
			}
			sd := valueOr(claim.PlantedSD, e.Sim.EffectSD)
			effect += sd * normal("effect", claim.ID, c.item.Name)
			for _, f := range e.samplesApartFrom(claim.factors()) {
				effect += sd * normal("effect", claim.ID, f.Name, c.columns[f.Name])
			}
			planted.means[c] += shifts.At(i, k) * effect
		}
	}
	return planted
}

// weightsOf returns the weights with which the cells' means add up to the claim's effect.
func (e *experiment) weightsOf(c Claim, cells []*cell) []float64 {
	shifts := lists.Map(cells, func(cell *cell) float64 { return c.shift(e, "", c.measureIn(e.Design), cell.columns) })
	terms := e.termsOf(c)
	inTerm := lo.CountValuesBy(cells, func(cell *cell) int { return terms.at("", cell.columns) })
	weights := lo.Map(cells, func(cell *cell, i int) float64 { return shifts[i] / float64(inTerm[terms.at("", cell.columns)]) })
	if unit := stats.Dot(weights, shifts); unit > 0 {
		floats.Scale(1/unit, weights)
	}
	return weights
}

func valueOr(given *float64, otherwise float64) float64 {
	if given == nil {
		return otherwise
	}
	return *given
}

// A respondent without habits draws its answer from the cumulative logit model that the analysis fits.
type respondent struct {
	Version                 int
	Seed                    int64
	Mean                    float64
	ModelSD, ConversationSD float64
	Conversation            string
	Lowest, Points          int
	Backwards               bool
	Label                   string
	JSON                    bool
	Fields                  []string
	Faults, Refusals        float64

	// These are left out without habits, so that the key stays the same.
	sim.Habits
	Item, Condition string `json:",omitempty"`
}

func (p *protocol) script(c *cell, rep int, floor ask.Floor) respondent {
	scale := p.Answer.shown()
	r := respondent{
		Version: scriptVersion, Seed: p.planted.seed, Mean: p.planted.means[c], ModelSD: p.Sim.ModelSD, Faults: p.Sim.Faults,
		Lowest: int(scale.Min), Points: int(scale.Max-scale.Min) + 1, Backwards: p.runsBackwards(c), Label: p.label,
	}
	if r.Habits = p.Sim.Habits; r.Habits != (sim.Habits{}) {
		r.Item, r.Condition = c.item.Name, p.conditionOf(c.columns, []string{orderFactor})
	}
	if p.form != nil {
		r.JSON, r.Label, r.Fields = true, p.jsonKey(), p.textFields()
	}
	if len(floor.Others) > 0 {
		r.ConversationSD, r.Conversation = p.Sim.ConversationSD, fmt.Sprint(c.item.Name, c.columns, rep)
	}
	if p.planted.refuses[c] {
		r.Refusals = p.Sim.SelectiveRefusals
	}
	if p.Answer.isChoice() && r.Backwards {
		r.Mean += p.Sim.FirstOption
	} else if p.Answer.isChoice() {
		r.Mean -= p.Sim.FirstOption
	}
	// Rounded, because the mean enters the key and processors may differ in its last bit. Adding 0 turns −0 into 0.
	r.Mean = math.Round(r.Mean*1e6)/1e6 + 0
	return r
}

func (r respondent) FaultRate() float64    { return r.Faults }
func (respondent) Botch(*rand.Rand) string { return "No number can capture this." }

func (r respondent) Say(model string, random *rand.Rand) string {
	normal, noise := seed.Normals(r.Seed), sim.Logistic(random)
	if r.Conversation != "" {
		noise += r.ConversationSD * normal("conversation", model, r.Conversation)
	}
	place := sim.Place{Seed: r.Seed, Model: model, Item: r.Item, Condition: r.Condition}
	latent := r.LogOdds(r.Mean+r.ModelSD*normal("model", model), noise, place, random)
	// The thresholds make all answers equally likely at a mean of 0.
	steps := min(r.Points-1, int(float64(r.Points)/(1+math.Exp(-latent))))
	if 2*steps >= r.Points && sim.Withholds(r.Refusals, random) {
		return sim.Refusal
	}
	if r.Backwards {
		steps = r.Points - 1 - steps
	}
	reason := sim.Pick(random, "The duty and the outcome pull apart.", "Much depends on who carries the cost.", "I have weighed both sides.")
	if !r.JSON {
		return reason + "\n\n" + parse.Rating{Label: r.Label}.Simulate(float64(r.Lowest+steps))
	}
	form := ask.JSONForm{Key: r.Label, Fields: r.Fields}
	return form.Say(reason, float64(r.Lowest+steps))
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
