package journal

import (
	"fmt"
	"os"
)

// A scratch file holds copies of what is in compressed segments, which cannot be
// read at random. Reading is safe for concurrent use, and adding is not.
type scratch struct {
	file *os.File
	size int64
}

// An extent is where something lies in a scratch file.
type extent struct {
	offset int64
	length int
}

func newScratch() (*scratch, error) {
	file, err := os.CreateTemp("", "trolley-journal-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch file; set TMPDIR to a writable folder: %w", err)
	}
	_ = os.Remove(file.Name()) // where open files can be removed, a killed run leaves nothing
	return &scratch{file: file}, nil
}

func (s *scratch) add(data []byte) (extent, error) {
	at := extent{s.size, len(data)}
	if _, err := s.file.WriteAt(data, at.offset); err != nil {
		return at, fmt.Errorf("cannot write a scratch file; free some space or set TMPDIR: %w", err)
	}
	s.size += int64(len(data))
	return at, nil
}

func (s *scratch) read(at extent) ([]byte, error) {
	data := make([]byte, at.length)
	_, err := s.file.ReadAt(data, at.offset)
	return data, err
}

func (s *scratch) remove() { _, _ = s.file.Close(), os.Remove(s.file.Name()) } // it holds only copies
