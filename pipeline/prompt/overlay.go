package prompt

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// tableSuffixes are the suffixes of stimulus files, which may lie beside the templates under the same name.
var tableSuffixes = []string{".csv", ".tsv", ".xlsx", ".json", ".jsonl"}

// listOverlay returns the files of an overlay's templates, by name. It refuses a
// file that looks meant to replace one of the originals, but would not.
func listOverlay(files Files, overlay string, originals map[string]string) (map[string]string, error) {
	fileOf, others, err := list(files, overlay)
	if err != nil {
		return nil, err
	}
	for _, file := range others {
		name, _, _ := strings.Cut(strings.ToLower(path.Base(file)), ".")
		if _, isOriginal := originals[name]; isOriginal && fileOf[name] == "" && !slices.Contains(tableSuffixes, path.Ext(file)) {
			return nil, fmt.Errorf("%s would not be used, since a template's name ends in %s; rename it to %s, or move it away",
				file, suffix, name+suffix)
		}
	}
	if len(fileOf) == 0 {
		return nil, fmt.Errorf("%s is not a folder with a %s file in it; correct the parameter prompts, or put templates there", overlay, suffix)
	}
	return fileOf, nil
}

// checkUsed refuses a template of an overlay that would have no effect, as a misspelt one has none.
func (s *Set[T]) checkUsed(replacements, originals map[string]string, needed []string) error {
	known := slices.Concat(slices.Sorted(maps.Keys(originals)), needed)
	for _, name := range slices.Sorted(maps.Keys(replacements)) {
		if !slices.Contains(known, name) && !s.included[name] {
			return fmt.Errorf("%s replaces no template of %s, and none includes it; did you mean %s?",
				replacements[name], s.folder, words.Nearest(name, known)+suffix)
		}
	}
	return nil
}
