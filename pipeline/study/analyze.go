package study

import (
	"trolley/internal/engine"
	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/stats"
)

// Analyze is the environment of the analyze stage.
type Analyze struct {
	*env
	analysis *engine.Analysis

	exclusions []exclusion
	leftOut    map[string][]lineage.Selector // by table, the rows of each exclusion
}

// Add keeps result tables.
func (a *Analyze) Add(tables ...*result.Table) {
	a.analysis.Tables = append(a.analysis.Tables, tables...)
}

// Skip says why results that rest on an optional table are not made.
func (a *Analyze) Skip(why string, tables ...*result.Spec) {
	a.analysis.Skip(why, lists.Map(tables, func(s *result.Spec) string { return s.Name })...)
}

// OnlyClaims reports whether no table but claims will be read, as in a power
// analysis. A study may then leave out the others, to save time.
func (a *Analyze) OnlyClaims() bool { return a.analysis.OnlyClaims }

// Published returns the figures of the study's paper.
func (a *Analyze) Published() (claims.Published, error) { return published.Get(a) }

// Asked returns the messages that some calls sent, by key. It leaves out a call that no journal has.
func (a *Analyze) Asked(calls []string) (map[string][]llm.Message, error) {
	return a.analysis.Asked(calls)
}

// Resampler returns a function that gives each named test its own stream of draws.
func (a *Analyze) Resampler(draws int) func(name ...string) stats.Resampling {
	master := a.Seed("resampling")
	return func(name ...string) stats.Resampling {
		return stats.Resampling{Draws: draws, Random: seed.Stream(master, name...)}
	}
}

// SetUsage fills in calls, input_tokens, output_tokens and cost_usd, for each of so many units.
func SetUsage(row *result.Row, calls lineage.Set[ask.Call], units int) *result.Row {
	return engine.SetUsage(row, calls, units)
}
