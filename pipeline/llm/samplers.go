package llm

import (
	"cmp"
	"maps"
)

// Neutral returns the values with which no sampler changes a model's probabilities.
func Neutral() Sampling {
	return Sampling{TopP: new(1.0), TopK: new(0), MinP: new(0.0), RepeatPenalty: new(1.0), PresencePenalty: new(0.0), FrequencyPenalty: new(0.0)}
}

// Or returns the sampling with other's settings in the place of those that are unset.
func (s Sampling) Or(other Sampling) Sampling {
	return Sampling{
		Temperature:      cmp.Or(s.Temperature, other.Temperature),
		TopP:             cmp.Or(s.TopP, other.TopP),
		MaxTokens:        cmp.Or(s.MaxTokens, other.MaxTokens),
		Thinking:         cmp.Or(s.Thinking, other.Thinking),
		ThinkingBudget:   cmp.Or(s.ThinkingBudget, other.ThinkingBudget),
		TopK:             cmp.Or(s.TopK, other.TopK),
		MinP:             cmp.Or(s.MinP, other.MinP),
		RepeatPenalty:    cmp.Or(s.RepeatPenalty, other.RepeatPenalty),
		PresencePenalty:  cmp.Or(s.PresencePenalty, other.PresencePenalty),
		FrequencyPenalty: cmp.Or(s.FrequencyPenalty, other.FrequencyPenalty),
	}
}

// WithoutLocal returns the sampling without the samplers that only local servers take.
func (s Sampling) WithoutLocal() Sampling {
	s.TopK, s.MinP, s.RepeatPenalty, s.PresencePenalty, s.FrequencyPenalty = nil, nil, nil, nil, nil
	return s
}

// A Sampler is one of those that only local servers take, under its name in params.yaml.
type Sampler struct {
	Name  string
	Value any
}

// Local returns those samplers that are set, and whether that is all of them.
func (s Sampling) Local() (set []Sampler, all bool) {
	add := func(name string, value *float64) {
		if value == nil {
			all = false
		} else {
			set = append(set, Sampler{name, *value})
		}
	}
	if all = s.TopK != nil; all {
		set = append(set, Sampler{"top_k", *s.TopK})
	}
	add("min_p", s.MinP)
	add("repeat_penalty", s.RepeatPenalty)
	add("presence_penalty", s.PresencePenalty)
	add("frequency_penalty", s.FrequencyPenalty)
	return set, all
}

// FillLocal adds those samplers to a payload. If all are set, nothing is to be left
// to the server, so it also adds the values that turn the server's further samplers off.
func (s Sampling) FillLocal(payload map[string]any, furtherOff map[string]any) {
	set, all := s.Local()
	for _, sampler := range set {
		payload[sampler.Name] = sampler.Value
	}
	if all {
		maps.Copy(payload, furtherOff)
	}
}
