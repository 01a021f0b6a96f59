package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// Lock takes the named lock, calling waiting first if another process holds it.
// The operating system frees the lock of a process that dies.
func (d Dir) Lock(name string, waiting func()) (release func(), err error) {
	lock := d.lockNamed(name)
	return take(lock, lock.TryLock, lock.Lock, waiting)
}

// Share is Lock for processes that exclude only those that call Lock.
func (d Dir) Share(name string, waiting func()) (release func(), err error) {
	lock := d.lockNamed(name)
	return take(lock, lock.TryRLock, lock.RLock, waiting)
}

// Held returns the names of the locks with a prefix that some process holds,
// other than the one named mine.
func (d Dir) Held(prefix, mine string) (names []string, err error) {
	entries, err := os.ReadDir(d.Path(Derived("")))
	for _, e := range entries {
		name, isLock := strings.CutSuffix(strings.TrimPrefix(e.Name(), "."), ".lock")
		if !isLock || !strings.HasPrefix(name, prefix) || name == mine {
			continue
		}
		lock := d.lockNamed(name)
		free, err := lock.TryLock()
		_ = lock.Close()
		if err != nil {
			return nil, cannotLock(lock, err)
		}
		if !free {
			names = append(names, name)
		}
	}
	return names, err
}

func (d Dir) lockNamed(name string) *flock.Flock {
	return newLock(d.Path(Derived("", "."+name+".lock")))
}

func newLock(file string) *flock.Flock {
	// NFS grants an exclusive lock only on a file that is open for writing.
	return flock.New(file, flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}

func take(lock *flock.Flock, try func() (bool, error), wait func() error, waiting func()) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o777); err != nil {
		return nil, err
	}
	taken, err := try()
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
