package sheet

import (
	"bytes"
	"cmp"

	"github.com/xuri/excelize/v2"
)

// An XLSX is a workbook that is being written. It keeps the first error for Bytes.
type XLSX struct {
	*excelize.File
	err error
}

// NewXLSX starts a workbook.
func NewXLSX(title string) *XLSX {
	w := &XLSX{File: excelize.NewFile()}
	w.Check(w.SetDocProps(&excelize.DocProperties{Title: title, Creator: "trolley"}))
	return w
}

// Check notes an error, which may be nil.
func (w *XLSX) Check(err error) { w.err = cmp.Or(w.err, err) }

// AddSheet appends a sheet. The first takes the place of the blank one that a new workbook has.
func (w *XLSX) AddSheet(name string) {
	if blank := "Sheet1"; w.GetSheetName(0) == blank {
		w.Check(w.SetSheetName(blank, name))
		return
	}
	_, err := w.NewSheet(name)
	w.Check(err)
}

// SetWidth sets the width of a column, counted from 0.
func (w *XLSX) SetWidth(sheet string, column int, width float64) {
	letter, _ := excelize.ColumnNumberToName(column + 1) // an invalid name fails where it is used
	w.Check(w.SetColWidth(sheet, letter, letter, width))
}

// CellName names a column, counted from 0, in a row, counted from 1.
func CellName(column, row int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, row) // an invalid name fails where it is used
	return name
}

// Bytes closes the workbook, and returns its file.
func (w *XLSX) Bytes() ([]byte, error) {
	var out bytes.Buffer
	w.Check(w.Write(&out))
	w.Check(w.Close())
	return out.Bytes(), w.err
}
