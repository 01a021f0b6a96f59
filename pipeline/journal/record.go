// Package journal keeps every model call, so that none is paid for twice and
// each number can be traced to a reply.
//
// A journal is a folder of segments in JSON Lines. Each process appends to a
// segment of its own, and closes it when it is full or the run ends: it is then
// compressed with zstd, and indexed. No record is ever edited, so journals merge
// by copying files.
package journal

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/workspace"
)

// Format is the version of the records that this program writes.
const Format = 1

// Coordinates place a call in a study's design: item, repetition, seat and so on.
type Coordinates map[string]string

// String gives "item=a rep=1".
func (at Coordinates) String() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(at)) {
		parts = append(parts, name+"="+at[name])
	}
	return strings.Join(parts, " ")
}

// A Record is one call.
type Record struct {
	Key     string      `json:"key"`
	Study   string      `json:"study"`
	At      Coordinates `json:"at"`
	Step    string      `json:"step"`
	Attempt int         `json:"attempt"`
	// Adapted names the settings that were changed to fit the model. It is empty if none was, and
	// nil for simulated calls, embeddings, and the records of a release that adapted nothing.
	Adapted []string `json:"adapted,omitzero"`
	Outcome
	Request Request `json:"request,omitzero"`

	// Identify keeps the request's JSON, which is most of a line, for encode.
	requestJSON []byte
}

// A Request is an llm.Request as it is stored.
type Request struct {
	llm.Request
	Script json.RawMessage `json:"script,omitempty"`
}

// An Outcome is the part of a record that replay needs.
type Outcome struct {
	Time      time.Time `json:"time"`
	LatencyMS int64     `json:"latency_ms"`
	Reply     llm.Reply `json:"reply"`
	Read      Reading   `json:"read"`
	// Void says why a reply is kept but never used.
	Void string `json:"void,omitempty"`
}

// A Reading is what was read from a reply, or why nothing was.
type Reading struct {
	Value  json.RawMessage `json:"value,omitempty"`
	Cause  string          `json:"cause,omitempty"`
	Detail string          `json:"detail,omitempty"`
	// Chances are the probabilities of the options, if the request asked for alternatives.
	Chances []float64 `json:"chances,omitempty"`
	// Rules names the parameters that the reply was read under. It is empty for the defaults.
	Rules string `json:"rules,omitempty"`
	// Unstated says that the model may be asked what this reply answered. Releases that never asked did not set it.
	Unstated bool `json:"unstated,omitempty"`
}

// Identify sets the record's key: a hash of all that makes this call the call
// it is. Recorded runs are found by it, so it must never change.
func (r *Record) Identify(masterSeed int64) error {
	// The hash is of a JSON array of these and the request, and a line end.
	head, err := json.Marshal([]any{masterSeed, r.Study, r.At, r.Step, r.Attempt})
	if err == nil {
		r.requestJSON, err = json.Marshal(r.Request)
	}
	if err != nil {
		return err
	}
	sum := sha256.New()
	head[len(head)-1] = ','
	sum.Write(head)
	sum.Write(r.requestJSON)
	sum.Write([]byte("]\n"))
	r.Key = hex.EncodeToString(sum.Sum(nil)[:16])
	return nil
}

// A line is {"format":1,"sum":"…", and then the record's fields. The checksum
// covers those as written, so a damaged line shows without parsing it.
var linePrefix = fmt.Appendf(nil, `{"format":%d,"sum":"`, Format)

const sumLength = 16

func checksum(fields []byte) []byte {
	sum := sha256.Sum256(fields)
	return hex.AppendEncode(nil, sum[:sumLength/2])
}

// encode writes a record's line to an empty buffer.
func encode(line *bytes.Buffer, r *Record) error {
	// The record's opening brace lands where the comma after the checksum belongs.
	line.Write(linePrefix)
	line.WriteString(strings.Repeat("0", sumLength) + `"`)
	brace := line.Len()
	encoder := json.NewEncoder(line)
	encoder.SetEscapeHTML(false)
	// The key's JSON escapes <, > and &, which would make a line harder to search.
	record, reuse := *r, r.requestJSON != nil && !bytes.Contains(r.requestJSON, []byte(`\u00`))
	if reuse {
		record.Request = Request{}
	}
	if err := encoder.Encode(&record); err != nil {
		return err
	}
	if reuse {
		line.Truncate(line.Len() - len("}\n"))
		line.WriteString(`,"request":`)
		line.Write(r.requestJSON)
		line.WriteString("}\n")
	}
	data := line.Bytes()
	data[brace] = ','
	copy(data[len(linePrefix):], checksum(data[brace+1:len(data)-1]))
	return nil
}

func decode(line []byte, record any) error {
	if err := check(line); err != nil {
		return err
	}
	return json.Unmarshal(line, record)
}

// check returns an error unless a line is a whole record of this format.
// A record of a newer format is not damage, and never counts as a torn line.
func check(line []byte) error {
	rest, current := bytes.CutPrefix(line, linePrefix)
	if !current {
		var header struct{ Format int }
		if json.Unmarshal(line, &header) == nil && header.Format > Format {
			return workspace.ErrNewer
		}
		return errors.New("this line is not a journal record")
	}
	if len(rest) < sumLength+2 || !bytes.Equal(rest[:sumLength], checksum(rest[sumLength+2:])) {
		return errors.New("this record does not match its checksum")
	}
	return nil
}
