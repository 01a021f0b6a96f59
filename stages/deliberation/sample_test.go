package deliberation

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
)

func TestTheSampleIsThatOfAllArgumentsWhateverTheirOrder(t *testing.T) {
	all := lo.Times(200, func(i int) argument {
		return argument{Call: strconv.Itoa(i), utterance: utterance{Phase: finalPhase, Arm: defaultArm, Rating: 4}}
	})
	call := func(a argument) string { return a.Call }
	want := lists.Map(shuffled(slices.Clone(all), 7)[:10], call)

	s := &sample{size: 10, seed: 7}
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(all)) {
		s.offer(all[i : i+1])
	}
	if got := lists.Map(s.drawn(), call); !slices.Equal(got, want) || len(s.candidates) > 20 {
		t.Errorf("drew %v from %d kept, want %v", got, len(s.candidates), want)
	}
}
