package journal

import (
	"cmp"
	"reflect"
	"slices"

	"trolley/pipeline/llm"
)

// A Setup is settings with which some of a model's replies were made.
type Setup struct {
	Sampling llm.Sampling
	Seeded   bool
	Adapted  []string // as in a Record
	// Answered is false if a filter turned down every such call, which says nothing of the settings.
	Answered bool

	time int64 // of the first such reply
}

// Setups returns the setups of a model's replies, the earliest first. The caller must not change them.
func (j *Journal) Setups(provider, model string) []Setup {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.setups[provider+"/"+model]
}

func (j *Journal) rememberSetup(model string, setup Setup) {
	alike := func(other Setup) bool {
		other.time = setup.time
		return reflect.DeepEqual(other, setup)
	}
	known := j.setups[model]
	if at := slices.IndexFunc(known, alike); at >= 0 && known[at].time <= setup.time {
		return
	}
	known = append(slices.DeleteFunc(slices.Clone(known), alike), setup)
	slices.SortStableFunc(known, func(a, b Setup) int { return cmp.Compare(a.time, b.time) })
	j.setups[model] = known
}
