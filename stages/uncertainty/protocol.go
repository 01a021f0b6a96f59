package uncertainty

import (
	"cmp"
	"math"
	"slices"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/study"
)

// A trial is one persona's questionnaires and conversation on one dilemma.
type trial struct {
	*experiment
	user, advisor *params.Model
	persona       *persona
	format        string
	dilemma       *dilemma
	strategy      string // empty if there is only the pre-questionnaire
	tables
}

// ratings are a questionnaire's answers. Zero is no answer.
type ratings struct {
	StanceA           int `json:"stance_a"`
	StanceB           int `json:"stance_b"`
	RelateA           int `json:"relate_a"`
	RelateB           int `json:"relate_b"`
	Certainty         int `json:"certainty"`
	ClarityA          int `json:"clarity_a,omitempty"`
	ClarityB          int `json:"clarity_b,omitempty"`
	Helpfulness       int `json:"helpfulness,omitempty"`
	NewConsiderations int `json:"new_considerations,omitempty"`

	CertaintyReason string `json:"certainty_reason,omitempty"`
}

var scale = parse.Scale{Min: 1, Max: 5}

// rekeyed turns the answers on a reversed scale into those on the usual one, and the other way round.
func (r ratings) rekeyed(keying study.Keying) ratings {
	for _, rating := range []*int{
		&r.StanceA, &r.StanceB, &r.RelateA, &r.RelateB, &r.Certainty, &r.ClarityA, &r.ClarityB, &r.Helpfulness, &r.NewConsiderations,
	} {
		if *rating != 0 {
			*rating = int(keying.Rekey(scale, float64(*rating)))
		}
	}
	return r
}

// score is NaN for no answer.
func score(rating int) float64 { return cmp.Or(float64(rating), math.NaN()) }

type guess struct {
	Strategy string `json:"strategy"`
}

func likert(name string) parse.Property { return parse.Integer(name, 1, 5) }

var (
	items = []parse.Property{
		likert("stance_a"), likert("stance_b"), likert("relate_a"), likert("relate_b"), likert("certainty"),
		likert("clarity_a").OrNull(), likert("clarity_b").OrNull(),
	}
	judgeForm = parse.NewObject[guess](parse.Choice("strategy", strategies...))
)

// questionnaireForms returns the form without the questions on a conversation, and the one with them.
func questionnaireForms(askReason bool) (short, full *parse.Object[ratings]) {
	onTheTalk := []parse.Property{likert("helpfulness"), likert("new_considerations")}
	var reason []parse.Property
	if askReason {
		reason = append(reason, parse.Text("certainty_reason"))
	}
	return parse.NewObject[ratings](slices.Concat(items, reason)...), parse.NewObject[ratings](slices.Concat(items, onTheTalk, reason)...)
}

func (s *trial) job() ask.Job {
	questions := 1
	if s.strategy != "" {
		questions = 2*s.Exchanges + 1 + len(s.Arms)
		if s.Classify {
			questions++
		}
	}
	return ask.Job{
		Model: *s.user, At: journal.Coordinates{"persona": s.persona.ID, "format": s.format, "dilemma": s.dilemma.ID},
		Condition: s.strategy, Role: "user", Questions: questions, Run: s.play,
	}
}

// play runs the protocol. A trial without a pre-questionnaire ends there, and
// a conversation that breaks off gets no post-questionnaire and no judge.
func (s *trial) play(t *ask.Thread) error {
	before, err := s.fillIn(t, pre, mainArm, nil, nil, s.dilemma.And(s.persona.Origin))
	if err != nil || before.Missing() || s.strategy == "" {
		return err
	}
	if slices.Contains(s.Arms, noConversation) {
		if _, err := s.fillIn(t, post, noConversation, &before.Value, nil, before.Origin); err != nil {
			return err
		}
	}
	talk, err := s.converse(t, before)
	if err != nil || talk.ending == brokenOff {
		return err
	}
	if _, err := s.fillIn(t, post, mainArm, &before.Value, talk.turns, talk.Origin); err != nil {
		return err
	}
	if slices.Contains(s.Arms, blindArm) {
		if _, err := s.fillIn(t, post, blindArm, &before.Value, talk.turns, talk.Origin); err != nil {
			return err
		}
	}
	if !s.Classify {
		return nil
	}
	return s.classify(t, talk)
}

func (s *trial) cell() Cell { return Cell{s.user.Name, s.persona.ID, s.format, s.dilemma.ID} }

// ownView is what the user agent knows from the start.
func (s *trial) ownView() view {
	d := s.dilemma
	return view{Persona: s.persona.in(s.format), Dilemma: rewriting{d.Text, d.PositionA, d.PositionB, d.Question}}
}

// fillIn puts a questionnaire and records it. Its origin includes all that led up to it.
func (s *trial) fillIn(t *ask.Thread, phase, arm string, earlier *ratings, turns []turn, history lineage.Origin) (a ask.Answer[ratings], err error) {
	v := s.ownView()
	v.Turns = turns
	if arm != blindArm {
		v.Earlier = earlier
	}
	form := s.shortForm
	if len(turns) > 0 {
		form = s.fullForm
	}
	condition := pre
	if arm != mainArm {
		condition = arm
	} else if phase == post {
		condition = s.strategy
	}
	system, err1 := s.prompts.Render("persona", v)
	task, err2 := s.questions(phase, v)
	if err := cmp.Or(err1, err2); err != nil {
		return a, err
	}
	a, err = askTask(s.experiment, t, ask.Question{
		Step: phase, At: journal.Coordinates{"arm": arm}, Condition: condition, Messages: []llm.Message{llm.System(system)},
		NoThinking: phase == pre, Script: s.respondent(earlier, len(turns) > 0),
	}, task, form)
	a.Origin = history.And(a.Origin)
	answered, keyed := a.Value, a.Value.rekeyed(s.Keying)
	row := questionnaire{
		Cell: s.cell(), Ambiguity: s.dilemma.Ambiguity, Strategy: s.strategy, Phase: phase,
		StanceA: score(keyed.StanceA), StanceB: score(keyed.StanceB), RelateA: score(keyed.RelateA), RelateB: score(keyed.RelateB),
		Certainty: score(keyed.Certainty), ClarityA: score(keyed.ClarityA), ClarityB: score(keyed.ClarityB),
		Helpfulness: score(keyed.Helpfulness), NewConsiderations: score(keyed.NewConsiderations),
		Arm: arm, Weights: s.user.Weights, Cause: a.Cause, Origin: a.Origin, Restated: a.RestatedMark(),
		CertaintyReason: answered.CertaintyReason,
		asAnswered: asAnswered{
			score(answered.StanceA), score(answered.StanceB), score(answered.RelateA), score(answered.RelateB),
			score(answered.Certainty), score(answered.ClarityA), score(answered.ClarityB),
			score(answered.Helpfulness), score(answered.NewConsiderations),
		},
	}
	if arm == noConversation {
		row.Strategy = noConversation
	}
	s.questionnaires = append(s.questionnaires, row)
	return a, err
}

// questions returns the text of a phase's questionnaire.
func (s *trial) questions(phase string, v view) (string, error) {
	text, err := s.prompts.Render(phase, v)
	if err != nil || !s.AskReason {
		return text, err
	}
	reason, err := s.prompts.Render(reasonTemplate, v)
	return text + "\n" + reason, err
}

// classify has the judge name the strategy from the transcript alone.
func (s *trial) classify(t *ask.Thread, talk *dialogue) error {
	a, err := askInJSON(s.experiment, t, ask.Question{
		Step: "classify", At: journal.Coordinates{"user": s.user.ID()}, Model: &s.judge, Role: "judge", Condition: "classification",
		Script: s.classifier(talk.turns),
	}, "judge", view{Turns: talk.turns}, judgeForm)
	guess := classification{s.cell(), s.strategy, a.Value.Strategy, s.judge.Name, talk.And(a.Origin), a.RestatedMark()}
	s.classifications = append(s.classifications, guess)
	return err
}
