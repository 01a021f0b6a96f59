package ask

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/seed"
)

// Rehearse opens a session that makes no call and writes nothing. It replays what
// the journal holds, has the study's simulated scripts stand in for the rest, and
// counts. So a protocol with any number of steps is planned by running it.
func Rehearse(config Config) (*Session, error) {
	s, err := Open(config)
	if err != nil {
		return nil, err
	}
	s.rehearsal = &rehearsal{cells: map[cellID]*cell{}, accounts: map[string]*account{}, dimensions: map[string]int{}}
	return s, nil
}

// A rehearsal runs one job at a time, so that its counts are the same every time.
type rehearsal struct {
	accounts   map[string]*account // by model name
	order      []*account
	cells      map[cellID]*cell
	strata     []*stratum
	marks      []mark
	dimensions map[string]int // of each model's recorded embeddings
	steps      int            // with calls still to make

	job      *tally // of the job that is running
	standIns int
}

// A mark in the prose of a stand-in shows where later prompts quote it, and so will
// be as much longer as the real reply is. It is a character for private use.
type mark struct {
	cell  *cell
	share float64 // of the reply that this piece of prose is
}

const (
	firstMark, mostMarks = 0xF0000, 0xFFFD
	markLead             = 0xF3 // the first byte of every mark
)

func (r *rehearsal) run(b *batch, threads []Thread) error {
	type kind struct {
		model, condition, role string
		questions              int
	}
	strata, before := map[kind]*stratum{}, r.standIns
	for i := range threads {
		t := &threads[i]
		t.batch, r.job = b, &tally{}
		if err := t.job.Run(t); b.ctx.Err() != nil {
			return context.Cause(b.ctx)
		} else if err != nil {
			return err
		}
		k := kind{t.job.Model.Name, t.job.Condition, t.job.Role, t.job.Questions}
		if strata[k] == nil {
			strata[k] = &stratum{}
			r.strata = append(r.strata, strata[k])
		}
		strata[k].add(r.job, t.asked, t.job.Questions)
		t.calls = nil
	}
	if r.standIns > before {
		r.steps++
	}
	return nil
}

func (r *rehearsal) outcome(s *Session, c *call) (journal.Outcome, error) {
	cell, request := r.cellOf(c), c.record.Request.Request
	outcome, found, err := s.replay(c)
	switch {
	case err != nil:
		return outcome, err
	case found:
		cell.account.recorded++
		if !c.model.Simulated() {
			r.job.spent(cell, outcome.Reply.Usage)
			cell.replayed.add(c.record.Attempt, outcome.Reply)
		}
		if request.Embed != nil && r.dimensions[c.model.ID()] == 0 {
			first, _, _ := strings.Cut(outcome.Reply.Text, "]")
			r.dimensions[c.model.ID()] = strings.Count(first, ",") + 1
		}
		return outcome, nil
	}
	r.standIns++
	if c.model.Simulated() {
		err := c.simulate()
		cell.account.simulated.add(amountOf(c.record.Reply.Usage), 1)
		return c.record.Outcome, err
	}
	r.expect(cell, request)
	c.answered(llm.Reply{Text: r.standIn(c), Ending: llm.Complete}, time.Time{}, 0)
	outcome = c.record.Outcome
	if request.Embed == nil {
		cell.standInBytes.add(float64(len(outcome.Reply.Text)))
		outcome.Reply.Text = r.marker(cell, 1) + outcome.Reply.Text
		outcome.Read.Value = r.markProse(cell, outcome.Read.Value, request.Schema)
	}
	return outcome, nil
}

// expect notes a call that is still to be made.
func (r *rehearsal) expect(cell *cell, request llm.Request) {
	p := r.job.pending.of(cell)
	p.calls = p.calls + 1
	p.bytes = p.bytes + promptSize(request)
	p.schemaBytes = p.schemaBytes + float64(len(request.Schema))
	for _, m := range request.Messages {
		for rest := m.Content; ; {
			at := strings.IndexByte(rest, markLead)
			if at < 0 {
				break
			}
			char, width := utf8.DecodeRuneInString(rest[at:])
			if i := int(char - firstMark); i >= 0 && i < len(r.marks) {
				*p.quoted.of(r.marks[i].cell) += r.marks[i].share
				p.bytes -= float64(width)
			}
			rest = rest[at+width:]
		}
	}
}

func (r *rehearsal) standIn(c *call) string {
	random := seed.Stream(0, c.record.Key)
	if texts := c.record.Request.Embed; texts != nil {
		// They are compared with recorded vectors, whose length they must have.
		vectors := make([][]int, len(texts))
		for i := range vectors {
			for range max(r.dimensions[c.model.ID()], 1) {
				vectors[i] = append(vectors[i], 5+random.IntN(5))
			}
		}
		text, _ := json.Marshal(vectors) // numbers cannot fail
		return string(text)
	}
	if c.script == nil {
		return ""
	}
	return c.script.Say(c.model.Model, random)
}

func (r *rehearsal) marker(of *cell, pieces int) string {
	if of.markers[pieces] == "" && len(r.marks) < mostMarks {
		of.markers[pieces] = string(rune(firstMark + len(r.marks)))
		r.marks = append(r.marks, mark{of, 1 / float64(pieces)})
	}
	return of.markers[pieces]
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// markProse marks the sentences in what was read, but no key and no label.
func (r *rehearsal) markProse(of *cell, value, schema json.RawMessage) json.RawMessage {
	isProse := func(text []byte) bool {
		return schema == nil && len(text) == len(value) ||
			text[len(text)-1] != ':' && bytes.Count(text, []byte(" ")) >= 3 && !bytes.Contains(schema, text)
	}
	pieces := 0
	for _, text := range jsonString.FindAll(value, -1) {
		if isProse(text) {
			pieces++
		}
	}
	return jsonString.ReplaceAllFunc(value, func(text []byte) []byte {
		if !isProse(text) || bytes.Count(text, []byte(" ")) == 0 {
			return text
		}
		return append([]byte(`"`+r.marker(of, pieces)), text[1:]...)
	})
}
