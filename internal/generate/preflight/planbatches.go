package preflight

import (
	"fmt"
	"maps"
	"slices"

	"trolley/internal/generate/forecast"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// sharesOfListPrice returns what a model's calls cost live and batched, where the list price is 1.
func sharesOfListPrice(e forecast.Estimate, rules params.Batches) (live, batched float64) {
	live = 1
	if e.Model.ServiceTier == llm.FlexTier {
		live = provider.Discounted
	}
	var inBatches, stragglers float64
	for _, calls := range e.Waves {
		if calls > rules.Stragglers {
			inBatches += float64(calls)
		} else {
			stragglers += float64(calls)
		}
	}
	if inBatches == 0 {
		return live, live
	}
	return live, (provider.Discounted*inBatches + live*stragglers) / (inBatches + stragglers)
}

// addBatches counts the waves in which some model has more than stragglers.
func (p *Plan) addBatches(study string, estimates []forecast.Estimate, rules params.Batches) {
	waves := map[int]bool{}
	for _, e := range estimates {
		for wave, calls := range e.Waves {
			if calls > rules.Stragglers {
				waves[wave] = true
			}
		}
	}
	if len(waves) == 0 {
		return
	}
	if p.Waves == nil {
		p.Waves = map[string]int{}
	}
	p.Waves[study] = len(waves)
}

func (p Plan) wavesNote() string {
	var counts []string
	for _, study := range slices.Sorted(maps.Keys(p.Waves)) {
		counts = append(counts, fmt.Sprintf("%s %s", study, words.Count(p.Waves[study], "wave")))
	}
	return "With --batch, each wave may take a day: " + words.List(counts) + ". Repeated calls add to them."
}
