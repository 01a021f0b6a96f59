package workspace

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A journal's segment is plain while a run writes it, and compressed once it is closed.
const (
	OpenSegmentSuffix   = ".jsonl"
	ClosedSegmentSuffix = ".jsonl.zst"
)

// IsSegment reports whether a file is named as a journal's segment is.
func IsSegment(file string) bool {
	return strings.HasSuffix(file, OpenSegmentSuffix) || strings.HasSuffix(file, ClosedSegmentSuffix)
}

// LeftoverName returns the name under which an open segment is closed by another process than its writer.
// It has the size of what was closed, so a copy taken during a run never replaces the whole segment.
func LeftoverName(open string, size int64) string {
	return fmt.Sprintf("%s+%d%s", strings.TrimSuffix(open, OpenSegmentSuffix), size, ClosedSegmentSuffix)
}

// SegmentName returns a file's name without what closing adds, and the size in a LeftoverName.
// For any other name that size is the highest possible.
func SegmentName(base string) (name string, closedAt int64) {
	name, _, _ = strings.Cut(base, OpenSegmentSuffix)
	if plus := strings.LastIndex(name, "+"); plus >= 0 {
		if size, err := strconv.ParseInt(name[plus+1:], 10, 64); err == nil {
			return name[:plus], size
		}
	}
	return name, math.MaxInt64
}
