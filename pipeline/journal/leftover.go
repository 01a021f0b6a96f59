package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"trolley/pipeline/workspace"

	"github.com/gofrs/flock"
)

// lockFile is locked while a process writes a plain segment. It is a hidden file of its own,
// since Windows lets nobody read a locked one. It holds the mark of the folder in which the segment was begun.
func lockFile(plain string) string {
	folder, base := filepath.Split(plain)
	return filepath.Join(folder, "."+base+".lock")
}

func markOf(folder string) []byte { return []byte(workspace.Sum([]byte(workspace.RealPath(folder)))) }

// wasBegunHere reports whether a plain segment is this workspace's own, and not one that was copied or merged in.
func wasBegunHere(plain string) bool {
	mark, err := os.ReadFile(lockFile(plain))
	return err == nil && (len(mark) == 0 || bytes.Equal(mark, markOf(filepath.Dir(plain)))) // earlier releases left no mark
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// tryLock takes a plain segment's lock.
func tryLock(plain string) (release func(), taken bool) {
	existed := exists(lockFile(plain))
	// NFS grants an exclusive lock only on a file that is open for writing.
	lock := flock.New(lockFile(plain), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	taken, _ = lock.TryLock()
	return func() {
		_ = lock.Close()
		if taken && (!existed || !exists(plain)) {
			_ = os.Remove(lock.Path()) // a file that stays locks nothing
		}
	}, taken
}

// CloseLeftovers compresses the plain segments that killed runs left in a folder. One that
// cannot be compressed stays as it is, and still counts. So does one from another copy of the workspace:
// it may still be growing there, and Git can take its removal by two clones for a conflict.
// Linked files and the folders below are left alone too.
//
// The caller must hold the study's lock.
func CloseLeftovers(folder string, note func(string)) {
	files, _ := os.ReadDir(folder) // Open reports a folder that cannot be read
	for _, f := range files {
		if !f.Type().IsRegular() || !strings.HasSuffix(f.Name(), openSuffix) || strings.HasPrefix(f.Name(), ".") {
			continue
		}
		plain := filepath.Join(folder, f.Name())
		if !wasBegunHere(plain) {
			continue
		}
		release, taken := tryLock(plain)
		if taken {
			// Open reports damage too.
			if err := tidyLeftover(plain, note); err != nil && !errors.Is(err, errDamaged) && !errors.Is(err, workspace.ErrNewer) {
				note(fmt.Sprintf("%s stays uncompressed: %v", plain, err))
			}
		}
		release()
	}
}

func tidyLeftover(plain string, note func(string)) error {
	for _, closed := range closedForms(plain) {
		if err := removeIfHeld(plain, closed); err != nil || !exists(plain) {
			return err
		}
	}
	info, err := os.Stat(plain)
	if err != nil {
		return err
	}
	return closeLeftover(plain, workspace.LeftoverName(plain, info.Size()), note)
}

// closedForms returns the files beside a plain segment that it, or a copy of it, has been closed as.
func closedForms(plain string) (closed []string) {
	folder, base := filepath.Split(plain)
	files, _ := os.ReadDir(filepath.Clean(folder)) // Open reports a folder that cannot be read
	for _, f := range files {
		if name, _ := workspace.SegmentName(f.Name()); name+openSuffix == base && strings.HasSuffix(f.Name(), closedSuffix) {
			closed = append(closed, filepath.Join(folder, f.Name()))
		}
	}
	return closed
}

var errNoRecord = errors.New("it holds no record")

func closeLeftover(plain, closed string, note func(string)) error {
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

// removeIfHeld removes a plain segment if a closed one has all of its records.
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
