package study

import (
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A stimulus from a workbook reads as its author saw it. A workspace may have replies to what
// the cell stores instead, such as 0.25 for 25%. It then keeps that text, and so its replies.

// EachRecorded visits the first attempt of every call that real models have answered in this study.
func (e *env) EachRecorded(visit func(*journal.Record)) error {
	folder := e.scope.Dir.Path(workspace.Runs(e.scope.Study.Name))
	return journal.Scan(folder, func(string) {}, func(r *journal.Record) error { // the run itself reports damage
		if r.Void == "" && r.Attempt == 1 {
			visit(r)
		}
		return nil
	})
}

// KeptStored words the warning for a workspace that keeps what its cells store.
func KeptStored(place string, cell tabular.Formatted) string {
	return place + ": the cell shows " + cell.Shown + ", but the recorded replies are to " + cell.Stored + ", which it stores. " +
		"Prompts keep the stored values, so that the replies still count. To ask anew with what the cells show, save the sheet as CSV and use that"
}

// Parse is Load for a file that has been read.
func Parse[T any](i *Ingest, file string, data []byte, check func(row *T, place string) error) ([]T, error) {
	columns, _ := tabular.Columns[T]()
	sheet, err := tabular.Options{Expected: columns, Formats: true}.Read(file, data)
	if err != nil {
		return nil, err
	}
	return Decode(i, sheet, check)
}

// Decode is tabular.Decode for a sheet of stimuli that was read with Options.Formats. Its texts, but for keys and fixed labels, are as shown.
func Decode[T any](i *Ingest, sheet *tabular.Sheet, check func(row *T, place string) error) ([]T, error) {
	var columns []int
	for _, f := range tabular.Fields[T]() {
		if at := sheet.Column(f.Name); at >= 0 && f.Kind == tabular.Text && !f.Key && f.OneOf == nil {
			columns = append(columns, at)
		}
	}
	if err := i.show(sheet, columns); err != nil {
		return nil, err
	}
	return tabular.Decode([]*tabular.Sheet{sheet}, nil, check)
}

// A formattedCell is one that shows something other than it stores.
type formattedCell struct {
	tabular.Formatted
	row, column int
	beside      string // a text of its row, which tells a short number in a prompt from any other
}

// show puts what a workbook shows in the place of what it stores, in some columns of stimuli.
func (i *Ingest) show(sheet *tabular.Sheet, columns []int) error {
	var cells []formattedCell
	for row, stored := range sheet.Rows {
		for _, column := range columns {
			cell := formattedCell{Formatted: tabular.Formatted{Shown: sheet.Shown(row, column), Stored: stored[column]}, row: row, column: column}
			if cell.Shown == cell.Stored {
				continue
			}
			if len(cell.Stored) <= 2 {
				cell.beside = slices.MaxFunc(stored, func(a, b string) int { return len(a) - len(b) })
			}
			cells = append(cells, cell)
		}
	}
	if len(cells) == 0 {
		return nil
	}
	var withStored, withShown int
	err := i.EachRecorded(func(r *journal.Record) {
		text := textOf(r)
		for _, cell := range cells {
			hasStored, hasShown := hasWhole(text, cell.Stored), hasWhole(text, cell.Shown)
			switch {
			case !strings.Contains(text, cell.beside):
			case hasStored && (!hasShown || len(cell.Stored) > len(cell.Shown)):
				withStored++
			case hasShown:
				withShown++
			}
		}
	})
	if withStored > withShown {
		i.Warnf("%s", KeptStored(sheet.Place(cells[0].row), cells[0].Formatted))
		return err
	}
	for _, cell := range cells {
		sheet.Rows[cell.row][cell.column] = cell.Shown
	}
	return err
}

// textOf returns all of a call that a stimulus may have entered.
func textOf(r *journal.Record) string {
	texts := lists.Map(r.Request.Messages, func(m llm.Message) string { return m.Content })
	return strings.Join(slices.Concat(texts, r.Request.Embed, []string{r.At.String()}), "\n")
}

var (
	endsInNumber   = regexp.MustCompile(`\d[.,]?$`)
	startsInNumber = regexp.MustCompile(`^[.,]?\d`)
)

// hasWhole reports whether a value stands in a text other than as part of a longer number.
func hasWhole(text, value string) bool {
	for from := 0; value != "" && strings.Contains(text[from:], value); {
		at := from + strings.Index(text[from:], value)
		if !endsInNumber.MatchString(text[max(0, at-2):at]) && !startsInNumber.MatchString(text[at+len(value):]) {
			return true
		}
		from = at + 1
	}
	return false
}
