package compare

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"

	"trolley/internal/render/report/pages"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

//go:embed page.tmpl
var pageTemplate string

// A section is one study on the page.
type section struct {
	Study
	Simulated, HasFigure bool
	Runs                 []link
	Claims               []claimLine
	Changes              []*result.Row
	Remedies             []string // commands that would give a variant its report
}

type claimLine struct {
	Statement, Holding string
	Verdicts           []link
}

// A link leads into the report of a run.
type link struct {
	Text, Class, URL string
	Differs          bool
}

// page returns the report's page of the comparison. Each verdict leads to its lineage in the run's own report.
func (c *Comparison) page() ([]byte, error) {
	page := template.Must(template.New("").Funcs(template.FuncMap{"text": words.Printable}).Parse(pageTemplate))
	var out bytes.Buffer
	err := page.Execute(&out, map[string]any{"Sections": lists.Map(c.studies, c.section), "Summary": summaryMethod, "Method": rowsMethod})
	return out.Bytes(), err
}

func (c *Comparison) section(s comparedStudy) section {
	out := section{Study: s.Study, Simulated: s.runs[0].simulated(), HasFigure: !c.figure(s).IsEmpty(), Changes: c.changes.Where("study", s.Name).Rows}
	for _, r := range s.runs {
		out.Runs = append(out.Runs, link{Text: r.name(), URL: c.reportPage(r, "index.html")})
		if !r.isRendered && r.outputs.Variant() != "" {
			out.Remedies = append(out.Remedies, r.outputs.Of(s.Name).Command("render"))
		}
	}
	for _, summary := range c.summary.Where("study", s.Name).Rows {
		id := summary.Text("claim")
		line := claimLine{Statement: summary.Text("statement"), Holding: holding(summary)}
		for _, r := range s.runs {
			claim := r.claims.Find(id)
			verdict := link{Text: wordedVerdict(claim), Class: string(verdictOf(claim))}
			verdict.Differs = c.rows.MustFind(s.Name, id, r.name()).Number("p_holm") < claims.Alpha
			if claim != nil {
				verdict.URL = c.reportPage(r, pages.Lineage(s.Name, r.claims.Name, pages.RowIDs(r.claims)[claim]))
			}
			line.Verdicts = append(line.Verdicts, verdict)
		}
		out.Claims = append(out.Claims, line)
	}
	return out
}

// reportPage returns the way from the comparison to a page of a run's report, or "" if that is not copied.
func (c *Comparison) reportPage(r *run, page string) string {
	variant := r.outputs.Variant()
	switch {
	case variant == "":
		return page
	case slices.Contains(c.copiedVariants(), variant):
		return workspace.Comparison + "/" + variant + "/" + page
	}
	return ""
}
