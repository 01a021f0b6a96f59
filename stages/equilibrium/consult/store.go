package consult

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const (
	// Folder is where a workspace keeps consultations: outside data/raw, which
	// is shared with reviewers, and outside data/derived, which is thrown away.
	Folder = "data/consultations"

	format     = 1
	recordFile = "consultation.json"
)

// ErrNotFound is the error for a consultation that does not exist, or no longer does.
var ErrNotFound = errors.New("there is no such consultation; it may have been deleted")

const errElsewhere = Refusal("another trolley process is working on this consultation; stop it there")

var validID = words.LazyPattern(`^\d{8}-\d{6}-[a-z2-7]{10}$`)

func newID(at time.Time) string {
	return at.Format("20060102-150405-") + strings.ToLower(rand.Text()[:10])
}

// A store keeps consultations in files, which other processes may change too.
type store struct {
	folder string

	mu    sync.Mutex
	cache map[string]cached
}

type cached struct {
	*Consultation
	file fs.FileInfo
}

func (s *store) path(id string, name ...string) string {
	return filepath.Join(s.folder, id, filepath.Join(name...))
}

func (s *store) ids() (ids []string, err error) {
	entries, err := os.ReadDir(s.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if e.IsDir() && validID().MatchString(e.Name()) {
			ids = append(ids, e.Name())
		}
	}
	return ids, err
}

// get returns a consultation. A damaged file gives one with the status Unreadable
// and no error, so that the others can still be listed, and it can be deleted.
func (s *store) get(id string) (*Consultation, error) {
	if !validID().MatchString(id) {
		return nil, ErrNotFound
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	file := s.path(id, recordFile)
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		delete(s.cache, id)
		return nil, ErrNotFound
	} else if err != nil {
		return nil, err
	}
	if known, ok := s.cache[id]; ok && os.SameFile(known.file, info) &&
		known.file.ModTime().Equal(info.ModTime()) && known.file.Size() == info.Size() {
		return known.Consultation, nil
	}
	c, err := read(file)
	if err != nil {
		c = &Consultation{Status: Unreadable, Created: info.ModTime(), Cause: fmt.Sprintf("%s cannot be read: %v", file, err)}
	}
	c.ID = id
	s.cache[id] = cached{c, info}
	return c, nil
}

func read(file string) (*Consultation, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	c := new(Consultation)
	switch err := json.Unmarshal(data, c); {
	case c.Format > format:
		return nil, workspace.ErrNewer
	case err != nil || c.Format == 0:
		return nil, errors.New("it is damaged; restore it, or delete the consultation")
	}
	if c.Status == "stopping" { // format 1 also has this word for it
		c.Status = Cancelled
	}
	return c, nil
}

// put stores a consultation that the caller has claimed. If that fails, this
// process still shows the new state.
func (s *store) put(c *Consultation) error {
	file := s.path(c.ID, recordFile)
	err := workspace.Replace(file, func(w io.Writer) error { return json.NewEncoder(w).Encode(c) })
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, absent := os.Stat(file); absent == nil {
		s.cache[c.ID] = cached{c, info}
	}
	return err
}

// create makes a folder that only its owner can read.
func (s *store) create(id string) error {
	if err := os.MkdirAll(filepath.Dir(s.folder), 0o777); err != nil {
		return err
	}
	return os.MkdirAll(s.path(id), 0o700)
}

// claim gives this process the sole right to change a consultation.
func (s *store) claim(id string) (release func(), err error) {
	if !validID().MatchString(id) {
		return nil, ErrNotFound
	}
	lock := flock.New(s.path(id, ".lock"))
	switch taken, err := lock.TryLock(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNotFound
	case err != nil:
		return nil, err
	case !taken:
		return nil, errElsewhere
	}
	return func() { _ = lock.Close() }, nil
}

// remove deletes the record first. After a crash, Resume removes any folder that has none.
func (s *store) remove(id string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.cache, id)
	return errors.Join(os.RemoveAll(s.path(id, recordFile)), os.RemoveAll(s.path(id)))
}
