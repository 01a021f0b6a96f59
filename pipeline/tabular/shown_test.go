package tabular

import (
	"errors"
	"fmt"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestACellIsShownInItsFormatAndKeepsItsValue(t *testing.T) {
	cases := []struct {
		value         any
		format        int // one of Excel's own
		shown, stored string
	}{
		{0.25, 9, "25%", "0.25"},
		{3.5, 1, "4", "3.5"},
		{1234567, 3, "1,234,567", "1234567"},
		{45717, 14, "2025-03-01", "45717"},
		{45717, 15, "1-Mar-25", "45717"},
		{0.75, 18, "6:00 PM", "0.75"},
		{0.375, 20, "9:00", "0.375"},
		{true, 0, "TRUE", "1"},
		{1.1, 0, "1.1", "1.1"},
		{12345678901234567, 0, "12345678901234567", "12345678901234567"},
		{" 007 ", 9, "007", "007"},
	}
	book := excelize.NewFile()
	err := book.SetCellValue("Sheet1", "A1", "x")
	for i, c := range cases {
		cell := fmt.Sprint("A", i+2)
		style, styleErr := book.NewStyle(&excelize.Style{NumFmt: c.format})
		err = errors.Join(err, styleErr, book.SetCellValue("Sheet1", cell, c.value), book.SetCellStyle("Sheet1", cell, cell, style))
	}
	data, writeErr := book.WriteToBuffer()
	if err := errors.Join(err, writeErr); err != nil {
		t.Fatal(err)
	}
	sheet, err := Options{Formats: true}.Read("f", data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if shown, stored := sheet.Shown(i, 0), sheet.Rows[i][0]; shown != c.shown || stored != c.stored {
			t.Errorf("%v shows %q and stores %q, want %q and %q", c.value, shown, stored, c.shown, c.stored)
		}
	}
	if _, err := (Options{Sheet: "Main"}).Read("f", data.Bytes()); fmt.Sprint(err) != `f: there is no sheet "Main"; name one of ["Sheet1"]` {
		t.Error(err)
	}
}
