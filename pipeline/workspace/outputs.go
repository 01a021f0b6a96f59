package workspace

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Outputs is the place of all that a run makes, and that can be made again. Its
// paths start at the workspace. The zero value is the main run's.
type Outputs struct{ Root string }

// The folders under the root.
const (
	DerivedFolder = "data/derived"
	Figures       = "figures"
	Tables        = "tables"
	Report        = "report"
)

// Variants holds a folder for each variant's outputs.
const Variants = "variants"

// MainRun is what the main run is called among the variants.
const MainRun = "main"

// CheckRunName refuses a name that would not be the same folder on every system.
func CheckRunName(name string) error {
	isOther := func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789-_", r) }
	if name == "" || len(name) > 60 || name[0] == '-' || strings.ContainsFunc(name, isOther) {
		return fmt.Errorf("%q cannot name a variant or a plan; use up to 60 lower-case letters, digits, - and _, as in low-temperature", name)
	}
	return nil
}

// OutputsOf returns the place of a variant's outputs, or of the main run's outputs for Main or "".
func OutputsOf(name string) Outputs {
	if name == "" || name == MainRun {
		return Outputs{}
	}
	return Outputs{path.Join(Variants, name)}
}

// Variant returns the name of the variant whose outputs these are, or "" for the main run's.
func (o Outputs) Variant() string { return strings.TrimPrefix(o.Root, Variants+"/") }

// Run returns the name of the variant, or MainRun.
func (o Outputs) Run() string { return cmp.Or(o.Variant(), MainRun) }

// Flag returns what a command needs at its end to work on these outputs.
func (o Outputs) Flag() string {
	if o.Root == "" {
		return ""
	}
	return " --variant " + o.Variant()
}

// SplitOutputs returns the outputs that a path is in, and the path from their root.
func SplitOutputs(file string) (Outputs, string) {
	below, inVariant := strings.CutPrefix(file, Variants+"/")
	if !inVariant {
		return Outputs{}, file
	}
	name, rest, _ := strings.Cut(below, "/")
	return OutputsOf(name), rest
}

// IsMade reports whether a file is an output of any run.
func IsMade(file string) bool {
	outputs, _ := SplitOutputs(file)
	return outputs.Holds(file)
}

// Path returns a path under the root.
func (o Outputs) Path(name ...string) string { return path.Join(o.Root, path.Join(name...)) }

// Holds reports whether a file is in one of the folders.
func (o Outputs) Holds(file string) bool {
	return slices.ContainsFunc([]string{DerivedFolder, Figures, Tables, Report}, func(folder string) bool {
		return strings.HasPrefix(file, o.Path(folder)+"/")
	})
}

// Deviations lists how the run differs from the frozen plans.
func (o Outputs) Deviations() string { return o.Path(Tables, "deviations.csv") }

// ComparisonPage is the report's page on the variants.
func (o Outputs) ComparisonPage() string { return o.Path(Report, Comparison+".html") }

// Of returns the place of one study's outputs.
func (o Outputs) Of(study string) StudyOutputs { return StudyOutputs{o, study} }

// Comparison stands in a study's place in the paths of what `trolley compare` makes.
const Comparison = "comparison"

// QualifiedTable names an observation table of any run and study, for the lineage of a comparison.
func QualifiedTable(run Outputs, study, table string) string {
	return run.Run() + "." + study + "." + table
}

// Observed returns the file of the observation table that a row's lineage names.
func (s StudyOutputs) Observed(table string) string {
	if parts := strings.SplitN(table, ".", 3); s.name == Comparison && len(parts) == 3 {
		return OutputsOf(parts[0]).Of(parts[1]).Observed(parts[2])
	}
	return s.Observations(table + ".parquet")
}

// A StudyOutputs is the place of one study's outputs. A method that is given no name returns its folder.
type StudyOutputs struct {
	outputs Outputs
	name    string
}

// In returns a path in the study's part of one of the folders.
func (s StudyOutputs) In(folder string, name ...string) string {
	return s.outputs.Path(folder, s.name, path.Join(name...))
}

// Address names the study for `trolley explain`, which takes a table's name after it.
func (s StudyOutputs) Address() string { return s.outputs.Path(s.name) }

// Command returns what to type to apply one of trolley's verbs to these outputs.
func (s StudyOutputs) Command(verb string) string {
	if s.name == Comparison {
		return "trolley compare"
	}
	return "trolley " + verb + " " + s.name + s.outputs.Flag()
}

// Journal holds the calls of simulated models. They cost nothing, so each run has its own.
func (s StudyOutputs) Journal() string { return s.In(DerivedFolder, "journal") }

// Journals returns the folders of the real models' calls, which all runs share, and of the simulated ones'.
func (s StudyOutputs) Journals() []string { return []string{path.Join(Journals, s.name), s.Journal()} }

// InJournal reports whether a file is in either.
func (s StudyOutputs) InJournal(file string) bool {
	return slices.ContainsFunc(s.Journals(), func(folder string) bool { return strings.HasPrefix(file, folder+"/") })
}

// Sources holds the tables that ingest validated.
func (s StudyOutputs) Sources(name ...string) string {
	return s.In(DerivedFolder, "sources", path.Join(name...))
}

// Imported holds the user's tables once they are validated, until generate adopts them.
func (s StudyOutputs) Imported(name ...string) string {
	return s.In(DerivedFolder, "imported", path.Join(name...))
}

// Observations holds the tables that generate wrote.
func (s StudyOutputs) Observations(name ...string) string {
	return s.In(DerivedFolder, "observations", path.Join(name...))
}

// Results holds the tables that analyze wrote.
func (s StudyOutputs) Results(name ...string) string {
	return s.In(DerivedFolder, "results", path.Join(name...))
}

// Record says what a stage's last run read and wrote.
func (s StudyOutputs) Record(stage string) string { return s.In(DerivedFolder, stage+".json") }

// Collection says when and how the real models' replies were collected.
func (s StudyOutputs) Collection() string { return s.In(DerivedFolder, "collection.json") }

// Summary holds the methods text and the headline numbers.
func (s StudyOutputs) Summary() string { return s.In(DerivedFolder, "summary.json") }

// FigureIndex lists the figures.
func (s StudyOutputs) FigureIndex() string { return s.In(DerivedFolder, "figures.json") }

// Workbook holds all result tables.
func (s StudyOutputs) Workbook() string { return s.In(Tables) + ".xlsx" }

// Page is the study's page of the report.
func (s StudyOutputs) Page() string { return s.outputs.Path(Report, "study-"+s.name+".html") }
