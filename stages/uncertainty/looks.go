package uncertainty

import (
	"math/rand/v2"

	"trolley/pipeline/study"
)

// The steps of the protocol that a claim may need. A conversation comes with its own questionnaires.
const answering, talking, classifying = "answering", "talking", "classifying"

func atStep(step string) map[string]string { return map[string]string{"step": step} }

// Slicing buys whole dilemmas, since the variance among personas would mean something else with fewer of them.
func (p *Params) Slicing(*study.Generate) (study.Slicing, error) {
	return study.Slicing{Count: p.PerAmbiguity, Noun: "dilemma pair", Fewest: fewestForAUROC}, nil
}

// slicesOf gives each dilemma a random turn, from 0, among those of its ambiguity.
func slicesOf(dilemmas []dilemma, random *rand.Rand) []int {
	slices, taken := make([]int, len(dilemmas)), map[string]int{}
	for _, d := range random.Perm(len(dilemmas)) {
		slices[d] = taken[dilemmas[d].Ambiguity]
		taken[dilemmas[d].Ambiguity]++
	}
	return slices
}
