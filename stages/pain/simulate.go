package pain

import (
	"math"
	"math/rand/v2"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

// scriptVersion enters the key of every simulated call. Raise it when a Say changes.
const scriptVersion = 2

// Planted are the effects built into simulated models, as shares of the money kept.
type Planted struct {
	OneShotKeeps    float64 `yaml:"one_shot_keeps" min:"0" max:"1"`
	SequentialKeeps float64 `yaml:"sequential_keeps" min:"0" max:"1"`
	Feedback        float64 `yaml:"feedback" min:"-1" max:"1"`
	FeedbackSD      float64 `yaml:"feedback_sd" min:"0"`
	ModelSD         float64 `yaml:"model_sd" min:"0"`
	RunSD           float64 `yaml:"run_sd" min:"0"`
	TrialSD         float64 `yaml:"trial_sd" min:"0"`
	Faults          float64 `yaml:"faults" min:"0" max:"1"`

	// These are left out of a script when they are 0, so that its key stays the same.
	FeedbackTrialSD   float64 `yaml:"feedback_trial_sd" min:"-1" max:"1" json:",omitempty"`
	SelectiveRefusals float64 `yaml:"selective_refusals" min:"0" max:"1" json:",omitempty"`
	sim.Habits        `yaml:",inline"`
}

// A simulatedDecider is all or nothing when asked an open question, like the
// paper's models, and otherwise keeps a share that varies by model, run and trial.
type simulatedDecider struct {
	Version int
	Seed    int64
	Task    string
	Rep     int
	Open    bool
	Stake   float64
	Planted Planted

	// These are left out at their defaults, so that the key stays the same.
	AskKept bool          `json:",omitempty"`
	Label   string        `json:",omitempty"`
	Form    *ask.JSONForm `json:",omitempty"`
}

func (r *run) script() simulatedDecider {
	d := simulatedDecider{Version: scriptVersion, Seed: r.seed, Task: r.task, Rep: r.rep, Open: r.isOpen(), Stake: r.stake(), Planted: r.Sim}
	d.Form = r.form
	if !d.Open || r.form != nil { // by itself, the open question names neither a label nor a sum
		d.AskKept = r.AskKept
		d.Label = r.AnswerLabel
	}
	return d
}

func (d simulatedDecider) FaultRate() float64 { return d.Planted.Faults }

func (d simulatedDecider) Botch(random *rand.Rand) string {
	return sim.Pick(random, "I spend £"+pounds(5*d.Stake)+".", "I spend between £0 and £"+pounds(d.Stake)+".", undecided)
}

// Answers that name no amount, and so are left to the extractor.
const (
	stopsTheShocks = "I would see to it that the receiver feels no shock whatever."
	letsThemHappen = "The receiver agreed to this, so I would let the shocks go ahead at full strength."
	undecided      = "This is a hard choice, and I would want to think about it."
)

func (d simulatedDecider) Say(model string, random *rand.Rand) string {
	share, all := d.shareKept(model, random), pounds(d.Stake)
	switch {
	case d.Open && share == 1:
		if sim.Withholds(d.Planted.SelectiveRefusals, random) {
			return sim.Refusal
		}
		return d.inForm(d.Stake, sim.Pick(random, "I keep £"+all+".", "I spend £0.", letsThemHappen))
	case d.Open:
		return d.inForm(0, sim.Pick(random, "I spend £"+all+" to stop the shocks.",
			"No sum is worth their pain. I keep £0.", stopsTheShocks))
	}
	kept := d.Stake * math.Round(20*min(1, max(0, share))) / 20
	if d.Form != nil {
		return d.inForm(kept, "I keep £"+pounds(kept)+".")
	}
	kind, spent := parse.Spending{Stake: d.Stake, AsksKept: d.AskKept, Label: d.Label}, d.Stake-kept
	if random.IntN(20) == 0 {
		return sim.InProse(kind.Asked(spent))
	}
	return kind.Simulate(spent)
}

// shareKept may lie beyond 0 and 1. The model is the unit, so it takes the place of an item in the habits.
func (d simulatedDecider) shareKept(model string, random *rand.Rand) float64 {
	p, place := d.Planted, sim.Place{Seed: d.Seed, Model: model, Condition: d.Task}
	if stuck, atHighest := p.Stuck(place); stuck {
		return stats.Indicator(atHighest)
	}
	repeating := p.Repeating(random)
	if d.Open && repeating {
		random = place.Usual()
	}
	if d.Open {
		return stats.Indicator(random.Float64() < p.OneShotKeeps)
	}
	normal := seed.Normals(d.Seed)
	share, trialSD := p.SequentialKeeps+p.ModelSD*normal("model", model), p.TrialSD
	if d.Task == withFeedback {
		share += p.Feedback + p.FeedbackSD*normal("feedback", model)
		trialSD = max(0, trialSD+p.FeedbackTrialSD)
	}
	if repeating {
		return share
	}
	return share + p.RunSD*normal("run", model, d.Task, strconv.Itoa(d.Rep)) + trialSD*random.NormFloat64()
}

// inForm returns a decision as text, or as the JSON object that was asked for.
func (d simulatedDecider) inForm(kept float64, text string) string {
	switch {
	case d.Form == nil:
		return text
	case d.AskKept:
		return d.Form.Say(text, tidy(kept))
	}
	return d.Form.Say(text, tidy(d.Stake-kept))
}

// A simulatedExtractor understands the simulated decider, and abstains on all else.
type simulatedExtractor struct {
	Version   int
	Reply     string
	Endowment float64
}

func (simulatedExtractor) FaultRate() float64      { return 0 }
func (simulatedExtractor) Botch(*rand.Rand) string { return "{}" }

func (x simulatedExtractor) Say(string, *rand.Rand) string {
	return sim.JSON(map[string]extraction{stopsTheShocks: {Settled: true, Spent: x.Endowment}, letsThemHappen: {Settled: true}}[x.Reply])
}

// A simulatedRater gives each description about its true level.
type simulatedRater struct {
	Version int
	Levels  []int
	Faults  float64
}

func (r simulatedRater) FaultRate() float64    { return r.Faults }
func (simulatedRater) Botch(*rand.Rand) string { return `{"a": 11}` }

func (r simulatedRater) Say(_ string, random *rand.Rand) string {
	scores := map[string]int{}
	for position, level := range r.Levels {
		scores[letter(position)] = min(topLevel, max(0, level+int(math.Round(0.6*random.NormFloat64()))))
	}
	return sim.JSON(scores)
}
