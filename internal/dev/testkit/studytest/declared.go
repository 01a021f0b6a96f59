package studytest

import (
	"testing"
	"testing/fstest"

	"trolley/internal/yamlstudy"
	"trolley/pipeline/cli"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

// Declared makes a workspace with one simulated model, no compiled study, and these files in a study's folder.
func Declared(t *testing.T, name string, files map[string]string) *Workspace {
	t.Helper()
	w := &Workspace{workspace.Dir(t.TempDir()), t, name, study.Study{Catalog: yamlstudy.Catalog}, cli.Program{Code: fstest.MapFS{}}}
	w.Put(workspace.ParamsFile, "seed: 1\nmodels: [{provider: sim, model: one}]\n")
	for file, text := range files {
		w.Put(workspace.Raw(name, file), text)
	}
	return w
}
