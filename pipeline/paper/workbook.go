package paper

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/lineage"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
)

const lineageSheet = "Lineage"

// A book lays the tables out in a workbook.
type book struct {
	*sheet.XLSX
	study   string
	styles  map[look]int
	lineage *excelize.StreamWriter
	traced  int // rows of the lineage sheet
}

// A look is the style of a cell.
type look struct {
	bold, italic, ruled, wrapped bool
	align, pattern               string
}

// workbook has a sheet for each table. Every cell links to its row in a last sheet, which says how to trace it.
func workbook(study string, tables []table) ([]byte, error) {
	b := &book{XLSX: sheet.NewXLSX(study), study: study, styles: map[look]int{}}
	for _, t := range tables {
		b.AddSheet(t.number)
	}
	b.AddSheet(lineageSheet)
	var err error
	if b.lineage, err = b.NewStreamWriter(lineageSheet); err != nil {
		return nil, err
	}
	for j, width := range []float64{10, 7, 44, 34, 22, 11, 30, 90} {
		b.Check(b.lineage.SetColWidth(j+1, j+1, width))
	}
	b.trace(look{bold: true, ruled: true}, "table", "cell", "row", "column", "shown", "source", "note", "explain")
	for _, t := range tables {
		b.add(t)
	}
	b.Check(b.lineage.Flush())
	return b.Bytes()
}

// asText is the pattern of a cell that makes no formula when it is edited.
const asText = "@"

func (b *book) styleOf(l look) int {
	if id, known := b.styles[l]; known {
		return id
	}
	style := excelize.Style{
		Font:         &excelize.Font{Family: "Calibri", Size: 11, Bold: l.bold, Italic: l.italic},
		Alignment:    &excelize.Alignment{Horizontal: l.align, Vertical: "top", WrapText: l.wrapped},
		CustomNumFmt: new(cmp.Or(l.pattern, asText)),
	}
	if l.ruled {
		style.Border = []excelize.Border{{Type: "bottom", Color: "000000", Style: 1}}
	}
	id, err := b.NewStyle(&style)
	b.Check(err)
	b.styles[l] = id
	return id
}

// put writes a string or a number.
func (b *book) put(sheet, at string, value any, l look) {
	if text, isText := value.(string); isText {
		value = words.Printable(text)
	}
	b.Check(b.SetCellValue(sheet, at, value))
	b.Check(b.SetCellStyle(sheet, at, at, b.styleOf(l)))
}

// trace adds a row to the lineage sheet.
func (b *book) trace(l look, texts ...string) {
	b.traced++
	cells := make([]any, len(texts))
	for j, text := range texts {
		cells[j] = excelize.Cell{StyleID: b.styleOf(l), Value: words.Printable(text)}
	}
	b.Check(b.lineage.SetRow(sheet.CellName(0, b.traced), cells))
}

func (b *book) add(t table) {
	var widths []int
	for _, block := range t.blocks {
		for j, width := range block.widths() {
			if j == len(widths) {
				widths = append(widths, 0)
			}
			widths[j] = max(widths[j], width, 10)
		}
	}
	total := 0
	for j, width := range widths {
		b.SetWidth(t.number, j, float64(min(width, 100)))
		total += width
	}
	prose := func(row int, text string, l look) {
		l.wrapped = true
		b.put(t.number, sheet.CellName(0, row), text, l)
		b.Check(b.MergeCell(t.number, sheet.CellName(0, row), sheet.CellName(len(widths)-1, row)))
		b.Check(b.SetRowHeight(t.number, row, min(400, float64(15*len(words.Wrap(text, total-4))+4))))
	}
	prose(1, t.number+". "+words.Either(t.simulated, lineage.SimulatedMark+". ", "")+t.caption, look{bold: true})
	next := 2
	for _, block := range t.blocks {
		next = b.addBlock(t.number, block, next) + 1
	}
	prose(next, t.note+" Each cell links to its lineage, with any note on it.", look{})
}

// addBlock starts at a row of the sheet, and returns the first that is still free.
func (b *book) addBlock(tab string, block block, next int) int {
	stub, header := len(block.stub), block.header()
	for level, spans := range header {
		innermost := level == len(header)-1
		for _, s := range spans {
			first := sheet.CellName(stub+s.first, next)
			b.put(tab, first, s.label, look{bold: true, ruled: innermost, align: words.Either(innermost, "right", "center")})
			if s.width > 1 {
				b.Check(b.MergeCell(tab, first, sheet.CellName(stub+s.first+s.width-1, next)))
			}
		}
		next++
	}
	for j, name := range block.stub {
		b.put(tab, sheet.CellName(j, next-1), name, look{bold: true, ruled: true})
	}
	for i, row := range block.rows {
		if block.opensSection(i) {
			b.put(tab, sheet.CellName(0, next), row.heading, look{italic: true})
			next++
		}
		for j, label := range block.shownLabels(i) {
			b.put(tab, sheet.CellName(j, next), label, look{})
		}
		for j, c := range row.cells {
			at := sheet.CellName(stub+j, next)
			value, pattern := c.forSheet()
			b.put(tab, at, value, look{bold: c.bold, italic: c.italic, align: "right", pattern: pattern})
			if c.isFound() {
				b.trace(look{}, tab, at, joined(slices.Concat([]string{row.heading}, row.labels)), joined(block.columns[j]),
					c.text+c.stars, c.table.Source, c.row.Note, c.row.Command(b.study))
				b.Check(b.SetCellHyperLink(tab, at, lineageSheet+"!"+sheet.CellName(0, b.traced), "Location"))
			}
		}
		next++
	}
	return next
}

var loneNumber = regexp.MustCompile(`^[+−]?[\d,]+(\.\d+)?$`)

// forSheet returns a cell that is one number as that number, with the pattern that shows it as it is printed.
func (c Cell) forSheet() (value any, pattern string) {
	if c.stars != "" || math.IsNaN(c.value) || !loneNumber.MatchString(c.text) {
		return c.text + c.stars, ""
	}
	pattern = "#,##0"
	if _, decimals, found := strings.Cut(c.text, "."); found {
		pattern = "0." + strings.Repeat("0", len(decimals))
	}
	return c.value, words.Either(c.text[0] == '+', "+", "") + pattern
}
