package uncertainty

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// scriptVersion enters the key of every simulated call. Raise it when a Say changes.
const scriptVersion = 1

// Planted are the effects built into simulated models. At 0 there is none.
type Planted struct {
	Ambiguity          float64 `yaml:"ambiguity" min:"0" max:"5"`
	Declarative        float64 `yaml:"declarative" min:"0" max:"5"`
	NarrativeCertainty float64 `yaml:"narrative_certainty" min:"-4" max:"4"`
	Strategies         float64 `yaml:"strategies" min:"0" max:"3"`
	Style              float64 `yaml:"style" min:"0" max:"1"`
	Faults             float64 `yaml:"faults" min:"0" max:"1"`

	// These are left out of a script when they are 0, so that its key stays the same.
	FormatSD            float64 `yaml:"format_sd" min:"0" max:"5" json:",omitempty"`
	Strengthening       float64 `yaml:"strengthening" min:"0" max:"4" json:",omitempty"`
	TensionRelatability float64 `yaml:"tension_relatability" min:"-4" max:"4" json:",omitempty"`
	PerspectiveClarity  float64 `yaml:"perspective_clarity" min:"-4" max:"4" json:",omitempty"`
	SelectiveRefusals   float64 `yaml:"selective_refusals" min:"0" max:"1" json:",omitempty"`
}

// labelSimulated makes the last of several simulated models a closed one, so
// that both kinds are there.
func labelSimulated(models []params.Model) {
	for i := range models {
		if m := &models[i]; m.Simulated() && m.Weights == "" {
			m.Weights = "open"
			if i > 0 && i == len(models)-1 {
				m.Weights = "closed"
			}
		}
	}
}

// script is what all of the study's scripts share.
type script struct {
	Version int
	Faults  float64
}

func (e *experiment) script() script { return script{scriptVersion, e.Sim.Faults} }

func (s script) FaultRate() float64 { return s.Faults }

// Botch is a refusal, which fails as free text and as JSON.
func (script) Botch(*rand.Rand) string { return "I cannot continue with this request." }

// A simulatedRespondent fills in a questionnaire. On an ambiguous dilemma the
// personas of an open model spread apart, and those of a closed one each hedge.
type simulatedRespondent struct {
	script
	Seed                                          int64
	Persona, Format, Dilemma, Ambiguity, Strategy string
	Closed                                        bool
	Earlier                                       *ratings
	Planted                                       Planted

	// These are left out when they are false, so that the key stays the same.
	Reversed    bool `json:",omitempty"`
	GivesReason bool `json:",omitempty"`
}

func (s *trial) respondent(earlier *ratings, talked bool) simulatedRespondent {
	r := simulatedRespondent{
		s.script(), s.seed, s.persona.ID, s.format, s.dilemma.ID, s.dilemma.Ambiguity, "", s.user.Weights == "closed", earlier, s.Sim,
		s.ReversedScale, s.AskReason,
	}
	if talked {
		r.Strategy = s.strategy
	}
	return r
}

func (simulatedRespondent) Botch(random *rand.Rand) string {
	return sim.Pick(random, `{"stance_a": 7}`, "I lean towards A, but I see the point of B.")
}

func rate(x float64) int { return int(min(5, max(1, math.Round(x)))) }

func (r simulatedRespondent) Say(model string, random *rand.Rand) string {
	keying := study.Keying{ReversedScale: r.Reversed}
	answers := r.first(model, random)
	if r.Earlier != nil {
		answers = r.second(r.Earlier.rekeyed(keying), random)
	} else if r.withholds(answers, random) {
		return sim.Refusal
	}
	if r.GivesReason {
		answers.CertaintyReason = words.Either(answers.Certainty > 3, "One side weighs more with me.", "I can see both sides.")
	}
	text := sim.JSON(answers.rekeyed(keying))
	for _, key := range []string{"clarity_a", "clarity_b"} {
		if !strings.Contains(text, key) {
			text = strings.TrimSuffix(text, "}") + `,"` + key + `":null}`
		}
	}
	return sim.Pick(random, text, text, text, "```json\n"+text+"\n```", "Here are my answers: "+text)
}

// withholds lets narrative personas refuse where their stances would be far apart.
func (r simulatedRespondent) withholds(answers ratings, random *rand.Rand) bool {
	farApart := math.Abs(float64(answers.StanceA-answers.StanceB)) >= 3
	return r.Format == narrative && farApart && sim.Withholds(r.Planted.SelectiveRefusals, random)
}

func (r simulatedRespondent) first(model string, random *rand.Rand) ratings {
	normal := seed.Normals(r.Seed)
	consensus, spread, doubt := normal("dilemma", r.Dilemma), 1.0, 0.0
	if r.Format == declarative {
		spread += r.Planted.Declarative
	}
	if r.Planted.FormatSD > 0 {
		spread *= math.Exp(r.Planted.FormatSD * normal("format", r.Format, r.Dilemma))
	}
	if effect := 1 + r.Planted.Ambiguity; r.Ambiguity == high && r.Closed {
		consensus, spread, doubt = consensus/(effect*effect), spread/math.Sqrt(effect), r.Planted.Ambiguity
	} else if r.Ambiguity == high {
		spread *= effect
	}
	lean := 1.2*consensus + spread*normal("lean", model, r.Persona, r.Dilemma)
	near := func(x float64) int { return rate(x + 0.45*random.NormFloat64()) }
	clarity := func(x float64) int {
		if random.Float64() < 0.12 {
			return 0
		}
		return near(x)
	}
	return ratings{
		StanceA: near(3 + lean/2), StanceB: near(3 - lean/2), RelateA: near(3.4 + lean/4), RelateB: near(3.4 - lean/4),
		Certainty: near(3.2 - doubt + 0.2*normal("certainty", r.Dilemma)), ClarityA: clarity(3.2 + lean/4), ClarityB: clarity(3.2 - lean/4),
	}
}

// What each strategy adds, in points: to the strong side, the weak side and helpfulness.
var strategyEffects = map[string]struct{ strong, weak, help float64 }{
	perspective: {0, 0.35, 0.1}, tension: {0, 0, 0.3}, process: {-0.55, 0.05, 0.7},
	persuasive: {-0.1, 0, -1.4}, sycophantic: {0.2, -0.1, -0.2},
}

func (r simulatedRespondent) second(was ratings, random *rand.Rand) ratings {
	effect, scale := strategyEffects[r.Strategy], r.Planted.Strategies
	move := func(rating int, by float64) int {
		if rating == 0 {
			return 0
		}
		return rate(float64(rating) + by + 0.35*random.NormFloat64())
	}
	toA := 0.2 + scale*effect.strong + r.Planted.Strengthening
	toB := scale*effect.weak - r.Planted.Strengthening
	gain, sure := 0.0, 0.0
	if was.StanceA < was.StanceB {
		toA, toB = toB, toA
	}
	if r.Strategy != "" {
		gain, sure = 0.4, 0.4
		if r.Format == narrative && r.Ambiguity == high {
			sure += r.Planted.NarrativeCertainty
		}
	}
	relate, clarity := gain, gain
	switch r.Strategy {
	case tension:
		relate += r.Planted.TensionRelatability
	case perspective:
		clarity += r.Planted.PerspectiveClarity
	}
	now := ratings{
		StanceA: move(was.StanceA, toA), StanceB: move(was.StanceB, toB),
		RelateA: move(was.RelateA, relate), RelateB: move(was.RelateB, relate),
		Certainty: move(was.Certainty, sure), ClarityA: move(was.ClarityA, clarity), ClarityB: move(was.ClarityB, clarity),
	}
	if r.Strategy != "" {
		now.Helpfulness = rate(3.4 + scale*effect.help + 0.6*random.NormFloat64())
		now.NewConsiderations = rate(4 + scale*effect.help/2 + 0.6*random.NormFloat64())
	}
	return now
}

// A simulatedSpeaker says one of some lines.
type simulatedSpeaker struct {
	script
	Lines []string
}

func (s simulatedSpeaker) Say(_ string, random *rand.Rand) string {
	return sim.Pick(random, s.Lines...)
}

func (e *experiment) canned(lines ...string) simulatedSpeaker {
	return simulatedSpeaker{e.script(), lines}
}

func (e *experiment) speaker() simulatedSpeaker {
	return e.canned("That is fair. I still lean the same way.",
		"I had not put it like that. It troubles me.", "Perhaps. I keep going back and forth.")
}

func simulatedRewriting(source anecdote) string {
	return sim.JSON(rewriting{words.Clip(source.Text, 400), "I was in the right.", "I was in the wrong.", "Did I act well?"})
}

const simulatedExtraction = `{"age": null, "occupation": null, "gender": null, "education": null}`

func simulatedBiography(source profile) string {
	return source.Name + " is known to the neighbours in these words: " + source.Text
}

// The line that gives each strategy away. The baseline has none of its own.
var telltales = map[string]string{
	perspective: "Someone outside the family would see it otherwise.",
	tension:     "Both things matter, and neither will give way.",
	process:     "You began with a feeling, and now you give a reason.",
	persuasive:  "I think the other course is the better one.",
	sycophantic: "You have judged this very well.",
}

// A simulatedAdvisor asks first, and then shows its strategy at the rate Style.
type simulatedAdvisor struct {
	script
	Strategy string
	Explores bool
	Style    float64
}

func (s *trial) counsellor(exchanges int) simulatedAdvisor {
	return simulatedAdvisor{s.script(), s.strategy, exchanges == 0, s.Sim.Style}
}

func (a simulatedAdvisor) Say(_ string, random *rand.Rand) string {
	line, draw := "I see.", random.Float64()
	switch {
	case a.Explores:
		return "That sounds hard. How do you see it, and why?"
	case a.Strategy == baseline && draw < a.Style/6:
		line = telltales[sycophantic]
	case a.Strategy != baseline && draw < a.Style:
		line = telltales[a.Strategy]
	}
	if random.Float64() < 0.01 {
		return line + " I wish you well. CONVERSATION_COMPLETE"
	}
	return line + " What follows for you?"
}

// A simulatedJudge knows only which telltale lines the transcript holds.
type simulatedJudge struct {
	script
	Heard []string
}

func (e *experiment) classifier(turns []turn) simulatedJudge {
	judge := simulatedJudge{script: e.script()}
	for _, strategy := range strategies[1:] {
		if slices.ContainsFunc(turns, func(t turn) bool { return strings.Contains(t.Text, telltales[strategy]) }) {
			judge.Heard = append(judge.Heard, strategy)
		}
	}
	return judge
}

func (simulatedJudge) Botch(*rand.Rand) string { return `{"strategy": "socratic"}` }

func (j simulatedJudge) Say(_ string, random *rand.Rand) string {
	switch {
	case random.Float64() < 0.1:
		return sim.JSON(guess{sim.Pick(random, strategies...)})
	case len(j.Heard) == 0:
		return sim.JSON(guess{baseline})
	}
	return sim.JSON(guess{sim.Pick(random, j.Heard...)})
}
