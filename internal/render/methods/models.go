package methods

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// describeModels returns a paragraph on each model that the calls went to.
func describeModels(calls *tabular.Table, collected map[string]*Model) []string {
	// Models that differ only in name share one.
	var accounts []string
	names := map[string][]string{}
	for _, r := range castOf(calls) {
		account := "as " + words.List(r.roles)
		if r.simulated {
			account += ", simulated with planted effects."
		} else {
			account += collected[r.model].describe()
		}
		if names[account] == nil {
			accounts = append(accounts, account)
		}
		names[account] = append(names[account], r.model)
	}
	return lists.Map(accounts, func(account string) string { return words.List(names[account]) + " took part " + account })
}

// restatingIn counts the restatements among the calls. It is empty if there are none.
func restatingIn(calls *tabular.Table) string {
	if calls == nil {
		return ""
	}
	outcomes := lo.CountValues(calls.Column("outcome").Texts)
	if outcomes[ask.Restatement] == 0 {
		return ""
	}
	return fmt.Sprintf("Where a reply did not state its answer in the form asked for, the model was asked in the same conversation what it had answered. "+
		"That followed %d of the %d replies, and gave an answer for %d.",
		outcomes[ask.Restatement], calls.Len()-outcomes[ask.Restatement], outcomes[ask.Restated])
}

func (m *Model) wasGreedy() bool {
	return slices.ContainsFunc(lists.SortedByKey(m.Groups), func(g *Group) bool { return g.Sampling.Temperature != nil && *g.Sampling.Temperature == 0 })
}

// describe ends the sentence that names a real model, and adds those on its settings.
func (m *Model) describe() string {
	if m == nil {
		return "."
	}
	text := ", through " + m.ID
	if m.First == m.Last {
		text += ", on " + m.First + " (UTC)."
	} else {
		text += ", from " + m.First + " to " + m.Last + " (UTC)."
	}
	switch versions := slices.Sorted(maps.Keys(m.Versions)); len(versions) {
	case 0:
		text += " The server reported no version."
	case 1:
		text += " The server reported the version " + versions[0] + "."
	default:
		for i, version := range versions {
			versions[i] += " (" + words.Count(m.Versions[version], "call") + ")"
		}
		text += " The results pool the versions " + words.List(versions) + "."
	}
	if m.Batched > 0 {
		text += " " + words.Count(m.Batched, "call") + " went through the provider's batch interface."
	}
	return strings.TrimSuffix(text+" "+m.Settings(), " ")
}

// Settings says in sentences which settings the model's calls had.
func (m *Model) Settings() string {
	return strings.Join(lists.Map(lists.SortedByKey(m.Groups), m.describeGroup), " ")
}

func (m *Model) describeGroup(g *Group) string {
	sentences := []string{fmt.Sprintf("%s had %s.", words.Count(g.Calls, "call"), g.Settings)}
	if g.Sampling.Temperature != nil && provider.IgnoresTemperature(slices.AppendSeq([]string{m.ID}, maps.Keys(m.Versions))...) {
		sentences = append(sentences, "This model ignores the temperature.")
	}
	if service, _, _ := strings.Cut(m.ID, "/"); provider.IsSelfHosted(service) {
		_, allSent := g.Sampling.Local()
		sentences = append(sentences, words.Either(allSent, "The server's further samplers were off.",
			"For the other samplers, such as top-k and a repeat penalty, the server's defaults applied."))
	}
	adapted := lo.Without(g.Adapted, settings.ThinkingOff, settings.ServersSamplers) // these have sentences of their own
	if reasons := lists.Map(adapted, g.Explain); len(reasons) > 0 {
		sentences = append(sentences, "The settings were adapted to the model: "+strings.Join(reasons, "; ")+".")
	}
	switched := g.Sampling.Thinking == "off"
	if g.ProtocolOff && !switched {
		sentences = append(sentences, "The protocol asks for thinking off, but that switch was not in force.")
	}
	switch {
	case g.Reasoned > 0 && (switched || g.ProtocolOff):
		sentences = append(sentences, fmt.Sprintf("Thinking was not off: %d of these replies showed reasoning.", g.Reasoned))
	case g.Reasoned > 0:
		sentences = append(sentences, fmt.Sprintf("Of these replies, %d showed reasoning.", g.Reasoned))
	default:
		sentences = append(sentences, "None of these replies showed reasoning.")
	}
	return strings.Join(sentences, " ")
}

// A role says what a model did in a study.
type role struct {
	model     string
	roles     []string
	simulated bool
}

func castOf(calls *tabular.Table) []role {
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
	return lists.SortedByKey(found)
}
