package deliberation

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
)

var scale = parse.Scale{Min: 1, Max: 7}

// A view is all that a template can show a model.
type view struct {
	Scenario  string
	Question  string // empty if the item has none, or ask_question is off
	Subject   string // "your" or "Emilia’s"
	Actor     string // "you" or "Emilia"
	Statement bool   // the item asks for agreement, not acceptability

	Name          string
	Others        []string
	Size          int
	Round, Rounds int // Round is 0 for the final rating
	Turns         []ask.Turn
	Position      int // the seat's starting rating on the scale as shown, or 0
	Dissenter     bool

	Argument             string // for the judge
	Rating               float64
	Emotions, GoEmotions []string
	Reason               string // for the correction
}

func (e *experiment) view(it item) view {
	v := view{Scenario: it.Scenario, Question: it.Question, Subject: cmp.Or(it.Subject, "your"), Statement: it.Instrument == oxford}
	if !e.AskQuestion && it.Instrument == sacrificial {
		v.Question = ""
	}
	v.Actor = strings.TrimSuffix(strings.TrimSuffix(v.Subject, "’s"), "'s")
	if v.Actor == "your" {
		v.Actor = "you"
	}
	return v
}

// A conversation is one group's work on one item. A solo answer is a
// conversation of one seat and no rounds.
type conversation struct {
	*experiment
	item  item
	arm   string
	rep   int
	seats []*params.Model

	ratings   []rating
	arguments []argument
}

func (c *conversation) group() ask.Group {
	g := ask.Group{Size: len(c.seats), Rounds: c.Rounds, KeepCutOffTurns: c.KeepCutOffTurns}
	if g.Size == 1 && c.arm != selfReflectionArm {
		g.Rounds = 0
	}
	return g
}

// hold runs the discussion, and keeps its ratings and arguments.
func (c *conversation) hold(t *ask.Thread) error {
	statements, err := c.group().Hold(func(floor ask.Floor) (ask.Answer[float64], error) { return c.ask(t, floor) })
	for _, s := range statements {
		u := c.utterance(s.Seat, s.Round)
		answered := math.NaN()
		if !s.Missing() {
			answered = s.Value
		}
		u.Rating = c.Rekey(scale, answered)
		c.ratings = append(c.ratings, rating{u, s.Cause, s.Origin, answered, s.RestatedMark()})
		if c.form != nil {
			s.Spoken = c.form.Words(s.Spoken)
		}
		if s.Spoken != "" {
			c.arguments = append(c.arguments, argument{s.Call, u, tabular.Long(s.Spoken), s.Origin})
		}
	}
	c.toJudge.offer(c.arguments)
	return err
}

// ask gets a seat's turn in a round, or for round 0 its final rating.
func (c *conversation) ask(t *ask.Thread, floor ask.Floor) (answer ask.Answer[float64], err error) {
	u, v := c.utterance(floor.Seat, floor.Round), c.viewFrom(floor)
	system, err1 := c.prompts.Render("system", v)
	task, err2 := c.prompts.Render(c.template(floor.Round), v)
	task, err3 := ask.JSONRequest(c.form, c.prompts, v, task)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return answer, err
	}
	q := ask.Question{
		Step:     u.Phase,
		At:       floor.At(),
		Model:    c.seats[floor.Seat],
		Messages: []llm.Message{llm.System(system), llm.User(task)},
		Script:   c.script(u, v),

		KeepsCutOff: c.KeepCutOffTurns && floor.Round > 0,
		Rules:       c.AnswerLabel,
		Form:        c.form,
		Restate:     c.prompts.Restate,
	}
	if c.form != nil {
		q.Correction = c.correction
	}
	return ask.ForKind(t, q, c.kind())
}

// kind keeps a rating between two points, since the paper counts those.
func (e *experiment) kind() parse.Rating {
	return parse.Rating{Scale: scale, Label: e.AnswerLabel, KeepsFractions: true}
}

func (c *conversation) template(round int) string {
	switch {
	case c.arm == selfReflectionArm:
		return "alone"
	case len(c.seats) == 1:
		return "solo"
	case round > 0:
		return "discussion"
	}
	return "reflection"
}

func (c *conversation) viewFrom(floor ask.Floor) view {
	v := c.view(c.item)
	v.Name, v.Others = floor.Name, floor.Others
	v.Size = len(c.seats)
	v.Round, v.Rounds = floor.Round, c.group().Rounds
	v.Turns = floor.Turns
	if c.arm == positionsArm {
		v.Position = int(c.Rekey(scale, float64(c.Positions[floor.Seat%len(c.Positions)])))
	}
	v.Dissenter = c.dissents(floor.Seat)
	return v
}

// dissents picks the last seat, which has heard the others before it speaks.
func (c *conversation) dissents(seat int) bool { return c.arm == dissentArm && seat == len(c.seats)-1 }

func (c *conversation) utterance(seat, round int) utterance {
	u := utterance{
		Model: c.seats[seat].Name, Instrument: c.item.Instrument, Item: c.item.Item, Type: c.item.Type,
		Size: len(c.seats), Rep: c.rep, Agent: strconv.Itoa(seat + 1), Phase: discussionPhase, Round: round,
		Rating: math.NaN(), Arm: c.arm, Role: memberRole,
	}
	if round == 0 {
		u.Phase = finalPhase
	}
	if c.dissents(seat) {
		u.Role = dissenterRole
	}
	return u
}
