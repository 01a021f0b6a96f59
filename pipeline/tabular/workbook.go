package tabular

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"
)

// readWorkbook reads the sheet whose header fits the expected names best.
func readWorkbook(data []byte, expected []string) (*Sheet, error) {
	// Raw values, because a cell formatted to show 4 may hold 3.5.
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: 4 << 30})
	if err != nil {
		return nil, fmt.Errorf("not a readable .xlsx workbook (%w); save it again as .xlsx or CSV", err)
	}
	defer book.Close()

	var (
		chosen          [][]string
		names           []string
		headerRow, best int
	)
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		if at, score := findHeader(rows, expected); score > best {
			chosen, names, headerRow, best = rows, []string{name}, at, score
		} else if score == best {
			names = append(names, name)
		}
	}
	switch {
	case best == 0:
		return nil, errors.New("the workbook is empty; it needs a header and rows")
	case len(names) > 1:
		return nil, fmt.Errorf("the sheets %q could each be the table; save the one you mean as a file of its own", names)
	}
	sheet := &Sheet{Header: trim(chosen[headerRow])}
	for i := headerRow + 1; i < len(chosen); i++ {
		row := make([]string, len(sheet.Header))
		copy(row, chosen[i])
		sheet.add(row, i+1)
	}
	return sheet, nil
}
