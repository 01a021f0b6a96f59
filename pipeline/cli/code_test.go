package cli

import (
	"testing"
	"testing/fstest"
)

func TestProgramIsItsCodeAndNotItsTests(t *testing.T) {
	base, _ := hashCode(fstest.MapFS{"a/a.go": {}})
	for file, counts := range map[string]bool{"a/a.go": true, "go.sum": true, "a/a_test.go": false, "a/testdata/x": false, "internal/dev/a.go": false} {
		code := fstest.MapFS{"a/a.go": {}}
		code[file] = &fstest.MapFile{Data: []byte("changed")}
		if hash, err := hashCode(code); err != nil || (hash != base) != counts {
			t.Errorf("a change to %s should count: %v (%v)", file, counts, err)
		}
	}
}
