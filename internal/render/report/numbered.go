package report

import (
	"path"
	"strconv"

	"trolley/internal/render/report/pages"
	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// formatNames are those of the downloads, by their extension.
var formatNames = map[string]string{".svg": "SVG", ".pdf": "PDF", ".png": "PNG", ".tex": "LaTeX", ".md": "Markdown", ".xlsx": "Excel"}

// IsOffered reports whether the report has a download of the paper's file with this name.
func IsOffered(name string) bool { return formatNames[path.Ext(name)] != "" && name != "index.md" }

// A picture is one page of a figure.
type picture struct {
	Title, Address, ForPhone string
	Downloads                []link
}

// Picture takes a figure's name in the study's folder of the report.
func (d detailsView) Picture(name, title string) picture {
	base := d.Study + "/" + name
	return picture{title, base + ".svg", base + pages.PhoneFigure, downloadsOf(base, ".svg", ".pdf", ".png")}
}

func downloadsOf(base string, extensions ...string) (links []link) {
	for _, extension := range extensions {
		links = append(links, link{formatNames[extension], base + extension})
	}
	return links
}

// Sourced returns links to those of the named tables that the study has.
func (d detailsView) Sourced(tables []string) (links []link) {
	for _, name := range tables {
		if t := d.Table(name); t != nil {
			links = append(links, link{t.Caption, "trace.html#" + d.Study + "/" + name})
		}
	}
	return links
}

// A numbered is one of the paper's tables and figures, as the study's page shows it.
type numbered struct {
	paper.Entry
	Simulated bool
	Pictures  []picture
	Turns     []exampleTurn
	Note      string
	From      []link
	Downloads []link
}

// An exampleTurn has a heading if it differs from that of the turn before.
type exampleTurn struct{ Heading, Speaker, Text, Depth, Address string }

// Numbered returns the paper's items in their order.
func (d detailsView) Numbered() (all []numbered) {
	for _, entry := range d.Paper {
		n, folder := numbered{Entry: entry}, d.Study+"/"+workspace.Paper+"/"
		switch {
		case entry.Grid != nil:
			n.Simulated, n.Note = entry.Grid.Simulated, entry.Grid.Note
			n.Downloads = append(downloadsOf(folder+entry.Name, ".tex", ".md"), downloadsOf(folder+"tables", ".xlsx")...)
		case entry.Example != nil:
			n.Simulated, n.Note = entry.Example.Source == lineage.Simulated, entry.Example.Method
			n.Turns, n.Downloads = d.turnsOf(entry.Example), downloadsOf(folder+entry.Name, ".tex", ".md")
		case entry.Tidy != nil:
			n.Simulated, n.Downloads = entry.Tidy.Source == lineage.Simulated, d.Downloads[entry.Tidy.Name]
		case entry.Pages != nil:
			n.Simulated, n.Note, n.From = entry.Pages[0].Simulated, entry.Pages[0].Note, d.Sourced(entry.DrawnFrom)
			n.Pictures = d.picturesOf(entry.Name, entry.Pages)
		}
		all = append(all, n)
	}
	return all
}

func (d detailsView) picturesOf(name string, figures []chart.Figure) (pictures []picture) {
	for i, page := range figures {
		pictures = append(pictures, d.Picture(workspace.Paper+"/"+workspace.PaperPage(name, i+1), page.Title))
	}
	return pictures
}

func (d detailsView) turnsOf(example *result.Table) (turns []exampleTurn) {
	const deepest = 4 // that report.css indents
	heading := ""
	for _, row := range example.Rows {
		depth := strconv.Itoa(min(int(row.Number("depth")), deepest))
		turn := exampleTurn{Speaker: row.Text("speaker"), Text: row.Text("text"), Depth: depth, Address: d.Address(row)}
		if row.Text("heading") != heading {
			heading = row.Text("heading")
			turn.Heading = heading
		}
		turns = append(turns, turn)
	}
	return turns
}
