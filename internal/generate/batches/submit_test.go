package batches

import (
	"math/rand"
	"slices"
	"strconv"
	"testing"
	"testing/quick"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/workspace"
)

func TestSplitKeepsToTheLimitsAndLosesNoCall(t *testing.T) {
	const mostCalls, mostBytes = 4, 1200
	holds := func(sizes []uint8) bool {
		calls := make([]Call, len(sizes)+1)
		for i, size := range sizes {
			calls[i] = Call{Line: provider.Line{Body: make([]byte, size)}, HighestCost: float64(i)}
		}
		parts := Split(calls, mostCalls, mostBytes)
		for i, part := range parts {
			bytes := 0
			for _, call := range part {
				bytes += len(call.Body) + wrappingBytes
			}
			nextFits := i+1 < len(parts) && len(part) < mostCalls && bytes+len(parts[i+1][0].Body)+wrappingBytes <= mostBytes
			if len(part) == 0 || len(part) > mostCalls || bytes > mostBytes || nextFits {
				return false
			}
		}
		return slices.EqualFunc(slices.Concat(parts...), calls, func(a, b Call) bool { return a.HighestCost == b.HighestCost })
	}
	if err := quick.Check(holds, &quick.Config{Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestAWavePastTheLimitGoesInSeveralBatches(t *testing.T) {
	server := fakehost.Start(t, "gemini")
	t.Setenv("GEMINI_API_KEY", fakehost.Key)
	dir := workspace.Dir(t.TempDir())
	desk := Desk{Store: Store{dir, "toy"}, Ledger: limit.NewLedger(dir, nil), Notef: t.Logf}
	server.Batches.Fate = func(int, int) fakehost.Fate { return fakehost.Fails } // which spares it the answers
	var calls []Call
	for i := range 5001 {
		calls = append(calls, Call{Line: provider.Line{ID: strconv.Itoa(i), Body: []byte("{}")}})
	}
	names, err := desk.Submit(t.Context(), Host{Provider: "gemini", Model: "m", BaseURL: server.URL}, nil, calls)
	if err != nil || len(names) != 2 || !slices.Equal(server.BatchSizes(), []int{5000, 1}) {
		t.Errorf("%v: the batches %v have the sizes %v", err, names, server.BatchSizes())
	}
}
