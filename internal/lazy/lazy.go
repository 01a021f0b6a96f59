// Package lazy compiles a regular expression when it is first used. Compiled at
// start-up, the parsers' patterns would slow every command down.
package lazy

import (
	"regexp"
	"sync"
	"testing"
)

// A Regexp returns its compiled pattern.
type Regexp func() *regexp.Regexp

// Compile is regexp.MustCompile, put off. In tests it is not, so that they find any pattern that is invalid.
func Compile(pattern string) Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if testing.Testing() {
		compiled()
	}
	return compiled
}
