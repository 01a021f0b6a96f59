package imports

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// refuseCopies finds one person's sheet under two names. A file counts as a rater, so the copy would pass for agreement.
func refuseCopies(sheets []*tabular.Sheet, columns []string) error {
	fileWith := map[string]string{}
	for _, sheet := range sheets {
		content := contentOf(sheet, columns)
		if first, seen := fileWith[content]; seen {
			return fmt.Errorf("%s has the very rows of %s, and so looks like the same person's sheet; leave one out, or remove it from %s. "+
				"If two people did answer alike, name them in a column rater", sheet.File, first, workspace.Imported(""))
		}
		fileWith[content] = sheet.File
	}
	return nil
}

// contentOf is the same for a sheet that was saved in another format, or sorted in another way.
func contentOf(sheet *tabular.Sheet, columns []string) string {
	positions := lists.Map(columns, sheet.Column)
	rows := lists.Map(sheet.Rows, func(row []string) string {
		cells := make([]string, len(positions))
		for i, at := range positions {
			if at >= 0 && at < len(row) {
				cells[i] = strings.ToLower(strings.TrimSpace(row[at]))
			}
		}
		return fmt.Sprintf("%q", cells)
	})
	slices.Sort(rows)
	return workspace.Sum(fmt.Append(nil, rows))
}
