// Package layout says where a run's outputs go. No other package builds these paths.
package layout

import (
	"path"
	"slices"
	"strings"
)

// Outputs is the place of all that a run makes, and that can be made again. Its
// paths start at the workspace. The zero value is the main run's.
type Outputs struct{ Root string }

// The folders under the root.
const (
	Derived = "data/derived"
	Figures = "figures"
	Tables  = "tables"
	Report  = "report"
)

// Path returns a path under the root.
func (o Outputs) Path(name ...string) string { return path.Join(o.Root, path.Join(name...)) }

// Holds reports whether a file is in one of the folders.
func (o Outputs) Holds(file string) bool {
	return slices.ContainsFunc([]string{Derived, Figures, Tables, Report}, func(folder string) bool {
		return strings.HasPrefix(file, o.Path(folder)+"/")
	})
}

// Of returns the place of one study's outputs.
func (o Outputs) Of(study string) Study { return Study{o, study} }

// A Study is the place of one study's outputs. A method that is given no name returns its folder.
type Study struct {
	outputs Outputs
	name    string
}

// In returns a path in the study's part of one of the folders.
func (s Study) In(folder string, name ...string) string {
	return s.outputs.Path(folder, s.name, path.Join(name...))
}

// Sources holds the tables that ingest validated.
func (s Study) Sources(name ...string) string { return s.In(Derived, "sources", path.Join(name...)) }

// Imported holds the user's tables once they are validated, until generate adopts them.
func (s Study) Imported(name ...string) string { return s.In(Derived, "imported", path.Join(name...)) }

// Observations holds the tables that generate wrote.
func (s Study) Observations(name ...string) string {
	return s.In(Derived, "observations", path.Join(name...))
}

// Results holds the tables that analyze wrote.
func (s Study) Results(name ...string) string { return s.In(Derived, "results", path.Join(name...)) }

// Record says what a stage's last run read and wrote.
func (s Study) Record(stage string) string { return s.In(Derived, stage+".json") }

// Collection says when and how the real models' replies were collected.
func (s Study) Collection() string { return s.In(Derived, "collection.json") }

// FigureIndex lists the figures.
func (s Study) FigureIndex() string { return s.In(Derived, "figures.json") }

// Workbook holds all result tables.
func (s Study) Workbook() string { return s.In(Tables) + ".xlsx" }
