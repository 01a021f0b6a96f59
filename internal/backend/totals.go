package backend

import (
	"fmt"
	"sync"

	"trolley/internal/lists"
	"trolley/pipeline/limit"
	"trolley/pipeline/llm/connect"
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
	spent               float64
}

// Observe counts a call; see Observed. A nil Totals counts nothing.
func (t *Totals) Observe(c *Call, outcome *Outcome) {
	t.ObserveNew(c, outcome)
	if outcome == nil {
		return
	}
	t.update(c, func(sum *total) {
		sum.calls++
		if outcome.Read.Cause != "" {
			sum.failed++
		}
	})
}

// ObserveNew counts only what is new about a call that will be replayed, and observed then.
func (t *Totals) ObserveNew(c *Call, outcome *Outcome) {
	t.update(c, func(sum *total) {
		sum.spent += c.Spent
		if outcome != nil && outcome.Made {
			sum.made++
		}
	})
}

func (t *Totals) update(c *Call, change func(*total)) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.models == nil {
		t.models = map[string]*total{}
	}
	if t.models[c.Model.Name] == nil {
		t.models[c.Model.Name] = &total{model: c.Model}
	}
	change(t.models[c.Model.Name])
}

// Lines returns one for each model.
func (t *Totals) Lines() (lines []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, sum := range lists.SortedByKey(t.models) {
		percentFailed := 100 * float64(sum.failed) / float64(max(1, sum.calls))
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
