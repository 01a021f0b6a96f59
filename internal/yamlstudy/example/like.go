package example

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// Each folder with a study.yaml is an example of one kind of design. Its files are copied as they are.
//
//go:embed */study.yaml */*.csv */prompts
var kinds embed.FS

// Kinds lists the kinds of design that have an example.
func Kinds() []string {
	folders, _ := kinds.ReadDir(".") // the files are in the program
	return lists.Map(folders, fs.DirEntry.Name)
}

// Like returns the files of a kind's example, by their paths in the study's folder.
func Like(kind string) (map[string][]byte, error) {
	if all := Kinds(); !slices.Contains(all, kind) {
		return nil, fmt.Errorf("there is no example %q; did you mean %q? The choices are %s", kind, words.Nearest(kind, all), strings.Join(all, ", "))
	}
	written := map[string][]byte{}
	return written, fs.WalkDir(kinds, kind, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			written[strings.TrimPrefix(file, kind+"/")], err = kinds.ReadFile(file)
		}
		return err
	})
}
