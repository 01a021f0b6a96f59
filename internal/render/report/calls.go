package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/render/report/pages"
	"trolley/pipeline/guide"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
)

const callsInPiece = 200

// A linePool holds each line of a piece's texts once. A prompt repeats the conversation so far, so most lines come again.
type linePool struct {
	lines  []string
	places map[string]int
}

// add returns the places of a text's lines.
func (p *linePool) add(text string) []int {
	places := []int{}
	for line := range strings.SplitSeq(text, "\n") {
		place, known := p.places[line]
		if !known {
			line = strings.Clone(line) // or it would keep its whole message in memory
			place = len(p.lines)
			p.places[line] = place
			p.lines = append(p.lines, line)
		}
		places = append(places, place)
	}
	return places
}

// A storedCall is a call as transcripts.js reads it. Its texts are places in the piece's pool.
type storedCall struct {
	guide.Turn
	Key     string `json:"key"`
	Model   string `json:"model"`
	Attempt int    `json:"attempt"`
	Outcome string `json:"outcome"`
	Cause   string `json:"cause,omitempty"`
	Tokens  [2]int `json:"tokens"`
	// Simulated is set only in a study that has other calls too.
	Simulated bool `json:"simulated,omitempty"`

	// These come from the journal, which may lack the call.
	Sent  []storedMessage `json:"sent,omitempty"`
	Reply []int           `json:"reply,omitempty"`
	// Unescaped has the texts of a reply in JSON as the page shows them, where they are written with escapes.
	Unescaped []int  `json:"unescaped,omitempty"`
	Value     []int  `json:"value,omitempty"` // JSON
	Detail    string `json:"detail,omitempty"`
	Folded    string `json:"folded,omitempty"` // what the call has in the piece that loads on demand
}

type storedMessage struct {
	Role  string `json:"role"`
	Lines []int  `json:"lines"`
}

// putConversations writes the list of conversations, and the calls in the order of their table.
func (k packer) putConversations() error {
	if !k.keeps("conversations", "") {
		if err := k.put("conversations", append([]conversation{}, k.talks.all...)); err != nil {
			return err
		}
	}
	// The pieces that share an index are written together.
	stale := slices.DeleteFunc(slices.Collect(slices.Chunk(divide(len(k.talks.calls), callsInPiece), piecesInIndex)), k.keepsCalls)
	if len(stale) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	for _, s := range slices.Concat(stale...) {
		for _, call := range k.talks.calls[s.first:s.end] {
			wanted[call.Call] = true
		}
	}
	found, err := journal.Select(func(key string) bool { return wanted[key] }, k.Journals...)
	if err != nil {
		return err
	}
	defer found.Close()
	for _, spans := range stale {
		filters := make([]filter, len(spans))
		err := eachSpan(spans, func(s span) error {
			lines, err := k.putCalls(s, found)
			filters[s.number%piecesInIndex] = filterOf(lines)
			return err
		})
		if err != nil {
			return err
		}
		k.write(k.file(indexName(spans[0])), pages.Piece(encodeIndex(filters)))
	}
	return nil
}

func (k packer) keepsCalls(spans []span) bool {
	return k.keeps(indexName(spans[0]), "") && lo.EveryBy(spans, func(s span) bool {
		return k.keeps(fmt.Sprint("calls/", s.number), "") && k.keeps(fmt.Sprint("folded/", s.number), "")
	})
}

// putCalls keeps reasoning and vectors apart, since they are most of the bytes and are seldom opened.
// It returns the lines that a search reads.
func (k packer) putCalls(s span, found *journal.Selection) ([]string, error) {
	pool := linePool{lines: []string{}, places: map[string]int{}}
	calls, folded := make([]storedCall, s.end-s.first), make([]string, s.end-s.first)
	for i := range calls {
		place := s.first + i
		row, call := k.talks.calls[place], &calls[i]
		*call = storedCall{
			Turn: k.talks.turns[place], Key: row.Call, Model: row.Model, Attempt: row.Attempt,
			Outcome: k.talks.outcome(place), Cause: row.Cause, Tokens: [2]int{row.InputTokens, row.OutputTokens},
			Simulated: row.Source == lineage.Simulated && k.talks.hasRealCalls,
		}
		line, err := found.Line(row.Call)
		if err != nil {
			return nil, err
		} else if line == nil {
			continue
		}
		var record struct {
			Reply   llm.Reply
			Read    journal.Reading
			Request struct {
				Messages []llm.Message
				Embed    []string
			}
		}
		if err := json.Unmarshal(line, &record); err != nil {
			return nil, fmt.Errorf("call %s: %w", row.Call, err)
		}
		for _, message := range record.Request.Messages {
			call.Sent = append(call.Sent, storedMessage{message.Role, pool.add(message.Content)})
		}
		for _, text := range record.Request.Embed {
			call.Sent = append(call.Sent, storedMessage{"to embed", pool.add(text)})
		}
		if len(record.Request.Embed) > 0 {
			call.Folded, folded[i] = "Vectors", record.Reply.Text
			call.Reply = pool.add("")
			continue
		}
		if folded[i] = record.Reply.Reasoning; folded[i] != "" {
			call.Folded = "Reasoning"
		}
		call.Reply = pool.add(record.Reply.Text)
		for _, text := range unescaped(record.Reply.Text) {
			call.Unescaped = append(call.Unescaped, pool.add(text)...)
		}
		// A reply that was read anew, under other rules, may have another fate than the journal gives it.
		if record.Read.Cause == row.Cause {
			call.Detail = record.Read.Detail
			call.Value = pool.add(cmp.Or(string(record.Read.Value), "null"))
		}
	}
	return pool.lines, errors.Join(
		k.put(fmt.Sprint("calls/", s.number), map[string]any{"lines": pool.lines, "calls": calls}),
		k.put(fmt.Sprint("folded/", s.number), folded))
}
