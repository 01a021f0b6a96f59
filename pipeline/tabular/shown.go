package tabular

import (
	"strings"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/words"
)

// A workbook does not say how its author's system wrote the default date. This form cannot be misread.
const shortDate = "yyyy-mm-dd"

// A Formatted is a cell that shows something other than it stores. It prints as it is shown.
type Formatted struct{ Shown, Stored string }

func (f Formatted) String() string { return f.Shown }

// A position is a cell's line in the file, and its column from 0.
type position struct{ line, column int }

// Shown returns a cell as its author saw it: 25% where Rows has 0.25. Without Options.Formats, the two are the same.
func (s *Sheet) Shown(row, column int) string {
	if text, differs := s.shown[position{s.Lines[row], column}]; differs {
		return text
	}
	return s.Rows[row][column]
}

// Formatted returns the cells of a record that show something other than they store, as they are shown.
func (r *Records) Formatted(row int) Others {
	formatted := Others{}
	for j, header := range r.Header {
		if text := r.Shown(row, j); text != r.Rows[row][j] && words.Identifier(header) != "" {
			formatted[words.Identifier(header)] = text
		}
	}
	return formatted
}

// readFormats notes the cells whose format makes them differ from the stored ones, which are by line.
func (s *Sheet) readFormats(book *excelize.File, stored [][]string) error {
	rows, err := readRows(book, s.Name, len(stored), excelize.Options{})
	if err != nil {
		return err
	}
	shown := make([][]string, len(stored))
	for i := range stored {
		shown[i] = make([]string, len(stored[i]))
		if i < len(rows) {
			copy(shown[i], trim(rows[i]))
		}
	}
	if err := fillMerged(book, s.Name, shown); err != nil {
		return err
	}
	s.shown = map[position]string{}
	for i, row := range shown {
		for j, text := range row {
			if text == stored[i][j] {
				continue
			}
			at := position{i + 1, j}
			s.shown[at] = corrected(text, stored[i][j], formatAt(book, s.Name, at))
		}
	}
	return nil
}

// Some of Excel's own number formats, and one for all others.
const (
	general, hoursMinutes, hoursMinutesSeconds = 0, 20, 21
	customFormat                               = -1
)

func formatAt(book *excelize.File, sheet string, at position) int {
	cell, _ := excelize.CoordinatesToCellName(at.column+1, at.line) // the cell has been read
	id, _ := book.GetCellStyle(sheet, cell)
	switch style, err := book.GetStyle(id); {
	case err != nil: // the workbook has no styles
		return general
	case style.CustomNumFmt != nil:
		return customFormat
	default:
		return style.NumFmt
	}
}

// corrected mends two of the library's ways: it shortens a long number that has no format, and writes 9:30 as 09:30.
func corrected(shown, stored string, format int) string {
	switch {
	case format == general && (strings.Contains(shown, "E+") || strings.Contains(shown, "E-")):
		return stored
	case (format == hoursMinutes || format == hoursMinutesSeconds) && strings.Index(shown, ":") == 2:
		return strings.TrimPrefix(shown, "0")
	}
	return shown
}
