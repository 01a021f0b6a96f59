package compare

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"path"
	"slices"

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
}

type claimLine struct {
	Statement, Holding string
	Verdicts           []link
}

// A link leads into the report of a run.
type link struct {
	Text, URL string
	Differs   bool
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
	out.Runs = lists.Map(s.runs, func(r *run) link { return link{Text: r.name(), URL: r.reportPage("index.html")} })
	for _, summary := range c.summary.Where("study", s.Name).Rows {
		id := summary.Text("claim")
		line := claimLine{Statement: summary.Text("statement"), Holding: holding(summary)}
		for _, r := range s.runs {
			claim := r.claims.Find(id)
			verdict := link{Text: string(verdictOf(claim)), Differs: c.rows.MustFind(s.Name, id, r.name()).Number("p_holm") < claims.Alpha}
			if claim != nil {
				verdict.URL = fmt.Sprintf("%s#%s/claims/%d", r.reportPage("trace.html"), s.Name, slices.Index(r.claims.Rows, claim))
			}
			line.Verdicts = append(line.Verdicts, verdict)
		}
		out.Claims = append(out.Claims, line)
	}
	return out
}

// reportPage returns the way from the main report to a page of the run's own.
func (r *run) reportPage(name string) string {
	if r.outputs.Variant() == "" {
		return name
	}
	return path.Join("..", r.outputs.Path(workspace.Report, name))
}
