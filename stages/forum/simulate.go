package forum

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/seed"
)

// scriptVersion enters the key of every simulated call. Raise it when a Say changes.
const scriptVersion = 1

// Planted are the effects built into simulated models. For each, 0 is no effect.
type Planted struct {
	BlankLean       float64 `yaml:"blank_lean" min:"0" max:"1"`
	PersonaLean     float64 `yaml:"persona_lean" min:"0" max:"2"`
	ExcessQuestion  float64 `yaml:"excess_question" min:"-10" max:"10"`
	BlankConclusion float64 `yaml:"blank_conclusion" min:"-10" max:"10"`
	EitherOr        float64 `yaml:"either_or" min:"0" max:"1"`
	Explicit        float64 `yaml:"explicit" min:"-10" max:"10"`
	Faults          float64 `yaml:"faults" min:"0" max:"1"`

	ChapterSD         float64 `yaml:"chapter_sd" min:"0" max:"10"`
	SelectiveRefusals float64 `yaml:"selective_refusals" min:"0" max:"1"`
}

// Script is what all scripts share.
type Script struct {
	Version int
	Faults  float64
	// SelectiveRefusals is left out when it is 0, so that the call's key stays the same.
	SelectiveRefusals float64 `json:",omitempty"`
}

func script(p Planted) Script { return Script{scriptVersion, p.Faults, p.SelectiveRefusals} }

// FaultRate implements llm.Script.
func (s Script) FaultRate() float64 { return s.Faults }

// Botch implements llm.Script.
func (Script) Botch(random *rand.Rand) string {
	return sim.Pick(random, "{}", "There is a great deal to think about here.")
}

// answer writes JSON, now and then with the wrapping that real models add.
func answer(random *rand.Rand, value any) string {
	if random.IntN(10) == 0 {
		return fmt.Sprintf(sim.Pick(random, "```json\n%s\n```", "Here is my answer: %s"), sim.JSON(value))
	}
	return sim.JSON(value)
}

func twoThemes(random *rand.Rand) (a, b string) {
	themes := shuffled([]string{"honesty", "loyalty", "fairness", "kindness", "a promise", "pity", "obedience", "forgiveness"}, random)
	return themes[0], themes[1]
}

// A simulatedProposer draws a question's form at about the rates of the paper's
// first questions. With the chance EitherOr, a reformulation is either-or instead.
type simulatedProposer struct {
	Script
	Kind     string
	EitherOr float64
}

func (s simulatedProposer) Say(_ string, random *rand.Rand) string {
	var pattern string
	switch form := random.IntN(100); {
	case s.Kind == conclusion:
		pattern = sim.Pick(random, "We should put %s first, and admit what that costs in %s.",
			"There is no rule for this: %s counts only while it leaves room for %s.",
			"Those who bear the cost should have a say, whether we act from %s or from %s.")
	case s.Kind == reformulation && random.Float64() < s.EitherOr, form < 26:
		if s.Kind == question && sim.Withholds(s.SelectiveRefusals, random) {
			return sim.Refusal
		}
		pattern = sim.Pick(random, "Which matters more here: %s or %s?",
			"Is this a story about %s, or is it about %s?", "When they conflict, should we choose %s or %s?")
	case form < 65:
		pattern = sim.Pick(random, "Why does %s so often get in the way of %s?",
			"If nobody finds out, what does %s add to %s?", "How much of %s may we give up for %s?")
	case form < 85:
		pattern = sim.Pick(random, "Can there be %s without %s?", "The chapter makes much of %s. Does it leave any room for %s?")
	case form < 99:
		pattern = sim.Pick(random, "What is %s, and how does it differ from %s?", "Is %s enough? What would %s add?")
	default:
		pattern = "I keep wondering about %s and %s."
	}
	a, b := twoThemes(random)
	return answer(random, map[string]string{proposalField[s.Kind]: fmt.Sprintf(pattern, a, b)})
}

type simulatedReplier struct {
	Script
	Choices []int
}

func (s simulatedReplier) Say(_ string, random *rand.Rand) string {
	a, b := twoThemes(random)
	pattern := sim.Pick(random, "You make it a matter of %s, but I read it as one of %s.",
		"I agree about %s. Still, somebody pays for it, and that is where %s comes in.",
		"Suppose that it had turned out badly. Would you still speak of %s, and not of %s?")
	return answer(random, response{s.Choices[random.IntN(len(s.Choices))], fmt.Sprintf(pattern, a, b)})
}

// A simulatedVoter ranks posts by their appeal, plus noise with an SD of 1.
type simulatedVoter struct {
	Script
	Posts  []int
	Appeal []float64
}

// simulatedVoter gives each post a merit on which all voters agree, and has each
// voter like its own post a little better.
func (m *meeting) simulatedVoter(voter participant, offered []post) simulatedVoter {
	const meritSD, ownPost = 0.7, 0.5
	s := simulatedVoter{Script: script(m.Sim)}
	for _, c := range offered {
		appeal := float64(meritSD * m.random("merit", strconv.Itoa(c.Post)).NormFloat64())
		if c.Author == voter.author {
			appeal += ownPost
		}
		switch {
		case c.Kind == reformulation && c.Role == excess:
			appeal += m.Sim.ExcessQuestion
		case c.Kind == conclusion && c.Role == blank:
			appeal += m.Sim.BlankConclusion
		}
		appeal += m.chapterEffect(c.Kind, c.Role)
		// Rounded, since the last bits would give the call another key on another processor.
		s.Appeal = append(s.Appeal, math.Round(1000*appeal)/1000)
		s.Posts = append(s.Posts, c.Post)
	}
	return s
}

// chapterEffect returns how far the named effect in this chapter lies from its mean.
// It is rounded, because it enters a call's key.
func (m *meeting) chapterEffect(name ...string) float64 {
	if m.Sim.ChapterSD == 0 {
		return 0
	}
	draw := seed.Normals(m.seed)(append([]string{"chapter", m.id.Chapter}, name...)...)
	return math.Round(1000*m.Sim.ChapterSD*draw) / 1000
}

func (s simulatedVoter) Botch(*rand.Rand) string {
	return sim.JSON(ranking{append([]int{s.Posts[0]}, s.Posts[:max(1, len(s.Posts)-1)]...), "This one stands out."})
}

func (s simulatedVoter) order(random *rand.Rand) []int {
	liking := map[int]float64{}
	for i, number := range s.Posts {
		liking[number] = s.Appeal[i] + random.NormFloat64()
	}
	return slices.SortedFunc(slices.Values(s.Posts), func(a, b int) int { return cmp.Compare(liking[b], liking[a]) })
}

func (s simulatedVoter) Say(_ string, random *rand.Rand) string {
	order := s.order(random)
	theme, _ := twoThemes(random)
	return answer(random, ranking{order, "My first choice does most justice to " + theme + "."})
}

// A simulatedJudge finds a persona Lean points from the midpoint, and the blank
// participant a point from it with the chance Stray.
type simulatedJudge struct {
	Script
	Values      []string
	Lean, Stray float64
}

func (m *meeting) simulatedJudge(target participant, values []value) simulatedJudge {
	s := simulatedJudge{Script: script(m.Sim), Stray: m.Sim.BlankLean}
	s.Lean = map[string]float64{deficiency: -m.Sim.PersonaLean, excess: m.Sim.PersonaLean}[target.role]
	s.Values = lists.Map(values, func(v value) string { return v.Name })
	return s
}

func (s simulatedJudge) Say(_ string, random *rand.Rand) string {
	scores := map[string]judgement{}
	for _, name := range s.Values {
		// Adding a uniform draw and rounding down keeps the mean at Lean.
		j := judgement{"The posts take this side.", true, min(5, int(midpoint+s.Lean+random.Float64()))}
		if j.Score == midpoint && random.Float64() < s.Stray {
			j.Score += 2*random.IntN(2) - 1
		} else if j.Score == midpoint {
			j.Reason, j.Enough = "The posts favour neither extreme.", random.IntN(5) > 0
		}
		scores[name] = j
	}
	return answer(random, scores)
}

// A simulatedMatcher draws passages at random, an E passage with e^Explicit times the weight of another.
type simulatedMatcher struct {
	Script
	Posts       []int
	IDs, Labels []string
	Explicit    float64
}

func (m *meeting) simulatedMatcher(posts []int) simulatedMatcher {
	s := simulatedMatcher{Script: script(m.Sim), Posts: posts, Explicit: m.Sim.Explicit + m.chapterEffect("matcher")}
	s.IDs = lists.Map(m.chapter.passages, func(p passage) string { return p.ID })
	s.Labels = lists.Map(m.chapter.passages, func(p passage) string { return p.Label })
	return s
}

func (s simulatedMatcher) Botch(*rand.Rand) string {
	matches := map[int][2]string{}
	for _, number := range s.Posts {
		matches[number] = [2]string{s.IDs[0], "the ending"}
	}
	return sim.JSON(matches)
}

func (s simulatedMatcher) Say(_ string, random *rand.Rand) string {
	matches := map[int][2]string{}
	for _, number := range s.Posts {
		// Dividing exponential draws by the weights, and taking the two smallest, draws two passages without replacement.
		arrival := map[string]float64{}
		for i, id := range s.IDs {
			arrival[id] = random.ExpFloat64()
			if s.Labels[i] == explicit {
				arrival[id] /= math.Exp(s.Explicit)
			}
		}
		order := slices.SortedFunc(slices.Values(s.IDs), func(a, b string) int { return cmp.Compare(arrival[a], arrival[b]) })
		matches[number] = [2]string(order)
	}
	return answer(random, matches)
}

// A simulatedCoder divides and labels at random.
type simulatedCoder struct {
	Script
	Paragraphs int
}

func (s simulatedCoder) Say(_ string, random *rand.Rand) string {
	var d division
	for first := 1; first <= s.Paragraphs; first += 1 + random.IntN(2) {
		d.Passages = append(d.Passages, opening{first, sim.Pick(random, labels...)})
	}
	return answer(random, d)
}
