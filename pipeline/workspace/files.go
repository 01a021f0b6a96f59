package workspace

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
)

// Files is a workspace, or a stage that notes what it reads there.
type Files interface {
	Read(name string) ([]byte, error)
}

// ReadAs returns what decode makes of a file's contents.
func ReadAs[T any](from Files, name string, decode func([]byte) (T, error)) (value T, err error) {
	data, err := from.Read(name)
	if err != nil {
		return value, err
	}
	return decode(data)
}

// ReadJSON fills in a value from a file.
func ReadJSON(from Files, name string, value any) error {
	data, err := from.Read(name)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// EncodeJSON returns a value as a file holds it: indented, and with a line end.
func EncodeJSON(value any) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return append(data, '\n'), err
}

// WriteJSON replaces a file with the JSON of a value.
func WriteJSON(dir Dir, name string, value any) error {
	data, err := EncodeJSON(value)
	if err != nil {
		return err
	}
	return dir.Write(name, data)
}

// Copy replaces the file to with a copy of from, which need not fit in memory.
func Copy(from, to string) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	return Replace(to, func(w io.Writer) error {
		_, err := io.Copy(w, original)
		return err
	})
}

// Remove removes a file, unless it is gone already.
func Remove(dir Dir, name string) error {
	if err := os.Remove(dir.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// WriteAll writes some files into a folder, by their paths in it. It stops at the first that fails.
func WriteAll(dir Dir, folder string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := dir.Write(path.Join(folder, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}
