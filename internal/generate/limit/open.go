package limit

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"strings"
	"time"

	"trolley/pipeline/workspace"
)

// A process keeps its account open while it makes calls: in a file that it rewrites, and under a lock that
// shows it to be alive. Closing turns that file into a note, which an older copy of the file cannot undo.
const (
	openSuffix   = ".open.jsonl"
	syncInterval = 500 * time.Millisecond
)

// An openAccount is that of this process.
type openAccount struct {
	account
	name     string
	inFlight int // calls
	size     int // of its file
	release  func()
	syncing  *time.Timer
	syncDue  time.Time
}

func openFile(name string) string { return path.Join(Folder, name+openSuffix) }

// lockOf names the lock of those who will settle what an account holds.
func lockOf(account string) string { return ".account-" + account }

func newName() string {
	return time.Now().UTC().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:8])
}

// A view is the ledger at one moment.
type view struct {
	books
	open map[string]account // those whose open file is later than any note
}

func (v view) spent() float64 {
	total := v.total
	for name, a := range v.open {
		total += v.counted(name, a) - v.counted(name, v.Accounts[name])
	}
	return rounded(total)
}

func (v view) all() map[string]account {
	all := maps.Clone(v.Accounts)
	maps.Copy(all, v.open)
	return all
}

func (l *Ledger) read() (v view, err error) {
	var others []string
	if v.books, others, err = l.notes.ReadWithOthers(); err != nil {
		return v, err
	}
	v.open = map[string]account{}
	for _, file := range others {
		note, err := l.readOpen(file)
		if err != nil {
			return v, err
		}
		for name, a := range note.Accounts {
			if a.Revision > max(v.Accounts[name].Revision, v.open[name].Revision) {
				v.open[name] = a
			}
		}
	}
	return v, nil
}

// readOpen returns nothing for a file that is no open account. One that Git has merged has a line from each side.
func (l *Ledger) readOpen(base string) (books, error) {
	if l.own != nil && base == l.own.name+openSuffix {
		return entry(l.own.name, l.own.account), nil
	} else if !strings.HasSuffix(base, ".jsonl") {
		return books{}, nil
	}
	file := path.Join(Folder, base)
	data, err := l.dir.Read(file)
	if err != nil {
		return books{}, err
	}
	var states []books
	for line := range bytes.SplitSeq(bytes.TrimSpace(data), []byte("\n")) {
		state, err := l.notes.Decode(file, line)
		if err != nil {
			return books{}, err
		}
		states = append(states, state)
	}
	return join(states), nil
}

// open gives this process an account, once it has closed those that killed processes left in this copy of the workspace.
func (l *Ledger) open() error {
	place, err := l.dir.Place()
	if err != nil {
		return err
	}
	_, files, err := l.notes.ReadWithOthers()
	for _, file := range files {
		if name, isOpen := strings.CutSuffix(file, openSuffix); err == nil && isOpen && strings.HasPrefix(name, place) {
			err = l.closeIfLeft(name)
		}
	}
	if err != nil {
		return err
	}
	own := &openAccount{name: place + "-" + newName()}
	if own.release, err = l.dir.Share(lockOf(own.name), func() {}); err != nil {
		return err
	}
	// The file appears whole, so an empty one is always damage.
	data, _ := l.notes.Encode(entry(own.name, own.account)) // plain values cannot fail
	if err := l.dir.Write(openFile(own.name), data); err != nil {
		own.release()
		return err
	}
	file := l.dir.Path(openFile(own.name))
	own.syncing = time.AfterFunc(syncInterval, func() { syncFile(file) })
	l.own = own
	return nil
}

// syncFile makes a file survive the loss of the machine. The next write reports a disk that fails.
func syncFile(file string) {
	if f, err := os.OpenFile(file, os.O_RDWR, 0); err == nil {
		_, _ = f.Sync(), f.Close()
	}
}

func (l *Ledger) closeIfLeft(name string) error {
	if alive, err := l.dir.IsHeld(lockOf(name)); alive || err != nil {
		return err
	}
	state, err := l.readOpen(name + openSuffix)
	if err != nil {
		return err
	}
	return l.closeAccount(name, state)
}

func (l *Ledger) closeAccount(name string, state books) error {
	if err := l.notes.Add(state); err != nil {
		return err
	}
	l.dir.DropLock(lockOf(name))
	return workspace.Remove(l.dir, openFile(name))
}

// book changes this process's account. The file is rewritten in place, and so needs no free space.
func (l *Ledger) book(spent, held float64) error {
	own := l.own
	own.account = account{Revision: own.Revision + 1, Spent: rounded(own.Spent + spent), Held: rounded(own.Held + held)}
	data, err := l.notes.Encode(entry(own.name, own.account))
	if err != nil {
		return err
	}
	// Padding spares a truncation, before which a kill would leave old bytes behind.
	own.size = max(own.size, len(data))
	data = append(append(bytes.TrimSpace(data), bytes.Repeat([]byte(" "), own.size-len(data))...), '\n')
	// Opening and closing under the lock is what makes a network file system show the latest.
	f, err := os.OpenFile(l.dir.Path(openFile(own.name)), os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) { // it was deleted during the run
		return l.dir.Write(openFile(own.name), data)
	} else if err != nil {
		return err
	}
	_, err = f.Write(data)
	if now := time.Now(); now.After(own.syncDue) {
		own.syncDue = now.Add(syncInterval)
		own.syncing.Reset(syncInterval)
	}
	return errors.Join(err, f.Close())
}
