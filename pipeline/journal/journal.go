package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// A Journal finds recorded calls and adds new ones. It is safe for concurrent use.
//
// Open copies each record's answer to a scratch file, and memory holds only where it is.
type Journal struct {
	folder string
	fullAt int64 // bytes in a segment

	mu       sync.Mutex
	index    map[string]usable
	rivals   map[keyAndVersion]usable // those that lost their key to a reply of another version
	voids    map[string]usable        // the latest void record of each key
	kinds    kinds
	earliest map[*kind]int64
	versions map[string][]version // by provider/model
	setups   map[string][]Setup   // likewise
	scratch  *scratch
	segment  *segment

	closing    sync.WaitGroup // the full segment that is being compressed
	closeError error          // guarded by closing

	reading    sync.Mutex
	selections map[string]*Selection // of the segments that Read has needed
}

// A usable record is the one that counts for its key.
type usable struct {
	answer   extent
	time     int64
	reasoned bool
	version  string
	segment  string // its path when it was last seen
}

// Open indexes the journal in a folder. Nothing is written there before Ready or Append.
func Open(folder string, note func(string)) (*Journal, error) {
	copies, err := newScratch()
	if err != nil {
		return nil, err
	}
	j := &Journal{
		folder: folder, fullAt: segmentBytes, scratch: copies, index: map[string]usable{}, kinds: kinds{}, earliest: map[*kind]int64{},
		versions: map[string][]version{}, setups: map[string][]Setup{}, selections: map[string]*Selection{},
		rivals: map[keyAndVersion]usable{}, voids: map[string]usable{},
	}
	if err := eachSegment(folder, note, func(file string) error { return j.load(file, note) }); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// load reads a segment's index, or failing that its records.
func (j *Journal) load(file string, note func(string)) error {
	err := eachFrame(file, func(r *frameReader, f frame, _ int) error {
		answers, err := r.answers(f)
		if err != nil {
			return err
		}
		at, err := j.scratch.add(r.plain)
		for i := 0; i < len(answers) && err == nil; i++ {
			at.length = len(answers[i])
			err = j.remember(file, f.Entries[i], at)
			at.offset += int64(at.length + len("\n"))
		}
		return err
	})
	if !errors.Is(err, errIndex) {
		return err
	}
	return eachDescribed(file, note, func(_ line, e entry, answer []byte) error {
		at, err := j.scratch.add(answer)
		if err != nil {
			return err
		}
		return j.remember(file, e, at)
	})
}

// remember indexes a record. Of two with the same key that are not void, the earlier counts.
func (j *Journal) remember(file string, e entry, answer extent) error {
	if e.Void {
		if e.Time >= j.voids[e.Key].time {
			j.voids[e.Key] = usable{answer: answer, time: e.Time}
		}
		return nil
	}
	k, err := j.kinds.of(e)
	if err != nil {
		return err
	}
	counting := usable{answer, e.Time, e.Reasoned, k.Version, file}
	if other, taken := j.index[e.Key]; taken {
		if other.time <= counting.time {
			counting, other = other, counting
		}
		j.rememberRival(e.Key, counting, other)
	}
	j.index[e.Key] = counting
	if first, ok := j.earliest[k]; ok && first <= e.Time {
		return nil
	}
	j.earliest[k] = e.Time
	model := k.Provider + "/" + k.Model
	j.rememberVersion(model, version{k.Version, e.Time})
	if k.Provider != "sim" {
		setup := k.Setup
		setup.time = e.Time
		j.rememberSetup(model, setup)
	}
	return nil
}

func (j *Journal) lookUp(key string) (usable, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	u, found := j.index[key]
	return u, found
}

// Find returns the outcome recorded for a key, without the server's raw body.
func (j *Journal) Find(key string) (outcome Outcome, found bool, err error) {
	if u, _ := j.lookUp(key); !u.reasoned {
		return j.FindAnswer(key)
	}
	r, err := j.Read(key)
	if err != nil {
		return outcome, true, err
	}
	r.Reply.Body = nil
	return r.Outcome, true, nil
}

// FindAnswer is Find without the reply's reasoning, and much faster where there
// is some. Reply.Thought then says so.
func (j *Journal) FindAnswer(key string) (outcome Outcome, found bool, err error) {
	u, found := j.lookUp(key)
	if !found {
		return outcome, false, nil
	}
	outcome, err = j.answerOf(u)
	return outcome, true, err
}

// FindVoid is FindAnswer for the latest reply to a call that was kept and not used.
func (j *Journal) FindVoid(key string) (outcome Outcome, found bool, err error) {
	j.mu.Lock()
	u, found := j.voids[key]
	j.mu.Unlock()
	if found {
		outcome, err = j.answerOf(u)
	}
	return outcome, found, err
}

func (j *Journal) answerOf(u usable) (outcome Outcome, err error) {
	data, err := j.scratch.read(u.answer)
	if err == nil {
		err = json.Unmarshal(data, &outcome)
	}
	return outcome, err
}

// Read returns the whole record that Find answers from. It is an error if there is none.
// The first record from a segment costs reading all of that, and the others little.
func (j *Journal) Read(key string) (*Record, error) {
	u, found := j.lookUp(key)
	if !found {
		return nil, noCall(key)
	}
	return j.recordOf(key, u)
}

func (j *Journal) recordOf(key string, u usable) (*Record, error) {
	j.reading.Lock()
	defer j.reading.Unlock()
	s := j.selections[u.segment]
	if s == nil {
		var err error
		if s, err = newSelection(); err != nil {
			return nil, err
		}
		j.selections[u.segment] = s
	}
	if r, _, err := s.Record(key); err == nil && r.Void == "" {
		return r, nil
	}
	// This is the first look at the segment, or it has grown since the last.
	isNew := func(other string) bool {
		_, seen := s.index[other]
		return !seen || other == key
	}
	if err := follow(u.segment, func(file string) error { return s.addFrom(file, isNew) }); err != nil {
		return nil, err
	}
	r, _, err := s.Record(key)
	return r, err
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
	e, answer, err := describe(r)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if err := j.ready(); err != nil {
		return err
	}
	s := j.segment
	if err := s.append(line.Bytes()); err != nil {
		return cannotWrite(err)
	}
	at, err := j.scratch.add(answer)
	if err != nil {
		s.remember(err) // without this answer it cannot be indexed, and stays plain
		return err
	}
	s.written = append(s.written, written{e, at})
	if s.size >= j.fullAt {
		j.turnOver()
	}
	return j.remember(s.file.Name(), e, at)
}

// turnOver starts a new segment, and closes the full one in the background. If no
// new one can be made, the full one goes on taking the replies that are on their way.
func (j *Journal) turnOver() {
	next, err := newSegment(j.folder)
	if err != nil {
		return
	}
	full := j.segment
	j.segment = next
	j.closing.Wait()
	j.closing.Go(func() { j.closeError = cmp.Or(j.closeError, full.close(j.scratch)) })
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
	defer j.scratch.remove()
	for _, s := range j.selections {
		s.Close()
	}
	j.closing.Wait()
	last := j.segment
	if last == nil {
		return nil
	}
	j.segment = nil
	return cannotWrite(cmp.Or(last.close(j.scratch), j.closeError))
}
