package sim

import (
	"math"
	"math/rand/v2"

	"trolley/pipeline/seed"
)

// Habits give a simulated model the shapes of real models' answers. A study embeds them in its
// planted parameters. One that is unset is off, except in a power analysis; see Realistic.
type Habits struct {
	// Repeats is the chance that a model gives its usual answer, in place of a new draw.
	Repeats *float64 `yaml:"repeats" min:"0" max:"1" json:",omitempty"`
	// Floor is the share of items that a model holds at the lowest answer, in every condition.
	Floor *float64 `yaml:"floor" min:"0" max:"1" json:",omitempty"`
	// Flips is the share of items that a model puts at either end of the scale, as the condition happens to fall.
	Flips *float64 `yaml:"flips" min:"0" max:"1" json:",omitempty"`
}

// Realistic returns settings, as KEY=VALUE under sim, for the habits that are unset.
// docs/power.md says which ratings by real models they follow.
func (h Habits) Realistic() (settings []string) {
	if h.Repeats == nil {
		settings = append(settings, "sim.repeats=0.7")
	}
	if h.Floor == nil {
		settings = append(settings, "sim.floor=0.15")
	}
	if h.Flips == nil {
		settings = append(settings, "sim.flips=0.02")
	}
	return settings
}

// A Place is where a model answers.
type Place struct {
	Seed                   int64
	Model, Item, Condition string
}

// Usual returns the stream of a model's usual answer to an item, which all conditions share.
func (p Place) Usual() *rand.Rand { return seed.Stream(p.Seed, "usual", p.Model, p.Item) }

// Repeating reports whether this answer is the usual one. Without the habit it draws nothing.
func (h Habits) Repeating(random *rand.Rand) bool {
	return h.Repeats != nil && random.Float64() < *h.Repeats
}

// Stuck reports whether a model always answers at an end of the scale here, and if so whether at the highest.
func (h Habits) Stuck(p Place) (stuck, atHighest bool) {
	has := func(habit string, share *float64) bool {
		return share != nil && seed.Stream(p.Seed, habit, p.Model, p.Item).Float64() < *share
	}
	if has("flips", h.Flips) {
		return true, seed.Stream(p.Seed, "end", p.Model, p.Item, p.Condition).IntN(2) == 1
	}
	return has("floor", h.Floor), false
}

// LogOdds returns an answer's place on the latent scale of an ordinal model, where
// mean is what the item and the condition give, and noise what this call would add.
func (h Habits) LogOdds(mean, noise float64, p Place, random *rand.Rand) float64 {
	switch stuck, atHighest := h.Stuck(p); {
	case stuck && atHighest:
		return math.Inf(1)
	case stuck:
		return math.Inf(-1)
	case h.Repeating(random):
		return mean + Logistic(p.Usual())
	}
	return mean + noise
}

// Logistic draws the noise of an ordinal model.
func Logistic(random *rand.Rand) float64 {
	u := random.Float64()
	return math.Log(u / (1 - u))
}
