// Package methods writes the methods paragraph of a study's report.
package methods

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"trolley/pipeline/frame"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
)

// Text describes a study's run. The study's hooks design and tuned may be nil.
func Text(study string, design func(any) string, tuned func(any, params.Model) params.Model, p *params.Params, calls *frame.Table) string {
	var sentences []string
	if design != nil {
		sentences = append(sentences, design(p.Section(study)))
	}
	entries := map[string]params.Model{}
	for _, m := range append(p.JudgesFor(study), p.Models...) {
		// A protocol may override the sampling of the models' entries.
		if tuned != nil {
			m = tuned(p.Section(study), m)
		}
		entries[m.Name] = m
	}
	// Models that differ only in name share a sentence.
	var settings []string
	names := map[string][]string{}
	for _, r := range castOf(calls) {
		setting := "as " + words.List(r.roles)
		if m, listed := entries[r.model]; r.simulated {
			setting += ", simulated with planted effects"
		} else if listed {
			setting += ", through " + m.ID() + " " + describeSampling(m)
		}
		if names[setting] == nil {
			settings = append(settings, setting)
		}
		names[setting] = append(names[setting], r.model)
	}
	for _, setting := range settings {
		sentences = append(sentences, fmt.Sprintf("%s took part %s.", words.List(names[setting]), setting))
	}
	sentences = append(sentences, fmt.Sprintf("A question was put up to %s if the reply was cut off, refused, empty or unreadable, "+
		"and then counted as missing. The master seed was %d. Each table states its own method.",
		words.Count(p.Attempts, "time"), p.Seed))
	return strings.Join(sentences, " ")
}

func describeSampling(m params.Model) string {
	parts := []string{"the provider's default temperature"}
	if t := m.Sampling.Temperature; t != nil {
		parts[0] = fmt.Sprint("temperature ", *t)
	}
	if p := m.Sampling.TopP; p != nil {
		parts = append(parts, fmt.Sprint("top-p ", *p))
	}
	if m.Sampling.Thinking != "" {
		parts = append(parts, "thinking "+m.Sampling.Thinking)
	}
	return "with " + words.List(append(parts, fmt.Sprintf("at most %d tokens in a reply", m.Sampling.MaxTokens)))
}

// A role says what a model did in a study.
type role struct {
	model     string
	roles     []string
	simulated bool
}

func castOf(calls *frame.Table) (cast []role) {
	if calls == nil {
		return nil
	}
	models, parts, sources := calls.Column("model"), calls.Column("role"), calls.Column("source")
	found := map[string]role{}
	for i, model := range models.Texts {
		if r := found[model]; !slices.Contains(r.roles, parts.Texts[i]) {
			found[model] = role{model, append(r.roles, parts.Texts[i]), sources.Texts[i] == lineage.Simulated}
		}
	}
	for _, model := range slices.Sorted(maps.Keys(found)) {
		cast = append(cast, found[model])
	}
	return cast
}
