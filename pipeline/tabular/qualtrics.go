package tabular

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// dropQualtricsHeaders removes the rows that Qualtrics writes below the names of the
// columns: the questions' wording and, except in a workbook, their import ids.
func (s *Sheet) dropQualtricsHeaders() {
	isImportID := func(cell string) bool { return strings.HasPrefix(cell, `{"ImportId"`) }
	namesResponseID := func(cell string) bool { return words.Fold(cell) == "responseid" }
	headers := 0
	for i, row := range s.Rows[:min(2, len(s.Rows))] {
		if slices.ContainsFunc(row, isImportID) || i == 0 && slices.ContainsFunc(row, namesResponseID) && s.isFromQualtrics() {
			headers = i + 1
		}
	}
	if headers > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: left out %s that Qualtrics writes below the header", s.Place(0), words.Count(headers, "row")))
		s.Rows, s.Lines = s.Rows[headers:], s.Lines[headers:]
	}
}

// isFromQualtrics looks for the column of the responses' ids, which older exports call V1.
func (s *Sheet) isFromQualtrics() bool { return s.Column("ResponseId") >= 0 || s.Column("V1") >= 0 }
