package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// ErrDamaged marks a shared file that does not hold what it should.
var ErrDamaged = errors.New("the file is damaged")

// ErrNewer marks a file whose format is newer than this release can read.
var ErrNewer = errors.New("a newer release of trolley wrote this file; upgrade to go on")

// Shared is a small JSON value in a file, which processes change in turn, also
// from several machines. It is rewritten in place, and so needs no free space.
type Shared[T any] struct {
	File string

	mu sync.Mutex
}

// Update hands change the value, which is zero at first, and stores it if
// change says so.
func (s *Shared[T]) Update(change func(*T) (store bool)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	folder, base := filepath.Split(s.File)
	lock := newLock(filepath.Join(folder, "."+base+".lock"))
	err := lock.Lock()
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(folder, 0o777), lock.Lock())
	}
	if err != nil {
		return cannotLock(lock, err)
	}
	defer lock.Close()
	// Opening and closing under the lock is what makes a network file system show the latest.
	f, err := os.OpenFile(s.File, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(s.rewrite(f, change), f.Close())
}

func (s *Shared[T]) rewrite(f *os.File, change func(*T) bool) error {
	before, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	var value T
	if len(before) > 0 && json.Unmarshal(before, &value) != nil {
		return fmt.Errorf("%s: %w", s.File, ErrDamaged)
	}
	if !change(&value) {
		return nil
	}
	after, err := json.Marshal(value)
	if err != nil {
		return err
	}
	// Padding spares a truncation, before which a kill would leave old bytes behind.
	after = append(after, bytes.Repeat([]byte(" "), max(0, len(before)-len(after)-1))...)
	_, err = f.WriteAt(append(after, '\n'), 0)
	return err
}
