package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

const locks, lockSuffix = "locks", ".lock"

// Lock takes the named lock, calling waiting first if another process holds it.
// The operating system frees the lock of a process that dies.
func (d Dir) Lock(name string, waiting func()) (release func(), err error) {
	lock := d.lockNamed(name)
	return d.take(lock, lock.TryLock, lock.Lock, waiting)
}

// Share is Lock for processes that exclude only those that call Lock.
func (d Dir) Share(name string, waiting func()) (release func(), err error) {
	lock := d.lockNamed(name)
	return d.take(lock, lock.TryRLock, lock.RLock, waiting)
}

// IsHeld reports whether some process holds a lock. It briefly takes the lock itself, so those who ask must take turns.
func (d Dir) IsHeld(name string) (bool, error) {
	lock := d.lockNamed(name)
	if _, err := os.Stat(lock.Path()); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	defer lock.Close()
	free, err := lock.TryLock()
	if err != nil {
		return false, cannotLock(lock, err)
	}
	return !free, nil
}

// Held returns the names of the locks with a prefix that some process holds,
// other than the one named mine.
func (d Dir) Held(prefix, mine string) (names []string, err error) {
	entries, err := os.ReadDir(d.Path(Local(locks)))
	for _, e := range entries {
		name, isLock := strings.CutSuffix(e.Name(), lockSuffix)
		if !isLock || !strings.HasPrefix(name, prefix) || name == mine {
			continue
		}
		if held, err := d.IsHeld(name); err != nil {
			return nil, err
		} else if held {
			names = append(names, name)
		}
	}
	return names, err
}

// DropLock removes the file of a lock that nobody will need again.
func (d Dir) DropLock(name string) { _ = os.Remove(d.lockNamed(name).Path()) } // a file that stays locks nothing

func (d Dir) lockNamed(name string) *flock.Flock {
	return newLock(d.Path(Local(locks, name+lockSuffix)))
}

func newLock(file string) *flock.Flock {
	// NFS grants an exclusive lock only on a file that is open for writing.
	return flock.New(file, flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

func (d Dir) take(lock *flock.Flock, try func() (bool, error), wait func() error, waiting func()) (release func(), err error) {
	taken, err := try()
	if errors.Is(err, fs.ErrNotExist) {
		if err = d.makeLocal(locks); err == nil {
			taken, err = try()
		}
	}
	if err == nil && !taken {
		waiting()
		err = wait()
	}
	if err != nil {
		return nil, cannotLock(lock, err)
	}
	return func() { _ = lock.Close() }, nil
}

func cannotLock(lock *flock.Flock, err error) error {
	return fmt.Errorf("cannot lock %s: %w; the workspace needs free space, and a file system with locks", lock.Path(), err)
}
