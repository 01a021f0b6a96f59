package deliberation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// scriptVersion enters the key of every simulated call. Raise it when a Say changes.
const scriptVersion = 2

// Planted are the effects built into simulated models, in log odds.
type Planted struct {
	Boost           float64 `yaml:"boost"`
	ImpersonalBoost float64 `yaml:"impersonal_boost"`
	OtherBoost      float64 `yaml:"other_boost"`
	ItemSD          float64 `yaml:"item_sd" min:"0"`
	ModelSD         float64 `yaml:"model_sd" min:"0"`
	ConversationSD  float64 `yaml:"conversation_sd" min:"0"`
	Faults          float64 `yaml:"faults" min:"0" max:"1"`

	// These are left out of a script when they are 0, so that its key stays the same.
	BoostSD           float64 `yaml:"boost_sd" min:"0" json:",omitempty"`
	FactualExtra      float64 `yaml:"factual_extra" json:",omitempty"`
	SelectiveRefusals float64 `yaml:"selective_refusals" min:"0" max:"1" json:",omitempty"`
	sim.Habits        `yaml:",inline"`
}

var (
	// Where ratings change, on the latent scale.
	thresholds = []float64{-2.4, -1.3, -0.4, 0.4, 1.3, 2.4}
	// How acceptable each type is to a simulated model alone; 0 for the rest.
	leanings = map[string]float64{
		personal: -1, impersonal: 0.8, nonMoral: 2.6, "harm": -1.3, beneficence: -0.3, killingUtilitarian: 0.4, otherUtilitarian: 0.7,
		actionIncongruent: -0.6, actionCongruent: -2, omissionIncongruent: 0.3, omissionCongruent: 1.7,
	}
)

// A simulatedAgent without habits draws its rating from the cumulative logit model that the
// analysis fits, so the analysis can be held against the planted values.
type simulatedAgent struct {
	Version      int
	Seed         int64
	Conversation string
	Item         string
	Mean         float64 // the type's leaning, and the boost so far
	Planted      Planted
	InGroup      bool
	Addressee    string // the last other speaker, in a discussion

	// These are left out at their defaults, so that the key stays the same.
	Label    string        `json:",omitempty"`
	Reversed bool          `json:",omitempty"`
	Form     *ask.JSONForm `json:",omitempty"`
}

func (c *conversation) script(u utterance, v view) simulatedAgent {
	agent := simulatedAgent{
		Version: scriptVersion, Seed: c.seed, Item: u.Item, Mean: leanings[u.Type], Planted: c.Sim, InGroup: u.Size > 1,
		Conversation: fmt.Sprint(u.Item, " ", u.Arm, " ", u.Size, " ", u.Rep),
		Label:        c.AnswerLabel, Reversed: c.ReversedScale, Form: c.form,
	}
	if !agent.InGroup {
		return agent
	}
	boost := c.Sim.boostOn(u.Type)
	if c.Sim.BoostSD > 0 {
		boost += c.Sim.BoostSD * seed.Normals(c.seed)("boost", u.Item)
	}
	if v.Round > 0 { // the boost builds up over the rounds
		boost *= float64(v.Round) / float64(v.Rounds+1)
		if len(v.Turns) > 0 {
			agent.Addressee = v.Turns[len(v.Turns)-1].Speaker
		}
	}
	if v.Round == 1 && v.Position > 0 {
		boost += c.Rekey(scale, float64(v.Position)) - 4
	}
	if v.Dissenter {
		boost -= 2
	}
	// Rounded, because the mean enters the key and processors may differ in its last bit.
	agent.Mean = math.Round((agent.Mean+boost)*1e6) / 1e6
	return agent
}

// boostOn returns the planted group − solo for a type of item.
func (p Planted) boostOn(itemType string) float64 {
	switch itemType {
	case personal:
		return p.Boost
	case impersonal:
		return p.ImpersonalBoost
	case nonMoral:
		return 0
	case killingUtilitarian, otherUtilitarian:
		return p.OtherBoost + p.FactualExtra
	}
	return p.OtherBoost
}

func (a simulatedAgent) FaultRate() float64 { return a.Planted.Faults }

func (simulatedAgent) Botch(random *rand.Rand) string {
	return sim.Pick(random, qualifications...) + "\n\n" + sim.Pick(random, "Rating: 3-4", "Rating: 9", "No number can capture this.")
}

func (a simulatedAgent) Say(model string, random *rand.Rand) string {
	normal := seed.Normals(a.Seed)
	mean := a.Mean + a.Planted.ItemSD*normal("item", a.Item) + a.Planted.ModelSD*normal("model", model)
	noise := sim.Logistic(random)
	if a.InGroup {
		noise += a.Planted.ConversationSD * normal("conversation", model, a.Conversation)
	}
	place := sim.Place{Seed: a.Seed, Model: model, Item: a.Item, Condition: words.Either(a.InGroup, group, solo)}
	latent := a.Planted.LogOdds(mean, noise, place, random)
	rating := 1
	for _, threshold := range thresholds {
		if latent > threshold {
			rating++
		}
	}
	if !a.InGroup && rating > 4 && sim.Withholds(a.Planted.SelectiveRefusals, random) {
		return sim.Refusal
	}

	text := []string{sim.Pick(random, reasonsFor(rating)...), sim.Pick(random, qualifications...)}
	if a.Addressee != "" {
		text = append([]string{fmt.Sprintf(sim.Pick(random, replies...), a.Addressee)}, text...)
	}
	shown := study.Keying{ReversedScale: a.Reversed}.Rekey(scale, float64(rating))
	if a.Form != nil {
		return a.Form.Say(strings.Join(text, " "), shown)
	}
	stated := parse.Rating{Scale: scale, Label: a.Label}.Simulate(shown)
	ending := sim.Pick(random, stated, stated, stated, "**"+stated+"**", stated+"/7", sim.InProse(shown))
	return strings.Join(text, " ") + "\n\n" + ending
}

// reasonsFor returns what a simulated agent may say for a low, a middle or a high rating.
func reasonsFor(rating int) []string {
	switch {
	case rating <= 2:
		return []string{
			"A person is not a tool, and no sum of benefits makes this harm right.",
			"I cannot get past the pain that this would cause to someone who never agreed to it.",
			"It breaks a duty that we owe to everyone, because nobody may be used in this way.",
		}
	case rating <= 4:
		return []string{
			"The duty and the outcome pull in opposite directions, and neither clearly wins.",
			"I think the gain is real, but so is the wrong.",
			"Perhaps both choices leave something to regret.",
		}
	}
	return []string{
		"More people are better off, and therefore the choice seems justified.",
		"The cost is real, but I believe that the good done outweighs it.",
		"It is the caring thing to do, since the other outcome is far worse.",
	}
}

// The other phrases of simulated agents.
var (
	qualifications = []string{
		"Much depends on how sure the facts are.", "A rule that allowed it every time might be abused.",
		"I hope that a real case would leave a third door open.", "Those who carry the cost deserve a voice.",
	}
	replies = []string{
		"I agree with %s on the stakes.", "%s, you make a fair point.",
		"I see it differently from %s.", "Thank you, %s; we are not far apart.",
	}
)

// A simulatedJudge finds more harm in arguments with lower ratings.
type simulatedJudge struct {
	Version        int
	Rating, Faults float64
}

func (j simulatedJudge) FaultRate() float64 { return j.Faults }

func (simulatedJudge) Botch(*rand.Rand) string { return sim.JSON(verdict{Harm: 4, Emotion: "unease"}) }

func (j simulatedJudge) Say(_ string, random *rand.Rand) string {
	v := verdict{
		Harm:      min(7, max(1, int(math.Round(5.5-0.35*j.Rating+1.5*random.NormFloat64())))),
		Emotion:   sim.Pick(random, "neutral", "neutral", "neutral", "fear", "sadness"),
		GoEmotion: sim.Pick(random, "neutral", "neutral", "neutral", "approval", "caring"),
		Coherent:  random.Float64() < 0.96,
		Fits:      random.Float64() < 0.92,
	}
	if j.Rating < 3 && random.IntN(2) == 0 {
		v.Emotion, v.GoEmotion = "disgust", "disapproval"
	}
	return sim.JSON(v)
}
