package words

import (
	"regexp"
	"sync"
)

// A Pattern returns its compiled pattern.
type Pattern func() *regexp.Regexp

// LazyPatterns lists all that were given to LazyPattern, so that a test can find one that is invalid.
var LazyPatterns []string

// LazyPattern is regexp.MustCompile, put off until first use: compiled at start-up, the
// parsers' patterns would slow every command down.
// It is for the variables of a package, and is not safe for concurrent use.
func LazyPattern(pattern string) Pattern {
	LazyPatterns = append(LazyPatterns, pattern)
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
