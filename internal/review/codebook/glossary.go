package codebook

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	anyTable = "*"
	tableKey = "TABLE"
)

// A glossary is a study's field Codebook. A section's name lists the tables that it is for,
// with * as in a shell. Its keys are columns, and TABLE for a table that has no caption.
type glossary map[string]map[string]string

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
