// Package backend answers calls. Each way of doing so is a Backend, and package
// ask composes them. A real model's call passes Fitted, FirstAlone, Replay and Live,
// and in a run with batches Batched before Live.
package backend

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"trolley/internal/settings"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
)

// A Backend answers calls. An error means that there is no reply; a reply that
// cannot be used is an Outcome like any other.
type Backend interface {
	Answer(ctx context.Context, c *Call) (Outcome, error)
}

// An Outcome is a call's reply, and what was read from it.
type Outcome struct {
	journal.Outcome
	Made bool // the call was made now, and not replayed
}

// A Call is one attempt at a question.
type Call struct {
	// Record holds the call's place in the design. Identify adds the request and the key.
	journal.Record
	MasterSeed int64
	Model      params.Model
	Condition  string

	Messages []llm.Message
	Embed    []string
	Schema   json.RawMessage
	Script   llm.Script
	Reader   func(llm.Reply) journal.Reading

	// Wish is what was asked of a real model, and Settings what it is sent. Fitted sets both.
	Wish     settings.Wish
	Settings settings.Settings
	Spent    float64 // dollars booked for the call in this run, with its retries

	search *settings.Search // set while the call tries settings out
}

// use puts settings in force for the call.
func (c *Call) use(s settings.Settings) {
	c.Settings = s
	c.Adapted = s.Adapted
	c.Model.Sampling = s.Sampling
	if !slices.Contains(c.Wish.Own, settings.TokenField) {
		c.Model.TokenField = s.TokenField
	}
}

// Identify builds the request for the call's model, with its seed and key.
func (c *Call) Identify() error {
	m := c.Model
	c.Request.Request = llm.Request{Provider: m.Provider, Model: m.Model, Sampling: m.Sampling, Messages: c.Messages, Embed: c.Embed}
	if m.TakesSeed() && !c.Settings.Has(settings.Seed) {
		name := []string{c.Study, c.Step, strconv.Itoa(c.Attempt)}
		for _, key := range slices.Sorted(maps.Keys(c.At)) {
			name = append(name, key, c.At[key])
		}
		// 31 bits, which every provider takes.
		c.Request.Seed = new(int32(seed.Derive(c.MasterSeed, name...) >> 32))
	}
	if !slices.Contains(m.Omit, "schema") {
		c.Request.Schema = c.Schema
	}
	if m.Simulated() {
		script, err := json.Marshal(map[string]any{sim.Version: c.Script})
		if err != nil {
			return err
		}
		c.Request.Script = script
	}
	return c.Record.Identify(c.MasterSeed)
}

// Answered completes the record. Reasoning that a server left in the text is moved
// out of it, so that it is neither read as the answer nor shown to other participants.
func (c *Call) Answered(reply llm.Reply, at time.Time, latency time.Duration) Outcome {
	answer, reasoning, closed := parse.SplitReasoning(reply.Text)
	reply.Text = answer
	reply.Reasoning = strings.TrimSpace(reply.Reasoning + "\n" + reasoning)
	if !closed && reply.Ending == llm.Complete {
		reply.Ending = llm.CutOff
	}
	c.Outcome = journal.Outcome{Time: at, LatencyMS: latency.Milliseconds(), Reply: reply, Read: c.Reader(reply)}
	return Outcome{c.Outcome, true}
}

func ofModel(m params.Model, err error) error { return fmt.Errorf("model %s: %w", m.Name, err) }

// Observed tells Observe of every call that Next has dealt with. If that failed, the outcome is nil.
type Observed struct {
	Next    Backend
	Observe func(*Call, *Outcome)
}

// Answer implements Backend.
func (o Observed) Answer(ctx context.Context, c *Call) (Outcome, error) {
	outcome, err := o.Next.Answer(ctx, c)
	if err != nil {
		o.Observe(c, nil)
	} else {
		o.Observe(c, &outcome)
	}
	return outcome, err
}
