package tabular

import (
	"bytes"
	"encoding/csv"
	"io"
	"strings"
)

// CSV returns the table as UTF-8 CSV. Text that a spreadsheet would run as a
// formula gets a leading apostrophe, which Unguard removes.
func (t *Table) CSV() ([]byte, error) {
	var out bytes.Buffer
	err := t.WriteCSV(&out)
	return out.Bytes(), err
}

// WriteCSV writes what CSV returns.
func (t *Table) WriteCSV(to io.Writer) error {
	w := csv.NewWriter(to) // it keeps the first error for Error
	record := t.names()
	_ = w.Write(record)
	for i := range t.Len() {
		for j, c := range t.Columns {
			record[j] = c.Cell(i)
			if c.Kind == Text && formulaLike(record[j]) {
				record[j] = "'" + record[j]
			}
		}
		_ = w.Write(record)
	}
	w.Flush()
	return w.Error()
}

// Unguard returns the text behind a cell that CSV wrote.
func Unguard(cell string) string {
	if strings.HasPrefix(cell, "'") && formulaLike(cell) {
		return cell[1:]
	}
	return cell
}

// formulaLike ignores leading apostrophes. A text such as '=1 then gets a second
// one, and Unguard gives it back unchanged.
func formulaLike(text string) bool {
	text = strings.TrimLeft(text, "' \t\r\n")
	return text != "" && strings.IndexByte("=+-@", text[0]) >= 0
}
