package manuscript

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"trolley/internal/progress"
	"trolley/pipeline/workspace"
)

const (
	manifestFile   = ".written.json"
	manifestFormat = 1
	// newSuffix marks today's version of a file that the author has changed.
	newSuffix = ".new"
)

// A manifest holds the SHA-256 of what trolley last wrote to each file. A file with any other content is the author's.
type manifest struct {
	Format int               `json:"format"`
	Files  map[string]string `json:"files"`
}

func readManifest(dir workspace.Dir, file string) (m manifest, err error) {
	data, err := dir.Read(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m, nil
	case err != nil:
		return m, err
	case json.Unmarshal(data, &m) != nil || m.Format != manifestFormat:
		return m, fmt.Errorf("%s is damaged, or from a newer release; remove it, and every file that is there then counts as yours", file)
	}
	return m, nil
}

// save writes the files, and removes those that it wrote before and makes no more, unless the author has changed them.
func save(dir workspace.Dir, folder string, files map[string][]byte, log *progress.Log) error {
	last, err := readManifest(dir, path.Join(folder, manifestFile))
	if err != nil {
		return err
	}
	next := manifest{manifestFormat, map[string]string{}}
	var place func(name string, data []byte) error
	place = func(name string, data []byte) error {
		file, sum := path.Join(folder, name), workspace.Sum(data)
		now, err := dir.Hash(file)
		if err != nil {
			return err
		}
		if now == "" || now == sum || now == last.Files[name] {
			next.Files[name] = sum
			return dir.Write(file, data)
		}
		next.Files[name] = last.Files[name]
		if sum == last.Files[name] { // the author's version starts from today's
			return nil
		}
		log.Printf("%s has your changes, and is kept; what the last run gives is in %[1]s%s", file, newSuffix)
		return place(name+newSuffix, data)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := place(name, files[name]); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(last.Files)) {
		if _, made := next.Files[name]; made || !fs.ValidPath(name) {
			continue
		}
		file := path.Join(folder, name)
		now, err := dir.Hash(file)
		if err == nil && now != "" && now == last.Files[name] {
			err = os.Remove(dir.Path(file))
		}
		if err != nil {
			return err
		}
	}
	return workspace.WriteJSON(dir, path.Join(folder, manifestFile), next)
}
