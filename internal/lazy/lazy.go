// Package lazy compiles a regular expression when it is first used. Compiled at
// start-up, the parsers' patterns would slow every command down.
package lazy

import (
	"regexp"
	"sync"
)

// A Regexp returns its compiled pattern.
type Regexp func() *regexp.Regexp

// Patterns lists all that were given to Compile, so that a test can find one that is invalid.
var Patterns []string

// Compile is regexp.MustCompile, put off. It is for the variables of a package, and is not safe for concurrent use.
func Compile(pattern string) Regexp {
	Patterns = append(Patterns, pattern)
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
