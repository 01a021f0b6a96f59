package journal

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/zstd"

	"trolley/pipeline/workspace"
)

const syncInterval = 500 * time.Millisecond

// A segment is the file that this process appends to. Each record goes to the
// operating system at once, which is enough to survive a killed process;
// syncing in the background covers a lost machine.
type segment struct {
	file     *os.File
	unsynced atomic.Bool
	failure  atomic.Pointer[error]
	stop     chan struct{}
	stopped  chan struct{}
}

func newSegment(folder string) (*segment, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	name := time.Now().UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:8]) + openSuffix
	file, err := os.OpenFile(filepath.Join(folder, name), os.O_RDWR|os.O_CREATE|os.O_EXCL|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	syncFolder(folder)
	s := &segment{file: file, stop: make(chan struct{}), stopped: make(chan struct{})}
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
func (s *segment) close() error {
	close(s.stop)
	<-s.stopped
	s.remember(s.file.Sync())
	plain := s.file.Name()
	if info, err := s.file.Stat(); err == nil && info.Size() == 0 {
		return errors.Join(s.file.Close(), os.Remove(plain))
	}
	if s.err() == nil {
		s.remember(workspace.Replace(strings.TrimSuffix(plain, openSuffix)+closedSuffix, s.compress))
	}
	s.remember(s.file.Close())
	if s.err() != nil {
		return s.err()
	}
	syncFolder(filepath.Dir(plain))
	return os.Remove(plain)
}

func (s *segment) compress(w io.Writer) error {
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	z, err := zstd.NewWriter(w)
	if err != nil {
		return err
	}
	_, err = z.ReadFrom(s.file)
	return errors.Join(err, z.Close())
}

// syncFolder makes a new name durable, on the systems that allow it.
func syncFolder(folder string) {
	if f, err := os.Open(folder); err == nil {
		_, _ = f.Sync(), f.Close()
	}
}
