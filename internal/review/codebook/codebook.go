// Package codebook says in words what each column of a run's tables holds.
// The words are those of the tables' declarations, or of the YAML in a study's field Codebook.
package codebook

import (
	"cmp"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// describe fills in what a table and its columns mean. It leaves empty what it has no words for.
func (t *Table) describe(catalog *result.Catalog, written glossary) {
	spec := *catalog.Find(t.Kind, t.Name)
	entries := written.entriesFor(t.Name)
	if spec.Columns == nil { // nobody declared it
		spec.Columns = lists.Map(t.Columns, func(c Column) result.Column { return result.Column{Name: c.Name, Meaning: written[anyTable][c.Name]} })
	}
	t.About = cmp.Or(t.About, entries[tableKey], spec.About)
	for i, c := range t.Columns {
		t.Columns[i].Meaning = cmp.Or(entries[c.Name], spec.Meaning(c.Name))
	}
}

// Undescribed lists the tables and columns that have no words.
func Undescribed(tables []Table) (names []string) {
	for _, t := range tables {
		if t.About == "" {
			names = append(names, t.Name)
		}
		for _, c := range t.Columns {
			if c.Meaning == "" {
				names = append(names, t.Name+"."+c.Name)
			}
		}
	}
	return lists.SortedDistinct(names)
}
