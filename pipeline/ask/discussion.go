package ask

import (
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
)

// Unheard is the cause for a final answer in a group where nobody else was heard.
// It is not asked for: it would be a solo answer in disguise.
const Unheard = "no-discussion"

// A Group is some seats that speak for some rounds. A solo answer is a group of one seat and no rounds.
type Group struct {
	Size, Rounds int
	// KeepCutOffTurns lets the others hear a turn that was cut off.
	KeepCutOffTurns bool
}

// Questions returns how many questions a discussion puts.
func (g Group) Questions() int { return g.Size * (g.Rounds + 1) }

// A Turn is something said aloud.
type Turn struct{ Speaker, Text string }

// A Floor is who is to speak, and what has been said so far.
type Floor struct {
	Seat   int // from 0
	Round  int // from 1; 0 is the final answer
	Name   string
	Others []string
	Turns  []Turn
}

// Floor returns a seat's view of the discussion.
func (g Group) Floor(seat, round int, turns []Turn) Floor {
	f := Floor{Seat: seat, Round: round, Name: agentName(seat), Turns: turns}
	for other := range g.Size {
		if other != seat {
			f.Others = append(f.Others, agentName(other))
		}
	}
	return f
}

// At returns the coordinates that tell the floor's call from the others of its discussion.
func (f Floor) At() journal.Coordinates {
	return journal.Coordinates{"seat": strconv.Itoa(f.Seat + 1), "round": strconv.Itoa(f.Round)}
}

func agentName(seat int) string { return "Agent_" + strconv.Itoa(seat+1) }

// A Statement is a seat's answer in a round, or for round 0 its final one.
type Statement struct {
	Seat, Round int
	Answer[float64]
	// Spoken is the text, unless the reply was empty, refused or cut off.
	Spoken string
}

// Hold runs the protocol: the seats speak in turn for some rounds, each seeing all
// that was said, and then each gives a final answer that no other sees.
func (g Group) Hold(speak func(Floor) (Answer[float64], error)) ([]Statement, error) {
	var statements []Statement
	var turns []Turn
	for round := 1; round <= g.Rounds; round++ {
		for seat := range g.Size {
			answer, err := speak(g.Floor(seat, round, turns))
			if err != nil {
				return nil, err
			}
			statement := Statement{seat, round, answer, g.spoken(answer)}
			statements = append(statements, statement)
			if statement.Spoken != "" {
				turns = append(turns, Turn{agentName(seat), statement.Spoken})
			}
		}
	}
	for seat := range g.Size {
		if !g.heardAnyone(seat, turns) {
			// No call is made, so the missing answer cites the next seat's last turn, which failed.
			lastRound := statements[(g.Rounds-1)*g.Size:]
			statements = append(statements, unheard(seat, lastRound[(seat+1)%g.Size].Origin))
			continue
		}
		answer, err := speak(g.Floor(seat, 0, turns))
		if err != nil {
			return nil, err
		}
		statements = append(statements, Statement{seat, 0, answer, g.spoken(answer)})
	}
	return statements, nil
}

func unheard(seat int, origin lineage.Origin) Statement {
	return Statement{Seat: seat, Answer: Answer[float64]{Cause: Unheard, Origin: origin}}
}

// spoken returns what enters the discussion. A turn whose answer could not be read was still said in full.
func (g Group) spoken(answer Answer[float64]) string {
	switch {
	case answer.Cause == parse.Empty, answer.Cause == parse.Refused:
		return ""
	case answer.Cause == parse.CutOff && !g.KeepCutOffTurns:
		return ""
	}
	return strings.TrimSpace(answer.Text)
}

func (g Group) heardAnyone(seat int, turns []Turn) bool {
	return g.Rounds == 0 || slices.ContainsFunc(turns, func(t Turn) bool { return g.Size == 1 || t.Speaker != agentName(seat) })
}
