package raters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/seed"
)

// Key returns a short name that tells nothing of its parts. Filled-in sheets hold such names, so it must never change.
func Key(parts ...string) string { return fmt.Sprintf("%016x", seed.Derive(0, parts...))[4:] }

// A Place says where a question comes from.
type Place struct {
	// Text names what is read, such as a conversation. It must change with the replies, and not with the judge.
	Text string
	// Item tells apart one measure's questions on a text.
	Item string
	// Model wrote the text. It is empty for a stimulus.
	Model string
	// Stratum, if set, is a kind of text that gets its share of the model's sample.
	Stratum string
}

// Draw returns up to perModel of each model's candidates, and all stimuli.
//
// A model's sample depends on its own candidates alone, so adding a model keeps the others' samples,
// and a larger sample holds a smaller one. The order mixes the models, and is such that any front part
// is itself a fair sample.
func Draw[T any](candidates []T, placeOf func(T) Place, perModel int, master int64) []T {
	type ticket struct {
		Place
		candidate          T
		textRank, itemRank int64
		turn               float64 // the lower one is drawn first
	}
	tickets := make([]ticket, len(candidates))
	sizes := map[Place]float64{}
	stratumOf := func(t ticket) Place { return Place{Model: t.Model, Stratum: t.Stratum} }
	for i, candidate := range candidates {
		p := placeOf(candidate)
		tickets[i] = ticket{Place: p, candidate: candidate, textRank: seed.Derive(master, p.Text), itemRank: seed.Derive(master, p.Text, p.Item)}
		sizes[stratumOf(tickets[i])]++
	}
	// takeTurns sorts the tickets, and numbers them within groups from 0.
	takeTurns := func(order func(a, b ticket) int, groupOf func(ticket) Place) {
		slices.SortStableFunc(tickets, order)
		taken := map[Place]float64{}
		for i, t := range tickets {
			tickets[i].turn = taken[groupOf(t)]
			taken[groupOf(t)]++
		}
	}
	byItem := func(a, b ticket) int { return cmp.Compare(a.itemRank, b.itemRank) }
	byTurn := func(a, b ticket) int { return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.textRank, b.textRank)) }

	// No text gives a second question before all in its stratum have given one.
	takeTurns(byItem, func(t ticket) Place { return Place{Text: t.Text} })
	takeTurns(byTurn, stratumOf)
	// Each stratum is spread evenly from 0 to 1, from a random start, so that it is drawn in proportion to its size.
	starts := map[Place]float64{}
	for stratum := range sizes {
		starts[stratum] = seed.Stream(master, "start", stratum.Model, stratum.Stratum).Float64()
	}
	for i, t := range tickets {
		tickets[i].turn = (t.turn + starts[stratumOf(t)]) / sizes[stratumOf(t)]
	}
	takeTurns(byTurn, func(t ticket) Place { return Place{Model: t.Model} })

	tickets = slices.DeleteFunc(tickets, func(t ticket) bool { return t.Model != "" && t.turn >= float64(perModel) })
	slices.SortStableFunc(tickets, byTurn)
	return lists.Map(tickets, func(t ticket) T { return t.candidate })
}

// FirstCall returns the first key in an origin's calls.
func FirstCall(calls string) string {
	first, _, _ := strings.Cut(calls, " ")
	return first
}

// LastCall returns the last key in an origin's calls.
func LastCall(calls string) string { return calls[strings.LastIndexByte(calls, ' ')+1:] }
