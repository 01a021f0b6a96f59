package studytest

import (
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// CheckResults walks every row of every result table. Each must have the given
// source, lead to calls in the journal or to imported lines, and have a note if
// it has no value. The names are those of observation tables that hold stimuli,
// which come from no call. No figure may place anything at NaN.
func (w *Workspace) CheckResults(source string, stimuli ...string) {
	w.t.Helper()
	figures, err := w.List(workspace.Figures)
	w.must(err)
	if at := slices.IndexFunc(figures, func(file string) bool { return strings.Contains(w.Text(file), "NaN") }); at >= 0 {
		w.t.Errorf("%s holds a NaN", figures[at])
	}
	found, err := journal.Select(func(string) bool { return true }, w.journals()...)
	w.must(err)
	defer found.Close()
	journaled := lists.Members(found.Keys())
	sizes := map[string]int{}
	for _, name := range w.tablesIn(workspace.Derived(w.name, "observations")) {
		origins := Observations[lineage.Origin](w, name)
		sizes[name] = len(origins)
		for i, o := range origins {
			calls := strings.Fields(o.Calls)
			traced := o.Line != "" || len(calls) > 0 && lo.EveryBy(calls, func(key string) bool { return journaled[key] })
			if !traced && !slices.Contains(stimuli, name) {
				w.t.Fatalf("row %d of %s has the origin %+v", i+1, name, o)
			}
		}
	}
	for _, name := range w.tablesIn(workspace.Derived(w.name, "results")) {
		table := w.Result(name)
		if table.Source != source || table.Method == "" {
			w.t.Errorf("%s has the source %q and the method %q", name, table.Source, table.Method)
		}
		for i, row := range table.Rows {
			rows := 0
			for _, selection := range row.Lineage.Observations {
				all := slices.Clone(selection.Used)
				for _, exclusion := range selection.Excluded {
					all = append(all, exclusion.Rows...)
				}
				rows += len(all)
				if len(all) > 0 && slices.Max(all) >= sizes[selection.Table] {
					w.t.Errorf("row %d of %s points beyond the table %s", i+1, name, selection.Table)
				}
			}
			if (rows == 0 || isEmpty(table, row)) && row.Note == "" {
				w.t.Errorf("row %d of %s has no value or no observations, and no note", i+1, name)
			}
		}
	}
}

// isEmpty reports whether a row has cells for estimates, and all are empty.
func isEmpty(table *result.Table, row *result.Row) bool {
	estimates := lists.Filter(table.Columns, func(c result.Column) bool { return c.Format == result.Number || c.Format == result.Percent })
	hasValue := func(c result.Column) bool { return row.Cell(c) != "" }
	return len(estimates) > 0 && !slices.ContainsFunc(estimates, hasValue)
}

func (w *Workspace) tablesIn(folder string) []string {
	w.t.Helper()
	return lists.Map(w.filesIn(folder, ".parquet"), func(file string) string { return strings.TrimSuffix(path.Base(file), ".parquet") })
}
