package tabular

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// Raw values, because a cell formatted to show 4 may hold 3.5.
var rawValues = excelize.Options{RawCellValue: true}

// readWorkbook reads the named sheet, or else the visible one whose header fits the expected names best.
func readWorkbook(data []byte, o Options) (sheet *Sheet, err error) {
	defer func() {
		// The library panics on some damaged files.
		if r := recover(); r != nil {
			sheet, err = nil, unreadableWorkbook(fmt.Errorf("%v", r))
		}
	}()
	if err := checkArchive(data); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{RawCellValue: true, UnzipSizeLimit: MostBytes, ShortDatePattern: shortDate})
	if err != nil {
		return nil, unreadableWorkbook(err)
	}
	defer book.Close()

	name, headerRow, err := chooseSheet(book, o)
	if err != nil {
		return nil, err
	}
	rows, err := readRows(book, name, excelize.TotalRows, rawValues)
	if err != nil {
		return nil, err
	}
	sheet = &Sheet{Header: trim(rows[headerRow]), Name: name, HeaderLine: headerRow + 1}
	if err := checkShape(len(rows), len(sheet.Header)); err != nil {
		return nil, err
	}
	body := make([][]string, len(rows))
	for i := headerRow + 1; i < len(rows); i++ {
		body[i] = make([]string, len(sheet.Header))
		for j, cell := range rows[i][:min(len(rows[i]), len(sheet.Header))] {
			if body[i][j], err = asTyped(book, name, i, j, cell); err != nil {
				return nil, err
			}
		}
	}
	if err := fillMerged(book, name, body); err != nil {
		return nil, err
	}
	for i := headerRow + 1; i < len(rows); i++ {
		sheet.add(body[i], i+1)
	}
	if o.Formats {
		err = sheet.readFormats(book, body)
	}
	return sheet, err
}

func unreadableWorkbook(cause error) error {
	return fmt.Errorf("not a readable .xlsx workbook (%w); save it again as .xlsx or CSV", cause)
}

// checkArchive tells a workbook from other zip files, and refuses one that unpacks to too much.
func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return unreadableWorkbook(err)
	}
	var unpacked uint64
	for _, f := range archive.File {
		unpacked += min(f.UncompressedSize64, MostBytes+1)
		if unpacked > MostBytes {
			return errTooLarge
		}
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.HasSuffix(strings.ToLower(f.Name), "workbook.xml") }) {
		return errors.New("this is a zip archive, an .ods or another packed document, and no .xlsx workbook; unpack it, or save the table as .xlsx or CSV")
	}
	return nil
}

func chooseSheet(book *excelize.File, o Options) (name string, headerRow int, err error) {
	candidates := lists.Filter(book.GetSheetList(), func(name string) bool {
		visible, _ := book.GetSheetVisible(name) // it fails only for an unknown sheet
		return visible
	})
	if o.Sheet != "" {
		named, found := words.Match(o.Sheet, book.GetSheetList())
		if !found {
			return "", 0, fmt.Errorf("there is no sheet %q; name one of %q", o.Sheet, book.GetSheetList())
		}
		candidates = []string{named}
	}
	var names []string
	best := 0
	for _, name := range candidates {
		rows, err := readRows(book, name, headerSearch, rawValues)
		if err != nil {
			return "", 0, err
		}
		if at, score := findHeader(rows, o.Expected); score > best {
			names = []string{name}
			headerRow, best = at, score
		} else if score == best {
			names = append(names, name)
		}
	}
	switch {
	case best == 0:
		return "", 0, fmt.Errorf("the %s is empty; it needs a header and rows", words.Either(o.Sheet == "", "workbook", "sheet"))
	case len(names) > 1:
		return "", 0, SeveralSheets(names)
	}
	return names[0], headerRow, nil
}

// SeveralSheets is the error for a workbook in which these sheets fit equally well.
type SeveralSheets []string

func (s SeveralSheets) Error() string {
	return fmt.Sprintf("the sheets %q could each be the table; save the one you mean as a file of its own", []string(s))
}

// readRows reads a sheet's first rows, and stops at the limit on cells.
func readRows(book *excelize.File, sheet string, most int, values excelize.Options) (rows [][]string, err error) {
	iterator, err := book.Rows(sheet)
	if err != nil {
		return nil, unreadableWorkbook(err)
	}
	defer iterator.Close()
	cells, used := 0, 0
	for len(rows) < most && iterator.Next() {
		row, err := iterator.Columns(values)
		if err != nil {
			return nil, unreadableWorkbook(err)
		}
		cells += len(row)
		if cells > mostCells {
			return nil, errTooManyCells
		}
		rows = append(rows, row)
		if len(row) > 0 {
			used = len(rows)
		}
	}
	if err := iterator.Error(); err != nil {
		return nil, unreadableWorkbook(err)
	}
	return rows[:used], nil
}

// Excel stores 17 digits, so that 1.1 is 1.1000000000000001.
var storedInFull = words.LazyPattern(`^-?[\d.]{17,21}(?:[eE][-+]?\d+)?$`)

// asTyped gives a number as it was typed, and refuses a formula without a
// result, which would be mistaken for a missing value.
func asTyped(book *excelize.File, sheet string, row, column int, value string) (string, error) {
	isLongNumber := len(value) >= 17 && strings.Contains(value, ".") && storedInFull().MatchString(value)
	if value != "" && !isLongNumber {
		return value, nil
	}
	cell, _ := excelize.CoordinatesToCellName(column+1, row+1) // an invalid name fails in the next line
	kind, err := book.GetCellType(sheet, cell)
	if err != nil {
		return "", unreadableWorkbook(err)
	}
	if kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber { // text, or a formula that gave empty text
		return value, nil
	}
	if x, err := strconv.ParseFloat(value, 64); err == nil {
		return strconv.FormatFloat(x, 'f', -1, 64), nil
	}
	if formula, _ := book.GetCellFormula(sheet, cell); value == "" && formula != "" { // the cell was found above
		return "", errorAt(row+1, "the formula in %s has never been calculated; open the workbook in a spreadsheet and save it", cell)
	}
	return value, nil
}

// fillMerged repeats the value of a merged cell in each row that it spans.
func fillMerged(book *excelize.File, sheet string, body [][]string) error {
	merged, err := book.GetMergeCells(sheet, true)
	if err != nil {
		return unreadableWorkbook(err)
	}
	for _, area := range merged {
		column, first, err1 := excelize.CellNameToCoordinates(area.GetStartAxis())
		_, last, err2 := excelize.CellNameToCoordinates(area.GetEndAxis())
		if err := errors.Join(err1, err2); err != nil {
			return unreadableWorkbook(err)
		}
		for i := first; i < min(last, len(body)) && column <= len(body[first-1]); i++ {
			body[i][column-1] = body[first-1][column-1]
		}
	}
	return nil
}
