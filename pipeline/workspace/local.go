package workspace

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Local returns a path among the files by which one copy's processes work together, such as locks.
// They are outside data/derived, because `make clean` removes that even during a run.
func Local(name ...string) string { return path.Join(".trolley", path.Join(name...)) }

// makeLocal makes a folder in Local, and has Git ignore all of Local.
func (d Dir) makeLocal(folder string) error {
	if err := os.MkdirAll(d.Path(Local(folder)), 0o777); err != nil {
		return err
	}
	ignore := d.Path(Local(".gitignore"))
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o666)
}

// Place returns a short name for this copy of the workspace. All machines that mount it at one path get the same.
// A clone gets another because it lacks Local, and a copy because of its path.
func (d Dir) Place() (string, error) {
	release, err := d.Lock(".place", func() {})
	if err != nil {
		return "", err
	}
	defer release()
	mark, err := d.Read(Local("place"))
	if errors.Is(err, fs.ErrNotExist) {
		mark = []byte(rand.Text())
		err = d.Write(Local("place"), mark)
	}
	return Sum(append(mark, RealPath(d.Path("."))...))[:8], err
}

// RealPath returns a folder's absolute path without links, as far as that can be found.
func RealPath(folder string) string {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		return resolved
	}
	return folder
}
