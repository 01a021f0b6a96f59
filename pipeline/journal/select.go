package journal

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
)

// A Selection holds some records as they were written. It is for reading many
// calls fast: a record is decoded only when asked for.
type Selection struct {
	scratch *scratch
	index   map[string]selected
}

type selected struct {
	Place
	extent
}

// Select copies the records that replay would use for the wanted keys. It passes
// over a line that is not whole; Scan is what reports that.
func Select(wanted func(key string) bool, folders ...string) (*Selection, error) {
	copies, err := newScratch()
	if err != nil {
		return nil, err
	}
	s := &Selection{copies, map[string]selected{}}
	for _, folder := range folders {
		err := eachLine(folder, func(string) {}, func(l line) error {
			if key := keyOf(l.text); key != "" && wanted(key) && check(l.text) == nil {
				return s.add(key, l)
			}
			return nil
		})
		if err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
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
	at, err := s.scratch.add(l.text)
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
	return s.scratch.read(at.extent)
}

// Record returns a record, and where it stands.
func (s *Selection) Record(key string) (*Record, Place, error) {
	line, err := s.Line(key)
	if err != nil || line == nil {
		return nil, Place{}, cmp.Or(err, errors.New("the journal has no call "+key))
	}
	record := new(Record)
	return record, s.index[key].Place, decode(line, record)
}

// Close removes the scratch file.
func (s *Selection) Close() { s.scratch.remove() }
