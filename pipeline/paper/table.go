package paper

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
)

// A table is a numbered table, filled in.
type table struct {
	number, caption, note string
	simulated             bool
	blocks                []block
}

// footnotes collects the notes of the results that a page shows.
type footnotes []string

// marks returns, for each cell of a block, the letter of its result's note, or "". A result is marked once.
// A note that explains a gap somewhere is marked only at gaps, since the other cells are not what it is about.
func (f *footnotes) marks(b block) [][]string {
	explainsGap := map[string]bool{}
	for _, row := range b.rows {
		for _, c := range row.cells {
			if c.isFound() && c.text == dash {
				explainsGap[c.row.Note] = true
			}
		}
	}
	marks, marked := make([][]string, len(b.rows)), map[*result.Row]bool{}
	for i, row := range b.rows {
		marks[i] = make([]string, len(row.cells))
		for j, c := range row.cells {
			if !c.isFound() || c.row.Note == "" || marked[c.row] || explainsGap[c.row.Note] && c.text != dash {
				continue
			}
			note := words.Capital(c.row.Note) + "."
			marks[i][j] = sheet.NoteMark(lists.Include((*[]string)(f), note))
			marked[c.row] = true
		}
	}
	return marks
}

const (
	linesPerPage = 46
	widestBlock  = 150 // characters; a wider one would shrink too far
)

// latex returns floats for \input. A long or very wide table goes on in further ones.
func (t table) latex(label string) []byte {
	floats, taken := []sheet.Float{{}}, 0
	for _, whole := range t.blocks {
		for _, band := range whole.bands() {
			for _, page := range band.pages() {
				if taken > 0 && taken+page.lines() > linesPerPage {
					floats, taken = append(floats, sheet.Float{Continued: true}), 0
				}
				taken += page.lines()
				f := &floats[len(floats)-1]
				f.Tabulars = append(f.Tabulars, page.tabular((*footnotes)(&f.Notes)))
			}
		}
	}
	out := []byte(sheet.LaTeXPreamble)
	for _, f := range floats {
		f.Caption, f.Label, f.Simulated, f.Method = t.caption, label, t.simulated, t.note
		out = append(out, f.String()...)
	}
	return out
}

// lines is about the height of a block, with its header and rules.
func (b block) lines() int {
	lines := 4 + len(b.rows)
	for i := range b.rows {
		if b.opensSection(i) {
			lines += 2
		}
	}
	return lines
}

// pages divides the rows of a long block, between sections where it has any.
func (b block) pages() (pages []block) {
	part := func(from, to int) block { return block{b.stub, b.columns, b.rows[from:to]} }
	start, section := 0, 0
	for i := range b.rows {
		if b.opensSection(i) {
			section = i
		}
		if part(start, i+1).lines() <= linesPerPage {
			continue
		}
		end := i
		if section > start {
			end = section
		}
		pages = append(pages, part(start, end))
		start = end
	}
	return append(pages, part(start, len(b.rows)))
}

// widths returns the width in characters of each label of the stub, and then of each column.
func (b block) widths() []int {
	widths := make([]int, len(b.stub)+len(b.columns))
	widen := func(j int, text string) { widths[j] = max(widths[j], utf8.RuneCountInString(text)+2) }
	for j, name := range b.stub {
		widen(j, name)
	}
	for j, labels := range b.columns {
		widen(len(b.stub)+j, labels[len(labels)-1])
	}
	for _, row := range b.rows {
		for j, label := range row.labels {
			widen(j, label)
		}
		for j, c := range row.cells {
			widen(len(b.stub)+j, c.text+c.stars)
		}
	}
	return widths
}

// bands divides the columns of a block that is too wide to read. Each band repeats the stub.
func (b block) bands() (bands []block) {
	widths, room := b.widths(), widestBlock
	for _, width := range widths[:len(b.stub)] {
		room -= width
	}
	var columns []int
	taken := 0
	for j, width := range widths[len(b.stub):] {
		if len(columns) > 0 && taken+width > room {
			bands = append(bands, b.withColumns(columns))
			columns, taken = nil, 0
		}
		columns = append(columns, j)
		taken += width
	}
	return append(bands, b.withColumns(columns))
}

func (b block) tabular(notes *footnotes) string {
	var out strings.Builder
	writeRow := func(cells []string) { out.WriteString(strings.Join(cells, " & ") + " \\\\\n") }
	fmt.Fprintf(&out, "\\begin{tabular}{@{}%s%s@{\\hspace{1.2em}}}\n\\toprule\n", strings.Repeat("l", len(b.stub)), strings.Repeat("r", len(b.columns)))
	header := b.header()
	for _, spans := range header[:len(header)-1] {
		cells, rules := make([]string, len(b.stub)), ""
		for _, s := range spans {
			cells = append(cells, fmt.Sprintf(`\multicolumn{%d}{c}{%s}`, s.width, sheet.EscapeLaTeX(s.label)))
			if first := len(b.stub) + s.first + 1; s.label != "" {
				rules += fmt.Sprintf(`\cmidrule(lr){%d-%d}`, first, first+s.width-1)
			}
		}
		writeRow(cells)
		out.WriteString(rules + "\n")
	}
	names := slices.Clone(b.stub)
	for _, s := range header[len(header)-1] {
		names = append(names, s.label)
	}
	writeRow(lists.Map(names, sheet.EscapeLaTeX))
	marks := notes.marks(b)
	for i, row := range b.rows {
		if i == 0 || b.opensSection(i) {
			out.WriteString("\\midrule\n")
		}
		if b.opensSection(i) {
			writeRow([]string{fmt.Sprintf(`\multicolumn{%d}{@{}l}{\textit{%s}}`, len(names), sheet.EscapeLaTeX(row.heading))})
		}
		cells := lists.Map(b.shownLabels(i), sheet.EscapeLaTeX)
		for j, mark := range marks[i] {
			cells = append(cells, row.cells[j].latex(mark))
		}
		writeRow(cells)
	}
	out.WriteString("\\bottomrule\n\\end{tabular}")
	return out.String()
}

// latex lets stars and marks hang to the right, so that the digits of a column stay aligned.
func (c Cell) latex(mark string) string {
	text := sheet.EscapeLaTeX(c.text)
	switch {
	case c.bold:
		text = `\textbf{` + text + `}`
	case c.italic:
		text = `\textit{` + text + `}`
	}
	if raised := c.stars + mark; raised != "" {
		text += `\rlap{\textsuperscript{` + raised + `}}`
	}
	return text
}
