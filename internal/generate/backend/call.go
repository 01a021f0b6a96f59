package backend

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"trolley/internal/generate/provider"
	"trolley/internal/generate/settings"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
)

// A Call is one attempt at a question, as the protocol asks it.
type Call struct {
	Study      string
	At         journal.Coordinates
	Step       string
	Attempt    int
	MasterSeed int64
	Model      params.Model
	Condition  string

	Messages []llm.Message
	Embed    []string
	Schema   json.RawMessage
	Script   llm.Script
	Reader   func(llm.Reply) journal.Reading

	// Alternatives is that of llm.Request.
	Alternatives int
	// Restatable says that a restatement follows, if the reply does not state its answer.
	Restatable bool
	// Restates is the key of the call whose reply this one asks about. Its Step ends in RestateSuffix.
	Restates string
}

// RestateSuffix makes the step of a restatement from that of its question.
const RestateSuffix = "-restate"

// A Request is a call that is ready to be looked up or sent. Its Model has the Settings applied.
type Request struct {
	Call
	// Wish is what the call asked for, and Settings what the model is sent.
	// Both are empty for embeddings and simulated models, which are sent what was asked.
	Wish     settings.Wish
	Settings settings.Settings

	record journal.Record // without an outcome

	void          string // why its reply is never to be used, if that is known before
	noCacheSwitch bool   // the server rejects instructions on what to cache
	lastVersion   string // that the model has answered as
}

// A Result is a request with its reply, and what was read from that.
type Result struct {
	*Request
	journal.Outcome
	Made  bool    // the call was made now, and not replayed
	Spent float64 // dollars booked for the call in this run, also for tries that failed
}

// AwaitsRestatement reports whether the model is to be asked what this reply answered.
func (r Result) AwaitsRestatement() bool { return r.Restatable && r.Read.Unstated }

// hasFixedSettings reports whether the call is sent as it is asked, with no adaptation.
func (c Call) hasFixedSettings() bool { return c.Embed != nil || c.Model.Simulated() }

// asAsked returns the request of a call that has fixed settings.
func (c Call) asAsked() (*Request, error) { return identify(Request{Call: c}) }

// with returns the request that sends the call with some settings.
func (c Call) with(s settings.Settings) (*Request, error) {
	r := Request{Call: c, Wish: c.Model.Wish(), Settings: s}
	r.Model.Sampling = s.Sampling
	if !slices.Contains(r.Wish.Own, settings.TokenField) {
		r.Model.TokenField = s.TokenField
	}
	return identify(r)
}

// identify gives a new request its record, which has the seed and the key.
func identify(r Request) (*Request, error) {
	m := r.Model
	sent := journal.Request{Request: llm.Request{Provider: m.Provider, Model: m.Model, Sampling: m.Sampling, Messages: r.Messages, Embed: r.Embed}}
	sent.Alternatives = r.Alternatives
	if m.TakesSeed() && !r.Settings.Has(settings.Seed) {
		sent.Seed = new(r.seed())
	}
	if !slices.Contains(m.Omit, "schema") {
		sent.Schema = r.Schema
	}
	if m.Simulated() {
		script, err := json.Marshal(map[string]any{sim.Version: r.Script})
		if err != nil {
			return nil, err
		}
		sent.Script = script
	}
	r.record = journal.Record{Study: r.Study, At: r.At, Step: r.Step, Attempt: r.Attempt, Adapted: r.Settings.Adapted, Request: sent}
	return &r, r.record.Identify(r.MasterSeed)
}

// seed follows from the call's place in the design. It has 31 bits, which every provider takes.
func (c Call) seed() int32 {
	name := []string{c.Study, c.Step, strconv.Itoa(c.Attempt)}
	for _, key := range slices.Sorted(maps.Keys(c.At)) {
		name = append(name, key, c.At[key])
	}
	return int32(seed.Derive(c.MasterSeed, name...) >> 32)
}

// Key returns the key under which the journal keeps the request's reply.
func (r *Request) Key() string { return r.record.Key }

// Content returns what the model is asked.
func (r *Request) Content() llm.Request { return r.record.Request.Request }

// Answered returns the result of a new reply. Reasoning that a server left in the text is
// moved out of it, so that it is neither read as the answer nor shown to other participants.
func (r *Request) Answered(reply llm.Reply, at time.Time, latency time.Duration) Result {
	answer, reasoning, closed := parse.SplitReasoning(reply.Text)
	reply.Text = answer
	reply.Reasoning = strings.TrimSpace(reply.Reasoning + "\n" + reasoning)
	_, knownFinish := provider.EndingOf(reply.Finish)
	limit := r.Model.Sampling.MaxTokens
	if reply.Ending == llm.Complete && (!closed || !knownFinish && 0 < limit && limit <= reply.Usage.Output) {
		reply.Ending = llm.CutOff
	}
	outcome := journal.Outcome{Time: at, LatencyMS: latency.Milliseconds(), Reply: reply, Read: r.Reader(reply), Void: r.void}
	return Result{Request: r, Outcome: outcome, Made: true}
}
