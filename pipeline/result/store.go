package result

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
)

// Round returns x to six significant digits. Processors differ in the last bits
// of exp and log; they agree on this many.
func Round(x float64) float64 {
	// Below this lie subnormal numbers, which spreadsheets show as text. It also
	// turns −0 into 0.
	if math.Abs(x) < 1e-300 {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 5, 64), 64)
	return rounded
}

// Frame returns the table as it is published: its columns, note and source.
func (t *Table) Frame() *tabular.Table {
	f := new(tabular.Table)
	for j, column := range t.Columns {
		c := &tabular.Column{Name: column.Name, Kind: kinds[column.Format]}
		for _, r := range t.Rows {
			switch c.Kind {
			case tabular.Text:
				c.Texts = append(c.Texts, r.texts[j])
			case tabular.Int:
				c.Numbers = append(c.Numbers, r.numbers[j])
			default:
				c.Numbers = append(c.Numbers, Round(r.numbers[j]))
			}
		}
		f.Columns = append(f.Columns, c)
	}
	notes := &tabular.Column{Name: "note", Texts: lists.Map(t.Rows, func(r *Row) string { return r.Note })}
	sources := &tabular.Column{Name: "source", Texts: slices.Repeat([]string{t.Source}, len(t.Rows))}
	f.Columns = append(f.Columns, notes, sources)
	return f
}

var kinds = map[Format]tabular.Kind{
	Key: tabular.Text, Text: tabular.Text, Count: tabular.Int, Number: tabular.Float, P: tabular.Float, Percent: tabular.Float,
}

// Parquet returns the stored form: Frame, each row's lineage as JSON, and the
// caption, method and formats as metadata.
func (t *Table) Parquet() ([]byte, error) {
	lineages := &tabular.Column{Name: "lineage"}
	for _, r := range t.Rows {
		text, _ := json.Marshal(r.Lineage) // texts and whole numbers cannot fail
		lineages.Texts = append(lineages.Texts, string(text))
	}
	meta, _ := json.Marshal(t)
	f := tabular.Table{Columns: append(t.Frame().Columns, lineages), Meta: string(meta)}
	return f.Parquet()
}

// ReadParquet undoes Parquet.
func ReadParquet(data []byte) (*Table, error) {
	f, err := tabular.ReadParquet(data)
	if err != nil {
		return nil, err
	}
	t := new(Table)
	if err := json.Unmarshal([]byte(f.Meta), t); err != nil || len(f.Columns) != len(t.Columns)+3 {
		return nil, errors.New("not a result table")
	}
	notes, lineages := f.Columns[len(t.Columns)], f.Columns[len(t.Columns)+2]
	for i := range f.Len() {
		r := t.newRow()
		for j, c := range f.Columns[:len(t.Columns)] {
			if c.Kind == tabular.Text {
				r.texts[j] = c.Texts[i]
			} else {
				r.numbers[j] = c.Numbers[i]
			}
		}
		r.Note = notes.Cell(i)
		if err := json.Unmarshal([]byte(lineages.Cell(i)), &r.Lineage); err != nil {
			return nil, fmt.Errorf("row %d: lineage: %w", i+1, err)
		}
	}
	return t, nil
}
