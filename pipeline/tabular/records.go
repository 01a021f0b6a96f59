package tabular

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/words"
)

// Records are a sheet whose columns are the user's own. They go by words.Identifier of their headers.
type Records struct {
	*Sheet
	Names   []string // in the sheet's order, without the columns that have no header
	Records []Others
}

// ReadRecords is Read for such a sheet. Empty names among the expected ones are ignored.
func (o Options) ReadRecords(file string, data []byte) (*Records, error) {
	o.Expected = lo.Compact(o.Expected)
	sheet, err := o.Read(file, data)
	if err != nil {
		return nil, err
	}
	return sheet.AsRecords()
}

// AsRecords names the sheet's columns.
func (s *Sheet) AsRecords() (*Records, error) {
	r := &Records{Sheet: s}
	for range s.Rows {
		r.Records = append(r.Records, Others{})
	}
	for j, header := range s.Header {
		name := words.Identifier(header)
		if name == "" {
			continue
		} else if slices.Contains(r.Names, name) {
			return nil, fmt.Errorf("%s: two columns would be called %s; rename one", s.File, name)
		}
		r.Names = append(r.Names, name)
		for i, row := range s.Rows {
			r.Records[i][name] = row[j]
		}
	}
	if len(r.Names) == 0 || len(r.Records) == 0 {
		return nil, fmt.Errorf("%s: the table needs a header, and rows below it", s.File)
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

// Repeated returns the first two rows that agree in all these columns, or −1 twice.
func (r *Records) Repeated(columns ...string) (first, again int) {
	rowOf := map[string]int{}
	for i, record := range r.Records {
		key := fmt.Sprintf("%q", lo.Map(columns, func(column string, _ int) string { return record[column] }))
		if first, seen := rowOf[key]; seen {
			return first, i
		}
		rowOf[key] = i
	}
	return -1, -1
}

// TellsApart returns the column with the fewest values that, with these, gives each row a key of its own. It may be "".
// Its values must recur, as those of a condition do.
func (r *Records) TellsApart(columns ...string) (best string) {
	fewest := max(3, len(r.Records))
	for _, name := range r.Names {
		values := len(lo.UniqBy(r.Records, func(record Others) string { return record[name] }))
		if _, again := r.Repeated(append([]string{name}, columns...)...); again < 0 && values < fewest {
			best, fewest = name, values
		}
	}
	return best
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
