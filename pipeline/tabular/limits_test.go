package tabular

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestWhatIsOverALimitIsRefused(t *testing.T) {
	var sparse strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&sparse, "{\"k%d\": 1}\n", i)
	}
	// A zip entry that declares its size, and holds nothing.
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: MostBytes + 1})
	_ = archive.Close()

	for want, text := range map[string]string{
		"f:4: column 1 holds a cell over the limit of 4 MiB": clean + strings.Repeat("x", mostCellBytes+1) + ",final,1\n",
		"f: the table is over the limit of 16384 columns":    strings.Repeat("a;", mostColumns+1) + "\n1\n",
		"f: the table is over the limit of 50 million cells": sparse.String(),
		"f:2: the JSON is nested over 64 deep":               "{\"name\":\n" + strings.Repeat("[", 100000),
		"f: the table is over the limit of 1 GiB":            bomb.String(),
	} {
		if _, err := Load[sample]("f", []byte(text), nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %.200v, want %s", err, want)
		}
	}

	file := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(file, MostBytes+1); err != nil {
		t.Skip("no room for a sparse file:", err)
	}
	if _, err := ReadFile(file); err == nil || !strings.Contains(err.Error(), "huge.csv: the table is over the limit of 1 GiB") {
		t.Error(err)
	}
}

func TestWorkbooksAreReadAsTheyLook(t *testing.T) {
	book := excelize.NewFile()
	_, _ = book.NewSheet("old")
	for _, sheet := range []string{"Sheet1", "old"} {
		for i, row := range [][]any{{"name", "the_phase", "score"}, {nil, "final", 1}, {"1.1000000000000001", nil, 2}} {
			_ = book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row)
		}
	}
	_ = book.SetSheetVisible("old", false)
	_ = book.SetCellDefault("Sheet1", "A2", "1.1000000000000001") // a number, as Excel stores 1.1
	_ = book.MergeCell("Sheet1", "B2", "B3")
	data, _ := book.WriteToBuffer()
	if got := fmt.Sprint(Load[sample]("f", data.Bytes(), nil)); got != "[{1.1 final 1} {1.1000000000000001 final 2}] <nil>" {
		t.Error(got)
	}
}

func TestAFormulaWithoutAResultIsNoMissingValue(t *testing.T) {
	for cell, want := range map[string]string{
		`<c r="C2"><f>1+1</f><v></v></c>`:        "[] f:2: the formula in C2 has never been calculated", // as openpyxl writes it
		`<c r="C2"><f>1+1</f><v>2</v></c>`:       "[{a final 2}]",
		`<c r="C2" t="str"><f>""</f><v></v></c>`: "[{a final NaN}]",
	} {
		if got := fmt.Sprint(Load[sample]("f", workbookOf(sheetWith(cell)), nil)); !strings.HasPrefix(got, want) {
			t.Errorf("%s: %s", cell, got)
		}
	}
}

// sheetWith returns the XML of a table whose one score is the given cell.
func sheetWith(cell string) string {
	text := func(cells ...string) string {
		return `<c t="inlineStr"><is><t>` + strings.Join(cells, `</t></is></c><c t="inlineStr"><is><t>`) + `</t></is></c>`
	}
	return `<sheetData><row r="1">` + text("name", "the_phase", "score") +
		`</row><row r="2">` + text("a", "final") + cell + `</row></sheetData>`
}

func workbookOf(sheet string) []byte {
	const name = "xl/worksheets/sheet1.xml"
	book := excelize.NewFile()
	book.Sheet.Delete(name)
	book.Pkg.Store(name, []byte(`<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">`+sheet+`</worksheet>`))
	data, _ := book.WriteToBuffer()
	return data.Bytes()
}

func FuzzWorkbook(f *testing.F) {
	f.Add(sheetWith(`<c r="C2"><f>1</f><v>1.1000000000000001</v></c></row><row r="4"><c r="B4" t="b"><v>1</v></c>`) + `<mergeCells><mergeCell ref="A2:A4"/></mergeCells>`)
	f.Fuzz(func(t *testing.T, xml string) {
		sheet, err := Read("f", workbookOf(xml), []string{"name", "score"})
		if err == nil && (len(sheet.Lines) != len(sheet.Rows) ||
			slices.ContainsFunc(sheet.Rows, func(row []string) bool { return len(row) != len(sheet.Header) })) {
			t.Errorf("ragged: %+v", sheet)
		}
	})
}
