package main

import (
	"io/fs"
	"os"
	"testing"
)

// A folder that main.go forgot to embed could change, and leave the outputs up to date.
func TestTheProgramsHashCoversAllItsCode(t *testing.T) {
	for _, pattern := range []string{"*.go", "internal/[a-z]*", "pipeline/[a-z]*", "stages/[a-z]*"} {
		names, err := fs.Glob(os.DirFS("."), pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, name := range names {
			_, err := fs.Stat(code, name)
			forDevelopment := name == "internal/dev" || name == "main_test.go"
			if embedded := err == nil; embedded == forDevelopment {
				t.Errorf("%s: embedded is %v", name, embedded)
			}
		}
	}
}
