package example

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/xuri/excelize/v2"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// Items say where the user's items are.
type Items struct {
	File  string
	Sheet string
	// IsHeader is asked about a first row that looks like an item.
	IsHeader func(cell string) (bool, error)
}

// A table is the study's copy of the items.
type table struct {
	*tabular.Records
	name  string // in the study's folder
	data  []byte
	sheet string // if the user named one
}

// read returns the items with a name for each row, so that adding or sorting rows later repeats no call.
func (from Items) read() (*table, error) {
	data, err := tabular.ReadFile(from.File)
	if err != nil {
		return nil, err
	}
	sheet, err := from.readSheet(data)
	if err != nil {
		return nil, err
	}
	t := &table{name: "items" + strings.ToLower(filepath.Ext(from.File)), data: data, sheet: from.Sheet}
	hasHeader := true
	if cell := sheet.HeaderLikeData(); cell != "" {
		if hasHeader, err = from.IsHeader(cell); err != nil {
			return nil, err
		}
	}
	if !hasHeader {
		sheet = withoutHeader(sheet)
	}
	if t.Records, err = sheet.AsRecords(); err != nil || slices.Contains(t.Names, "item") {
		return t, err
	}
	if sheet.Name != "" {
		t.data, err = t.namedWorkbook()
	} else {
		t.name, t.sheet = ownItems, ""
		t.data, err = t.namedCSV()
	}
	if err != nil {
		return nil, err
	}
	t.Records, err = tabular.Options{Expected: []string{"item"}, Sheet: t.sheet}.ReadRecords(from.File, t.data)
	return t, err
}

// readSheet takes a text file whose first line is a sentence for a list, in which commas divide nothing.
func (from Items) readSheet(data []byte) (*tabular.Sheet, error) {
	options := tabular.Options{Expected: []string{"item"}, Sheet: from.Sheet, Formats: true}
	sheet, err := options.Read(from.File, data)
	if several, ok := errors.AsType[tabular.SeveralSheets](err); ok {
		return nil, fmt.Errorf("%s: the sheets %q could each be the table; choose one with --sheet NAME", from.File, []string(several))
	}
	extension := strings.ToLower(filepath.Ext(from.File))
	if extension != ".txt" && (err == nil || extension != ".csv") {
		return sheet, err
	}
	text, _ := words.Decode(data) // what is no text has no rows below
	list, listErr := tabular.Read(from.File, []byte(tabular.TextColumn+"\n"+text), []string{tabular.TextColumn})
	if listErr != nil || len(list.Header) != 1 || len(list.Rows) < 2 || strings.Contains(list.Rows[0][0], "\t") {
		return sheet, err
	}
	list.Header, list.Rows, list.Lines = list.Rows[0], list.Rows[1:], list.Lines[:len(list.Lines)-1]
	if list.HeaderLikeData() == "" {
		return sheet, err
	}
	return list, nil
}

// withoutHeader makes the header the first row, and calls the columns text, column_2 and so on.
func withoutHeader(s *tabular.Sheet) *tabular.Sheet {
	headed := &tabular.Sheet{File: s.File, Rows: [][]string{s.Header}, Lines: append([]int{1}, s.Lines...)}
	headed.Header = lo.Times(len(s.Header), func(j int) string { return "column_" + strconv.Itoa(j+1) })
	headed.Header[slices.Index(s.Header, s.HeaderLikeData())] = tabular.TextColumn
	for i := range s.Rows {
		headed.Rows = append(headed.Rows, lo.Times(len(s.Header), func(j int) string { return s.Shown(i, j) }))
	}
	return headed
}

// rowNames are those of a column of ids that names each row once, or else the rows' numbers.
func (t *table) rowNames() []string {
	for _, column := range t.Names {
		if column == "id" || strings.HasSuffix(column, "_id") {
			if names, err := t.Labels(column, true); err == nil {
				return names
			}
		}
	}
	return lo.Times(len(t.Rows), func(i int) string { return strconv.Itoa(i + 1) })
}

func (t *table) namedCSV() ([]byte, error) {
	named := tabular.Table{Columns: []*tabular.Column{{Name: "item", Texts: t.rowNames()}}}
	for j, header := range t.Header {
		if words.Identifier(header) != "" {
			named.Columns = append(named.Columns, &tabular.Column{Name: header, Texts: lists.Map(t.Rows, func(row []string) string { return row[j] })})
		}
	}
	data, err := named.CSV()
	return append([]byte("\ufeff"), data...), err // by this mark, Excel knows it for UTF-8
}

// namedWorkbook adds a last column, so that formats and formulas stay as they are.
func (t *table) namedWorkbook() ([]byte, error) {
	book, err := excelize.OpenReader(bytes.NewReader(t.data))
	if err != nil {
		return nil, err
	}
	defer book.Close()
	rows, err := book.GetRows(t.Name)
	if err != nil {
		return nil, err
	}
	free := 1 + max(len(t.Header), slices.Max(lists.Map(rows, func(row []string) int { return len(row) })))
	lines, names := append([]int{t.HeaderLine}, t.Lines...), append([]string{"item"}, t.rowNames()...)
	for i, line := range lines {
		cell, err := excelize.CoordinatesToCellName(free, line)
		if err := cmp.Or(err, book.SetCellStr(t.Name, cell, names[i])); err != nil {
			return nil, err
		}
	}
	out, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}
