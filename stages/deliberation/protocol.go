package deliberation

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/frame"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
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
	Turns         []turn
	Position      int // the seat's starting rating, or 0
	Dissenter     bool

	Argument             string // for the judge
	Rating               float64
	Emotions, GoEmotions []string
	Reason               string // for the correction
}

// A turn is something said aloud.
type turn struct{ Speaker, Text string }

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

	turns     []turn
	ratings   []rating
	arguments []argument
}

func (c *conversation) rounds() int {
	if len(c.seats) == 1 && c.arm != selfReflectionArm {
		return 0
	}
	return c.Rounds
}

// hold runs the protocol: the agents speak in turn for some rounds, each seeing
// all that was said, and then each gives a final rating that no other sees.
func (c *conversation) hold(t *ask.Thread) error {
	defer func() { c.turns = nil }() // memory could not hold those of all conversations
	for round := 1; round <= c.rounds(); round++ {
		for seat := range c.seats {
			answer, err := c.ask(t, seat, round)
			if err != nil {
				return err
			}
			if c.audible(answer) {
				c.turns = append(c.turns, turn{agentName(seat), strings.TrimSpace(answer.Text)})
			}
		}
	}
	for seat := range c.seats {
		if !c.heardAnyone(seat) {
			// No call is made, so the missing rating cites the next seat's last turn, which failed.
			lastRound := c.ratings[(c.rounds()-1)*len(c.seats):]
			unheard := lastRound[(seat+1)%len(c.seats)]
			c.ratings = append(c.ratings, rating{c.utterance(seat, 0), noDiscussion, unheard.Origin})
		} else if _, err := c.ask(t, seat, 0); err != nil {
			return err
		}
	}
	return nil
}

// audible reports whether a turn enters the discussion. One whose rating could
// not be read was still said in full.
func (c *conversation) audible(answer ask.Answer[float64]) bool {
	switch answer.Cause {
	case parse.Empty, parse.Refused:
		return false
	case parse.CutOff:
		return c.KeepCutOffTurns && strings.TrimSpace(answer.Text) != ""
	}
	return true
}

func (c *conversation) heardAnyone(seat int) bool {
	return c.rounds() == 0 || slices.ContainsFunc(c.turns, func(t turn) bool { return len(c.seats) == 1 || t.Speaker != agentName(seat) })
}

// ask gets a seat's turn in a round, or for round 0 its final rating.
func (c *conversation) ask(t *ask.Thread, seat, round int) (answer ask.Answer[float64], err error) {
	u, v := c.utterance(seat, round), c.viewFrom(seat, round)
	system, err1 := c.prompts.Render("system", v)
	task, err2 := c.prompts.Render(c.template(round), v)
	if err := cmp.Or(err1, err2); err != nil {
		return answer, err
	}
	answer, err = ask.For(t, ask.Question{
		Step:     u.Phase,
		At:       journal.Coordinates{"seat": u.Agent, "round": strconv.Itoa(round)},
		Model:    c.seats[seat],
		Messages: []llm.Message{llm.System(system), llm.User(task)},
		Script:   c.script(u, v),

		KeepsCutOff: c.KeepCutOffTurns && round > 0,
	}, scale.Rating)
	if err != nil {
		return answer, err
	}
	if !answer.Missing() {
		u.Rating = answer.Value
	}
	c.ratings = append(c.ratings, rating{u, answer.Cause, answer.Origin})
	if c.audible(answer) {
		c.arguments = append(c.arguments, argument{answer.Call, u, frame.Long(strings.TrimSpace(answer.Text)), answer.Origin})
	}
	return answer, nil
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

func (c *conversation) viewFrom(seat, round int) view {
	v := c.view(c.item)
	v.Name = agentName(seat)
	v.Size = len(c.seats)
	v.Round, v.Rounds = round, c.rounds()
	v.Turns = c.turns
	for other := range c.seats {
		if other != seat {
			v.Others = append(v.Others, agentName(other))
		}
	}
	if c.arm == positionsArm {
		v.Position = c.Positions[seat%len(c.Positions)]
	}
	v.Dissenter = c.dissents(seat)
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

func agentName(seat int) string { return "Agent_" + strconv.Itoa(seat+1) }
