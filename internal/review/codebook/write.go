package codebook

import (
	"cmp"
	"fmt"
	"strings"

	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

const noWords = "The study gives no description."

// A row is a line of codebook.csv.
type row struct {
	Study   string `col:"study"`
	Kind    string `col:"kind"`
	Table   string `col:"table"`
	Column  string `col:"column"`
	Type    string `col:"type"`
	Meaning string `col:"meaning"`
	File    string `col:"file"`
}

// Files returns the codebook as Markdown and as CSV, by name.
func Files(tables []Table) (map[string][]byte, error) {
	var rows []row
	var out strings.Builder
	out.WriteString("# Codebook\n\nEach table is a Parquet file. " +
		"Observations also have a CSV file beside it, and results one under `tables/`. " +
		"An empty cell is a missing value. In a result, the key `all` marks a row that pools the others.\n")
	heading := ""
	for _, t := range tables {
		if next := words.Markdown(t.Study) + ": " + string(t.Kind); next != heading {
			heading = next
			fmt.Fprintf(&out, "\n## %s\n", heading)
		}
		fmt.Fprintf(&out, "\n### %s\n\n%s\n\nFile: %s\n\n| Column | Type | Meaning |\n|---|---|---|\n",
			words.Markdown(t.Name), words.MarkdownParagraph(cmp.Or(t.About, noWords)), words.Markdown(t.File))
		for _, c := range t.Columns {
			meaning := cmp.Or(c.Meaning, noWords)
			out.WriteString(words.MarkdownRow(words.Markdown(c.Name), words.Capital(c.Type), words.Markdown(meaning)))
			rows = append(rows, row{t.Study, string(t.Kind), t.Name, c.Name, c.Type, meaning, t.File})
		}
	}
	csv, err := tabular.FromStructs(rows).CSV()
	return map[string][]byte{"codebook.md": []byte(out.String()), "codebook.csv": csv}, err
}
