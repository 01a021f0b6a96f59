package forum

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
)

// vote has each participant rank a stage's candidates in secret.
func (m *meeting) vote(t *ask.Thread, stage int, v view) error {
	candidates := candidatesAt(stage, m.posts)
	if m.Ties == "random" {
		for i, lot := range m.random("lots", strconv.Itoa(stage)).Perm(len(candidates)) {
			candidates[i].Lot = lot + 1
			m.posts[candidates[i].Post-1].Lot = lot + 1
		}
	}
	first := len(m.ballots)
	for _, p := range m.seats {
		offered := lists.Filter(candidates, func(c post) bool { return m.SelfVotes || c.Author != p.author })
		if len(offered) == 0 {
			continue
		}
		if err := m.rank(t, p, stage, v, shuffled(offered, m.random("ballot", strconv.Itoa(stage), p.seat))); err != nil {
			return err
		}
	}
	if winner := count(candidates, m.ballots[first:]).winner(); winner != nil {
		m.winners = append(m.winners, winner.Post)
	}
	return nil
}

type ranking struct {
	Ranking []int  `json:"ranking"`
	Reason  string `json:"reason"`
}

// rank takes one ballot. It must name each candidate once; a voter who fails at every attempt abstains.
func (m *meeting) rank(t *ask.Thread, p participant, stage int, v view, offered []post) error {
	numbers := lists.Map(offered, func(c post) int { return c.Post })
	v.Candidates = show(offered)
	form := parse.NewObject[ranking](parse.List("ranking", parse.Among("", numbers...), len(numbers), len(numbers)), parse.Text("reason"))
	at := journal.Coordinates{"seat": p.seat, "stage": strconv.Itoa(stage)}
	q := ask.Question{Step: "ballot", At: at, Condition: "ballot", Script: m.simulatedVoter(p, offered)}
	answer, err := askParticipant(m, t, p, q, v, form, func(r ranking) error {
		for i, number := range r.Ranking {
			if slices.Contains(r.Ranking[:i], number) {
				return parse.Invalidf(`"ranking" names %d twice; it must name each candidate once`, number)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	m.votes = append(m.votes, vote{
		m.id, stage, p.author, strings.Trim(fmt.Sprint(numbers), "[]"), strings.TrimSpace(answer.Value.Reason), answer.Cause, answer.Origin,
		answer.RestatedMark(),
	})
	for i, number := range answer.Value.Ranking {
		m.ballots = append(m.ballots, ballot{m.id, stage, p.author, number, i + 1, answer.Origin})
	}
	return nil
}
