package sheet

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

const (
	headerRow  = 3  // below the caption and the method
	widest     = 70 // characters; longer text wraps
	lineHeight = 15
	tallest    = 409   // Excel's limit on a row's height
	longest    = 32000 // characters in a cell; Excel's limit is a little higher
)

// A page is a sheet. A cell is a string, a float64, or nil if it is empty.
type page struct {
	name, caption, method string
	simulated             bool
	columns               []result.Column
	rows                  [][]any
}

// A writer lays pages out in a workbook.
type writer struct{ *XLSX }

func fill(colour string) excelize.Fill {
	return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
}

func (w writer) style(sheet, first, last string, style excelize.Style) {
	if font := style.Font; font != nil {
		font.Family, font.Size = "Calibri", cmp.Or(font.Size, 11)
	}
	id, err := w.NewStyle(&style)
	w.Check(cmp.Or(err, w.SetCellStyle(sheet, first, last, id)))
}

func (w writer) add(p page) {
	w.AddSheet(p.name)
	widths, names := p.widths(), p.names()
	for j, c := range p.columns {
		w.SetWidth(p.name, j, widths[j])
		w.Check(w.SetCellStr(p.name, CellName(j, headerRow), names[j]))
		heading := excelize.Style{
			Font: &excelize.Font{Bold: true}, Fill: fill("E8ECF1"), Alignment: &excelize.Alignment{Horizontal: "right"},
		}
		if c.Format.IsText() {
			heading.Alignment = textAlignment()
		}
		w.style(p.name, CellName(j, headerRow), CellName(j, headerRow), heading)
		if len(p.rows) > 0 {
			w.style(p.name, CellName(j, headerRow+1), CellName(j, headerRow+len(p.rows)), bodyStyle(c.Format))
		}
	}
	for i, row := range p.rows {
		w.addRow(p.name, headerRow+1+i, row, widths)
	}

	caption, captionFont := p.caption, &excelize.Font{Bold: true, Size: 12}
	if p.simulated {
		caption = simulatedMark + " " + caption
		captionFont.Color = "A04000"
	}
	// The headings span no more than a screen, however wide the table is.
	span := 1
	for span < len(widths) && stats.Sum(widths[:span]) < 100 {
		span++
	}
	heading := func(row int, text string, font *excelize.Font, charactersPerWidth float64) {
		first := CellName(0, row)
		w.Check(w.SetCellStr(p.name, first, text))
		w.Check(w.MergeCell(p.name, first, CellName(span-1, row)))
		w.Check(w.SetRowHeight(p.name, row, height(text, charactersPerWidth*stats.Sum(widths[:span]))+4))
		w.style(p.name, first, first, excelize.Style{Font: font, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	}
	heading(1, caption, captionFont, 0.85)
	heading(2, p.method, &excelize.Font{Color: "505050", Size: 10}, 1.05)
	w.Check(w.SetPanes(p.name, &excelize.Panes{
		Freeze: true, YSplit: headerRow, TopLeftCell: CellName(0, headerRow+1), ActivePane: "bottomLeft",
	}))
	if last := len(p.columns) - 1; p.columns[last].Name == explainColumn { // it is too wide to print
		corner, err := excelize.CoordinatesToCellName(last, headerRow+len(p.rows), true)
		w.Check(cmp.Or(err, w.SetDefinedName(&excelize.DefinedName{
			Name: "_xlnm.Print_Area", Scope: p.name, RefersTo: "'" + p.name + "'!$A$1:" + corner,
		})))
	}
	w.Check(w.SetSheetProps(p.name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	w.Check(w.SetPageLayout(p.name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
}

func (w writer) addRow(sheet string, number int, row []any, widths []float64) {
	tall := float64(lineHeight)
	for j, value := range row {
		switch v := value.(type) {
		case float64:
			w.Check(w.SetCellFloat(sheet, CellName(j, number), v, -1, 64))
		case string:
			w.Check(w.SetCellStr(sheet, CellName(j, number), words.Clip(words.Printable(v), longest)))
			tall = max(tall, height(v, widths[j]-3))
		}
	}
	if tall > lineHeight {
		w.Check(w.SetRowHeight(sheet, number, tall))
	}
}

func bodyStyle(format result.Format) excelize.Style {
	pattern := fmt.Sprintf("%.*f", decimals[format], 0.0) // such as 0.000
	switch {
	case format.IsText():
		// The text format, so that editing the cell does not turn it into a formula.
		return excelize.Style{NumFmt: 49, Alignment: textAlignment()}
	case format == result.P:
		pattern = "[<0.001]0.0E+00;0.000"
	}
	return excelize.Style{CustomNumFmt: &pattern, Alignment: &excelize.Alignment{Vertical: "top"}}
}

// textAlignment indents text, to keep it off a column of numbers to its left.
func textAlignment() *excelize.Alignment {
	return &excelize.Alignment{Horizontal: "left", Indent: 1, Vertical: "top", WrapText: true}
}

func (p page) names() []string {
	return tabular.DistinctNames(lists.Map(p.columns, func(c result.Column) string { return c.Name }))
}

func (p page) widths() []float64 {
	widths := make([]float64, len(p.columns))
	for j, c := range p.columns {
		width := max(len(c.Name)+1, 7)
		for _, row := range p.rows {
			switch v := row[j].(type) {
			case string:
				width = max(width, utf8.RuneCountInString(v))
			case float64:
				width = max(width, int(math.Log10(math.Abs(v)+1))+3+decimals[c.Format])
			}
		}
		if c.Name == explainColumn {
			widths[j] = float64(min(width, 250) + 5)
		} else {
			widths[j] = float64(min(width, widest) + 3)
		}
	}
	return widths
}

// height returns how tall a row must be for a text that wraps at a width.
func height(text string, width float64) float64 {
	lines := 0.0
	for line := range strings.SplitSeq(text, "\n") {
		lines += max(1, math.Ceil(float64(utf8.RuneCountInString(line))/width))
	}
	return min(lines*lineHeight, tallest-4)
}
