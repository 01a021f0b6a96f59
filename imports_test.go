package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"trolley/pipeline/words"
)

func isForTests(file string) bool {
	return strings.HasSuffix(file, "_test.go") || strings.HasPrefix(file, "internal/testkit/")
}

func TestImportsPointOneWay(t *testing.T) {
	err := fs.WalkDir(code, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "main.go" || !strings.HasSuffix(name, ".go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, imported := range file.Imports {
			// A study may import its own parts.
			own := `"trolley/` + strings.Join(strings.Split(name, "/")[:2], "/") + "/"
			if strings.HasPrefix(imported.Path.Value, `"trolley/stages/`) && !strings.HasPrefix(imported.Path.Value, own) {
				t.Errorf("%s imports %s", name, imported.Path.Value)
			}
			if strings.HasPrefix(imported.Path.Value, `"trolley/internal/testkit/`) && !isForTests(name) {
				t.Errorf("%s imports %s, which is for tests", name, imported.Path.Value)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheProgramsHashCoversAllItsCode(t *testing.T) {
	for _, folder := range []string{"internal", "pipeline", "stages"} {
		if _, err := fs.Stat(code, folder); err != nil {
			t.Error(err)
		}
	}
}

// The program links every package, so all their patterns are listed here.
func TestEveryDeferredPatternCompiles(t *testing.T) {
	if len(words.LazyPatterns) < 100 {
		t.Errorf("only %d patterns are listed", len(words.LazyPatterns))
	}
	for _, pattern := range words.LazyPatterns {
		if _, err := regexp.Compile(pattern); err != nil {
			t.Error(err)
		}
	}
}
