package tabular

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// headerSearch is how many rows may stand above the header.
const headerSearch = 30

// A Sheet is a user's table as text. Every row is as long as the header.
type Sheet struct {
	File   string
	Header []string
	Rows   [][]string
	Lines  []int // where each row starts: a line of a text file, or a row of a workbook
	// Notes say what was read in a way that the user might not expect.
	Notes []string

	// Name is that of the workbook's sheet, and HeaderLine its row. Other formats have neither.
	Name       string
	HeaderLine int

	decimalComma bool
	shown        map[position]string // see Shown
}

// Options say how a table is read.
type Options struct {
	Expected []string // as for Read
	Sheet    string   // of a workbook; by default the one that fits best
	Formats  bool     // also read what a workbook's cells show; see Sheet.Shown
	// NoComments has a short line that starts with # read like any other row. By default it is left out.
	NoComments bool
}

// Read parses a file's contents; its name serves for messages. The expected
// column names locate the header among titles, and the table among sheets.
// They need not all be there.
func Read(file string, data []byte, expected []string) (*Sheet, error) {
	return Options{Expected: expected}.Read(file, data)
}

// Read is the function Read, with options.
func (o Options) Read(file string, data []byte) (*Sheet, error) {
	sheet, err := o.read(data)
	if err == nil {
		err = sheet.checkCells()
	}
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", file, at.line, at.problem)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	sheet.File = file
	sheet.dropQualtricsHeaders()
	for _, name := range o.Expected {
		if err := sheet.checkUnique(name); err != nil {
			return nil, err
		}
	}
	return sheet, nil
}

// checkUnique refuses two columns that match a name equally well.
func (s *Sheet) checkUnique(name string) error {
	first := s.Column(name)
	if first < 0 {
		return nil
	}
	for _, other := range s.Header[first+1:] {
		if other == s.Header[first] {
			return fmt.Errorf("%s: two columns are named %q; remove or rename one", s.File, other)
		} else if s.Header[first] != name && words.Fold(other) == words.Fold(name) {
			return fmt.Errorf("%s: both %q and %q could be the column %s; remove or rename one", s.File, s.Header[first], other, name)
		}
	}
	return nil
}

// otherFormats are those that people bring and that cannot be read, by their first bytes.
var otherFormats = []struct{ magic, problem string }{
	{"\xd0\xcf\x11\xe0", "this is an .xls or a password-protected workbook; save it as .xlsx or CSV"},
	{"\x1f\x8b", "this file is compressed with gzip, as .gz, .rds and .RData files are; unpack it, or export the table as CSV"},
	{"\x28\xb5\x2f\xfd", "this file is compressed with zstd; unpack it"},
	{"ARROW1", "this is an Arrow or Feather file; save it as Parquet or CSV"},
	{"$FL2", "this is an SPSS file; export the table as CSV"},
	{"<stata_dta>", "this is a Stata file; export the table as CSV"},
	{"%PDF-", "this is a PDF; save the table as .xlsx or CSV"},
	{"version https://git-lfs", "this is a Git LFS pointer, and not the table; run `git lfs pull`"},
}

func (o Options) read(data []byte) (*Sheet, error) {
	for _, format := range otherFormats {
		if bytes.HasPrefix(data, []byte(format.magic)) {
			return nil, errors.New(format.problem)
		}
	}
	switch {
	case len(data) > MostBytes:
		return nil, errTooLarge
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, o)
	case o.Sheet != "":
		return nil, fmt.Errorf("this is no .xlsx workbook, so it has no sheet %q; name no sheet", o.Sheet)
	case bytes.HasPrefix(data, []byte("PAR1")):
		return readParquet(data)
	}
	text, err := words.Decode(data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("the file is empty; it needs a header and rows")
	case startsJSON().MatchString(start):
		return readJSON(text, o.Expected)
	case wrappedJSON().MatchString(start):
		return nil, errors.New("a comment or a code fence stands above the JSON; remove it")
	}
	return readDelimited(text, o)
}

func readParquet(data []byte) (*Sheet, error) {
	table, err := ReadParquetIf(data, func(rows, columns, bytes int64) error {
		if bytes > MostBytes {
			return errTooLarge
		}
		return checkShape(int(min(rows, mostCells+1)), int(columns))
	})
	if err != nil {
		return nil, err
	}
	sheet := &Sheet{Header: lists.Map(table.Columns, func(c *Column) string { return c.Name })}
	for i := range table.Len() {
		row := make([]string, len(table.Columns))
		for j, c := range table.Columns {
			row[j] = c.Cell(i)
		}
		sheet.add(row, i+1)
	}
	return sheet, nil
}

// Column returns the position of the named column, or −1. An exact match wins;
// otherwise letter case, spaces and punctuation are ignored.
func (s *Sheet) Column(name string) int {
	if found, ok := words.Match(name, s.Header); ok {
		return slices.Index(s.Header, found)
	}
	return -1
}

// Ignored returns the names of the columns that are none of the given ones.
func (s *Sheet) Ignored(names []string) []string {
	ignored := slices.Clone(s.Header)
	for _, name := range names {
		if at := s.Column(name); at >= 0 {
			ignored[at] = ""
		}
	}
	return slices.DeleteFunc(ignored, func(name string) bool { return name == "" })
}

// Missing returns the named columns that the sheet lacks.
func (s *Sheet) Missing(names []string) []string {
	return lists.Filter(names, func(name string) bool { return s.Column(name) < 0 })
}

// Place returns "file:line" for a row.
func (s *Sheet) Place(row int) string { return fmt.Sprintf("%s:%d", s.File, s.Lines[row]) }

// add trims a row and keeps it, unless it is empty or repeats the header, as
// happens when files are joined.
func (s *Sheet) add(row []string, line int) {
	trim(row)
	if filled(row) > 0 && !slices.Equal(row, s.Header) {
		s.Rows, s.Lines = append(s.Rows, row), append(s.Lines, line)
	}
}

// trim removes the spaces around each cell. It also joins accents to their letters,
// which some systems store apart, so that names that look the same are equal.
func trim(row []string) []string {
	for j := range row {
		row[j] = norm.NFC.String(strings.TrimSpace(row[j]))
	}
	return row
}

// filled returns the length of a row without its trailing empty cells.
func filled(row []string) int {
	n := len(row)
	for n > 0 && strings.TrimSpace(row[n-1]) == "" {
		n--
	}
	return n
}

// findHeader returns the leading row that looks most like the header, and its
// score. Expected names count most, and having several cells counts a little.
func findHeader(rows [][]string, expected []string) (at, best int) {
	for i, row := range rows[:min(len(rows), headerSearch)] {
		names := countExpected(row, expected)
		score := 3*names + min(filled(row), 2)
		if names == 1 && slices.ContainsFunc(row, isPhrase) { // it may be a sentence, as in "Should I call, text, or write?"
			score = 3
		}
		if score > best {
			at, best = i, score
		}
	}
	return at, best
}

func isPhrase(cell string) bool {
	return strings.Count(strings.TrimSpace(cell), " ") > 1 || strings.Contains(cell, "?")
}

func countExpected(row, expected []string) int {
	return lo.CountBy(expected, func(name string) bool {
		_, found := words.Match(name, row)
		return found
	})
}

// A lineError is a fault at a line, to which Read adds the file's name.
type lineError struct {
	line    int
	problem string
}

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Sprintf(format, args...)}
}

func (e *lineError) Error() string { return e.problem }
