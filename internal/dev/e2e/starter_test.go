package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// Reading the checkout's files also tells the cache of `go test` that the program depends on them.
func TestANewWorkspaceHasTheShippedFiles(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	for _, s := range studies {
		variants, err := workspace.Dir(studytest.Root("")).List(workspace.Raw(s.Name, "variants"))
		if err != nil || len(variants) == 0 {
			t.Fatalf("%s has no variant: %v", s.Name, err)
		}
		made, err := workspace.Dir(dir).List(workspace.Raw(s.Name, ""))
		check(t, err)
		for _, file := range append(variants, made...) {
			if read(t, filepath.Join(dir, file)) != shipped(t, file) {
				t.Errorf("%s differs", file)
			}
		}
	}
}

func TestTheseTestsKnowEveryStudy(t *testing.T) {
	t.Parallel()
	names := lists.Map(studies, func(s study.Study) string { return s.Name })
	wantAll(t, run(t, ".", nil, "--help"), "Studies: "+strings.Join(names, ", ")+"\n")
}
