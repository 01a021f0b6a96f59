package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"trolley/pipeline/frame"
)

const (
	delimiters = ",;\t|"
	// noDelimiter is in no text that people type, so that each line is one cell.
	noDelimiter = '\x1f'
)

func readDelimited(text string, expected []string) (*Sheet, error) {
	delimiter, headerRow := sniff(text, expected)
	if at, found := loneHeader(text, expected, delimiter, headerRow); found {
		delimiter, headerRow = noDelimiter, at
	}
	rows, lines, err := records(text, delimiter, false, -1)
	if errors.Is(err, csv.ErrBareQuote) {
		// A quote inside an unquoted cell, as in 5" disk, can only be literal, so the file is
		// read again leniently. A quote left open would then swallow the rows below it.
		rows, lines, err = records(text, delimiter, true, -1)
		if line := openQuote(text, delimiter); line > 0 {
			err = &csv.ParseError{StartLine: line}
		}
	}
	if bad := new(csv.ParseError); errors.As(err, &bad) {
		return nil, errorAt(bad.StartLine, `a quoted cell does not end properly; close its quote, and write "" for a quote inside it`)
	}
	if errors.Is(err, errTooManyCells) || errors.Is(err, errTooWide) {
		return nil, err
	}
	if err != nil || len(rows) <= headerRow {
		return nil, errors.New("no header row found")
	}
	sheet := &Sheet{Header: trim(rows[headerRow])}
	rows, lines = rows[headerRow+1:], lines[headerRow+1:]
	if hasRowNames(sheet.Header, rows, delimiter) {
		sheet.Header = append([]string{""}, sheet.Header...)
	}
	width, named := len(sheet.Header), filled(sheet.Header)
	if err := checkShape(len(rows), width); err != nil {
		return nil, err
	}
	sheet.Rows, sheet.Lines = make([][]string, 0, len(rows)), make([]int, 0, len(rows))
	for i, row := range rows {
		used := filled(row)
		isComment := used == 1 && len(row) < named && strings.HasPrefix(row[0], "#")
		if used == 0 || isComment {
			continue
		}
		if used > width || len(row) < named {
			return nil, errorAt(lines[i], "this row has %d cells and the header %d; fill in or remove the row, and quote any cell that holds %q",
				len(row), width, delimiter)
		}
		row = append(row[:used], make([]string, width-used)...)
		for j := range row {
			row[j] = frame.Unguard(row[j])
		}
		sheet.add(row, lines[i])
	}
	sheet.decimalComma = delimiter != ',' && usesDecimalComma(sheet.Rows)
	return sheet, nil
}

// loneHeader finds the header of a file with one column: a line that is just an expected
// name. Such a file shows no delimiter, and a spreadsheet that would have used semicolons
// leaves its commas unquoted. The delimiter and row that sniff found are the rival reading.
func loneHeader(text string, expected []string, delimiter rune, headerRow int) (at int, found bool) {
	rows, _, _ := records(text, delimiter, true, headerSearch) // errors surface in the full read
	at = slices.IndexFunc(rows, func(row []string) bool {
		return len(row) == 1 && !strings.ContainsAny(row[0], delimiters) && countExpected(row, expected) > 0
	})
	switch {
	case at < 0 || at > headerRow:
		return 0, false
	case at == headerRow:
		return at, !hasRowNames(rows[at], rows[at+1:], delimiter)
	}
	// Either the lone name is a title, or the rival is a sentence such as "Should I call, text, or write?"
	isPhrase := func(cell string) bool { return len(strings.Fields(cell)) > 2 || strings.HasSuffix(cell, "?") }
	return at, countExpected(rows[headerRow], expected) == 1 && slices.ContainsFunc(rows[headerRow], isPhrase)
}

// sniff returns the delimiter that reveals the best header, and that header's row.
func sniff(text string, expected []string) (delimiter rune, headerRow int) {
	best := -1
	for _, candidate := range delimiters {
		rows, _, err := records(text, candidate, true, headerSearch) // errors surface in the full read
		if errors.Is(err, errTooWide) && len(rows) == 0 {
			return candidate, 0
		}
		if at, score := findHeader(rows, expected); score > best {
			delimiter, headerRow, best = candidate, at, score
		}
	}
	return delimiter, headerRow
}

// records reads up to limit rows, or all of them if limit is negative.
func records(text string, delimiter rune, lazyQuotes bool, limit int) (rows [][]string, lines []int, err error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = delimiter
	r.FieldsPerRecord = -1
	r.LazyQuotes = lazyQuotes
	r.TrimLeadingSpace = delimiter != '\t'
	for cells := 0; len(rows) != limit; {
		row, err := r.Read()
		cells += len(row)
		switch {
		case err == io.EOF:
			return rows, lines, nil
		case err != nil:
			return rows, lines, err
		case len(row) > mostColumns:
			return rows, lines, errTooWide
		case cells > mostCells:
			return rows, lines, errTooManyCells
		}
		line, _ := r.FieldPos(0)
		rows, lines = append(rows, row), append(lines, line)
	}
	return rows, lines, nil
}

// openQuote returns the line of the first quoted cell that does not end properly, or 0.
func openQuote(text string, delimiter rune) int {
	ends := string(delimiter) + "\n"
	for rest := text; rest != ""; {
		if delimiter != '\t' {
			rest = strings.TrimLeft(rest, " \t")
		}
		start := len(text) - len(rest)
		for strings.HasPrefix(rest, `"`) { // again after each "" inside the cell
			var closed bool
			_, rest, closed = strings.Cut(rest[1:], `"`)
			if !closed || rest != "" && !strings.ContainsAny(rest[:1], ends+`"`) {
				return 1 + strings.Count(text[:start], "\n")
			}
		}
		end := strings.IndexAny(rest, ends)
		if end < 0 {
			break
		}
		rest = rest[end+1:]
	}
	return 0
}

// hasRowNames recognises R's write.table, whose header omits the first column.
// With commas the same shape can come from an unquoted decimal comma, so there
// the first column must count the rows.
func hasRowNames(header []string, rows [][]string, delimiter rune) bool {
	lastUsed, seen := false, map[string]bool{}
	for i, row := range rows {
		if len(row) != len(header)+1 || seen[row[0]] || delimiter == ',' && row[0] != fmt.Sprint(i+1) {
			return false
		}
		seen[row[0]] = true
		lastUsed = lastUsed || filled(row) == len(row)
	}
	return lastUsed
}
