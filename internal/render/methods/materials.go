package methods

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// Stimuli are one kind of material, such as the items. Their columns are those of the study's first table.
type Stimuli struct {
	Noun string // in the singular
	Of   string // if set, it follows the noun, as in "levels of persona", and a few are named
	// Keys are the columns that tell them apart. The first holds their ids.
	Keys []string
	// By are the columns whose levels they are counted in.
	By []string
	// Table, if set, names the observations or the source that has their ids, and perhaps a column provenance.
	Table string
}

// mostListed is how many levels, provenances or files a sentence names.
const mostListed = 16

// describe counts the stimuli in the observations. The table of the stimuli themselves may be nil.
func (s Stimuli) describe(observed, own *tabular.Table) string {
	count := len(distinct(observed, s.Keys...))
	if count == 0 {
		return ""
	}
	text := words.Either(count == 1, "There was ", "There were ") + words.Count(count, s.Noun)
	if s.Of != "" {
		text += " of " + s.Of
		if count <= mostListed {
			text += " (" + strings.Join(slices.Concat(distinct(observed, s.Keys[0])...), ", ") + ")"
		}
	}
	var breakdowns []string
	for _, column := range s.By {
		inLevel := lo.CountValuesBy(distinct(observed, append([]string{column}, s.Keys...)...), func(row []string) string { return row[0] })
		if len(inLevel) > 0 && len(inLevel) <= mostListed {
			breakdowns = append(breakdowns, "by "+column+", "+listCounts(inLevel, "%d %s"))
		}
	}
	if len(breakdowns) > 0 {
		text += " (" + strings.Join(breakdowns, "; ") + ")"
	}
	return sentences(text+".", s.provenance(observed, own))
}

func (s Stimuli) provenance(observed, own *tabular.Table) string {
	used := lists.Set(distinct(observed, s.Keys[0]), func(row []string) string { return row[0] })
	rows := lists.Filter(distinct(own, append([]string{"provenance"}, s.Keys...)...), func(row []string) bool { return used[row[1]] })
	counts := lo.CountValuesBy(rows, func(row []string) string { return row[0] })
	switch {
	case len(counts) == 0 || len(counts) > mostListed:
		return ""
	case len(counts) == 1 && len(rows) >= len(used):
		return fmt.Sprintf("The provenance is given as “%s”.", rows[0][0])
	}
	return "The provenance is given " + listCounts(counts, "for %d as “%s”") + "."
}

// listCounts formats each count with its name, in the order of the names.
func listCounts(counts map[string]int, format string) string {
	return words.List(lists.Map(slices.Sorted(maps.Keys(counts)), func(name string) string { return fmt.Sprintf(format, counts[name], name) }))
}

// distinct returns the combinations in some columns, without those that have an empty cell. A table that lacks a column has none.
func distinct(t *tabular.Table, columns ...string) (rows [][]string) {
	if t == nil {
		return nil
	}
	found := lists.Map(columns, t.Column)
	if slices.Contains(found, nil) {
		return nil
	}
	seen := map[string]bool{}
	for i := range t.Len() {
		row := lists.Map(found, func(c *tabular.Column) string { return c.Cell(i) })
		if key := strings.Join(row, "\x00"); !seen[key] && !slices.Contains(row, "") {
			seen[key] = true
			rows = append(rows, row)
		}
	}
	return rows
}

func (r Run) materials() string {
	var counted []string
	for _, s := range r.Account.Stimuli {
		counted = append(counted, s.describe(r.Observed, r.StimuliTables[s.Table]))
	}
	if r.Imported {
		return sentences(counted...)
	}
	source := ""
	if len(r.Files) > mostListed {
		source = fmt.Sprintf("The materials were read from %d files, such as %s.", len(r.Files), r.Files[0])
	} else if len(r.Files) > 0 {
		source = "The materials were read from " + words.List(r.Files) + "."
	}
	return sentences(r.Account.Materials, sentences(counted...), source)
}
