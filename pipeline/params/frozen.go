package params

import (
	"cmp"
	"reflect"
	"slices"

	"trolley/internal/secret"
	"trolley/pipeline/lists"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"
)

// Freeze returns a params.yaml that gives some studies these very parameters. It leaves
// out what governs only how calls are made, which Thaw takes from the day of the run.
func (p *Params) Freeze(studies []string) ([]byte, error) {
	common := p.Common
	common.Models, common.Judges = asEntries(p.Models), asEntries(p.Judges)
	var root yaml.Node
	if err := root.Encode(common); err != nil {
		return nil, err
	}
	for _, key := range []string{"preset", "limits", "offline", "stop_if_unusable", "without_missing", "spending_cap", "batch", "batches", "service_tier"} {
		take(&root, key)
	}
	for _, study := range studies {
		section := new(yaml.Node)
		if err := section.Encode(p.sections[study]); err != nil {
			return nil, err
		}
		root.Content = append(root.Content, under(study, section).Content...)
	}
	dropUnset(&root)
	dropCredentials(&root)
	root.HeadComment = "The effective parameters of a frozen plan. plan.json holds this file's hash, so do not edit it."
	return yaml.Marshal(&root)
}

// asEntries undoes Complete.
func asEntries(models []Model) []Model {
	models = slices.Clone(models)
	for i := range models {
		m := &models[i]
		m.Sampling, m.Limits = *m.own, Limits{}
		m.Batch, m.ServiceTier = nil, ""
		if m.Prices != nil && m.Prices.Listed() {
			m.Prices = nil
		}
	}
	return models
}

func dropUnset(node *yaml.Node) {
	for i := len(node.Content) - 2; node.Kind == yaml.MappingNode && i >= 0; i -= 2 {
		if isNull(node.Content[i+1]) {
			node.Content = slices.Delete(node.Content, i, i+2)
		}
	}
	for _, child := range node.Content {
		dropUnset(child)
	}
}

// dropCredentials cleans every address, also those of the models among a study's own parameters.
func dropCredentials(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "base_url" {
			child.Value = secret.Address(child.Value)
		}
		dropCredentials(child)
	}
}

// Thaw loads what Freeze returned, under the command line. The cap, the limits, batches, and
// the addresses, prices and versions of models that p also lists are taken from p.
func (p *Params) Thaw(file string, data []byte, sections map[string]any, overrides Overrides) (*Params, error) {
	overrides.Preset, overrides.Variant = "", ""
	thawed, err := loadLayers(file, data, sections, overrides, &Params{today: p})
	if err != nil {
		return nil, err
	}
	for study, section := range thawed.sections {
		listed := p.AllModels(study)
		for _, models := range modelsIn("", reflect.ValueOf(section)) {
			for i, m := range models {
				models[i].BaseURL = WithCredentials(m, listed)
			}
		}
	}
	return thawed, nil
}

// WithCredentials returns the address of a stored entry, whole as today's entry for the same server has it.
// The entry of the same model goes first.
func WithCredentials(stored Model, today []Model) string {
	ofServer := lists.Filter(today, func(m Model) bool {
		return m.Provider == stored.Provider && secret.Address(m.BaseURL) == secret.Address(stored.BaseURL)
	})
	isSame := func(m Model) bool { return m.Model == stored.Model || m.BatchDeployment == stored.Model }
	return lo.FindOrElse(ofServer, lo.FirstOr(ofServer, stored), isSame).BaseURL
}

func (p *Params) callAs(today *Params) {
	p.Limits, p.SpendingCap = today.Limits, today.SpendingCap
	p.Offline, p.StopIfUnusable, p.WithoutMissing = today.Offline, today.StopIfUnusable, today.WithoutMissing
	p.Batch, p.Batches, p.ServiceTier = today.Batch, today.Batches, today.ServiceTier
	listed := slices.Concat(today.Models, today.Judges)
	for _, models := range [][]Model{p.Models, p.Judges} {
		for i := range models {
			m := &models[i]
			// Two entries of one model may differ in their address, and are then told apart by name.
			at := slices.IndexFunc(listed, func(other Model) bool { return other.ID() == m.ID() && other.Name == m.Name })
			if at < 0 {
				at = slices.IndexFunc(listed, func(other Model) bool { return other.ID() == m.ID() })
			}
			if at >= 0 {
				now := listed[at]
				m.BaseURL, m.KeyEnv, m.Limits, m.Prices = now.BaseURL, now.KeyEnv, now.Limits, cmp.Or(now.Prices, m.Prices)
				m.Batch, m.BatchDeployment, m.ServiceTier = now.Batch, now.BatchDeployment, now.ServiceTier
				if len(now.Versions) > 0 { // an alias may have moved since, and only today's entry can say which version counts
					m.Versions = now.Versions
				}
			}
		}
	}
}

// FrozenSections returns, by key, the mappings at the top of what Freeze returned. A study's is in the form of its own file.
func FrozenSections(data []byte) map[string][]byte {
	var top map[string]yaml.Node
	_ = yaml.Unmarshal(data, &top) // Thaw reports a file that is damaged
	sections := map[string][]byte{}
	for key, node := range top {
		if node.Kind == yaml.MappingNode {
			sections[key], _ = yaml.Marshal(&node) // it was just read as YAML
		}
	}
	return sections
}
