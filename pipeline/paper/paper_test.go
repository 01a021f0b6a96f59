package paper

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

var recorded = lineage.All("rows", []lineage.Origin{{Source: lineage.Recorded}})

func build(t *testing.T, items ...Item) map[string]string {
	t.Helper()
	files := map[string]string{}
	for _, file := range Build("toy", workspace.Outputs{}.Of("toy"), items, false).Files {
		data, err := file.Encode()
		if err != nil {
			t.Fatal(err)
		}
		files[path.Base(file.Path)] = string(data)
	}
	return files
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func scoresTable() Item {
	const hostile = `=a|b\x`
	t := result.New("scores", "", "", result.Key.Columns("model", "task"), result.Number.Columns("mean", "sd"), result.P.Columns("p"))
	t.Add(recorded, hostile, "easy").Set("mean", 1.234).Set("sd", 0.5).Set("p", 0.004)
	t.Add(recorded, hostile, "hard").Set("mean", -0.001).Set("sd", 0.25).Set("p", 0.00001)
	t.Add(recorded, "m", "easy").Notef("no valid run")
	return Table("Table 2", "Scores", "A note.", Pivot{
		Stub: []string{"Model"},
		Rows: Each("model", []string{hostile, "m", "absent"}, AsIs).From(t),
		Columns: Each("task", []string{"easy", "hard", "absent"}, Names(nil)).
			Times(Join(Value("M (SD)", MeanSD(2).Starred("p")), Value("p", P("p", 3)))),
	})
}

func TestAPivotShowsEachResultOnceAndLeavesOutWhatTheDesignLacks(t *testing.T) {
	t.Parallel()
	files := build(t, scoresTable())
	want := `**Table 2.** Scores.

| Model | Easy: M (SD) | Easy: p | Hard: M (SD) | Hard: p |
|:------------|-------------------:|-----------:|---------------------:|-----------:|
| =a\|b\\x | 1.23 (0.50)\*\* | 0.004 | 0.00 (0.25)\*\*\* | \<0.001 |
| m | – (a) | – | – | – |

*Note.* A note.

(a) No valid run.
`
	if files["table-2.md"] != want {
		t.Error(files["table-2.md"])
	}
	contains(t, files["table-2.tex"], `\multicolumn{2}{c}{Hard}`, `\cmidrule(lr){4-5}`, `=a\textbar{}b\textbackslash{}x & 1.23 (0.50)`, `\label{tab:toy-table-2}`)
}

func TestAWorkbooksCellLeadsToItsLineage(t *testing.T) {
	t.Parallel()
	book, err := excelize.OpenReader(bytes.NewReader([]byte(build(t, scoresTable())["tables.xlsx"])))
	if err != nil {
		t.Fatal(err)
	}
	_, link, _ := book.GetCellHyperLink("Table 2", "D4")
	command, _ := book.GetCellValue(lineageSheet, "H"+strings.TrimPrefix(link, lineageSheet+"!A"))
	if command != `trolley explain toy/scores 'model==a|b\x' task=hard` {
		t.Errorf("the link %q leads to %q", link, command)
	}
	label, _ := book.GetCellType("Table 2", "A4")
	p, _ := book.GetCellType("Table 2", "C4")
	if shown, _ := book.GetCellValue("Table 2", "C4"); label != excelize.CellTypeSharedString || p == label || shown != "0.004" {
		t.Errorf("the label has the type %v, and the p-value %q the type %v", label, shown, p)
	}
}

func TestAModelsTextStaysTextInAnExample(t *testing.T) {
	t.Parallel()
	examples := NewExamples("The first.")
	AddTurn(examples, "one", recorded, Turn{Heading: "Round 1", Speaker: "Ann", Text: "[a](b) <i>\n# no heading\n1. no list \\input{x}", Depth: 1})
	files := build(t, Example("Figure 4", "A talk", examples, "one"), Example("Figure 5", "Another", examples, "two").Needs("a second talk"))
	contains(t, files["figure-4.md"], `>> *Ann:* [a]\(b) \<i\>`, `>> \# no heading`, `>> 1\. no list \\input\{x\}`)
	contains(t, files["figure-4.tex"], `\# no heading`, `\textbackslash{}input\{x\}`)
	contains(t, files["index.md"], "| Figure 4 | A talk | `figures/toy/paper/figure-4.tex`,", "| Figure 5 | Another | None. It needs a second talk. |")
}

func TestWhiskersStopAtTukeysFences(t *testing.T) {
	t.Parallel()
	row := result.New("boxes", "", "", BoxColumns("The number of values.")).Add(recorded)
	// The quartiles are 3 and 7, so the fences are −3 and 13. A value on a fence is inside.
	SetBox(row, []float64{-3.5, 2, 3, 4, 5, 6, 7, 13, 20})
	var panel chart.Boxes
	AddBox(&panel, row)
	if box := panel.Boxes[0]; box.Min != 2 || box.Lower != 3 || box.Upper != 7 || box.Max != 13 || !slices.Equal(panel.Outliers[0], []float64{-3.5, 20}) {
		t.Errorf("%+v", panel)
	}
}
