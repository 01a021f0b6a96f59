package study

import (
	"slices"

	"trolley/internal/engine"
	"trolley/internal/ingest/imports"
	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
)

// A Source names a table that ingest writes: stimuli, or reference data.
type Source[T any] string

// In declares the table in a study's catalog. The fields' tags say what the columns mean; see tabular.Field.
func (s Source[T]) In(catalog *result.Catalog, about string) Source[T] {
	catalog.Add(result.Spec{Kind: result.Stimuli, Name: string(s), About: about, Columns: ColumnsOf[T]()})
	return s
}

// ColumnsOf returns the columns of a row type, for a declaration that In cannot make.
func ColumnsOf[T any]() []result.Column {
	return lists.Map(tabular.Fields[T](), func(f tabular.Field) result.Column { return result.Column{Name: f.Name, Meaning: f.Meaning} })
}

// Put stores the table.
func (s Source[T]) Put(i *Ingest, rows []T) error {
	return i.scope.PutSource(string(s), tabular.FromStructs(rows))
}

// Get returns the table, or nil if ingest wrote none.
func (s Source[T]) Get(from Env) ([]T, error) {
	scope := from.base().scope
	return engine.Rows[T](scope, scope.Paths.Sources(string(s)))
}

// A Table describes an observation table, whose row type embeds lineage.Origin.
type Table[T lineage.Observation] struct {
	Name string
	// Annotation marks a table that only users supply, and that joins the
	// generated data when imported, where any other would replace it.
	Annotation bool
	// Check, if set, completes or refuses an imported row.
	Check func(*T) error
	// Others names the columns that an import needs for the row's tabular.Others, if it has that field.
	Others []string
}

// In declares the table in a study's catalog, as Source.In does.
// Any columns that are given here override the tags of a struct that T shares with other tables.
func (t Table[T]) In(catalog *result.Catalog, about string, overrides ...result.Column) Table[T] {
	catalog.Add(result.Spec{Kind: result.Observations, Name: t.Name, About: about, Columns: slices.Concat(overrides, ColumnsOf[T]())})
	return t
}

// Calls is the table that generate writes for every study.
var Calls = Table[ask.Call]{Name: engine.CallsTable}.In(result.Shared, "One row for each call to a model, failed attempts included.")

// Put stores the table as Parquet, and as CSV for export. A plan stores nothing.
func (t Table[T]) Put(g *Generate, rows []T) error {
	if g.session.Rehearses() {
		return nil
	}
	return g.scope.PutObservations(t.Name, tabular.FromStructs(rows))
}

// Get returns the rows of the table, less those of excluded stimuli. An absent table has none.
func (t Table[T]) Get(a *Analyze) (lineage.Set[T], error) {
	rows, err := engine.Rows[T](a.scope, a.scope.Paths.Observations(t.Name))
	return withoutExcluded(a, t.Name, lineage.All(t.Name, rows)), err
}

// Importable is a Table of any row type, or a Foreign.
type Importable interface{ kind() imports.Kind }

func (t Table[T]) kind() imports.Kind {
	all, required := tabular.Columns[T]()
	all, required = append(all, t.Others...), append(required, t.Others...)
	textKeys := lists.Filter(tabular.Fields[T](), func(f tabular.Field) bool { return f.Key && f.Kind == tabular.Text })
	ids := lists.Map(textKeys, func(f tabular.Field) string { return f.Name })
	return imports.Kind{Name: t.Name, Annotation: t.Annotation, All: all, Required: required, IDs: ids, Decode: t.decode}
}

func (t Table[T]) decode(sheets []*tabular.Sheet) (*tabular.Table, error) {
	rows, err := tabular.Decode(sheets, t.Others, func(row *T, place string) error {
		any(row).(interface{ ImportedAt(string) }).ImportedAt(place)
		if t.Check == nil {
			return nil
		}
		return t.Check(row)
	})
	return tabular.FromStructs(rows), err
}

// Foreign is somebody else's layout for one of a study's tables.
type Foreign struct {
	Table              Importable
	Required, Optional []string
	// Translate rewrites a sheet in the table's own layout. Rows keep their lines.
	Translate func(*tabular.Sheet) error
}

func (f Foreign) kind() imports.Kind {
	k := f.Table.kind()
	k.All, k.Required, k.Translate = slices.Concat(f.Required, f.Optional), f.Required, f.Translate
	return k
}
