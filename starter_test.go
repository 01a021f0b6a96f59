package main

import (
	"path/filepath"
	"testing"

	"trolley/pipeline/workspace"
)

func TestANewWorkspaceHasTheShippedVariants(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	for _, s := range studies {
		files, err := workspace.Dir(".").List(workspace.Raw(s.Name, "variants"))
		if err != nil || len(files) == 0 {
			t.Fatalf("%s has no variant: %v", s.Name, err)
		}
		for _, file := range files {
			if read(t, filepath.Join(dir, file)) != read(t, file) {
				t.Errorf("%s differs", file)
			}
		}
	}
}
