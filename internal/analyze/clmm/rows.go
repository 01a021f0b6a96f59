package clmm

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// rows are the part of a table that the models are fitted to.
type rows struct {
	variables []ordinal.Variable
	weights   []float64 // nil without --weights
	notes     []string
	simulated bool
}

func readRows(file string, data []byte, request ordinal.Request, o Options) (r rows, err error) {
	expected := request.Columns()
	var filters []filter
	for _, text := range o.Where {
		f, err := parseFilter(text)
		if err != nil {
			return r, err
		}
		filters = append(filters, f)
		expected = append(expected, f.column)
	}
	if o.Weights != "" {
		expected = append(expected, o.Weights)
	}
	sheet, err := tabular.Read(file, data, expected)
	if err != nil {
		return r, err
	}
	if absent := sheet.Missing(expected); len(absent) > 0 {
		return r, fmt.Errorf("%s: no column named %s; did you mean %q?", file, absent[0], words.Nearest(absent[0], sheet.Header))
	}
	if len(sheet.Rows) == 0 {
		return r, fmt.Errorf("%s: there are no rows below the header", file)
	}
	if err := applyFilters(sheet, filters); err != nil {
		return r, err
	}
	if o.Weights != "" {
		if r.weights, err = takeWeights(sheet, o.Weights, request); err != nil {
			return r, err
		}
	}
	if at := sheet.Column("source"); at >= 0 {
		r.simulated = slices.ContainsFunc(sheet.Rows, func(row []string) bool { return row[at] == lineage.Simulated })
	}
	r.variables, r.notes, err = request.Variables(sheet)
	r.notes = append(sheet.Notes, r.notes...)
	return r, err
}

// A filter keeps the rows that have one of some values in a column, or none of them.
type filter struct {
	column  string
	values  string // with commas between them, unless the whole is a value
	negated bool
}

func parseFilter(text string) (f filter, err error) {
	column, values, found := strings.Cut(text, "=")
	column, f.negated = strings.CutSuffix(column, "!")
	f.column, f.values = strings.TrimSpace(column), strings.TrimSpace(strings.TrimPrefix(values, "="))
	if !found || f.column == "" || strings.ContainsAny(f.column, "<>") {
		return f, fmt.Errorf("--where %q: write COLUMN=VALUE, COLUMN=A,B or COLUMN!=VALUE", text)
	}
	return f, nil
}

// test returns the filter's test of a row. It refuses a value that no row has, which is most likely a slip.
func (f filter) test(sheet *tabular.Sheet) (func(row []string) bool, error) {
	at := sheet.Column(f.column)
	present := lo.Uniq(lists.Map(sheet.Rows, func(row []string) string { return row[at] }))
	values := strings.Split(f.values, ",")
	if slices.Contains(present, f.values) {
		values = []string{f.values}
	}
	chosen := map[string]bool{}
	for _, value := range values {
		value = strings.TrimSpace(value)
		wanted, notNumber := sheet.Number(value)
		// A decimal that some row spells the same way goes as text, since the identifiers 1.1 and 1.10 differ.
		byValue := notNumber == nil && (!slices.Contains(present, value) || wanted == math.Trunc(wanted))
		found := false
		for _, cell := range present {
			if number, err := sheet.Number(cell); cell == value || byValue && err == nil && number == wanted {
				chosen[cell] = true
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("%s: --where: no row has %s=%s; did you mean %q?", sheet.File, f.column, value, words.Nearest(value, present))
		}
	}
	return func(row []string) bool { return chosen[row[at]] != f.negated }, nil
}

func applyFilters(sheet *tabular.Sheet, filters []filter) error {
	var tests []func([]string) bool
	for _, f := range filters {
		test, err := f.test(sheet)
		if err != nil {
			return err
		}
		tests = append(tests, test)
	}
	for _, test := range tests {
		if keepRows(sheet, func(i int) bool { return test(sheet.Rows[i]) }); len(sheet.Rows) == 0 {
			return fmt.Errorf("%s: no row meets every --where; remove one, or write alternatives as COLUMN=A,B", sheet.File)
		}
	}
	return nil
}

func keepRows(sheet *tabular.Sheet, keep func(row int) bool) {
	var kept [][]string
	var lines []int
	for i, row := range sheet.Rows {
		if keep(i) {
			kept = append(kept, row)
			lines = append(lines, sheet.Lines[i])
		}
	}
	sheet.Rows, sheet.Lines = kept, lines
}

// takeWeights removes the rows that weigh nothing, and returns the weights of the complete ones among the rest.
func takeWeights(sheet *tabular.Sheet, column string, request ordinal.Request) (weights []float64, err error) {
	at, all := sheet.Column(column), make([]float64, len(sheet.Rows))
	isComplete := request.Completeness(sheet)
	for i, row := range sheet.Rows {
		if !isComplete(row) {
			all[i] = 1 // it stays, to be counted among the rows with a missing value
			continue
		}
		switch all[i], err = sheet.Number(row[at]); {
		case err != nil:
			return nil, fmt.Errorf("%s: column %s: %w; a weight is a number of 0 or more", sheet.Place(i), column, err)
		case math.IsNaN(all[i]) || all[i] < 0:
			return nil, fmt.Errorf("%s: column %s: %q is no weight; write a number of 0 or more", sheet.Place(i), column, row[at])
		case all[i] > 0:
			weights = append(weights, all[i])
		}
	}
	keepRows(sheet, func(i int) bool { return all[i] > 0 })
	return weights, nil
}
