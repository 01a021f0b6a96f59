package backend

import (
	"fmt"
	"sync"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/limit"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// Totals sums up each model's calls in one command. It is safe for concurrent use.
type Totals struct {
	mu     sync.Mutex
	models map[string]*total // by name
}

type total struct {
	model               params.Model
	calls, made, failed int
	restatements        int // among the calls
	spent               float64
}

// Observe is an Observer that counts a call. A nil Totals counts nothing.
func (t *Totals) Observe(result Result, err error) {
	t.ObserveNew(result, err)
	if err != nil {
		return
	}
	t.update(result.Model, func(sum *total) {
		sum.calls++
		if result.Restates != "" {
			sum.restatements++
		}
		if result.Read.Cause != "" && !result.AwaitsRestatement() { // that counts if it fails
			sum.failed++
		}
	})
}

// ObserveNew counts only the cost of a call and whether it was made now.
// It is for calls that a later pass replays, where Observe counts the rest.
func (t *Totals) ObserveNew(result Result, err error) {
	t.update(result.Model, func(sum *total) {
		sum.spent += result.Spent
		if err == nil && result.Made {
			sum.made++
		}
	})
}

func (t *Totals) update(m params.Model, change func(*total)) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.models == nil {
		t.models = map[string]*total{}
	}
	if t.models[m.Name] == nil {
		t.models[m.Name] = &total{model: m}
	}
	change(t.models[m.Name])
}

// Lines returns a line for each model.
func (t *Totals) Lines() (lines []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, sum := range lists.SortedByKey(t.models) {
		percentFailed := 100 * float64(sum.failed) / float64(max(1, sum.calls-sum.restatements))
		lines = append(lines, fmt.Sprintf("%s: %s (%d new), %.1f%% failed, %s",
			sum.model.Name, words.Count(max(sum.calls, sum.made), "call"), sum.made, percentFailed, Cost(sum.model, sum.spent)))
	}
	return lines
}

// Cost says what was spent on a model.
func Cost(m params.Model, dollars float64) string {
	switch {
	case m.Simulated():
		return "simulated"
	case m.Prices == nil && connect.Paid(m):
		return "cost unknown without its prices"
	}
	return limit.Dollars(dollars) + " spent"
}
