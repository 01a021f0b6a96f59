package workspace

import "strings"

// A journal's segment is plain while a run writes it, and compressed once it is closed.
const (
	OpenSegmentSuffix   = ".jsonl"
	ClosedSegmentSuffix = ".jsonl.zst"
)

// IsSegment reports whether a file is named as a journal's segment is.
func IsSegment(file string) bool {
	return strings.HasSuffix(file, OpenSegmentSuffix) || strings.HasSuffix(file, ClosedSegmentSuffix)
}
