// Package sheet writes result tables as LaTeX and as Excel workbooks. Whatever a
// model or a user wrote stays text in both.
package sheet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

const (
	linesPerPage = 42
	widestTable  = 168 // characters; a wider one would shrink to less than two thirds
	proseWidth   = 34  // characters; a wider column of text wraps
	noteWidth    = 110 // characters in a line of a note
)

// simulatedMark opens the caption of everything made from simulated data.
const simulatedMark = lineage.SimulatedMark + "."

// LaTeX returns a table for \input. It needs only booktabs. Where graphicx is
// loaded, a wide table shrinks to the line. A long or very wide one goes on in further floats.
func LaTeX(study string, t *result.Table) []byte {
	columns, shared := foldConstantProse(t)
	out := []byte(LaTeXPreamble)
	for page, part := range floatsOf(t.Rows, columns) {
		var tabular strings.Builder
		notes := writeTabular(&tabular, part.columns, part.rows)
		out = append(out, Float{
			Caption: t.Caption, Label: study + "-" + t.Name, Simulated: t.Source == lineage.Simulated, Continued: page > 0,
			Tabulars: []string{tabular.String()}, Method: t.Method + shared, Notes: notes,
		}.String()...)
	}
	return out
}

// foldConstantProse moves a long text that every row repeats below the table.
func foldConstantProse(t *result.Table) (columns []result.Column, shared string) {
	for _, c := range t.Columns {
		if c.Format == result.Text && len(t.Rows) > 1 && len(t.Levels(c.Name)) == 1 && isProse(c, t.Rows) {
			shared += fmt.Sprintf(" %s: %s.", heading(c.Name), t.Rows[0].Text(c.Name))
		} else {
			columns = append(columns, c)
		}
	}
	return columns, shared
}

func isProse(c result.Column, rows []*result.Row) bool {
	return c.Format == result.Text && slices.ContainsFunc(rows, func(r *result.Row) bool { return len(r.Text(c.Name)) > proseWidth })
}

// A float is the part of a table that goes on one page.
type float struct {
	columns []result.Column
	rows    []*result.Row
}

func floatsOf(rows []*result.Row, columns []result.Column) (floats []float) {
	for _, band := range bands(rows, columns) {
		for _, page := range paginate(rows, band) {
			floats = append(floats, float{band, page})
		}
	}
	return floats
}

// bands divides the columns of a table that is too wide to read. Each band repeats the keys.
func bands(rows []*result.Row, columns []result.Column) (all [][]result.Column) {
	var keys, band []result.Column
	for _, c := range columns {
		if c.Format == result.Key {
			keys = append(keys, c)
		} else if len(band) > len(keys) && widthOf(rows, band...)+widthOf(rows, c) > widestTable {
			all = append(all, band)
			band = slices.Clone(keys)
		}
		band = append(band, c)
	}
	return append(all, band)
}

// widthOf is in characters, and approximate.
func widthOf(rows []*result.Row, columns ...result.Column) (total int) {
	const gap, numberWidth = 2, 6
	for _, c := range columns {
		width := max(len(heading(c.Name)), numberWidth)
		for _, r := range rows {
			if c.Format.IsText() {
				width = max(width, utf8.RuneCountInString(r.Text(c.Name)))
			}
		}
		if isProse(c, rows) {
			width = proseWidth
		}
		total += width + gap
	}
	return total
}

func paginate(rows []*result.Row, columns []result.Column) [][]*result.Row {
	var pages [][]*result.Row
	start, lines := 0, 0 // of the current page
	for i, r := range rows {
		if lines >= linesPerPage {
			pages = append(pages, rows[start:i])
			start, lines = i, 0
		}
		height := 1
		for _, c := range columns {
			if c.Format == result.Text {
				height = max(height, 1+len(r.Text(c.Name))/proseWidth)
			}
		}
		lines += height
		noteIsOnPage := slices.ContainsFunc(rows[start:i], func(above *result.Row) bool { return above.Note == r.Note })
		if r.Note != "" && !noteIsOnPage {
			lines += 1 + len(r.Note)/noteWidth
		}
	}
	return append(pages, rows[start:])
}

// writeTabular returns the distinct notes, to which the rows refer.
func writeTabular(out *strings.Builder, columns []result.Column, rows []*result.Row) (notes []string) {
	var layout, header []string
	for _, c := range columns {
		switch {
		case isProse(c, rows):
			layout = append(layout, "p{15em}")
		case c.Format.IsText():
			layout = append(layout, "l")
		default:
			layout = append(layout, "r")
		}
		header = append(header, EscapeLaTeX(heading(c.Name)))
	}
	fmt.Fprintf(out, "\\begin{tabular}{@{}%s@{}l@{}}\n\\toprule\n%s & \\\\\n\\midrule\n",
		strings.Join(layout, ""), strings.Join(header, " & "))
	for _, r := range rows {
		for j, c := range columns {
			switch {
			case layout[j] == "p{15em}":
				fmt.Fprintf(out, "\\parbox[t]{15em}{\\raggedright\\strut %s\\strut} & ", EscapeLaTeX(r.Text(c.Name)))
			case c.Format.IsText():
				fmt.Fprintf(out, "%s & ", EscapeLaTeX(r.Text(c.Name)))
			default:
				fmt.Fprintf(out, "%s & ", texNumber(r.Number(c.Name), c.Format))
			}
		}
		if r.Note != "" {
			fmt.Fprintf(out, "\\textsuperscript{\\,%s}", NoteMark(lists.Include(&notes, r.Note)))
		}
		out.WriteString(" \\\\\n")
	}
	out.WriteString("\\bottomrule\n\\end{tabular}")
	return notes
}

var headings = map[string]string{
	"a": "a", "b": "b", "n": "n", "p": "p", "r": "r", "t": "t", "z": "z", "df": "df", "se": "SE", "sd": "SD", "aic": "AIC", "g2": "G²",
	"ci_low": "CI low", "ci_high": "CI high", "ci_level": "CI level",
	"p_adjusted": "p adjusted", "p_holm": "p Holm", "p_bh": "p BH", "p_tukey": "p Tukey",
	"auroc": "AUROC", "mac": "MAC", "rho": "ρ", "delta": "Δ", "loglik": "Log-lik.",
	"chisq": "χ²", "cost_usd": "Cost ($)", "stand_ins": "Stand-ins",
}

func heading(column string) string {
	return cmp.Or(headings[column], words.Capital(strings.ReplaceAll(column, "_", " ")))
}

var decimals = map[result.Format]int{result.Number: 3, result.P: 3, result.Percent: 1}

func texNumber(x float64, format result.Format) string {
	return texSigns.Replace(NumberText(x, format))
}

var texSigns = strings.NewReplacer("–", "--", "<", `\ensuremath{<}`, "−", `\ensuremath{-}`)

// NumberText returns a number as it is printed. An empty one is a dash.
func NumberText(x float64, format result.Format) string {
	switch {
	case math.IsNaN(x):
		return "–"
	case format == result.P && x < 0.001:
		return "<0.001"
	}
	// Results are stored to six digits; more decimals would only pad zeros.
	whole := len(strconv.FormatFloat(math.Abs(x), 'f', 0, 64))
	text := strconv.FormatFloat(math.Abs(x), 'f', max(0, min(decimals[format], 6-whole)), 64)
	if x < 0 && strings.Trim(text, "0.") != "" { // no −0.000
		return "−" + text
	}
	return text
}
