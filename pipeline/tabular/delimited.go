package tabular

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	delimiters = ",;\t|"
	// noDelimiter is in no text that people type, so that each line is one cell.
	noDelimiter = '\x1f'
)

func readDelimited(text string, o Options) (*Sheet, error) {
	delimiter, headerRow := sniff(text, o.Expected)
	if isOneColumn(text, o.Expected, delimiter, headerRow) {
		delimiter = noDelimiter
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
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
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
		isComment := !o.NoComments && used == 1 && len(row) < named && strings.HasPrefix(row[0], "#")
		if used == 0 || isComment {
			continue
		}
		if used > width || len(row) < named {
			return nil, errorAt(lines[i], "this row has %d cells and the header %d; fill in or remove the row, and quote any cell that holds %q",
				len(row), width, delimiter)
		}
		row = append(row[:used], make([]string, width-used)...)
		for j := range row {
			row[j] = Unguard(row[j])
		}
		sheet.add(row, lines[i])
	}
	sheet.decimalComma = delimiter != ',' && usesDecimalComma(sheet.Rows)
	return sheet, nil
}

// isOneColumn reports whether the header is just an expected name. Such a file shows no
// delimiter, and a spreadsheet that would have used semicolons leaves its commas unquoted.
func isOneColumn(text string, expected []string, delimiter rune, headerRow int) bool {
	rows, _, _ := records(text, delimiter, true, 2*headerSearch) // errors surface in the full read
	if len(rows) <= headerRow {
		return false
	}
	header := rows[headerRow]
	return len(header) == 1 && !strings.ContainsAny(header[0], delimiters) && countExpected(header, expected) > 0 &&
		!hasRowNames(header, rows[headerRow+1:], delimiter)
}

// sniff returns the delimiter that reveals the best header, and that header's row.
func sniff(text string, expected []string) (delimiter rune, headerRow int) {
	best, width := -1, 0
	for _, candidate := range delimiters {
		rows, _, err := records(text, candidate, true, headerSearch) // errors surface in the full read
		if errors.Is(err, errTooWide) && len(rows) == 0 {
			return candidate, 0
		}
		at, score := findHeader(rows, expected)
		// A header of "name;" has one cell with commas, and shows its delimiter only by an empty second.
		splitsIt := score == best && at == headerRow && width == 1 && len(rows) > at && len(rows[at]) > 1 && filled(rows[at]) == 1
		if score > best || splitsIt {
			delimiter, headerRow, best = candidate, at, score
			if len(rows) > at {
				width = len(rows[at])
			}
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
