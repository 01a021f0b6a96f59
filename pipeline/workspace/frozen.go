package workspace

import (
	"path"
	"strings"
)

// FrozenPlans holds a folder for each frozen plan.
const FrozenPlans = "data/raw/frozen"

// A Frozen is the name of a frozen plan, and says where its files are.
type Frozen string

// Path returns a path in the plan's folder.
func (f Frozen) Path(name ...string) string {
	return path.Join(FrozenPlans, string(f), path.Join(name...))
}

// Manifest holds the plan's values and hashes.
func (f Frozen) Manifest() string { return f.Path("plan.json") }

// Params holds the plan's parameters, in the format of params.yaml.
func (f Frozen) Params() string { return f.Path("params.yaml") }

// Preregistration says in words what was planned.
func (f Frozen) Preregistration() string { return f.Path("preregistration.md") }

// Copy returns where the plan keeps its copy of a file or folder of the workspace.
func (f Frozen) Copy(file string) string { return f.Path("files", file) }

// OriginalOf undoes Copy, for any plan. Another path is returned as it is.
func OriginalOf(file string) string {
	below, isFrozen := strings.CutPrefix(file, FrozenPlans+"/")
	if parts := strings.SplitN(below, "/", 3); isFrozen && len(parts) == 3 && parts[1] == "files" {
		return parts[2]
	}
	return file
}

// Journals holds the journal of real models of each study.
const Journals = "data/raw/runs"

// IsSource reports whether a file is one that people write or supply, and that a plan
// therefore keeps. The others are journals and outputs.
func IsSource(file string) bool { return !IsMade(file) && !strings.HasPrefix(file, Journals+"/") }
