package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"trolley/pipeline/workspace"
)

// A Selection holds some records as they were written, in a scratch file. It is
// for reading many calls fast: a record is decoded only when asked for.
type Selection struct {
	scratch *os.File
	size    int64
	index   map[string]selected
}

type selected struct {
	Place
	offset int64
	length int
}

// A Place is where a record stands.
type Place struct {
	File string
	Line int
}

// Select copies the records that replay would use for the wanted keys.
func Select(wanted func(key string) bool, folders ...string) (*Selection, error) {
	scratch, err := os.CreateTemp("", "trolley-calls-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch file; set TMPDIR to a writable folder: %w", err)
	}
	_ = os.Remove(scratch.Name()) // where open files can be removed, a killed run leaves nothing
	s := &Selection{scratch: scratch, index: map[string]selected{}}
	for _, folder := range folders {
		dir := workspace.Dir(folder)
		names, err := dir.List(".")
		for _, name := range names {
			if err == nil && (strings.HasSuffix(name, openSuffix) || strings.HasSuffix(name, closedSuffix)) {
				err = s.addSegment(dir.Path(name), wanted)
			}
		}
		if err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Selection) addSegment(file string, wanted func(string) bool) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	var source io.Reader = f
	if strings.HasSuffix(file, closedSuffix) {
		z, err := zstd.NewReader(f)
		if err != nil {
			return err
		}
		defer z.Close()
		source = z
	}
	lines := bufio.NewScanner(source)
	lines.Buffer(make([]byte, 1<<20), 1<<30)
	for number := 1; lines.Scan(); number++ {
		// A line that is not whole is passed over here; Scan is what reports damage.
		line := bytes.TrimSpace(lines.Bytes())
		if key := keyOf(line); key != "" && wanted(key) && intact(line) {
			if err := s.add(key, line, Place{file, number}); err != nil {
				return err
			}
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: the journal is damaged: %w; restore the file from a backup", file, err)
	}
	return nil
}

func keyOf(line []byte) string {
	_, rest, _ := bytes.Cut(line, []byte(`","key":"`))
	key, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(key)
}

func intact(line []byte) bool {
	rest, current := bytes.CutPrefix(line, linePrefix)
	return current && len(rest) >= sumLength+2 && bytes.Equal(rest[:sumLength], checksum(rest[sumLength+2:]))
}

func (s *Selection) add(key string, line []byte, place Place) error {
	if _, seen := s.index[key]; seen {
		var next Record
		held, _, err := s.Record(key)
		if err := cmp.Or(err, decode(line, &next)); err != nil {
			return err
		}
		if next.Void != "" || held.Void == "" && !next.Time.Before(held.Time) {
			return nil
		}
	}
	if _, err := s.scratch.WriteAt(line, s.size); err != nil {
		return fmt.Errorf("cannot write a scratch file; free some space or set TMPDIR: %w", err)
	}
	s.index[key] = selected{place, s.size, len(line)}
	s.size += int64(len(line))
	return nil
}

// Keys returns the keys that were found, in no order.
func (s *Selection) Keys() (keys []string) {
	for key := range s.index {
		keys = append(keys, key)
	}
	return keys
}

// Line returns a record as JSON, or nil if there is none. It is safe for concurrent use.
func (s *Selection) Line(key string) ([]byte, error) {
	at, found := s.index[key]
	if !found {
		return nil, nil
	}
	line := make([]byte, at.length)
	_, err := s.scratch.ReadAt(line, at.offset)
	return line, err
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
func (s *Selection) Close() { _, _ = s.scratch.Close(), os.Remove(s.scratch.Name()) } // it holds only copies
