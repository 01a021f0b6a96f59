package manuscript

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/review/codebook"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
)

// A table is one of the manuscript's own, in plain text.
type table struct {
	caption, note string
	simulated     bool
	columns       []column
}

type column struct {
	heading string
	cells   []string
}

func columnOf[T any](heading string, rows []T, cell func(T) string) column {
	return column{heading, lists.Map(rows, cell)}
}

// markdown sets the table under a number such as "Table 2", which may be "". It leaves out a column that is empty.
func (t table) markdown(number string) []byte {
	var out strings.Builder
	if lead := lo.Compact([]string{number, words.Either(t.simulated, lineage.SimulatedMark, "")}); len(lead) > 0 {
		out.WriteString("**" + strings.Join(lead, ". ") + ".** ")
	}
	out.WriteString(words.MarkdownParagraph(codebook.Sentence(t.caption)) + "\n\n")
	columns := lists.Filter(t.columns, func(c column) bool { return len(lo.Compact(c.cells)) > 0 })
	rows := [][]string{lists.Map(columns, func(c column) string { return words.Markdown(c.heading) })}
	for i := range t.columns[0].cells {
		rows = append(rows, lists.Map(columns, func(c column) string { return words.Markdown(cmp.Or(c.cells[i], absent)) }))
	}
	out.WriteString(words.MarkdownTable(rows, len(columns)))
	if t.note != "" {
		out.WriteString("\n*Note.* " + words.Markdown(t.note) + "\n")
	}
	return keepCaptionWithTable([]byte(out.String()))
}

// keepCaptionWithTable marks a table's first paragraph, so that no page ends after it.
func keepCaptionWithTable(table []byte) []byte {
	caption, rest, _ := strings.Cut(string(table), "\n\n")
	return []byte(styled(caption, `sticky="true"`, "Table Caption") + "\n" + rest)
}

// styled gives a paragraph an option of Typst's block, for the PDF, and a style for Word.
func styled(paragraph, typstOption, wordStyle string) string {
	return fmt.Sprintf("::: {.block %s}\n::: {custom-style=%q}\n%s\n:::\n:::\n", typstOption, wordStyle, paragraph)
}

var headings = map[string]string{
	"statement": "Claim", "ci_low": "From", "ci_high": "To", "alpha": "α", "n": "Questions",
	"holds_in": "Holds in", "differs_from_main": "Differs from main", "identical": "Not counted, as the same as main",
}

// tableOf has some columns of a result table, with its method as the note.
func tableOf(t *result.Table, names ...string) table {
	return table{t.Caption, t.Method, t.Source == lineage.Simulated, lists.Map(names, func(name string) column {
		return columnOf(cmp.Or(headings[name], words.Capital(name)), t.Rows, func(row *result.Row) string { return cellOf(t, row, name) })
	})}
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

// numberOf returns a claim's number in the text.
func (a *account) numberOf(c claim) string {
	return strconv.Itoa(1 + slices.Index(a.Claims.Levels("claim"), c.Text("claim")))
}

// verdictsTable begins with the columns that say which claim a row is.
func (a *account) verdictsTable(caption string, rows []claim, first ...column) table {
	note := "Effects are on the scale of the answers, and n counts the units that a verdict generalises over."
	if slices.ContainsFunc(rows, claim.isAdjusted) {
		note += " Where a family of tests is corrected, p is adjusted, and the interval is widened to match."
	}
	return table{caption, note, a.Claims.Source == lineage.Simulated, append(first,
		columnOf("Effect", rows, claim.effect), columnOf("p", rows, claim.p), columnOf("n", rows, claim.units),
		columnOf("Published", rows, claim.published), columnOf("Verdict", rows, claim.verdict))}
}

func (a *account) claimsTable() table {
	rows := claimsIn(a.Claims)
	return a.verdictsTable("The claims and their verdicts", rows,
		columnOf("No.", rows, a.numberOf), columnOf("Claim", rows, func(c claim) string { return words.Capital(c.Text("statement")) }))
}

// ownVerdicts returns the models' own verdicts, where they say more than the table claims does.
func (a *account) ownVerdicts() []claim {
	isOneModel := len(a.byModel.Levels("model")) == 1
	return lists.Filter(claimsIn(a.byModel), func(own claim) bool {
		return slices.ContainsFunc(claimsIn(a.Claims), func(pooled claim) bool {
			return pooled.Text("claim") == own.Text("claim") && (!isOneModel || pooled.Text("unit") != own.Text("unit"))
		})
	})
}

func (a *account) byModelTable(rows []claim) table {
	return a.verdictsTable("The claims, held against each model's results", rows,
		columnOf("Claim", rows, a.numberOf), columnOf("Model", rows, func(c claim) string { return c.Text("model") }))
}

func (a *account) testsTable() table {
	rows := lists.Map(a.Claims.Rows, claims.DecidedBy)
	return table{caption: "How each claim was tested", columns: []column{
		columnOf("Claim", claimsIn(a.Claims), a.numberOf),
		columnOf("Test", rows, func(p claims.Procedure) string { return words.Capital(p.Test) }),
		columnOf("It holds if", rows, func(p claims.Procedure) string { return p.Rule }),
		columnOf("Correction", rows, func(p claims.Procedure) string { return p.Family }),
		columnOf("Model in log odds", rows, func(p claims.Procedure) string { return p.Formula }),
	}}
}

func (a *account) parametersTable() table {
	return table{caption: "The parameters of the run", note: "Those that are empty are left out.", columns: []column{
		columnOf("Parameter", a.Parameters, func(p parameter) string { return p.Key }),
		columnOf("Value", a.Parameters, func(p parameter) string { return p.Value }),
	}}
}
