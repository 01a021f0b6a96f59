package paper

import (
	"trolley/pipeline/chart"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
)

// An Entry is an item as it was made, for the report to show.
type Entry struct {
	Number, Caption string
	Name            string   // as in its files' names
	Files           []string // from the workspace
	WhyNone         string   // set if there are no files

	// At most one of these is set.
	Grid    *Grid
	Pages   []chart.Figure
	Example *result.Table // its turns
	Tidy    *result.Table

	DrawnFrom []string // the result tables behind Pages
}

// A Grid is a numbered table, with each cell's text and result.
type Grid struct {
	Note      string
	Simulated bool
	Blocks    []GridBlock
	Footnotes []Footnote
}

// A Footnote is the note of a result.
type Footnote struct{ Mark, Text string }

// A GridBlock is one pivot of a table.
type GridBlock struct {
	Stub   []string
	Spans  [][]Span // the outer lines of the header
	Labels []string // its innermost line
	Rows   []GridRow
}

// Width counts the columns, with those of the stub.
func (b GridBlock) Width() int { return len(b.Stub) + len(b.Labels) }

// A Span is a label over some columns.
type Span struct {
	Label string
	Width int
}

// A GridRow has a heading if it opens a section.
type GridRow struct {
	Heading string
	Labels  []string
	Cells   []GridCell
}

// A GridCell has no result if the design lacks it.
type GridCell struct {
	Text, Stars, Mark string
	Bold, Italic      bool
	Result            *result.Row
}

// entry returns that of the item which is being written.
func (s *Set) entry() *Entry { return &s.Entries[len(s.Entries)-1] }

func (t table) grid() *Grid {
	g := &Grid{Note: t.note, Simulated: t.simulated}
	var notes footnotes
	for _, b := range t.blocks {
		g.Blocks = append(g.Blocks, b.grid(notes.marks(b)))
	}
	for i, note := range notes {
		g.Footnotes = append(g.Footnotes, Footnote{sheet.NoteMark(i), note})
	}
	return g
}

func (b block) grid(marks [][]string) GridBlock {
	g, header := GridBlock{Stub: b.stub}, b.header()
	for _, line := range header[:len(header)-1] {
		var spans []Span
		for _, s := range line {
			spans = append(spans, Span{s.label, s.width})
		}
		g.Spans = append(g.Spans, spans)
	}
	for _, s := range header[len(header)-1] {
		g.Labels = append(g.Labels, s.label)
	}
	for i, row := range b.rows {
		shown := GridRow{Labels: b.shownLabels(i)}
		if b.opensSection(i) {
			shown.Heading = row.heading
		}
		for j, c := range row.cells {
			shown.Cells = append(shown.Cells, GridCell{c.text, c.stars, marks[i][j], c.bold, c.italic, c.row})
		}
		g.Rows = append(g.Rows, shown)
	}
	return g
}
