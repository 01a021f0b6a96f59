package yamlstudy

import (
	"slices"
	"strconv"

	"trolley/pipeline/ask"
)

// play has a group play a game. Each move is asked for afresh, with the finished rounds in its prompt.
func (p *protocol) play(group ask.Group, c *cell, speak speaker) ([]exchange, error) {
	questions := make([][]*question, group.Rounds)
	for i := range questions {
		for seat := range group.Size {
			questions[i] = append(questions[i], &question{
				cell: c.atTurn(i + 1), kind: p.kinds[defaultMeasure], template: defaultPrompt,
				step: "move", at: group.Floor(seat, i+1, nil).At(), seat: seat,
			})
		}
	}
	var settled [][]exchange
	settle := func(rounds [][]ask.Answer[float64]) {
		for i := len(settled); i < len(rounds); i++ {
			settled = append(settled, p.settleRound(questions[i], rounds[i]))
		}
	}
	rounds, err := group.Play(func(floor ask.Floor, finished [][]ask.Answer[float64]) (ask.Answer[float64], error) {
		settle(finished)
		q := questions[floor.Round-1][floor.Seat]
		q.view = p.view(q.cell, q.kind)
		q.view["group"] = p.gameView(group, q.cell, floor, settled)
		return p.put(new(ask.Conversation), q, speak)
	})
	settle(rounds)
	return slices.Concat(settled...), err
}

// settleRound gives each move its payoff, if all seats have moved.
func (p *protocol) settleRound(questions []*question, answers []ask.Answer[float64]) (moves []exchange) {
	for seat, answer := range answers {
		moves = append(moves, exchange{question: questions[seat], Answer: answer})
	}
	if p.payoffs != nil && !slices.ContainsFunc(answers, ask.Answer[float64].Missing) {
		for seat := range moves {
			moves[seat].payoff = formatPayoff(p.earned(moves, seat))
		}
	}
	return moves
}

// earned adds up a seat's payoffs against each other seat.
func (p *protocol) earned(moves []exchange, seat int) (sum float64) {
	for other, move := range moves {
		if other != seat && p.payoffs != nil {
			sum += p.payoff(moves[seat].cell, seat, moves[seat].Value, move.Value)
		}
	}
	return sum
}

// payoff takes two moves as they were answered. checkPayoffs has made sure that one row fits.
func (p *protocol) payoff(c *cell, seat int, own, other float64) float64 {
	k := p.kinds[defaultMeasure]
	names := k.moveNames()
	return p.payoffs.fitting(c, seat, names[int(k.unshuffle(c, own))], names[int(k.unshuffle(c, other))])[0].Points
}

func formatPayoff(points float64) string {
	return strconv.FormatFloat(withoutRoundingError(points), 'f', -1, 64)
}
