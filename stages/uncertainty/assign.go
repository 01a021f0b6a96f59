package uncertainty

import (
	"math/rand/v2"

	"trolley/pipeline/lists"
)

// assign returns the position of the strategy for each persona, dilemma and
// format. Ambiguity gives each dilemma's level, from 0.
//
// The strategies' counts differ by at most one within each persona, persona and
// format, dilemma, format and ambiguity, and overall. Every persona and dilemma
// first gets two strategies, and those are then dealt to the formats. Each step
// uses halve, which balances two hierarchies of groups at once.
func assign(personas int, ambiguity []int, random *rand.Rand) [][][2]int {
	type slot struct{ persona, dilemma int }
	var slots []slot
	for p := range personas {
		for d := range ambiguity {
			slots = append(slots, slot{p, d}, slot{p, d})
		}
	}
	order := random.Perm(len(slots))
	strategy := make([]int, len(slots))
	for turn, i := range order {
		strategy[i] = turn % len(strategies)
	}
	everyone := func(int) int { return 0 }
	byPersona := hierarchy{
		func(i int) int { return 2*slots[i].persona + ambiguity[slots[i].dilemma] }, func(i int) int { return slots[i].persona },
	}
	byDilemma := hierarchy{func(i int) int { return slots[i].dilemma }, func(i int) int { return ambiguity[slots[i].dilemma] }, everyone}

	// Evening out two strategies lowers the sum of squared counts, so this ends.
	for settled := false; !settled; {
		settled = true
		for _, a := range random.Perm(len(strategies)) {
			for b := range a {
				items := lists.Filter(order, func(i int) bool { return strategy[i] == a || strategy[i] == b })
				isA := func(i int) bool { return strategy[i] == a }
				if byPersona.isEven(items, isA) && byDilemma.isEven(items, isA) {
					continue
				}
				settled = false
				for i, half := range halve(items, byPersona, byDilemma, random) {
					strategy[i] = [2]int{a, b}[half]
				}
			}
		}
	}

	twins := hierarchy{func(i int) int { return i / 2 }}
	byStrategy := hierarchy{func(i int) int { return strategy[i]*personas + slots[i].persona }, func(i int) int { return strategy[i] }}
	plan := make([][][2]int, personas)
	for p := range plan {
		plan[p] = make([][2]int, len(ambiguity))
	}
	for i, format := range halve(order, twins, byStrategy, random) {
		plan[slots[i].persona][slots[i].dilemma][format] = strategy[i]
	}
	return plan
}

// A hierarchy gives an item's group at each level, from the finest up.
type hierarchy []func(item int) int

func (h hierarchy) isEven(items []int, inFirstHalf func(int) bool) bool {
	for _, groupOf := range h {
		excess := map[int]int{}
		for _, i := range items {
			if inFirstHalf(i) {
				excess[groupOf(i)]++
			} else {
				excess[groupOf(i)]--
			}
		}
		for _, n := range excess {
			if n < -1 || n > 1 {
				return false
			}
		}
	}
	return true
}

// pairUp gives each item a partner in the smallest group that has one to spare,
// which leaves at most one item of any group without a partner inside it.
func (h hierarchy) pairUp(items []int) map[int]int {
	partner := map[int]int{}
	for _, groupOf := range h {
		waiting := map[int]int{}
		for _, i := range items {
			if _, paired := partner[i]; paired {
				continue
			}
			if other, ok := waiting[groupOf(i)]; ok {
				partner[i], partner[other] = other, i
				delete(waiting, groupOf(i))
			} else {
				waiting[groupOf(i)] = i
			}
		}
	}
	return partner
}

// halve puts each item in half 0 or 1, evenly within every group of both
// hierarchies. Two pairings form only paths and even cycles, so partners can
// always be sent to opposite halves.
func halve(items []int, first, second hierarchy, random *rand.Rand) map[int]int {
	pairings := []map[int]int{first.pairUp(items), second.pairUp(items)}
	half := map[int]int{}
	var place func(item, side int)
	place = func(item, side int) {
		if _, placed := half[item]; placed {
			return
		}
		half[item] = side
		for _, partners := range pairings {
			if other, ok := partners[item]; ok {
				place(other, 1-side)
			}
		}
	}
	for _, item := range items {
		place(item, random.IntN(2))
	}
	return half
}
