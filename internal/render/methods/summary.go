package methods

import (
	"math"
	"slices"

	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/workspace"
)

// SummaryFormat is the version of a stored Summary.
const SummaryFormat = 2

// A Summary is what a study's last run leaves for a manuscript.
type Summary struct {
	Format   int       `json:"format"`
	Sections []Section `json:"methods"`
	Pilot    bool      `json:"pilot,omitempty"`
	Numbers  []Number  `json:"numbers"`
}

// Encode returns the summary as it is stored.
func (s *Summary) Encode() ([]byte, error) {
	s.Format = SummaryFormat
	return workspace.EncodeJSON(s)
}

// A Number is a cell of a result table that a text can cite.
type Number struct {
	Name    string   `json:"name"`
	Value   *float64 `json:"value"`            // nil for a word, or if it could not be estimated
	Text    string   `json:"text"`             // as it is printed
	Phrase  bool     `json:"phrase,omitempty"` // the text holds several numbers
	Source  string   `json:"source,omitempty"`
	Explain string   `json:"explain,omitempty"` // what to type to trace it
}

// NumberOf returns a cell of a row. The row may be nil. Address is the address of the table's study.
func NumberOf(name, address string, t *result.Table, row *result.Row, column string) Number {
	n := Number{Name: name, Source: t.Source}
	if row != nil {
		n.Explain = row.Command(address)
	}
	format := t.Columns[slices.IndexFunc(t.Columns, func(c result.Column) bool { return c.Name == column })].Format
	if format.IsText() {
		n.Text = row.Text(column)
		return n
	}
	value := row.Number(column)
	if !math.IsNaN(value) {
		n.Value = &value
	}
	n.Text = sheet.NumberText(value, format)
	return n
}
