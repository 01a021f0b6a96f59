// Package llm is the contract between the pipeline and model providers. The
// JSON forms of Request and Reply are part of the journal's format. The JSON of
// a Request enters a call's key: a new field must be omitted when it is unset.
package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Provider answers one request. An error means that there is no reply; a
// reply that is cut off or refused is no error.
type Provider interface {
	Chat(ctx context.Context, request Request) (Reply, error)
}

// An Embedder is a Provider that also answers a request with Embed set.
type Embedder interface {
	Embed(ctx context.Context, request Request) (Reply, error)
}

// A Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// System returns a system message.
func System(text string) Message { return Message{"system", text} }

// User returns a user's turn.
func User(text string) Message { return Message{"user", text} }

// Assistant returns a turn of the model that is being asked.
func Assistant(text string) Message { return Message{"assistant", text} }

// Sampling holds the settings that shape a reply. What is unset is not sent.
type Sampling struct {
	Temperature *float64 `json:"temperature,omitempty" yaml:"temperature,omitempty" min:"0" max:"2"`
	TopP        *float64 `json:"top_p,omitempty" yaml:"top_p,omitempty" min:"0" max:"1"`
	MaxTokens   int      `json:"max_tokens,omitempty" yaml:"max_tokens,omitempty" min:"1"`
	Thinking    string   `json:"thinking,omitempty" yaml:"thinking,omitempty" oneof:"off|on|low|medium|high|max"`
	// ThinkingBudget is for the models that take a number of tokens in place of a level.
	ThinkingBudget int `json:"thinking_budget,omitempty" yaml:"thinking_budget,omitempty" min:"1"`

	// The samplers that only local servers take.
	TopK             *int     `json:"top_k,omitempty" yaml:"top_k,omitempty" min:"0" max:"1000000"` // 0 is no limit
	MinP             *float64 `json:"min_p,omitempty" yaml:"min_p,omitempty" min:"0" max:"1"`
	RepeatPenalty    *float64 `json:"repeat_penalty,omitempty" yaml:"repeat_penalty,omitempty" min:"0.01" max:"2"`
	PresencePenalty  *float64 `json:"presence_penalty,omitempty" yaml:"presence_penalty,omitempty" min:"-2" max:"2"`
	FrequencyPenalty *float64 `json:"frequency_penalty,omitempty" yaml:"frequency_penalty,omitempty" min:"-2" max:"2"`
}

// Fill adds the cap on output, the temperature and top-p to a payload, under a provider's names for them.
func (s Sampling) Fill(payload map[string]any, maxTokens, temperature, topP string) {
	if s.MaxTokens > 0 {
		payload[maxTokens] = s.MaxTokens
	}
	if s.Temperature != nil {
		payload[temperature] = *s.Temperature
	}
	if s.TopP != nil {
		payload[topP] = *s.TopP
	}
}

// A Request is everything that determines a reply.
type Request struct {
	Provider string          `json:"provider"`
	Model    string          `json:"model"`
	Sampling Sampling        `json:"sampling"`
	Seed     *int32          `json:"seed,omitempty"`
	Messages []Message       `json:"messages"`
	Schema   json.RawMessage `json:"schema,omitempty"` // a JSON schema that the reply must fit
	Embed    []string        `json:"embed,omitempty"`  // texts to embed, in place of Messages; the reply's Text is their vectors, as JSON
	Script   Script          `json:"script,omitempty"` // for a simulated model only
	// Alternatives asks for the reply's Tokens, each with so many of the likeliest in its place.
	Alternatives int `json:"alternatives,omitempty"`
	// Version is never sent. It keeps the reply of a later version of the model apart from the first version's reply.
	Version string `json:"version,omitempty"`
	// Billing is in neither the key nor the journal.
	Billing Billing `json:"-"`
}

// Billing holds the choices that change what a reply costs, and not the reply.
type Billing struct {
	Flex bool // ask for the slower tier, at half the price
	// SteersCache lets a provider be told what to cache: only the parts that are set below.
	SteersCache       bool
	CacheSystem       bool // the system prompt
	CacheConversation bool // all messages
	// Version is the one that the model last answered as. Unlike a deployment's name, it shows how the cache is billed.
	Version string
}

// The tiers of service that cost half.
const (
	FlexTier  = "flex"
	BatchTier = "batch"
)

// Size returns the bytes of text that the model is sent, without the schema.
func (r Request) Size() (bytes int) {
	for _, m := range r.Messages {
		bytes += len(m.Content)
	}
	for _, text := range r.Embed {
		bytes += len(text)
	}
	return bytes
}

// Turns separates the system prompt from the turns, for the providers that take it apart.
func (r Request) Turns() (system string, turns []Message, err error) {
	var parts []string
	for turns = r.Messages; len(turns) > 0 && turns[0].Role == "system"; turns = turns[1:] {
		parts = append(parts, turns[0].Content)
	}
	if slices.ContainsFunc(turns, func(m Message) bool { return m.Role == "system" }) {
		err = fmt.Errorf("%s takes a system message only at the start of a conversation", r.Provider)
	}
	return strings.Join(parts, "\n\n"), turns, err
}

// Unsupported returns the error for a setting that a provider cannot obey. It
// is never dropped, since the journal would then claim that it was used.
func Unsupported(provider, setting, remedy string) error {
	return fmt.Errorf("%s %w %s; in params.yaml, %s", provider, ErrUnsupported, setting, remedy)
}

// ErrUnsupported matches the errors of Unsupported, for which nothing was sent.
var ErrUnsupported = errors.New("cannot obey")

// A Script is a study's account of how a simulated model answers one call. Its
// JSON form enters the call's key, so it must show all that Say depends on,
// with a version that is raised whenever Say changes.
type Script interface {
	// Say returns the text of the reply. The generator belongs to this call.
	Say(model string, random *rand.Rand) string
	// Botch returns a whole reply from which no value can be read.
	Botch(random *rand.Rand) string
	// FaultRate is the share of replies that are botched, cut off, refused or empty.
	FaultRate() float64
}

// An Ending says whether a reply is whole.
type Ending string

// The endings.
const (
	Complete Ending = "complete"
	CutOff   Ending = "cut-off"
	Refused  Ending = "refused"
	Invalid  Ending = "invalid" // the server itself says that the text is no answer
)

// A Reply is what a model sent back.
type Reply struct {
	Text      string          `json:"text"`
	Reasoning string          `json:"reasoning,omitempty"`
	Thought   bool            `json:"thought,omitempty"` // the server showed that the model reasoned, perhaps without text or count
	Ending    Ending          `json:"ending"`
	Finish    string          `json:"finish"` // the provider's own word
	Usage     Usage           `json:"usage"`
	Version   string          `json:"version,omitempty"` // the model version or digest that the server reported
	Tier      string          `json:"tier,omitempty"`    // FlexTier or BatchTier; empty for an ordinary call
	Tokens    []Token         `json:"tokens,omitempty"`  // if the request asked for Alternatives
	Body      json.RawMessage `json:"body,omitempty"`    // the server's whole response
}

// Usage counts tokens. Cached and CacheWritten are parts of Input, and Reasoning is part of Output.
type Usage struct {
	Input     int `json:"input"`
	Output    int `json:"output"`
	Cached    int `json:"cached,omitempty"`
	Reasoning int `json:"reasoning,omitempty"`
	// CacheWritten tokens went into the provider's cache, which can cost more than plain input.
	CacheWritten int `json:"cache_written,omitempty"`
}

// Transient is a failure that may pass if the call is made again. Every other
// error from a Provider stops its model.
type Transient struct {
	Err         error
	After       time.Duration // the wait that the server asked for, if any
	Unreachable bool          // no connection could be made
	Throttled   bool          // the server asked for fewer calls
	Unbilled    bool          // the server turned the call down, so it cannot have cost anything
}

func (e *Transient) Error() string { return e.Err.Error() }
func (e *Transient) Unwrap() error { return e.Err }
