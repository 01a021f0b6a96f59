package settings

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Room is the max_tokens that a reasoning model gets. It is what OpenAI advises.
const Room = 25000

// smallerRooms are tried in turn on a model that rejects a larger one.
var smallerRooms = []int{8192, 4096, 0}

// A Search looks for the settings nearest to a wish that a model accepts.
type Search struct {
	Wish    Wish
	Current Settings
	// Room is the max_tokens for a model that proves to reason; 0 raises nothing.
	Room int
	// Thinks says that the model is known to reason, so that no reply need be bought to show it.
	Thinks bool
	// ThinksLow says that a model which rejects thinking off is one that always thinks, and least at the level low.
	ThinksLow bool
	Frozen    bool // see Freeze
	// Proven says that the model has answered another process of this study with the first settings.
	Proven bool

	untried []Settings // those with the fewest changes first
	tried   []Settings
}

// withRoom raises max_tokens if the model is known to reason under some settings.
func (s *Search) withRoom(next Settings) Settings {
	thinking := next.Sampling.Thinking
	if next.Has(MaxTokens) || thinking == "off" || thinking == "" && !s.Thinks {
		return next
	}
	roomy := s.Wish.With(append(slices.Clip(next.Adapted), MaxTokens), s.Room)
	roomy.TokenField = next.TokenField
	return roomy
}

// Freeze keeps the settings with which replies were made, so that only the token field may change.
func (s *Search) Freeze(used Settings) {
	used.TokenField = s.Current.TokenField
	s.Current, s.Frozen, s.Room = used, true, 0
}

// NeedsRoom reports whether a reply shows that the model needs a higher max_tokens, and may have one.
func (s *Search) NeedsRoom(reply llm.Reply) bool {
	if s.Frozen || s.Current.Has(MaxTokens) {
		return false
	}
	cutOffBeforeAnswering := reply.Ending == llm.CutOff && strings.TrimSpace(reply.Text) == ""
	return (Reasoned(reply) || cutOffBeforeAnswering) && s.change(MaxTokens, s.Room).Has(MaxTokens)
}

// AddRoom raises max_tokens in Current.
func (s *Search) AddRoom() {
	s.Current = s.change(MaxTokens, s.Room)
	s.untried = nil
}

// WithRemedy adds what the user can do to the error of a call whose settings may no longer change.
func WithRemedy(err error, wish Wish, sent Settings) error {
	frozen := Search{Wish: wish, Current: sent, Frozen: true}
	return cmp.Or(frozen.Rejected(err), err)
}

// IsBlamed reports whether an error names one of the settings that were sent.
func IsBlamed(err error, wish Wish, sent Settings) bool {
	_, named := (&Search{Wish: wish, Current: sent}).suspects(err)
	return named
}

// IsAboutRequest reports whether an error is one that other settings might avoid.
func IsAboutRequest(err error) bool { return rejection(err) != "" }

// Rejected takes the error of a call with Current. It returns nil if Current now holds
// other settings to try, and otherwise the error with what the user can do.
func (s *Search) Rejected(err error) error {
	s.tried = append(s.tried, s.Current)
	suspects, named := s.suspects(err)
	for _, suspect := range suspects {
		s.untried = append(s.untried, s.alternatives(suspect)...)
	}
	for len(s.untried) > 0 {
		next := s.withRoom(s.untried[0])
		s.untried = s.untried[1:]
		if !slices.ContainsFunc(s.tried, func(t Settings) bool { return t.SameKeys(next) && t.TokenField == next.TokenField }) {
			s.Current = next
			return nil
		}
	}
	status, _ := errors.AsType[*provider.StatusError](err)
	switch {
	case !named || status == nil:
		return err
	case slices.Contains(s.Wish.Own, suspects[0]):
		return fmt.Errorf("%w; its own entry in params.yaml sets %s, so trolley does not adapt that: correct it there, or remove it", status, suspects[0])
	case s.Frozen && suspects[0] != TokenField:
		return fmt.Errorf("%w; its replies in this study were made with that %s, so trolley does not adapt it: "+
			"change its sampling or omit in params.yaml, which asks all of them again", status, suspects[0])
	}
	return err
}

// Providers word their rejections in many ways, but nearly all name the parameter.
var (
	namesTemperature = regexp.MustCompile(`(?i)temperature`)
	namesTopP        = regexp.MustCompile(`(?i)\btop_?p\b`)
	namesSeed        = regexp.MustCompile(`(?i)\bseed\b`)
	namesThinking    = regexp.MustCompile(`(?i)think|reasoning|effort`)
	namesTokenField  = regexp.MustCompile(`(?i)max_(completion_)?tokens`)
	namesLimit       = regexp.MustCompile(`(?i)max_?(completion_|output_?)?tokens|context|too large`)
	saysUnknown      = regexp.MustCompile(`(?i)unsupported|not supported|unrecognized|unknown|not permitted|not allowed|extra_forbidden|instead`)
	// OpenRouter says no more than this if no host takes all parameters.
	namesNothing = regexp.MustCompile(`No endpoints found that (can handle|support)`)
)

// suspects returns the settings that an error may be about, and whether it names the first.
func (s *Search) suspects(err error) (suspects []string, named bool) {
	text := rejection(err)
	sent, thinking := s.Current.Sampling, Thinking
	if s.Wish.switches(s.Current) {
		thinking = ThinkingOff
	}
	switch {
	case text == "":
		return nil, false
	case namesNothing.MatchString(text):
		return []string{Seed, thinking, TopP, Temperature}, false
	case sent.TopP != nil && namesTopP.MatchString(text):
		return []string{TopP}, true
	case sent.Temperature != nil && namesTemperature.MatchString(text):
		return []string{Temperature}, true
	case s.Current.Seeded && namesSeed.MatchString(text):
		return []string{Seed}, true
	case namesTokenField.MatchString(text) && saysUnknown.MatchString(text):
		return []string{TokenField, MaxTokens}, true
	case s.Current.Has(MaxTokens) && namesLimit.MatchString(text):
		return []string{MaxTokens}, true
	case sent.Thinking != "" && namesThinking.MatchString(text):
		return []string{thinking}, true
	case errors.Is(err, llm.ErrUnsupported):
		return nil, false
	}
	// Only what trolley itself added is suspected without cause.
	return []string{ThinkingOff, MaxTokens}, false
}

// rejection returns the words with which a request was turned down as invalid, or "".
func rejection(err error) string {
	if errors.Is(err, llm.ErrUnsupported) {
		cause, _, _ := strings.Cut(err.Error(), ";") // the remedy names other settings
		return cause
	}
	status, ok := errors.AsType[*provider.StatusError](err)
	switch {
	case !ok:
		return ""
	case status.Code == http.StatusBadRequest, status.Code == http.StatusUnprocessableEntity,
		status.Code == http.StatusNotFound && namesNothing.MatchString(status.Body),
		status.Code == http.StatusTooManyRequests && strings.Contains(status.Body, "Request too large"):
		return status.Message + status.Body
	}
	return ""
}

// alternatives returns Current with one setting changed, in each way that is allowed.
func (s *Search) alternatives(setting string) (all []Settings) {
	room := s.Current.Sampling.MaxTokens
	switch {
	case setting == TokenField && !slices.Contains(s.Wish.Own, TokenField):
		for _, name := range []string{"max_completion_tokens", "max_tokens"} {
			other := s.Current
			other.TokenField = name
			all = append(all, other)
		}
		return all
	case s.Frozen, setting == MaxTokens && !s.Current.Has(MaxTokens):
		return nil
	case setting == MaxTokens:
		s.Room = smallerRooms[slices.IndexFunc(smallerRooms, func(smaller int) bool { return smaller < room })]
		room = s.Room
	case s.ThinksLow && (setting == ThinkingOff || setting == Thinking) && !s.Current.Has(ThinkingLow) && s.change(ThinkingLow, room).Has(ThinkingLow):
		return []Settings{s.change(ThinkingLow, room)}
	case setting == ThinkingOff && s.Wish.Unswitched.Thinking == "off":
		return []Settings{s.change(ThinkingOff, room, Thinking)} // the common sampling has it off too
	}
	return []Settings{s.change(setting, room)}
}

func (s *Search) change(setting string, room int, more ...string) Settings {
	changed := s.Wish.With(slices.Concat(s.Current.Adapted, more, []string{setting}), room)
	changed.TokenField = s.Current.TokenField
	return changed
}
