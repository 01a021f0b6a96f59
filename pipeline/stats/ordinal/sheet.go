package ordinal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A Request says which variables to take from a user's table.
type Request struct {
	Formulas []Formula
	Levels   []string // of a response that is text, from lowest to highest
	Missing  []string // texts that mean no value, besides the usual ones
}

// Columns returns the names of the columns that the formulas use.
func (r Request) Columns() []string {
	var names Term
	for _, f := range r.Formulas {
		for _, variable := range f.Variables() {
			column, _ := Unwrap(variable)
			names = names.with(Term{column})
		}
	}
	return names
}

// Variables returns the columns of the complete rows, and notes on anything that
// was left out or looks like a slip.
func (r Request) Variables(sheet *tabular.Sheet) (variables []Variable, notes []string, err error) {
	names := r.Columns()
	if absent := sheet.Missing(names); len(absent) > 0 {
		return nil, nil, fmt.Errorf("%s: no column named %s; did you mean %q?",
			sheet.File, absent[0], words.Nearest(absent[0], sheet.Header))
	}
	columns := make([]column, len(names))
	for j, name := range names {
		columns[j] = column{sheet: sheet, name: name, at: sheet.Column(name)}
		if r.onlyGroups(name) && !r.isResponse(name) {
			tabular.TidyIDs(sheet.Rows, columns[j].at)
		}
	}
	complete := make([]int, 0, len(sheet.Rows))
	isComplete := r.Completeness(sheet)
	for i, row := range sheet.Rows {
		if isComplete(row) {
			complete = append(complete, i)
		}
	}
	if len(complete) == 0 {
		return nil, nil, fmt.Errorf("%s: no row has a value in each of %s", sheet.File, strings.Join(names, ", "))
	} else if lost := len(sheet.Rows) - len(complete); lost > 0 {
		notes = append(notes, fmt.Sprintf("missing values: left out %s of %d", words.Count(lost, "row"), len(sheet.Rows)))
	}
	for _, c := range columns {
		c.rows = complete
		v, err := r.read(c, &notes)
		if err != nil {
			return nil, nil, err
		}
		variables = append(variables, v)
	}
	return variables, notes, nil
}

// Completeness returns the test by which Variables keeps a row. The sheet must have all the columns.
func (r Request) Completeness(sheet *tabular.Sheet) func(row []string) bool {
	columns := lists.Map(r.Columns(), sheet.Column)
	return func(row []string) bool {
		return !slices.ContainsFunc(columns, func(at int) bool { return r.isMissing(row[at]) })
	}
}

func (r Request) isMissing(cell string) bool {
	return tabular.IsMissing(cell) || slices.ContainsFunc(r.Missing, func(mark string) bool { return tabular.SameID(cell, mark) })
}

type column struct {
	sheet *tabular.Sheet
	name  string
	at    int
	rows  []int
}

// place returns where a level first occurs.
func (c column) place(v Variable, level int) string {
	return c.sheet.Place(c.rows[slices.Index(v.Codes, int32(level))])
}

func (r Request) read(c column, notes *[]string) (Variable, error) {
	cells := lists.Map(c.rows, func(i int) string { return c.sheet.Rows[i][c.at] })
	v := Factor(c.name, cells)
	isResponse := r.isResponse(c.name)
	switch {
	case isResponse && len(r.Levels) > 0:
		return c.ordered(v, r.Levels, notes)
	case !isResponse && r.onlyGroups(c.name):
		return v, nil // as text, since the identifiers 1.1 and 1.10 differ
	}

	numbers, text := make([]float64, len(v.Levels)), -1
	isText := make([]bool, len(v.Levels))
	for level, label := range v.Levels {
		var err error
		if numbers[level], err = c.sheet.Number(label); errors.Is(err, tabular.ErrNotNumber) {
			text, isText[level] = level, true
		} else if err != nil {
			return v, fmt.Errorf("%s: column %s: %w", c.place(v, level), c.name, err)
		}
	}
	if text < 0 {
		v = v.recode(Numeric(c.name, numbers))
		return v, c.checkCodes(v, isResponse, notes)
	}
	textRows := lo.CountBy(v.Codes, func(code int32) bool { return isText[code] })
	switch label := words.Clip(v.Levels[text], 60); {
	case isResponse:
		return v, fmt.Errorf("%s: column %s: %q is not a number; if it means no answer, give --missing %[3]q, "+
			"and if the response is text, order it with --levels", c.place(v, text), c.name, label)
	case 2*textRows < len(v.Codes) && r.usesBare(c.name):
		return v, fmt.Errorf("%s: column %s is mostly numbers, but holds %q; correct that, give --missing %[3]q, or write factor(%[2]s)",
			c.place(v, text), c.name, label)
	}
	spelling := map[string]string{}
	for _, label := range v.Levels {
		if other, seen := spelling[tabular.Lookalike(label)]; seen {
			*notes = append(*notes, fmt.Sprintf("levels: %s has both %q and %q, which count as different", c.name, other, label))
		}
		spelling[tabular.Lookalike(label)] = label
	}
	return v, nil
}

// recode replaces each level of v by the same row of a variable made from its levels.
func (v Variable) recode(levels Variable) Variable {
	for i, code := range v.Codes {
		v.Codes[i] = levels.Codes[code]
	}
	levels.Codes = v.Codes
	return levels
}

func (c column) ordered(v Variable, order []string, notes *[]string) (Variable, error) {
	ranks := make([]float64, len(v.Levels))
	for level, text := range v.Levels {
		label, err := tabular.Label(text, order)
		if err != nil {
			return v, fmt.Errorf("%s: column %s: %w", c.place(v, level), c.name, err)
		}
		ranks[level] = float64(slices.Index(order, label))
	}
	v = v.recode(Numeric(c.name, ranks))
	for level, rank := range v.Values {
		v.Levels[level] = order[int(rank)]
	}
	for _, label := range order {
		if !slices.Contains(v.Levels, label) {
			*notes = append(*notes, fmt.Sprintf("unused category: no %s is %s", c.name, label))
		}
	}
	return v.AsFactor(), nil
}

// effects returns the variables that have a coefficient or a slope.
func (r Request) effects() (names Term) {
	for _, f := range r.Formulas {
		names = names.with(slices.Concat(f.Fixed...))
		for _, term := range f.Random {
			names = names.with(slices.Concat(term.Slopes...))
		}
	}
	return names
}

func (r Request) isResponse(name string) bool {
	return slices.ContainsFunc(r.Formulas, func(f Formula) bool { return f.Response == name })
}

func (r Request) usesBare(name string) bool { return slices.Contains(r.effects(), name) }

func (r Request) onlyGroups(name string) bool {
	return !r.usesBare(name) && !r.usesBare("factor("+name+")")
}
