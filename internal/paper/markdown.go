package paper

import (
	"fmt"
	"slices"
	"strings"

	"trolley/internal/lists"
	"trolley/internal/markdown"
	"trolley/internal/tex"
	"trolley/pipeline/lineage"
)

func markdownTitle(number, caption string, simulated bool) string {
	if simulated {
		number += ". " + lineage.SimulatedMark
	}
	return fmt.Sprintf("**%s.** %s.\n", number, markdown.Plain(caption))
}

func (t table) markdown() []byte {
	var out strings.Builder
	var notes footnotes
	out.WriteString(markdownTitle(t.number, t.caption, t.simulated))
	for _, b := range t.blocks {
		names := slices.Concat(b.stub, lists.Map(b.columns, joined))
		out.WriteString("\n" + markdown.Row(lists.Map(names, markdown.Plain)...))
		out.WriteString("|" + strings.Repeat(":--|", len(b.stub)) + strings.Repeat("--:|", len(b.columns)) + "\n")
		marks := notes.marks(b)
		for i, row := range b.rows {
			if b.opensSection(i) {
				cells := make([]string, len(names))
				cells[0] = "*" + markdown.Plain(row.heading) + "*"
				out.WriteString(markdown.Row(cells...))
			}
			cells := lists.Map(b.shownLabels(i), markdown.Plain)
			for j, mark := range marks[i] {
				cells = append(cells, row.cells[j].markdown(mark))
			}
			out.WriteString(markdown.Row(cells...))
		}
	}
	fmt.Fprintf(&out, "\n*Note.* %s\n", markdown.Plain(t.note))
	for i, note := range notes {
		fmt.Fprintf(&out, "\n(%s) %s\n", tex.NoteMark(i), markdown.Plain(note))
	}
	return []byte(out.String())
}

// joined makes one label of several, leaving out the empty ones.
func joined(labels []string) string {
	return strings.Join(lists.Filter(labels, func(label string) bool { return label != "" }), ": ")
}

func (c Cell) markdown(mark string) string {
	text := markdown.Plain(c.text)
	switch {
	case c.bold:
		text = "**" + text + "**"
	case c.italic:
		text = "*" + text + "*"
	}
	text += markdown.Plain(c.stars)
	if mark != "" {
		text += " (" + mark + ")"
	}
	return text
}
