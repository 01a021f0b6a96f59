package studytest

import (
	"slices"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/workspace"
)

// CheckExclude checks that excluding some stimuli from a design costs no call, and gives
// the same tables as a narrower design that never ran them. The arguments are KEY=VALUE.
func (w *Workspace) CheckExclude(design []string, exclude, narrower string, tables ...string) {
	w.t.Helper()
	w.Run(slices.Concat([]string{"generate"}, design)...)
	if messages := w.Run(slices.Concat([]string{"generate", exclude}, design)...); !strings.Contains(messages, "nothing to do") {
		w.t.Errorf("%s ran the protocol again:\n%s", exclude, messages)
	}
	w.Fail("did you mean", slices.Concat([]string{"analyze", "exclude=[misspelt]"}, design)...)
	w.Run(slices.Concat([]string{"analyze", exclude}, design)...)
	if len(w.Result("exclusions").Rows) == 0 {
		w.t.Error("the table exclusions is empty")
	}
	excluded := map[string]string{}
	for _, name := range tables {
		excluded[name] = w.cells(name)
		w.checkCitesNoExcludedRow(name)
	}
	w.Analyze(append(slices.Clip(design), narrower)...)
	for _, name := range tables {
		if want := w.cells(name); excluded[name] != want {
			w.t.Errorf("%s: with %s:\n%s\nwith %s:\n%s", workspace.Derived(w.name, "results", name), exclude, excluded[name], narrower, want)
		}
	}
}

// cells returns a result table as text, without its lineage.
func (w *Workspace) cells(name string) string {
	var text strings.Builder
	table := w.Result(name)
	for _, row := range table.Rows {
		for _, column := range table.Columns {
			text.WriteString(row.Cell(column) + " ")
		}
		text.WriteString("\n")
	}
	return text.String()
}

func (w *Workspace) checkCitesNoExcludedRow(name string) {
	w.t.Helper()
	excluded := map[string]lineage.Rows{}
	for _, row := range w.Result("exclusions").Rows {
		for _, selection := range row.Lineage.Observations {
			excluded[selection.Table] = append(excluded[selection.Table], selection.Used...)
		}
	}
	for _, row := range w.Result(name).Rows {
		for _, selection := range row.Lineage.Observations {
			if slices.ContainsFunc(selection.Used, func(i int) bool { return slices.Contains(excluded[selection.Table], i) }) {
				w.t.Fatalf("%s cites an excluded row of %s", name, selection.Table)
			}
		}
	}
}
