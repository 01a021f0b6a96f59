package ask

import "slices"

// Play runs a game: in each round every seat moves, and sees only the rounds before it.
// It returns each round's moves by seat. A missing move ends the game, and those of later rounds are NotAsked.
func (g Group) Play(move func(floor Floor, finished [][]Answer[float64]) (Answer[float64], error)) (rounds [][]Answer[float64], err error) {
	for round := 1; round <= g.Rounds; round++ {
		moves := make([]Answer[float64], g.Size)
		failed := -1
		if round > 1 {
			failed = slices.IndexFunc(rounds[round-2], Answer[float64].Missing)
		}
		for seat := range moves {
			if failed >= 0 {
				moves[seat] = notAskedAfter(rounds[round-2][failed])
			} else if moves[seat], err = move(g.Floor(seat, round, nil), rounds); err != nil {
				return nil, err
			}
		}
		rounds = append(rounds, moves)
	}
	return rounds, nil
}
