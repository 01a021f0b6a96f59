// Package codebook says in words what each column of a run's tables holds.
//
// The words are in YAML: common.yaml here, and each study's Codebook. A section's name lists the
// tables that it is for, with * as in a shell, and its keys are columns. The key TABLE describes a
// table that has no caption, and OTHERS the columns that users name. A study's section for a table
// comes before a common one, and both before the sections named "*". A column X_low or X_high
// without an entry is an end of the interval of X.
package codebook

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/lists"
)

//go:embed common.yaml
var common string

const (
	anyTable     = "*"
	tableKey     = "TABLE"
	otherColumns = "OTHERS"
)

// A glossary has sections, and in them a description for each column.
type glossary map[string]map[string]string

// A Book describes one study's tables.
type Book struct{ own, common glossary }

// Open reads a study's own descriptions, which may be empty.
func Open(own string) (b Book, err error) {
	if err := cmp.Or(yaml.Unmarshal([]byte(own), &b.own), yaml.Unmarshal([]byte(common), &b.common)); err != nil {
		return b, fmt.Errorf("the study's codebook: %w", err)
	}
	return b, nil
}

// entriesFor returns a table's descriptions. A section for fewer tables overrides one for more.
func (g glossary) entriesFor(table string) map[string]string {
	sections := slices.SortedFunc(maps.Keys(g), func(a, b string) int {
		return cmp.Or(len(strings.Fields(b))-len(strings.Fields(a)), strings.Compare(a, b))
	})
	matches := func(pattern string) bool {
		matched, _ := path.Match(pattern, table) // a malformed pattern matches nothing
		return matched
	}
	entries := map[string]string{}
	for _, section := range sections {
		if section != anyTable && slices.ContainsFunc(strings.Fields(section), matches) {
			maps.Copy(entries, g[section])
		}
	}
	return entries
}

// Describe fills in what a table and its columns mean. It leaves empty what it has no words for.
func (b Book) Describe(t *Table) {
	own, shared := b.own.entriesFor(t.Name), b.common.entriesFor(t.Name)
	t.About = cmp.Or(t.About, own[tableKey], shared[tableKey])
	for i, c := range t.Columns {
		name := c.Name
		t.Columns[i].Meaning = cmp.Or(own[name], own[otherColumns], shared[name],
			b.own[anyTable][name], b.common[anyTable][name], t.endOfInterval(name))
	}
}

func (t *Table) endOfInterval(column string) string {
	for _, c := range t.Columns {
		switch column {
		case c.Name + "_low":
			return "The lower end of the 95% interval of " + c.Name + "."
		case c.Name + "_high":
			return "The upper end of the 95% interval of " + c.Name + "."
		}
	}
	return ""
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
