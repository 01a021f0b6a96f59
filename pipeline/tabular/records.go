package tabular

import (
	"fmt"
	"slices"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// Records are a sheet whose columns are the user's own. They go by words.Identifier of their headers.
type Records struct {
	*Sheet
	Names   []string // in the sheet's order, without the columns that have no header
	Records []Others
}

// ReadRecords is Read for such a sheet. Empty names among the expected ones are ignored.
func ReadRecords(file string, data []byte, expected ...string) (*Records, error) {
	sheet, err := Read(file, data, lists.Filter(expected, func(name string) bool { return name != "" }))
	if err != nil {
		return nil, err
	}
	r := &Records{Sheet: sheet}
	for range sheet.Rows {
		r.Records = append(r.Records, Others{})
	}
	for j, header := range sheet.Header {
		name := words.Identifier(header)
		if name == "" {
			continue
		} else if slices.Contains(r.Names, name) {
			return nil, fmt.Errorf("%s: two columns would be called %s; rename one", file, name)
		}
		r.Names = append(r.Names, name)
		for i, row := range sheet.Rows {
			r.Records[i][name] = row[j]
		}
	}
	if len(r.Names) == 0 || len(r.Records) == 0 {
		return nil, fmt.Errorf("%s: the table needs a header, and rows below it", file)
	}
	return r, nil
}

// Errorf returns an error about a cell.
func (r *Records) Errorf(row int, column, format string, args ...any) error {
	return fmt.Errorf("%s: column %s: %s", r.Place(row), column, fmt.Sprintf(format, args...))
}

// Labels returns a column whose cells name things. None may be empty, and no two may differ only by a slip.
func (r *Records) Labels(column string, unique bool) ([]string, error) {
	labels, firstRow := make([]string, len(r.Records)), map[string]int{}
	for i, record := range r.Records {
		labels[i] = record[column]
		first, seen := firstRow[Lookalike(labels[i])]
		switch {
		case labels[i] == "":
			return nil, r.Errorf(i, column, "the value is missing; fill it in or remove the row")
		case !seen:
			firstRow[Lookalike(labels[i])] = i
		case unique:
			return nil, r.Errorf(i, column, "%q repeats %s; give each row a name of its own", words.Clip(labels[i], 60), r.Place(first))
		case labels[first] != labels[i]:
			return nil, r.Errorf(i, column, "%q is %q at %s; spell them alike", words.Clip(labels[i], 60), words.Clip(labels[first], 60), r.Place(first))
		}
	}
	return labels, nil
}

// The ways to say yes and no, as people type them and as spreadsheets save them.
var (
	yesMarks = []string{"1", "1.0", "1,0", "yes", "y", "true", "x", "r", "ja", "wahr", "oui", "vrai"}
	noMarks  = []string{"0", "0.0", "0,0", "no", "n", "false", "nein", "falsch", "non", "faux"}
)

// Flag reads a cell that says yes or no. A missing value is no.
func (r *Records) Flag(row int, column string) (bool, error) {
	cell := r.Records[row][column]
	if mark := Lookalike(cell); slices.Contains(yesMarks, mark) {
		return true, nil
	} else if IsMissing(cell) || slices.Contains(noMarks, mark) {
		return false, nil
	}
	return false, r.Errorf(row, column, "%q is unknown; write yes or no", words.Clip(cell, 60))
}
