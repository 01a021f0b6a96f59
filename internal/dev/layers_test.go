// Package dev holds no code. Its folders are for development only, and are no part of the program.
package dev

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// frontDoors are the only packages outside internal/ that may import it.
var frontDoors = []string{
	"pipeline/cli",    // the commands
	"pipeline/study",  // the stages' environments, which the engine fills
	"pipeline/ask",    // calls, which the back ends answer
	"pipeline/params", // a model's entry, which is held against what its provider takes

	"stages/equilibrium/consult", "stages/equilibrium/web", // the advisor's server, which shows delays and spending
}

func isIn(folder, name string) bool { return strings.HasPrefix(name+"/", folder+"/") }

// brokenRule says why a file may not import a package, or returns "" if it may.
func brokenRule(file, imported string) string {
	from := path.Dir(file)
	isTest := strings.HasSuffix(file, "_test.go") || isIn("internal/dev", from)
	switch {
	case isIn("stages", imported):
		study := path.Join(strings.Split(imported, "/")[:2]...)
		if !isIn(study, from) && from != "." && from != "internal/dev/e2e" {
			return "only main.go and the end-to-end tests know the studies"
		}
	case isTest:
	case isIn("internal/dev", imported):
		return "internal/dev is no part of the program"
	case isIn("internal", imported) && !isIn("internal", from) && !slices.Contains(frontDoors, from):
		return "internal/ is reached only through a front door"
	case imported == "pipeline/cli" && from != ".":
		return "only main.go starts the command line"
	}
	return ""
}

func TestImportsKeepToTheLayers(t *testing.T) {
	const checkout = "../.."
	usedDoors := map[string]bool{}
	inspect := func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		file := strings.TrimPrefix(filepath.ToSlash(name), checkout+"/")
		for _, spec := range parsed.Imports {
			imported, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "trolley/")
			if !isOurs {
				continue
			}
			if rule := brokenRule(file, imported); rule != "" {
				t.Errorf("%s imports %s, but %s", file, imported, rule)
			}
			if isIn("internal", imported) && !strings.HasSuffix(file, "_test.go") {
				usedDoors[path.Dir(file)] = true
			}
		}
		return nil
	}
	for _, top := range []string{"main.go", "internal", "pipeline", "stages"} {
		if err := filepath.WalkDir(filepath.Join(checkout, top), inspect); err != nil {
			t.Fatal(err)
		}
	}
	for _, door := range frontDoors {
		if !usedDoors[door] {
			t.Errorf("%s no longer imports internal/; take it off the list of front doors", door)
		}
	}
}
