package ask

import (
	"context"
	"fmt"
	"strings"
	"time"

	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
)

// A call is one attempt at a question, on its way to an outcome.
type call struct {
	model     params.Model
	record    *journal.Record
	script    llm.Script
	condition string
	read      func(llm.Reply) journal.Reading
}

// outcome replays a call, or makes and journals it.
func (t *Thread) outcome(c *call) (journal.Outcome, error) {
	s := t.session
	switch {
	case t.ctx.Err() != nil:
		return journal.Outcome{}, context.Cause(t.ctx)
	case s.rehearsal != nil:
		return s.rehearsal.outcome(s, c)
	case s.recorded == nil:
		err := c.simulate()
		return c.record.Outcome, err
	}
	made := false
	// Two jobs may share a call; it is still paid for once.
	shared, err, _ := s.inFlight.Do(c.record.Key, func() (any, error) {
		if outcome, found, err := s.replay(c); found {
			return outcome, err
		}
		made = true
		err := t.make(c)
		return c.record.Outcome, err
	})
	if err != nil {
		return journal.Outcome{}, err
	}
	outcome := shared.(journal.Outcome)
	if made {
		t.bar.Made(outcome.Reply.Usage.Input + outcome.Reply.Usage.Output)
	} else {
		t.bar.Replayed()
	}
	return outcome, nil
}

func (s *Session) replay(c *call) (outcome journal.Outcome, found bool, err error) {
	book := s.recorded
	if c.model.Simulated() {
		book = s.simulated
	}
	if outcome, found, err = book.Find(c.record.Key); !found || err != nil {
		return outcome, found, err
	}
	// Shards, or the machines whose journals were merged, cannot check each other as they run.
	if known := s.otherVersion(c.model, outcome.Reply); known != "" {
		return outcome, true, ofModel(c.model, fmt.Errorf("the journal holds replies of two versions, %q and %q, under the name %s; "+
			"move the files with one of them out of %s, so that they are not mixed",
			known, outcome.Reply.Version, c.model.ID(), s.Recorded))
	}
	if s.Reparse {
		outcome.Read = c.read(outcome.Reply)
	}
	return outcome, true, nil
}

// otherVersion returns the version that the journal began with, if a reply is of another.
func (s *Session) otherVersion(m params.Model, reply llm.Reply) string {
	if m.Simulated() || reply.Version == "" {
		return ""
	}
	if known := s.recorded.Version(m.Provider, m.Model); known != reply.Version {
		return known
	}
	return ""
}

func (t *Thread) make(c *call) error {
	switch {
	case t.replayOnly:
		return errNotRecorded
	case c.model.Simulated():
		if err := c.simulate(); err != nil {
			return err
		}
		return t.session.simulated.Append(c.record)
	case t.session.Offline:
		return ofModel(c.model, fmt.Errorf("the journal has no reply for step %s at %s, and the run is offline; "+
			"restore the prompts and parameters that it was recorded with, or allow calls", c.record.Step, c.record.At))
	}
	return t.send(c)
}

func (c *call) simulate() error {
	request := c.record.Request.Request
	request.Script = c.script
	reply, err := connect.Answer(context.Background(), sim.Provider{}, request)
	if err != nil {
		return ofModel(c.model, err)
	}
	at, latency := sim.Timing(*request.Seed, reply.Usage)
	c.answered(reply, at, latency)
	return nil
}

// answered completes the record. Reasoning that a server left in the text is moved
// out of it, so that it is neither read as the answer nor shown to other participants.
func (c *call) answered(reply llm.Reply, at time.Time, latency time.Duration) {
	answer, reasoning, closed := parse.SplitReasoning(reply.Text)
	reply.Text, reply.Reasoning = answer, strings.TrimSpace(reply.Reasoning+"\n"+reasoning)
	if !closed && reply.Ending == llm.Complete {
		reply.Ending = llm.CutOff
	}
	c.record.Outcome = journal.Outcome{Time: at, LatencyMS: latency.Milliseconds(), Reply: reply, Read: c.read(reply)}
}
