package workspace

import (
	"path"
	"strings"
)

// ParamsFile marks a folder as a workspace.
const ParamsFile = "params.yaml"

// Raw returns a path among a study's stimuli and prompts.
func Raw(study, name string) string { return path.Join("data/raw", study, name) }

// Runs returns the folder of a study's journal of real models.
func Runs(study string) string { return path.Join(Journals, study) }

// Damaged returns the folder of the segments that were set aside when a study's journal was repaired.
func Damaged(study string) string { return path.Join("data/raw/damaged", study) }

// Imported returns the folder of a study's imported tables.
func Imported(study string) string { return path.Join("data/raw/imported", study) }

// Fetched returns the path of one of a study's downloads.
func Fetched(study, name string) string { return path.Join("data/raw/fetched", study, name) }

var mainRun Outputs

// Derived returns a path among a study's files that can be made again.
func Derived(study string, name ...string) string {
	return mainRun.Of(study).In(DerivedFolder, name...)
}

// OutputFolders are those of the figures, the tables and the report.
var OutputFolders = []string{Figures, Tables, Report}

// IsIn reports whether a path is in a folder, or below it.
func IsIn(folder, name string) bool { return strings.HasPrefix(name, folder+"/") }
