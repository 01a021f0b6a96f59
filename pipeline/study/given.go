package study

import (
	"maps"
	"slices"

	"trolley/internal/engine"
	"trolley/internal/ingest/imports"
	"trolley/pipeline/tabular"
)

// Give stores observations that no model made, such as people's answers. Generate leaves them as they are.
func (t Table[T]) Give(i *Ingest, rows []T) error {
	return i.scope.PutObservations(t.Name, tabular.FromStructs(rows))
}

// Given returns what Give stored, for simulated models that are to differ from it.
func (t Table[T]) Given(g *Generate) ([]T, error) {
	return engine.Rows[T](g.scope, g.scope.Paths.Observations(t.Name))
}

// ForIngest is a kind of table that `trolley import` only keeps, for the study's ingest to read. It does not take the place of generate.
type ForIngest struct {
	Name               string
	Required, Optional []string
	// Fits says whether a table is of this kind, whichever other kind its columns would fit.
	Fits func(*tabular.Sheet) bool
}

func (f ForIngest) kind() imports.Kind {
	return imports.Kind{Name: f.Name, All: slices.Concat(f.Required, f.Optional), Required: f.Required, Fits: f.Fits}
}

// Imported returns the paths of the imported files that are wanted.
func (i *Ingest) Imported(wanted func(*tabular.Sheet) bool) ([]string, error) {
	files, err := i.scope.Study.Kept(i.scope.Work)
	maps.DeleteFunc(files, func(_ string, f imports.File) bool { return !wanted(f.Sheet) })
	return slices.Sorted(maps.Keys(files)), err
}
