package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"trolley/pipeline/llm"
)

// A Journal finds recorded calls and adds new ones. It is safe for concurrent use.
//
// Open copies each record's outcome to a scratch file, and memory holds only where it is.
type Journal struct {
	folder string

	mu       sync.Mutex
	index    map[string]entry
	versions map[string][]version // by provider/model
	setups   map[string][]Setup   // likewise
	scratch  *scratch
	segment  *segment
}

type entry struct {
	extent
	time int64
}

// Open indexes the journal in a folder. Nothing is written there before Ready or Append.
func Open(folder string, note func(string)) (*Journal, error) {
	copies, err := newScratch()
	if err != nil {
		return nil, err
	}
	j := &Journal{folder: folder, index: map[string]entry{}, versions: map[string][]version{}, setups: map[string][]Setup{}, scratch: copies}
	if err := scan(folder, note, j.remember); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// A heading is a record without its prompts.
type heading struct {
	Key     string
	Adapted []string
	Outcome
	Request requestHeading
}

type requestHeading struct {
	Provider, Model string
	Sampling        llm.Sampling
	Seed            *int32
}

// remember indexes an outcome, unless an earlier one has its key.
func (j *Journal) remember(r *heading) error {
	key, model, outcome := r.Key, r.Request.Provider+"/"+r.Request.Model, r.Outcome
	at := outcome.Time.UnixNano()
	if earlier, ok := j.index[key]; outcome.Void != "" || ok && earlier.time <= at {
		return nil
	}
	j.rememberVersion(model, version{outcome.Reply.Version, at})
	if r.Request.Provider != "sim" {
		j.rememberSetup(model, r)
	}
	outcome.Reply.Body = nil
	data, err := json.Marshal(outcome)
	if err != nil {
		return err
	}
	copied, err := j.scratch.add(data)
	if err != nil {
		return err
	}
	j.index[key] = entry{copied, at}
	return nil
}

// Find returns the outcome recorded for a key, without the server's raw body.
func (j *Journal) Find(key string) (outcome Outcome, found bool, err error) {
	j.mu.Lock()
	e, found := j.index[key]
	j.mu.Unlock()
	if !found {
		return outcome, false, nil
	}
	data, err := j.scratch.read(e.extent)
	if err == nil {
		err = json.Unmarshal(data, &outcome)
	}
	return outcome, true, err
}

// Keys returns the keys for which Find has an outcome, in no order.
func (j *Journal) Keys() iter.Seq[string] {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Values(slices.Collect(maps.Keys(j.index)))
}

// Read returns the whole record that Find answers from. It is an error if there is none.
func (j *Journal) Read(key string) (*Record, error) {
	found, err := Select(func(other string) bool { return other == key }, j.folder)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	record, _, err := found.Record(key)
	if err == nil && record.Void != "" {
		return nil, errors.New("the journal has no call " + key)
	}
	return record, err
}

// Without reuse, lines would be most of a run's garbage.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Append writes a record. Once it returns, killing the process cannot lose it.
func (j *Journal) Append(r *Record) error {
	line := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(line)
	line.Reset()
	if err := encode(line, r); err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.ready(); err != nil {
		return err
	}
	if err := j.segment.append(line.Bytes()); err != nil {
		return cannotWrite(err)
	}
	q := r.Request
	return j.remember(&heading{r.Key, r.Adapted, r.Outcome, requestHeading{q.Provider, q.Model, q.Sampling, q.Seed}})
}

// Ready returns an error if it is known that Append would fail, so that no
// reply is bought that cannot be kept.
func (j *Journal) Ready() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ready()
}

func (j *Journal) ready() (err error) {
	if j.segment == nil {
		j.segment, err = newSegment(j.folder)
	} else {
		err = j.segment.err()
	}
	return cannotWrite(err)
}

func cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write the journal (%w); free some space or correct the folder's permissions, and the same command goes on from here", err)
}

// Close compresses what this process appended.
func (j *Journal) Close() error {
	j.scratch.remove()
	if j.segment == nil {
		return nil
	}
	return cannotWrite(j.segment.close())
}
