package journal

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"trolley/pipeline/workspace"
)

const (
	syncInterval = 500 * time.Millisecond
	segmentBytes = 64 << 20 // before compression
)

// A segment is the file that this process appends to. Each record goes to the
// operating system at once, which is enough to survive a killed process;
// syncing in the background covers a lost machine.
type segment struct {
	file    *os.File
	release func() // of its lock
	size    int64
	crc     uint32 // of all that was appended
	written []written

	unsynced atomic.Bool
	failure  atomic.Pointer[error]
	stop     chan struct{}
	stopped  chan struct{}
}

// written is what the index will hold of a line.
type written struct {
	entry
	answer extent
}

func newSegment(folder string) (*segment, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	name := time.Now().UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:8]) + openSuffix
	name = filepath.Join(folder, name)
	if err := os.WriteFile(lockFile(name), markOf(folder), 0o666); err != nil {
		return nil, err
	}
	// Where there are no locks, no other process can get this one either.
	release, _ := tryLock(name)
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		release()
		return nil, err
	}
	workspace.SyncFolder(folder)
	s := &segment{file: file, release: release, stop: make(chan struct{}), stopped: make(chan struct{})}
	go s.keepSynced()
	return s, nil
}

func (s *segment) keepSynced() {
	defer close(s.stopped)
	ticker := time.NewTicker(syncInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.stop:
			return
		case <-ticker.C:
			if s.unsynced.Swap(false) {
				s.remember(s.file.Sync())
			}
		}
	}
}

// append refuses to go on after a failure, so a partial line stays the last.
func (s *segment) append(line []byte) error {
	if s.failure.Load() == nil {
		_, err := s.file.Write(line)
		s.size += int64(len(line))
		s.crc = crc(s.crc, line)
		s.unsynced.Store(true)
		s.remember(err)
	}
	return s.err()
}

func (s *segment) remember(err error) {
	if err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
}

func (s *segment) err() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// close compresses the segment. The plain file goes only once the compressed
// one is safe; if both remain, their records merge.
func (s *segment) close(answers *scratch) error {
	defer s.release()
	close(s.stop)
	<-s.stopped
	s.remember(s.file.Sync())
	plain := s.file.Name()
	if info, err := s.file.Stat(); err == nil && info.Size() == 0 {
		return errors.Join(s.file.Close(), os.Remove(plain))
	}
	if s.err() == nil {
		s.remember(writeClosed(closedName(plain), func(p *packer) error { return s.pack(p, answers) }))
	}
	s.remember(s.file.Close())
	if s.err() != nil {
		return s.err()
	}
	return os.Remove(plain)
}

func (s *segment) pack(p *packer, answers *scratch) error {
	reader := bufio.NewReaderSize(io.NewSectionReader(s.file, 0, s.size), 1<<18)
	var sum uint32
	for _, w := range s.written {
		text, err := nextLine(reader)
		if err != nil {
			return err
		}
		sum = crc(sum, text)
		answer, err := answers.read(w.answer)
		if err != nil {
			return err
		}
		if err := p.add(text[:len(text)-1], w.entry, answer); err != nil {
			return err
		}
	}
	if sum != s.crc {
		return errors.New(s.file.Name() + " does not hold what was written to it")
	}
	return nil
}
