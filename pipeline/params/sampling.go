package params

import (
	"cmp"
	"reflect"
	"slices"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/llm"
)

// WithoutThinking returns the model for a call in which the protocol turns thinking off.
// Its Sampling shows the switch only where that is known to be accepted: if its entry sets thinking,
// and for local servers and DeepSeek. For any other model, its first call finds out.
func (m Model) WithoutThinking() Model {
	m.unswitched = cmp.Or(m.unswitched, new(m.Sampling))
	accepted := m.Sampling.Thinking != "" || m.Sampling.ThinkingBudget > 0 || provider.HostOf(m.Provider, m.Model).TakesThinkingOff
	if accepted && !slices.Contains(m.Omit, "thinking-off") {
		m.Sampling.Thinking, m.Sampling.ThinkingBudget = "off", 0
	}
	return m
}

// WithMaxTokens returns the model with a cap on its reply that is part of the design, and is never raised.
func (m Model) WithMaxTokens(tokens int) Model {
	own := *cmp.Or(m.own, &m.Sampling)
	own.MaxTokens = tokens
	m.own = &own
	m.Sampling.MaxTokens = tokens
	return m
}

// WithOwnTemperature returns the model without the common temperature. Unless its entry sets one, none is sent.
// A local server is sent no neutral values either, so the model has its own sampling.
func (m Model) WithOwnTemperature() Model {
	m.keepsServersSamplers = true
	if m.own != nil && m.own.Temperature == nil {
		m.Sampling.Temperature = nil
	}
	return m
}

// Wish says what a call asks of the model, and which of that may be adapted.
func (m Model) Wish() settings.Wish {
	w := settings.Wish{Sampling: m.Sampling, Seeded: m.TakesSeed(), ProtocolOff: m.unswitched != nil}
	if w.ProtocolOff {
		w.Unswitched = *m.unswitched
		w.MaySwitch = !slices.Contains(m.Omit, "thinking-off")
	}
	if provider.IsSelfHosted(m.Provider) && !m.keepsServersSamplers {
		w.Neutral = llm.Neutral()
		if slices.Contains(m.Omit, "top_p") {
			w.Neutral.TopP = nil
		}
	}
	own := cmp.Or(m.own, m.unswitched, &m.Sampling)
	fix := func(setting string, isOwn bool) {
		if isOwn {
			w.Own = append(w.Own, setting)
		}
	}
	// A study may put its temperature in the place of the entry's.
	fix(settings.Temperature, own.Temperature != nil && reflect.DeepEqual(own.Temperature, m.Sampling.Temperature))
	fix(settings.TopP, own.TopP != nil)
	fix(settings.MaxTokens, own.MaxTokens > 0)
	fix(settings.Thinking, own.Thinking != "")
	fix(settings.ThinkingOff, own.Thinking == "off")
	fix(settings.TokenField, m.TokenField != "")
	return w
}
