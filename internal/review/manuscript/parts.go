package manuscript

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/internal/review/codebook"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// addParts gives each table and figure a file of its own, so that the author can place it or leave it out.
// Pictures are copied, since Quarto reads nothing outside its project.
func (d *draft) addParts() error {
	for _, a := range d.Studies {
		if a.Claims != nil {
			d.addPart(a, "claims", table(a.Claims, claimsColumns(a.Claims)...))
		}
		if a.Agreement != nil {
			d.addPart(a, "agreement", table(a.Agreement, "measure", "between", "judge", "raters", "n", "alpha", "ci_low", "ci_high", "note"))
		}
		figures, err := a.outputs.Figures()
		if err != nil {
			return err
		}
		// A study that follows no paper has only its ordinary figures.
		isNumbered := func(f result.Figure) bool { return path.Dir(f.Name) == workspace.Paper }
		hasNumbered := slices.ContainsFunc(figures, isNumbered)
		for _, f := range figures {
			if isNumbered(f) == hasNumbered {
				if err := d.addItem(a, f); err != nil {
					return err
				}
			}
		}
	}
	if t := d.Runs.Robustness; t != nil {
		d.files["parts/robustness.md"] = table(t, "study", "statement", "holds_in", "of", "contradicted", "inconclusive", "differs_from_main", "identical", "note")
	}
	return nil
}

// claimsColumns has the points only where some estimate is in another unit.
func claimsColumns(decided *result.Table) []string {
	columns := []string{"statement", "published", "estimate", "ci_low", "ci_high"}
	if slices.ContainsFunc(decided.Rows, claims.IsInLogOdds) {
		columns = append(columns, "points", "points_low", "points_high")
	}
	return append(columns, "ci_level", "verdict")
}

func (d *draft) addPart(a *account, name string, text []byte) {
	file := "parts/" + a.Name + "-" + name + ".md"
	d.files[file] = text
	a.Parts = append(a.Parts, file)
}

// addItem gathers what render wrote for a table, an example or a figure.
func (d *draft) addItem(a *account, f result.Figure) error {
	var text []byte
	caption := ""
	name := path.Base(f.Name)
	for _, file := range []string{
		a.paths.In(workspace.Tables, f.Name+".md"), a.paths.In(workspace.Figures, f.Name+".md"),
		a.paths.In(workspace.Figures, f.Name+".txt"), a.paths.In(workspace.Figures, f.Name+".png"),
	} {
		if a.records[stage.Render].Outputs[file] == "" {
			continue
		}
		data, err := d.Run.Dir.Read(file)
		if err != nil {
			return err
		}
		switch path.Ext(file) {
		case ".md":
			text = append(text, data...)
		case ".txt":
			number, rest, _ := strings.Cut(string(data), ". ")
			// A second line of the picture's paragraph stays on its page. As its caption, Quarto would number it again.
			caption = fmt.Sprintf("\\\n**%s.** %s", words.Markdown(number), words.Markdown(rest))
		case ".png":
			picture := "figures/" + a.Name + "-" + name + ".png"
			d.files[picture] = data
			text = fmt.Appendf(text, "![](<%s>)%s\n", picture, caption)
		}
	}
	if len(text) > 0 {
		d.addPart(a, name, text)
	}
	return nil
}

var headings = map[string]string{
	"statement": "Claim", "ci_low": "From", "ci_high": "To", "ci_level": "Level, %", "alpha": "α", "n": "Questions",
	"holds_in": "Holds in", "differs_from_main": "Differs from main", "identical": "Not counted, as the same as main",
	"points": "In points", "points_low": "From", "points_high": "To",
}

// table sets some columns of a result table, under its caption and over its method.
func table(t *result.Table, columns ...string) []byte {
	var out strings.Builder
	if t.Source == lineage.Simulated {
		out.WriteString("**" + lineage.SimulatedMark + ".** ")
	}
	out.WriteString(words.MarkdownParagraph(codebook.Sentence(t.Caption)) + "\n\n")
	names := lists.Map(columns, func(column string) string { return cmp.Or(headings[column], words.Capital(column)) })
	out.WriteString(words.MarkdownRow(names...) + "|" + strings.Repeat(":--|", len(names)) + "\n")
	for _, row := range t.Rows {
		cells := lists.Map(columns, func(column string) string { return words.Markdown(cellOf(t, row, column)) })
		out.WriteString(words.MarkdownRow(cells...))
	}
	out.WriteString("\n*Note.* " + words.Markdown(t.Method) + "\n")
	return []byte(out.String())
}

func cellOf(t *result.Table, row *result.Row, column string) string {
	at := slices.IndexFunc(t.Columns, func(c result.Column) bool { return c.Name == column })
	switch {
	case at < 0:
		return row.Note
	case t.Columns[at].Format.IsText():
		return row.Text(column)
	}
	return sheet.NumberText(row.Number(column), t.Columns[at].Format)
}
