// Package backend answers calls. Each way of doing so is a Backend, and package
// ask composes them: Replay stands before Simulated, Live or Offline.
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
}

// Identify builds the request for the call's model, with its seed and key.
func (c *Call) Identify() error {
	m := c.Model
	c.Request.Request = llm.Request{Provider: m.Provider, Model: m.Model, Sampling: m.Sampling, Messages: c.Messages, Embed: c.Embed}
	if m.TakesSeed() {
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
