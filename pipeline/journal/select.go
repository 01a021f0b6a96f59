package journal

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/klauspost/compress/s2"
)

// A Selection holds some records as they were written. It is for reading many
// calls fast: a record is decoded only when asked for.
type Selection struct {
	scratch *scratch // each line is compressed by itself
	index   map[string]selected
	buffer  []byte
}

type selected struct {
	Place
	extent
}

// Select copies the records that replay would use for the wanted keys. It passes
// over a line that is not whole; Scan is what reports that.
func Select(wanted func(key string) bool, folders ...string) (*Selection, error) {
	s, err := newSelection()
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if err := eachSegment(folder, ignore, func(file string) error { return s.addFrom(file, wanted) }); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func newSelection() (*Selection, error) {
	copies, err := newScratch()
	return &Selection{scratch: copies, index: map[string]selected{}}, err
}

// addFrom reads only the frames with wanted records, if the segment has an index.
func (s *Selection) addFrom(file string, wanted func(key string) bool) error {
	err := eachFrame(file, func(r *frameReader, f frame, firstLine int) error {
		if !slices.ContainsFunc(f.Entries, func(e entry) bool { return wanted(e.Key) }) {
			return nil
		}
		records, err := r.records(f)
		for i, text := range records {
			if key := keyOf(text); wanted(key) {
				if err := s.add(key, line{Place: Place{file, firstLine + i}, text: text}); err != nil {
					return err
				}
			}
		}
		return err
	})
	if !errors.Is(err, errIndex) {
		return err
	}
	return eachLine(file, func(l line) error {
		if key := keyOf(l.text); key != "" && wanted(key) && check(l.text) == nil {
			return s.add(key, l)
		}
		return nil
	})
}

func keyOf(line []byte) string {
	_, rest, _ := bytes.Cut(line, []byte(`","key":"`))
	key, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(key)
}

func (s *Selection) add(key string, l line) error {
	if _, seen := s.index[key]; seen {
		var next Record
		held, _, err := s.Record(key)
		if err := cmp.Or(err, decode(l.text, &next)); err != nil {
			return err
		}
		if next.Void != "" || held.Void == "" && !next.Time.Before(held.Time) {
			return nil
		}
	}
	s.buffer = s2.Encode(s.buffer[:cap(s.buffer)], l.text)
	at, err := s.scratch.add(s.buffer)
	s.index[key] = selected{l.Place, at}
	return err
}

// Keys returns the keys that were found, in no order.
func (s *Selection) Keys() []string { return slices.Collect(maps.Keys(s.index)) }

// Line returns a record as JSON, or nil if there is none. It is safe for concurrent use.
func (s *Selection) Line(key string) ([]byte, error) {
	at, found := s.index[key]
	if !found {
		return nil, nil
	}
	compressed, err := s.scratch.read(at.extent)
	if err != nil {
		return nil, err
	}
	return s2.Decode(nil, compressed)
}

// Record returns a record, and where it stands.
func (s *Selection) Record(key string) (*Record, Place, error) {
	line, err := s.Line(key)
	if err != nil || line == nil {
		return nil, Place{}, cmp.Or(err, noCall(key))
	}
	record := new(Record)
	return record, s.index[key].Place, decode(line, record)
}

func noCall(key string) error { return errors.New("the journal has no call " + key) }

// Close removes the scratch file.
func (s *Selection) Close() { s.scratch.remove() }
