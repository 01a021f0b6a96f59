package journal

import (
	"encoding/json"
	"time"

	"trolley/pipeline/llm"
)

// An entry is what an index holds of a record. The names of its fields, and the
// JSON of a kind, are stored: a change to either needs a new indexMark.
type entry struct {
	Key      string
	Time     int64
	Void     bool
	Reasoned bool   // the reply has reasoning, which its answer lacks
	Kind     string // a kind as JSON, since gob cannot tell a temperature of 0 from none

	Step                              string
	Attempt                           int
	Usage                             llm.Usage
	ReplyBytes, PromptBytes, Messages int
}

// A kind is what many records have in common.
type kind struct {
	Provider, Model, Version string
	Setup                    Setup
}

// describe returns a record's entry, and its answer: the JSON of what FindAnswer returns.
func describe(r *Record) (e entry, answer []byte, err error) {
	request, reply := r.Request, r.Reply
	filtered := reply.Ending == llm.Refused && reply.Usage.Output == 0
	setup := Setup{Sampling: request.Sampling, Seeded: request.Seed != nil, Adapted: r.Adapted, Answered: !filtered}
	shared, err := json.Marshal(kind{request.Provider, request.Model, reply.Version, setup})
	if err != nil {
		return e, nil, err
	}
	e = entry{
		Key: r.Key, Time: r.Time.UnixNano(), Void: r.Void != "", Reasoned: reply.Reasoning != "", Kind: string(shared),
		Step: r.Step, Attempt: r.Attempt, Usage: reply.Usage,
		ReplyBytes: len(reply.Text), PromptBytes: request.Size(), Messages: len(request.Messages),
	}
	outcome := r.Outcome
	outcome.Reply.Thought = reply.Thought || e.Reasoned
	outcome.Reply.Reasoning = ""
	outcome.Reply.Body = nil
	answer, err = json.Marshal(outcome)
	return e, answer, err
}

// kinds decodes each kind once.
type kinds map[string]*kind

func (known kinds) of(e entry) (*kind, error) {
	if known[e.Kind] == nil {
		k := new(kind)
		if err := json.Unmarshal([]byte(e.Kind), k); err != nil {
			return nil, err
		}
		known[e.Kind] = k
	}
	return known[e.Kind], nil
}

// A Summary is a record with the sizes of its texts in their place.
type Summary struct {
	Key             string
	Void            bool
	Provider, Model string
	Sampling        llm.Sampling
	Step            string
	Attempt         int
	Time            time.Time
	Usage           llm.Usage
	Messages        int
	PromptBytes     int    // as llm.Request.Size counts them
	ReplyBytes      int    // without reasoning
	Segment         string // the file that holds the record
}

// Summarise is a Scan that reads the indexes of closed segments, and none of their records.
func Summarise(folder string, visit func(Summary)) error {
	known := kinds{}
	summarise := func(file string, e entry) error {
		k, err := known.of(e)
		if err != nil {
			return err
		}
		visit(Summary{
			Key: e.Key, Void: e.Void, Provider: k.Provider, Model: k.Model, Sampling: k.Setup.Sampling, Step: e.Step, Attempt: e.Attempt,
			Time: time.Unix(0, e.Time), Usage: e.Usage, Messages: e.Messages, PromptBytes: e.PromptBytes, ReplyBytes: e.ReplyBytes,
			Segment: file,
		})
		return nil
	}
	return eachSegment(folder, ignore, func(file string) error {
		index := readIndex(file)
		if index == nil {
			return eachDescribed(file, ignore, func(_ line, e entry, _ []byte) error { return summarise(file, e) })
		}
		for _, f := range index.Frames {
			for _, e := range f.Entries {
				if err := summarise(file, e); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
