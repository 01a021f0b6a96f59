package sheet

import (
	"math"
	"slices"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

// explainColumn holds what to type to trace a row. It never wraps.
const explainColumn = "explain"

// Skipped says why a table was not made.
type Skipped struct {
	Name string `json:"name"`
	Why  string `json:"why"`
}

// A Book is a study's workbook: a contents sheet, and a sheet for each table.
type Book struct {
	Study, Title string
	Tables       []*result.Table
	Skipped      []Skipped
}

// Workbook returns the .xlsx file. Equal books give equal bytes.
func (b Book) Workbook() ([]byte, error) {
	contents := page{name: "contents", caption: b.Title,
		method:  "Each table has a sheet of its own, with its method above it. A row's last cell says what to type to trace it.",
		columns: result.Text.Columns("table", "caption", "source")}
	for _, t := range b.Tables {
		contents.simulated = contents.simulated || t.Source == lineage.Simulated
		contents.rows = append(contents.rows, []any{t.Name, t.Caption, t.Source})
	}
	for _, s := range b.Skipped {
		contents.rows = append(contents.rows, []any{s.Name, "Skipped: " + s.Why, ""})
	}
	w := writer{NewXLSX(b.Title)}
	w.add(contents)
	for i, t := range b.Tables {
		p := pageOf(t, nil)
		if b.Study != "" { // only a study's rows can be explained
			p.columns = append(p.columns, result.Column{Name: explainColumn, Format: result.Text})
			for j, row := range t.Rows {
				p.rows[j] = append(p.rows[j], row.Command(b.Study))
			}
		}
		w.add(p)
		link := CellName(0, headerRow+1+i)
		w.Check(w.SetCellHyperLink(contents.name, link, "'"+t.Name+"'!A1", "Location"))
		w.style(contents.name, link, link, excelize.Style{
			Font: &excelize.Font{Color: "0563C1", Underline: "single"}, Alignment: textAlignment()})
	}
	return w.Bytes()
}

// pageOf lays a table out, with empty columns before its notes.
func pageOf(t *result.Table, empty []string) page {
	p := page{
		name: t.Name, caption: t.Caption, method: t.Method, simulated: t.Source == lineage.Simulated,
		columns: slices.Concat(t.Columns, result.Count.Columns(empty...), result.Text.Columns("note", "source")),
	}
	for _, r := range t.Rows {
		row := make([]any, len(t.Columns)+len(empty))
		for j, c := range t.Columns {
			if c.Format.IsText() {
				row[j] = r.Text(c.Name)
			} else if x := r.Number(c.Name); !math.IsNaN(x) {
				row[j] = x
			}
		}
		p.rows = append(p.rows, append(row, r.Note, t.Source))
	}
	return p
}

// A Form is a table with further columns, in which people enter whole numbers.
// The table's method is their instruction.
type Form struct {
	Table    *result.Table
	Answers  []string
	Min, Max int
	// Choices, if set, makes the answers text, and takes the place of Min and Max.
	// It holds what is offered in each row. A row with none takes any text.
	Choices [][]string
}

// Workbook returns the .xlsx file.
func (f Form) Workbook() ([]byte, error) {
	w := writer{NewXLSX(f.Table.Caption)}
	p := pageOf(f.Table, f.Answers)
	w.add(p)
	if len(f.Answers) == 0 || len(p.rows) == 0 { // a range of no cells would run backwards
		return w.Bytes()
	}
	first := CellName(len(f.Table.Columns), headerRow+1)
	last := CellName(len(f.Table.Columns)+len(f.Answers)-1, headerRow+len(p.rows))
	if f.Choices != nil {
		// As text, since a spreadsheet would turn the choice 1.10 into 1.1.
		w.style(p.name, first, last, excelize.Style{NumFmt: 49, Fill: fill("FFF9E0"), Alignment: textAlignment()})
		f.offerChoices(w)
		return w.Bytes()
	}
	w.style(p.name, first, last, excelize.Style{Fill: fill("FFF9E0"), Alignment: &excelize.Alignment{Vertical: "top"}})
	rule := excelize.NewDataValidation(true)
	rule.Sqref = first + ":" + last
	w.Check(rule.SetRange(f.Min, f.Max, excelize.DataValidationTypeWhole, excelize.DataValidationOperatorBetween))
	rule.SetError(excelize.DataValidationErrorStyleStop, "Not on the scale", "Enter a whole number on the scale, or leave the cell empty.")
	w.Check(w.AddDataValidation(p.name, rule))
	return w.Bytes()
}

// offerChoices gives each row a menu, unless that would be longer than a workbook allows.
func (f Form) offerChoices(w writer) {
	for i, choices := range f.Choices {
		rule, row := excelize.NewDataValidation(true), headerRow+1+i
		rule.Sqref = CellName(len(f.Table.Columns), row) + ":" + CellName(len(f.Table.Columns)+len(f.Answers)-1, row)
		if len(choices) > 0 && rule.SetDropList(choices) == nil {
			rule.SetError(excelize.DataValidationErrorStyleStop, "Not among the choices", "Pick one of the choices, or leave the cell empty.")
			w.Check(w.AddDataValidation(f.Table.Name, rule))
		}
	}
}
