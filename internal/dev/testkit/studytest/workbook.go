package studytest

import (
	"fmt"
	"testing"

	"github.com/xuri/excelize/v2"
)

// Workbook returns an .xlsx file with the sheets Sheet1, Sheet2 and so on. Formats are number formats, by a column's letter.
func Workbook(t *testing.T, formats map[string]string, sheets ...[][]any) string {
	t.Helper()
	must := (&Workspace{t: t}).must
	book := excelize.NewFile()
	defer book.Close()
	for i, rows := range sheets {
		name := fmt.Sprint("Sheet", i+1)
		_, err := book.NewSheet(name)
		must(err)
		for j, row := range rows {
			must(book.SetSheetRow(name, fmt.Sprint("A", j+1), &row))
		}
		for column, format := range formats {
			style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
			must(err)
			must(book.SetColStyle(name, column, style))
		}
	}
	data, err := book.WriteToBuffer()
	must(err)
	return data.String()
}
