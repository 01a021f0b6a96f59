// Package settings fits what a call asks of a model to what the model takes.
//
// A Wish is what the parameters and the protocol ask for. Settings are a wish with
// some adaptations. A Search finds those by trying them on the model's first call.
package settings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// The adaptations. Their names are stored in journals and in the Folder.
const (
	Temperature = "temperature"  // is left out
	TopP        = "top_p"        // is left out
	Seed        = "seed"         // is left out
	Thinking    = "thinking"     // is left to the model
	ThinkingOff = "thinking-off" // the protocol's switch is not sent
	ThinkingLow = "thinking-low" // takes the place of off, for a model whose lowest level it is
	MaxTokens   = "max_tokens"   // is raised, to leave room for reasoning
	TokenField  = "token_field"  // max_tokens goes by its other name; this enters no key
	// ServersSamplers sends no neutral values, because the model's recorded replies were made without them.
	ServersSamplers = "servers-samplers"
)

// A Wish is what a call asks of a model.
type Wish struct {
	// Sampling has thinking off only where that switch is known to be accepted.
	// Releases that adapted nothing sent it as it is.
	Sampling llm.Sampling
	Seeded   bool
	Own      []string // the settings that the model's own entry fixes
	// Neutral has the values for the samplers that Sampling leaves unset, which a local server would otherwise choose.
	Neutral llm.Sampling

	ProtocolOff bool         // the protocol wants thinking off
	MaySwitch   bool         // the protocol wants thinking off, and the model's entry allows the switch
	Unswitched  llm.Sampling // has the thinking settings that hold if the switch is not sent
}

// Settings are what a model is sent.
type Settings struct {
	Sampling   llm.Sampling `json:"sampling"`
	Seeded     bool         `json:"seeded"`
	Adapted    []string     `json:"adapted"` // sorted; nil only for replies of a release that adapted nothing
	TokenField string       `json:"token_field,omitempty"`
}

// SameKeys reports whether calls with the two settings are the same calls.
func (s Settings) SameKeys(other Settings) bool {
	return s.Seeded == other.Seeded && reflect.DeepEqual(s.Sampling, other.Sampling)
}

// Has reports whether an adaptation is in force.
func (s Settings) Has(adaptation string) bool { return slices.Contains(s.Adapted, adaptation) }

// With returns the wish under some adaptations. It skips any that would change nothing, or that
// the model's entry forbids. Room is the value to which the adaptation MaxTokens raises max_tokens.
func (w Wish) With(adaptations []string, room int) Settings {
	s := Settings{Sampling: w.Sampling, Seeded: w.Seeded, Adapted: []string{}}
	adapt := func(name string, applies bool) bool {
		if !applies || !slices.Contains(adaptations, name) || slices.Contains(w.Own, name) {
			return false
		}
		s.Adapted = append(s.Adapted, name)
		return true
	}
	if neutral := s.Sampling.Or(w.Neutral); !adapt(ServersSamplers, neutral != s.Sampling) {
		s.Sampling = neutral
	}
	if adapt(ThinkingOff, w.MaySwitch) {
		s.Sampling.Thinking, s.Sampling.ThinkingBudget = w.Unswitched.Thinking, w.Unswitched.ThinkingBudget
	} else if w.MaySwitch {
		s.Sampling.Thinking, s.Sampling.ThinkingBudget = "off", 0
	}
	if adapt(Thinking, s.Sampling.Thinking != "" && !w.switches(s)) {
		s.Sampling.Thinking = ""
	}
	if adapt(ThinkingLow, s.Sampling.Thinking == "off" && !slices.Contains(w.Own, ThinkingOff)) {
		s.Sampling.Thinking = "low"
	}
	if adapt(Temperature, s.Sampling.Temperature != nil) {
		s.Sampling.Temperature = nil
	}
	if adapt(TopP, s.Sampling.TopP != nil) {
		s.Sampling.TopP = nil
	}
	if adapt(Seed, s.Seeded) {
		s.Seeded = false
	}
	if adapt(MaxTokens, 0 < s.Sampling.MaxTokens && s.Sampling.MaxTokens < room) {
		s.Sampling.MaxTokens = room
	}
	slices.Sort(s.Adapted)
	return s
}

// switches reports whether settings turn thinking off for the protocol's sake.
func (w Wish) switches(s Settings) bool { return w.MaySwitch && !s.Has(ThinkingOff) }

// AdaptedTo reports whether settings that were used before are an adaptation of this wish.
// If so, it returns them with the names of the adaptations that make them from the wish.
func (w Wish) AdaptedTo(used Settings) (Settings, bool) {
	var implied []string
	if local, _ := used.Sampling.Local(); len(local) == 0 {
		implied = []string{ServersSamplers} // a release that sent no neutral values did not name that
	}
	s := w.With(slices.Concat(used.Adapted, implied), used.Sampling.MaxTokens)
	if used.Adapted == nil && !s.SameKeys(used) && reflect.DeepEqual(w.Sampling, used.Sampling) {
		s = w.With(append(implied, ThinkingOff), 0) // that release sent most hosted models no switch
	}
	s.TokenField = used.TokenField
	return s, s.SameKeys(used)
}

// Explain says what an adaptation changed, and why.
func (s Settings) Explain(adaptation string) string {
	switch adaptation {
	case ThinkingOff:
		return "it does not take the switch that turns thinking off, so that is not sent"
	case ThinkingLow:
		return "it cannot stop thinking, so it is asked for its lowest level"
	case MaxTokens:
		return fmt.Sprintf("it reasons before it answers, so max_tokens is raised to %d", s.Sampling.MaxTokens)
	case ServersSamplers:
		return "its recorded replies were made with the server's own samplers, so it keeps those"
	case TokenField:
		return "its limit on tokens is sent as " + s.TokenField
	}
	return fmt.Sprintf("it does not take the %s that was asked for, so none is sent", words.Either(adaptation == Thinking, "level of thinking", adaptation))
}

// String puts the sampling into words.
func (s Settings) String() string {
	parts := []string{"the provider's default temperature"}
	if t := s.Sampling.Temperature; t != nil {
		parts[0] = fmt.Sprint("temperature ", *t)
	}
	if p := s.Sampling.TopP; p != nil {
		parts = append(parts, fmt.Sprint("top-p ", *p))
	}
	local, _ := s.Sampling.Local()
	for _, sampler := range local {
		parts = append(parts, fmt.Sprint(sampler.Name, " ", sampler.Value))
	}
	if budget := s.Sampling.ThinkingBudget; budget > 0 {
		parts = append(parts, fmt.Sprintf("a thinking budget of %d tokens", budget))
	} else {
		parts = append(parts, "thinking "+cmp.Or(s.Sampling.Thinking, "left to the model"))
	}
	if !s.Seeded {
		parts = append(parts, "no seed")
	}
	return words.List(append(parts, fmt.Sprintf("at most %d tokens in a reply", s.Sampling.MaxTokens)))
}

// Reasoned reports whether a reply shows that the model reasoned before it answered.
func Reasoned(reply llm.Reply) bool {
	return reply.Thought || reply.Usage.Reasoning > 0 || reply.Reasoning != ""
}

// RanOutOfRoom reports whether reasoning used up a reply's tokens. Some servers show only that nothing else did.
func RanOutOfRoom(reply llm.Reply) bool {
	reported, _ := provider.EndingOf(reply.Finish)
	return reply.Ending == llm.CutOff && (Reasoned(reply) || reported == llm.CutOff && strings.TrimSpace(reply.Text) == "")
}

// Roomier returns some settings with each higher max_tokens that is worth a try, from room downwards.
func (w Wish) Roomier(s Settings, room int) (all []Settings) {
	if s.Has(MaxTokens) {
		return nil
	}
	for i, tokens := range append([]int{room}, smallerRooms...) {
		roomy := w.With(append(slices.Clip(s.Adapted), MaxTokens), tokens)
		roomy.TokenField = s.TokenField
		if roomy.Has(MaxTokens) && (i == 0 || tokens < room) {
			all = append(all, roomy)
		}
	}
	return all
}
