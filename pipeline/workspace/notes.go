package workspace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// mostNotes is how many files one copy of a workspace leaves in a folder of Notes before it joins them.
const mostNotes = 48

// Notes is a value that is kept as a folder of files, so that copies of a workspace merge by the union of their files.
//
// A change is a new file, which is named by its contents and never edited. The value is all files joined.
// Only the copy that wrote a file removes it: Git takes a file that two clones have both replaced for a conflict.
//
// A Notes is not safe for concurrent use. Processes that write must hold one lock, and those that read need none.
type Notes[T any] struct {
	Dir    Dir
	Folder string
	Format int
	// Join must not change its notes. Its result must not depend on their order, or on how often one is there.
	Join func(notes []T) T
	// Remedy is what to do about a damaged file that cannot be restored.
	Remedy string

	// Released is the single file in which earlier releases kept the value, and Convert reads it.
	Released string
	Convert  func(data []byte) (T, error)

	names []string // of the files that value was joined from
	value *T
}

// A noteFile is what a file of Notes holds.
type noteFile[T any] struct {
	Format int `json:"format"`
	Note   *T  `json:"note,omitempty"`
}

// Read returns the value, which the caller must not change. Without any file, that is the join of nothing.
func (n *Notes[T]) Read() (T, error) {
	value, _, err := n.ReadWithOthers()
	return value, err
}

// ReadWithOthers is Read that also names the folder's files that are no notes.
func (n *Notes[T]) ReadWithOthers() (value T, others []string, err error) {
	var released []T
	if n.value == nil { // before the listing, since Migrate writes in the other order
		if released, err = n.readReleased(); err != nil {
			return value, nil, err
		}
	}
	for tries := 1; ; tries++ {
		names, others, err := n.list()
		if err != nil {
			return value, nil, err
		}
		if n.value != nil && slices.Equal(names, n.names) {
			return *n.value, others, nil
		}
		notes, err := n.readAll(slices.DeleteFunc(slices.Clone(names), n.wasRead))
		if errors.Is(err, fs.ErrNotExist) && tries < 3 { // another process has just joined them
			continue
		} else if err != nil {
			return value, nil, err
		}
		if n.value != nil {
			notes = append(notes, *n.value)
		}
		n.names, n.value = names, new(n.Join(append(notes, released...)))
		return *n.value, others, nil
	}
}

func (n *Notes[T]) wasRead(name string) bool {
	_, found := slices.BinarySearch(n.names, name)
	return found
}

// list returns sorted names.
func (n *Notes[T]) list() (notes, others []string, err error) {
	entries, err := os.ReadDir(n.Dir.Path(n.Folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, e := range entries {
		switch name := e.Name(); {
		case strings.HasSuffix(name, ".icloud"):
			return nil, nil, fmt.Errorf("%s stands for a file that is not here yet; let the folder finish syncing", path.Join(n.Folder, name))
		case strings.HasPrefix(name, "."):
		case strings.HasSuffix(name, ".json"):
			notes = append(notes, name)
		default:
			others = append(others, name)
		}
	}
	return notes, others, err
}

func (n *Notes[T]) readAll(names []string) (notes []T, err error) {
	for _, name := range names {
		file := path.Join(n.Folder, name)
		data, err := n.Dir.Read(file)
		if err != nil {
			return nil, err
		}
		note, err := n.Decode(file, data)
		if err != nil {
			return nil, err
		}
		notes = append(notes, note)
	}
	return notes, nil
}

// Encode returns a note as its file holds it, on one line.
func (n *Notes[T]) Encode(note T) ([]byte, error) {
	data, err := json.Marshal(noteFile[T]{n.Format, &note})
	return append(data, '\n'), err
}

// Decode undoes Encode. The file's name is for errors.
func (n *Notes[T]) Decode(file string, data []byte) (note T, err error) {
	var stored noteFile[T]
	err = json.Unmarshal(withoutMark(data), &stored)
	switch {
	case stored.Format > n.Format:
		return note, fmt.Errorf("%s: %w", file, ErrNewer)
	case err != nil:
		return note, n.damaged(file, err)
	case stored.Note == nil:
		return note, n.damaged(file, errors.New("it holds no note"))
	}
	return *stored.Note, nil
}

// withoutMark drops the byte order mark that some editors add.
func withoutMark(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\uFEFF")) }

func (n *Notes[T]) damaged(file string, why error) error {
	return fmt.Errorf("%s: %w (%w); restore it, or let the folder finish syncing. %s", file, ErrDamaged, why, n.Remedy)
}

// Add stores a change.
func (n *Notes[T]) Add(note T) error {
	place, err := n.Dir.Place()
	if err != nil {
		return err
	}
	if _, err := n.write(place, note); err != nil {
		return err
	}
	names, _, err := n.list()
	own := slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, place) })
	if err != nil || len(own) <= mostNotes {
		return err
	}
	notes, err := n.readAll(own)
	if err != nil {
		return err
	}
	joined, err := n.write(place, n.Join(notes))
	for _, name := range own {
		if err == nil && name != joined {
			err = Remove(n.Dir, path.Join(n.Folder, name))
		}
	}
	return err
}

func (n *Notes[T]) write(place string, note T) (name string, err error) {
	data, err := n.Encode(note)
	if err != nil {
		return "", err
	}
	name = place + "-" + Sum(data)[:16] + ".json"
	err = n.Dir.Write(path.Join(n.Folder, name), data)
	SyncFolder(n.Dir.Path(n.Folder))
	return name, err
}

// readReleased returns one note, or none if there is no such file or it has been migrated.
func (n *Notes[T]) readReleased() ([]T, error) {
	data, err := n.Dir.Read(n.Released)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	data = withoutMark(data)
	var header struct{ Format int }
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return nil, n.damaged(n.Released, err)
	case header.Format > n.Format:
		return nil, fmt.Errorf("%s: %w", n.Released, ErrNewer)
	case header.Format == n.Format:
		return nil, nil
	}
	note, err := n.Convert(data)
	if err != nil {
		return nil, n.damaged(n.Released, err)
	}
	return []T{note}, nil
}

// Migrate makes a note of the released file, under the named lock. In its place it leaves a pointer to the folder.
// That has the same bytes in every clone, so it merges, and it stops an earlier release from going on without the notes.
func (n *Notes[T]) Migrate(lock string) error {
	released, err := n.readReleased()
	if len(released) == 0 {
		return err
	}
	release, err := n.Dir.Lock(lock, func() {})
	if err != nil {
		return err
	}
	defer release()
	if err := n.Add(released[0]); err != nil {
		return err
	}
	return WriteJSON(n.Dir, n.Released, map[string]any{"format": n.Format, "moved_to": n.Folder})
}

// SyncFolder makes a new name durable, on the systems that allow it.
func SyncFolder(folder string) {
	if f, err := os.Open(folder); err == nil {
		_, _ = f.Sync(), f.Close()
	}
}
