package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Dir is the root folder of a workspace.
type Dir string

// Path returns the operating system's name for a path. An absolute path, which
// a parameter may give, is kept.
func (d Dir) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(string(d), filepath.FromSlash(name))
}

// Read returns a file's contents.
func (d Dir) Read(name string) ([]byte, error) { return os.ReadFile(d.Path(name)) }

// List returns the sorted paths of the files in a folder and below it, through
// links too. Hidden files and editors' working copies are left out. An absent
// folder has none.
func (d Dir) List(folder string) ([]string, error) {
	entries, err := os.ReadDir(d.Path(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	for _, e := range entries {
		switch name := e.Name(); {
		case strings.HasPrefix(name, "."), strings.HasPrefix(name, "~$"), strings.HasSuffix(name, "~"):
		case e.IsDir(), e.Type() == fs.ModeSymlink && d.IsFolder(path.Join(folder, name)):
			below, err := d.List(path.Join(folder, name))
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		default:
			files = append(files, path.Join(folder, name))
		}
	}
	return files, err
}

// Folders returns the sorted names of the folders in a folder, but for hidden ones.
// A folder that cannot be read has none.
func (d Dir) Folders(folder string) (names []string) {
	entries, _ := os.ReadDir(d.Path(folder))
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), ".") && d.IsFolder(path.Join(folder, e.Name())) {
			names = append(names, e.Name())
		}
	}
	return names
}

// IsFolder reports whether name is a folder.
func (d Dir) IsFolder(name string) bool {
	info, err := os.Stat(d.Path(name))
	return err == nil && info.IsDir()
}

// Hash returns a file's SHA-256, or "" if there is no such file.
func (d Dir) Hash(name string) (string, error) {
	f, err := os.Open(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, f)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// Sum returns the SHA-256 of data, as Hash would for a file.
func Sum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Write replaces a file atomically. A file that already holds data is not touched.
func (d Dir) Write(name string, data []byte) error {
	if current, err := d.Hash(name); err == nil && current == Sum(data) {
		return nil
	}
	return Replace(d.Path(name), func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Replace makes file hold what write produces, or leaves it as it was. Callers
// must not replace one file at the same time.
func Replace(file string, write func(io.Writer) error) error {
	written, err := WriteDraft(file, 0, write)
	if err != nil {
		return err
	}
	if err := os.Rename(written, file); err != nil {
		_ = os.Remove(written) // the first error is the one to report
		return fmt.Errorf("cannot write %s: %w", file, err)
	}
	return nil
}
