package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trolley/pipeline/workspace"

	"github.com/gofrs/flock"
)

// tryLock takes the lock that a process holds while it writes a plain segment. The
// lock is a hidden file of its own, since Windows lets nobody read a locked one.
func tryLock(plain string) (release func(), taken bool) {
	folder, base := filepath.Split(plain)
	// NFS grants an exclusive lock only on a file that is open for writing.
	lock := flock.New(filepath.Join(folder, "."+base+".lock"), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if taken, _ := lock.TryLock(); !taken {
		return func() { _ = lock.Close() }, false
	}
	return func() { _, _ = lock.Close(), os.Remove(lock.Path()) }, true // a file that stays locks nothing
}

// CloseLeftovers compresses the plain segments that killed runs left in a folder. One that
// cannot be compressed stays as it is, and still counts. Linked files and the
// folders below may be another workspace's, and are left alone.
//
// The caller must hold the study's lock, since the first release did not lock its segments.
func CloseLeftovers(folder string, note func(string)) {
	files, _ := os.ReadDir(folder) // Open reports a folder that cannot be read
	for _, f := range files {
		if !f.Type().IsRegular() || !strings.HasSuffix(f.Name(), openSuffix) || strings.HasPrefix(f.Name(), ".") {
			continue
		}
		plain := filepath.Join(folder, f.Name())
		release, taken := tryLock(plain)
		if taken {
			// Open reports damage too.
			if err := closeLeftover(plain, note); err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, workspace.ErrNewer) {
				note(fmt.Sprintf("%s stays uncompressed: %v", plain, err))
			}
		}
		release()
	}
}

var errNoRecord = errors.New("it holds no record")

func closeLeftover(plain string, note func(string)) error {
	closed := closedName(plain)
	if _, err := os.Lstat(closed); !errors.Is(err, fs.ErrNotExist) {
		return removeIfHeld(plain, closed)
	}
	var torn []string
	err := writeClosed(closed, func(p *packer) error {
		records := 0
		err := eachDescribed(plain, func(text string) { torn = append(torn, text) }, func(l line, e entry, answer []byte) error {
			records++
			return p.add(l.text, e, answer)
		})
		if err == nil && records == 0 {
			return errNoRecord
		}
		return err
	})
	if errors.Is(err, errNoRecord) {
		return nil // it may stand for a file that has yet to be copied here
	} else if err != nil {
		return err
	}
	for _, text := range torn {
		note(text)
	}
	return os.Remove(plain)
}

// removeIfHeld removes a plain segment if the closed one of its name has all of its records.
// Both remain when a run is killed as it closes, or when a folder was copied twice.
func removeIfHeld(plain, closed string) error {
	lacking := map[string]bool{}
	err := eachRecord(plain, ignore, func(l line, _ *Record) error {
		lacking[identity(l.text)] = true
		return nil
	})
	if err != nil {
		return err
	}
	err = eachRecord(closed, ignore, func(l line, _ *Record) error {
		delete(lacking, identity(l.text))
		return nil
	})
	if err != nil || len(lacking) > 0 {
		return err
	}
	return os.Remove(plain)
}

// identity tells a whole line from all others, by its checksum and key.
func identity(text []byte) string { return string(text[len(linePrefix):][:sumLength]) + keyOf(text) }
