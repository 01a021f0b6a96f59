// Package paper writes a study's results as its paper numbers and lays them out.
// It computes nothing: a table is a Pivot over result tables, so each cell keeps its lineage.
//
// A study lists its items in paper.go. A table is one or more pivots, whose rows and columns
// together name a result table, the keys of a row, and how to show it.
//
// A figure is 85 mm wide if it has one panel and its labels leave room. One that is too tall
// breaks between rows of panels, or else between a panel's rows, and keeps its scale and letter.
package paper

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An Item is one numbered table or figure of a paper. Its number is such as "Table 4".
type Item struct {
	number, shows string
	whyNone       string
	// write adds the item's files, and returns the paths that the index gives for it.
	write func(*Set) []string
}

// Needs says why the item is not made, if the run has no results for it.
func (i Item) Needs(what string) Item {
	i.whyNone = "It needs " + what + "."
	return i
}

// None lists an item of the paper that trolley does not reproduce, such as a schematic.
func None(number, shows, why string) Item {
	return Item{number, shows, why, func(*Set) []string { return nil }}
}

// Stimuli lists an item whose counterpart is some files of the study's raw data.
func Stimuli(number, shows string, files ...string) Item {
	return Item{number: number, shows: shows, write: func(s *Set) []string {
		return lists.Map(files, func(file string) string { return workspace.Raw(s.study, file) })
	}}
}

// Tidy lists an item whose counterpart is a result table as it is.
func Tidy(number string, t *result.Table) Item {
	return Item{number: number, shows: t.Caption, write: func(s *Set) []string {
		s.entry().Tidy = t
		return []string{s.paths.In(workspace.Tables, t.Name+".tex")}
	}}
}

// Table stacks some pivots under one caption.
func Table(number, caption, note string, pivots ...Pivot) Item {
	return Item{number: number, shows: caption, write: func(s *Set) []string {
		t := table{number: number, caption: caption, note: note}
		traced := result.Figure{Name: workspace.Paper + "/" + fileName(number), Title: caption, Note: note}
		for _, pivot := range pivots {
			b := pivot.fill()
			for _, row := range b.rows {
				for _, c := range row.cells {
					if c.isFound() {
						traced.Shows(c.table, c.row)
						t.simulated = t.simulated || isSimulated(c.table)
					}
				}
			}
			if len(b.rows) > 0 {
				t.blocks = append(t.blocks, b)
			}
		}
		if len(t.blocks) == 0 {
			return nil
		}
		s.tables = append(s.tables, t)
		s.entry().Grid = t.grid()
		s.Traced = append(s.Traced, traced)
		base := s.paths.Paper(workspace.Tables, fileName(number))
		return []string{s.add(base+".tex", t.latex(s.study+"-"+fileName(number))), s.add(base+".md", t.markdown())}
	}}
}

// Figure draws a figure bare, and writes its title and note beside it as the caption.
// It is drawn from the given tables, any of which may be nil.
func Figure(number string, figure chart.Figure, from ...*result.Table) Item {
	return Item{number: number, shows: figure.Title, write: func(s *Set) (paths []string) {
		if figure.IsEmpty() {
			return nil
		}
		figure.Bare, figure.Pilot = true, s.pilot
		figure.Simulated = slices.ContainsFunc(from, isSimulated)
		s.entry().Pages, s.entry().DrawnFrom = figure.Pages(), result.FigureOf("", "", "", from).Tables
		for i, page := range s.entry().Pages {
			name := workspace.PaperPage(fileName(number), i+1)
			s.Traced = append(s.Traced, result.FigureOf(workspace.Paper+"/"+name, figure.Title, figure.Note, from))
			for _, format := range chart.Formats {
				path := s.paths.Paper(workspace.Figures, name+"."+format)
				s.Files = append(s.Files, File{path, func() ([]byte, error) { return page.Encode(format) }})
				paths = append(paths, path)
			}
		}
		caption := number + ". " + figure.Caption() + "\n"
		return append(paths, s.add(s.paths.Paper(workspace.Figures, fileName(number)+".txt"), []byte(caption)))
	}}
}

// Example sets one of the conversations in a table from NewExamples, which may be nil.
func Example(number, caption string, examples *result.Table, name string) Item {
	return Item{number: number, shows: caption, write: func(s *Set) []string {
		e := example{number, caption, examples.Where("example", name)}
		if examples == nil || len(e.turns.Rows) == 0 {
			return nil
		}
		s.entry().Example = e.turns
		traced := result.Figure{Name: workspace.Paper + "/" + fileName(number), Title: caption}
		for _, row := range e.turns.Rows {
			traced.Shows(examples, row)
		}
		s.Traced = append(s.Traced, traced)
		base := s.paths.Paper(workspace.Figures, fileName(number))
		return []string{s.add(base+".tex", e.latex()), s.add(base+".md", e.markdown())}
	}}
}

func isSimulated(t *result.Table) bool { return t != nil && t.Source == lineage.Simulated }

// fileName turns "Appendix D.3" into "appendix-d3".
func fileName(number string) string {
	return strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(number))
}

// A Set is all that is written for one paper.
type Set struct {
	Files  []File
	Traced []result.Figure // what `trolley explain` needs
	// Entries has one for each item, in their order.
	Entries []Entry

	study  string
	paths  workspace.StudyOutputs
	pilot  bool
	tables []table
}

// A File is encoded on demand, so that the slow ones can share the cores.
type File struct {
	Path   string
	Encode func() ([]byte, error)
}

func (s *Set) add(path string, data []byte) string {
	s.Files = append(s.Files, File{path, func() ([]byte, error) { return data, nil }})
	return path
}

// Build makes the items' files, a workbook of the tables, and an index of them all. A pilot's figures are marked.
func Build(study string, paths workspace.StudyOutputs, items []Item, pilot bool) *Set {
	s := &Set{study: study, paths: paths, pilot: pilot}
	var index strings.Builder
	fmt.Fprintf(&index, "# %s: the paper's numbered tables and figures\n\n", study)
	index.WriteString("| In the paper | Shows | Here |\n|---|---|---|\n")
	for _, item := range items {
		s.Entries = append(s.Entries, Entry{Number: item.number, Caption: item.shows, Name: fileName(item.number)})
		entry := s.entry()
		entry.Files = item.write(s)
		here := "`" + strings.Join(entry.Files, "`, `") + "`"
		if len(entry.Files) == 0 {
			entry.WhyNone = cmp.Or(item.whyNone, "This run has no results for it.")
			here = "None. " + words.Markdown(entry.WhyNone)
		}
		index.WriteString(words.MarkdownRow(item.number, words.Markdown(item.shows), here))
	}
	if len(s.tables) > 0 {
		path := paths.Paper(workspace.Tables, "tables.xlsx")
		s.Files = append(s.Files, File{path, func() ([]byte, error) { return workbook(paths.Address(), s.tables) }})
		fmt.Fprintf(&index, "\n`%s` holds the tables, and the lineage of each cell.\n", path)
	}
	s.add(paths.Paper(workspace.Tables, "index.md"), []byte(index.String()))
	return s
}
