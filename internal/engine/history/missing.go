package history

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"trolley/pipeline/workspace"
)

// stem is what stays of a segment's name when it is compressed, moved to a
// subfolder, or renamed by a program that syncs folders.
func stem(file string) string {
	name, _, _ := strings.Cut(strings.TrimLeft(path.Base(file), "."), workspace.OpenSegmentSuffix)
	return name
}

// A survey is what a journal's folder holds now.
type survey struct {
	segments map[string]int64  // sizes, by path
	strays   map[string]string // what is wrong, by path
}

func (s *survey) look(dir workspace.Dir, name string) error {
	info, err := os.Stat(dir.Path(name))
	hidden := strings.HasPrefix(path.Base(name), ".")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Lstat(dir.Path(name)); err == nil {
			s.strays[name] = "is a link to nothing"
		}
	case err != nil:
		return err
	case info.IsDir() && !hidden:
		entries, err := os.ReadDir(dir.Path(name))
		for _, entry := range entries {
			err = errors.Join(err, s.look(dir, path.Join(name, entry.Name())))
		}
		return err
	case !hidden && workspace.IsSegment(name):
		s.segments[name] = info.Size()
	case strings.Contains(path.Base(name), workspace.OpenSegmentSuffix) && !slices.Contains([]string{".tmp", ".lock"}, path.Ext(name)):
		s.strays[name] = "looks like a part of the journal, but its name does not end in .jsonl or .jsonl.zst"
	}
	return nil
}

// Survey adds the files that the journal has now, and returns those that it should have and lacks.
func (h *History) Survey(dir workspace.Dir, study string) (missing []string, err error) {
	missing, _, err = h.survey(dir, study)
	return missing, err
}

// Claim is Survey after a run has made calls. The segments that are new are then that variant's.
func (h *History) Claim(dir workspace.Dir, study, variant string) error {
	known := map[string]bool{}
	for file := range h.Segments {
		known[stem(file)] = true
	}
	_, err := h.Survey(dir, study)
	for file := range h.Segments {
		if variant != "" && !known[stem(file)] {
			h.Buyers[stem(file)] = variant
		}
	}
	return err
}

// Buyer returns the variant that wrote a segment, or "" for the main run.
func (h *History) Buyer(segment string) string { return h.Buyers[stem(segment)] }

// Excuse gives up on all that is missing.
func (h *History) Excuse(dir workspace.Dir, study string) error {
	expected := slices.Sorted(maps.Keys(h.Segments))
	clear(h.Segments)
	_, strays, err := h.survey(dir, study)
	for _, file := range slices.Concat(expected, strays) {
		if _, present := h.Segments[file]; !present {
			h.Excused = append(h.Excused, file)
		}
	}
	return err
}

// Expect adds a segment that something else says the journal has had.
func (h *History) Expect(file string) {
	if _, known := h.Segments[file]; !known && workspace.IsSegment(file) && !slices.Contains(h.Excused, file) {
		h.Segments[file] = 0 // its size is not known
	}
}

func (h *History) survey(dir workspace.Dir, study string) (missing, strays []string, err error) {
	now := survey{map[string]int64{}, map[string]string{}}
	if err := now.look(dir, workspace.Runs(study)); err != nil {
		return nil, nil, err
	}
	stems, unknownSizes := map[string]bool{}, map[int64]bool{}
	for file, size := range now.segments {
		if _, known := h.Segments[file]; !known && size > 0 {
			unknownSizes[size] = true
		}
		stems[stem(file)] = stems[stem(file)] || size > 0
	}
	for _, file := range slices.Sorted(maps.Keys(h.Segments)) {
		size, present := now.segments[file]
		switch then := h.Segments[file]; {
		case present && size < then:
			missing = append(missing, fmt.Sprintf("%s had %d bytes, and has only %d", file, then, size))
		case present:
		case stems[stem(file)]: // it was compressed or moved
			delete(h.Segments, file)
		case unknownSizes[then]: // it was renamed
			delete(h.Segments, file)
			h.Excused = append(h.Excused, file)
		default:
			missing = append(missing, file+" is gone")
		}
	}
	for file, size := range now.segments {
		if size > h.Segments[file] {
			h.Segments[file] = size
		}
	}
	for _, file := range slices.Sorted(maps.Keys(now.strays)) {
		if !stems[stem(file)] && !slices.Contains(h.Excused, file) {
			missing = append(missing, file+" "+now.strays[file])
			strays = append(strays, file)
		}
	}
	return missing, strays, nil
}
