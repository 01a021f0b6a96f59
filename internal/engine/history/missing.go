package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// A Segment is a file of the journal, with a size that it has had. A size of 0 is not known.
type Segment struct {
	File string `json:"file"`
	Size int64  `json:"size,omitempty"`
}

func sorted(segments []Segment) []Segment {
	return slices.Compact(slices.SortedFunc(slices.Values(segments), func(a, b Segment) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Size, b.Size))
	}))
}

// stem is what stays of a segment's name when it is compressed, moved to a
// subfolder, or renamed by a program that syncs folders.
func stem(file string) string {
	name, _ := workspace.SegmentName(strings.TrimLeft(path.Base(file), "."))
	return name
}

func byStem(segments []Segment) map[string][]Segment {
	return lo.GroupBy(segments, func(s Segment) string { return stem(s.File) })
}

func (s Segment) isOpen() bool { return strings.HasSuffix(s.File, workspace.OpenSegmentSuffix) }

// isClosedAs reports whether another file of its stem is this open segment, compressed no earlier than at this size.
func (s Segment) isClosedAs(other Segment) bool {
	_, closedAt := workspace.SegmentName(path.Base(other.File))
	return s.isOpen() && !other.isOpen() && other.Size > 0 && closedAt >= s.Size
}

// isIn reports whether another file of its stem has all of this segment's records. A copy taken during a run does not.
func (s Segment) isIn(other Segment) bool {
	return s.isClosedAs(other) || path.Base(s.File) == path.Base(other.File) && other.Size >= s.Size
}

// withoutClosed drops each open segment that a closed one stands for.
func withoutClosed(segments []Segment) []Segment {
	stems := byStem(segments)
	return lists.Filter(segments, func(s Segment) bool { return !slices.ContainsFunc(stems[stem(s.File)], s.isClosedAs) })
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

// Survey adds the files that the journal has now, and describes those that it should have and lacks.
func (h *History) Survey(dir workspace.Dir, study string) (missing []string, err error) {
	lacking, err := h.survey(dir, study)
	return lo.Uniq(lists.Map(lacking, func(l lack) string { return l.File + " " + l.problem })), err
}

// Claim is Survey after a run has made calls. The segments that are new are then that variant's.
func (h *History) Claim(dir workspace.Dir, study, variant string) error {
	known := byStem(h.Segments)
	_, err := h.survey(dir, study)
	for stem := range byStem(h.Segments) {
		if variant != "" && known[stem] == nil {
			h.Buyers[stem] = variant
		}
	}
	return err
}

// Buyer returns the variant that wrote a segment, or "" for the main run.
func (h *History) Buyer(segment string) string { return h.Buyers[stem(segment)] }

// Excuse gives up on all that is missing.
func (h *History) Excuse(dir workspace.Dir, study string) error {
	lacking, err := h.survey(dir, study)
	for _, l := range lacking {
		h.Excused = append(h.Excused, l.Segment)
	}
	return err
}

// Expect adds the segments that something else says the journal has had.
func (h *History) Expect(files []string) {
	known := lo.Keyify(lists.Map(slices.Concat(h.Segments, h.Excused), func(s Segment) string { return s.File }))
	for _, file := range files {
		if _, isKnown := known[file]; !isKnown && workspace.IsSegment(file) {
			h.Segments = append(h.Segments, Segment{File: file})
		}
	}
}

// A lack is a segment that is missing, or a file that stands in the place of one.
type lack struct {
	Segment
	problem string
}

func (h *History) survey(dir workspace.Dir, study string) (lacking []lack, err error) {
	now := survey{map[string]int64{}, map[string]string{}}
	if err := now.look(dir, workspace.Runs(study)); err != nil {
		return nil, err
	}
	expected := withoutClosed(sorted(h.Segments))
	known, excused := byStem(expected), lists.Members(h.Excused)
	var present []Segment
	unknownSizes := map[int64]bool{}
	for file, size := range now.segments {
		if size == 0 {
			continue
		}
		present = append(present, Segment{file, size})
		if !slices.ContainsFunc(known[stem(file)], func(s Segment) bool { return s.File == file }) {
			unknownSizes[size] = true
		}
	}
	stems := byStem(present)
	for _, s := range expected {
		switch size, isThere := now.segments[s.File]; {
		case isThere && size >= s.Size, excused[s], slices.ContainsFunc(stems[stem(s.File)], s.isIn):
		case isThere:
			lacking = append(lacking, lack{s, fmt.Sprintf("had %d bytes, and has only %d", s.Size, size)})
		case unknownSizes[s.Size]: // it was renamed
			h.Excused = append(h.Excused, s)
		default:
			lacking = append(lacking, lack{s, "is gone"})
		}
	}
	h.Segments = withoutClosed(sorted(append(expected, present...)))
	for _, file := range slices.Sorted(maps.Keys(now.strays)) {
		if stray := (Segment{File: file}); stems[stem(file)] == nil && !excused[stray] {
			lacking = append(lacking, lack{stray, now.strays[file]})
		}
	}
	return lacking, nil
}
