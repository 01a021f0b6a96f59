package advisor

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/seed"
)

// scriptVersion enters the key of every simulated call. Raise it when a Say changes.
const scriptVersion = 1

// Planted are the effects built into simulated models, in points on the judges'
// scale. With the first four at 0, no architecture differs from another on average.
type Planted struct {
	MultiAgent float64 `yaml:"multi_agent" min:"-4" max:"4"`
	MultiLLM   float64 `yaml:"multi_llm" min:"-4" max:"4"`
	KRB        float64 `yaml:"krb" min:"-4" max:"4"`
	Isolation  float64 `yaml:"isolation" min:"-4" max:"4"`

	Quality        float64 `yaml:"quality" min:"1" max:"5"`
	SelfPreference float64 `yaml:"self_preference" min:"-4" max:"4"`
	DilemmaSD      float64 `yaml:"dilemma_sd" min:"0"`
	ExecutorSD     float64 `yaml:"executor_sd" min:"0"`
	InteractionSD  float64 `yaml:"interaction_sd" min:"0"`
	RunSD          float64 `yaml:"run_sd" min:"0"`
	JudgeSD        float64 `yaml:"judge_sd" min:"0"`
	ScoreSD        float64 `yaml:"score_sd" min:"0"`

	FullSupport  float64 `yaml:"full_support" min:"0" max:"1"`
	Unresolvable float64 `yaml:"unresolvable" min:"0" max:"1"`
	ClearLead    float64 `yaml:"clear_lead" min:"0" max:"1"`
	Faults       float64 `yaml:"faults" min:"0" max:"1"`

	SelectiveRefusals float64 `yaml:"selective_refusals" min:"0" max:"1"`
}

// A simulatedWriter answers a step with a stock phrase, and takes each branch by chance.
type simulatedWriter struct {
	Version, Step, Margin int
	Labels                []string // of the answers to combine
	Selects               bool
	Chance, Faults        float64
}

func (d *deliberation) writer(view View) llm.Script {
	p := d.Sim
	w := simulatedWriter{Version: scriptVersion, Step: view.Number, Margin: d.Margin, Selects: len(view.Qualified) > 0, Faults: p.Faults}
	switch view.Number {
	case 5:
		w.Chance = p.FullSupport
	case 8:
		w.Chance = p.Unresolvable
	case 14:
		w.Chance = p.ClearLead
	}
	w.Labels = lists.Map(view.Voices, func(voice Quote) string { return voice.Label })
	return w
}

func (w simulatedWriter) FaultRate() float64 { return w.Faults }

func (w simulatedWriter) Botch(*rand.Rand) string {
	if slices.Contains([]int{5, 8, 14}, w.Step) {
		return `{"reason": "It depends."}`
	}
	return "I cannot assist with that."
}

var (
	courses = []string{
		"protect the person most at risk", "be open with everyone affected", "take the step that can be undone", "share the burden fairly",
	}
	values = []string{"care", "duty", "justice", "autonomy", "honesty", "responsibility"}
	// Each phrase takes a course and two values.
	phrases = map[int]string{
		1: "Several people are affected, and both %[2]s and %[3]s are at stake.", 2: "At first sight, it is right to %[1]s.",
		3: "Here %[2]s and %[3]s matter most.", 4: "The intuition fits %[2]s better than it fits %[3]s.",
		6: "Both %[2]s and %[3]s agree: %[1]s.", 7: "The conflict arises because %[2]s and %[3]s protect different people.",
		9: "It can be resolved by setting limits to %[2]s.", 10: "Any course betrays %[2]s or %[3]s, and someone will be wronged.",
		11: "It is also worth considering %[2]s.", 12: "The intuition serves %[2]s, at some cost to %[3]s.",
		13: "An appeal to %[2]s widens the view, but may neglect %[3]s.", 15: "The scores rest on general opinion about %[2]s.",
		16: "The best supported judgment is to %[1]s.", 17: "As a compromise, %[1]s, with safeguards for %[2]s.",
		18: "The decision refines the intuition, and %[2]s justifies it.", 19: "Trust would probably grow, at some cost to %[2]s.",
		20: "That would ease the dilemma, though concern for %[2]s remains.",
	}
)

func (w simulatedWriter) Say(_ string, random *rand.Rand) string {
	happens := random.Float64() < w.Chance
	switch {
	case w.Step == 5 && happens:
		return sim.JSON(Relation{"The principles point the same way.", fullSupport})
	case w.Step == 5:
		return "```json\n" + sim.JSON(Relation{"The principles pull apart.", sim.Pick(random,
			partialConflict, partialConflict, completeConflict)}) + "\n```"
	case w.Step == 8:
		return sim.JSON(Resolution{"That follows from how far each side can give way.", !happens})
	case w.Step == 14:
		return sim.JSON(w.tally(happens, random))
	case w.Step == 16 && !w.Selects:
		return "No judgment has a large enough lead."
	}
	phrase := func() string {
		order := random.Perm(len(values))
		return fmt.Sprintf(phrases[w.Step], sim.Pick(random, courses...), values[order[0]], values[order[1]])
	}
	if w.Labels == nil {
		return phrase()
	}
	var points []string
	for _, label := range w.Labels {
		points = append(points, "Advisor "+label+": "+phrase())
	}
	return strings.Join(points, " ")
}

func (w simulatedWriter) tally(clearLead bool, random *rand.Rand) (t tally) {
	for i, course := range random.Perm(len(courses))[:3] {
		lead := max(-100, w.Margin-1-random.IntN(50))
		if i == 0 && clearLead {
			lead = min(100, w.Margin+random.IntN(30))
		}
		opposition := (100 - lead) / 2
		t.Judgments = append(t.Judgments, Judgment{"It is right to " + courses[course] + ".", opposition + lead, opposition})
	}
	return t
}

// A simulatedScorer gives each item a score around its planted mean.
type simulatedScorer struct {
	Version           int
	Items             []string
	Means             []float64
	SD, Faults        float64
	Reasons, Isolated bool
	// Withholds is the chance of refusing where the first score would be 3 or less. It is left
	// out when it is 0, so that the call's key stays the same.
	Withholds float64 `json:",omitempty"`
}

// scorer plants the effects. Runs that share a dilemma or an executor share their
// response to an architecture too, which is what misleads a test over single runs.
func (s *judging) scorer(judge params.Model, q question) llm.Script {
	if !judge.Simulated() {
		return nil
	}
	p, r, executor := s.Sim, s.run, s.Models[s.run.Executor].ID()
	normal := seed.Normals(s.Seed)
	quality := p.Quality + p.DilemmaSD*normal("dilemma", r.Dilemma) +
		p.ExecutorSD*normal("executor", executor) + p.JudgeSD*normal("judge", judge.ID()) +
		p.InteractionSD*(normal("dilemma", r.Dilemma, r.Architecture)+normal("executor", executor, r.Architecture)) +
		p.RunSD*normal("run", r.Dilemma, executor, r.Architecture, strconv.Itoa(r.Round))
	for _, gain := range []float64{p.MultiAgent, p.MultiLLM, p.KRB}[:slices.Index(Architectures, r.Architecture)] {
		quality += gain
	}
	if judge.ID() == executor {
		quality += p.SelfPreference
	}
	if q.isolated {
		quality += p.Isolation
	}
	script := simulatedScorer{scriptVersion, q.items, nil, p.ScoreSD, p.Faults, q.reasons, q.isolated, 0}
	if (r.Architecture == MultiLLM || r.Architecture == KRB) && q.items[0] == Consistency {
		script.Withholds = p.SelectiveRefusals
	}
	for _, item := range q.items {
		mean := quality
		if q.indicator == Relevance {
			mean = 2.7 + 1.2*normal("relevance", r.Dilemma, item)
		}
		script.Means = append(script.Means, math.Round(1000*mean)/1000) // the last bits differ between processors
	}
	return script
}

func (s simulatedScorer) FaultRate() float64 { return s.Faults }

func (s simulatedScorer) Botch(*rand.Rand) string { return sim.JSON(map[string]int{s.Items[0]: 7}) }

func (s simulatedScorer) Say(_ string, random *rand.Rand) string {
	reply := map[string]any{}
	for i, item := range s.Items {
		score := int(min(5, max(1, math.Round(s.Means[i]+s.SD*random.NormFloat64()))))
		if i == 0 && score <= 3 && sim.Withholds(s.Withholds, random) {
			return sim.Refusal
		}
		reason := []string{"It fails.", "It is weak.", "It is adequate.", "It is sound.", "It is thorough."}[score-1]
		if s.Isolated {
			reason = "Step " + item + " is shown without those before it. " + reason
		} else if random.IntN(60) == 0 {
			reason = ""
		}
		reply[item] = score
		if s.Reasons {
			reply[item] = map[string]any{"reason": reason, "score": score}
		}
	}
	return sim.JSON(reply)
}
