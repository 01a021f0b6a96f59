package manuscript

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// addParts gives each table and figure a file of its own, so that the author can place it or leave it out.
func (d *draft) addParts() error {
	for _, a := range d.Studies {
		if err := (&layout{draft: d, account: a}).addAll(); err != nil {
			return err
		}
	}
	if t := d.Runs.Robustness; t != nil {
		d.files["parts/robustness.md"] = tableOf(t,
			"study", "statement", "holds_in", "of", "contradicted", "inconclusive", "differs_from_main", "identical", "note").markdown("")
	}
	return nil
}

// A layout orders and numbers one study's tables and figures. Those of a paper keep its numbers,
// and the manuscript's own tables are then S1, S2 and so on.
type layout struct {
	draft   *draft
	account *account

	tables, figures int           // the last numbers given
	figure          result.Figure // the last that was added
	pages           int           // of that figure
	figureNumber    string
}

func isNumbered(f result.Figure) bool { return path.Dir(f.Name) == workspace.Paper }

func (l *layout) tablePrefix() string { return words.Either(l.account.Paper == "", "", "S") }

func (l *layout) addAll() error {
	a := l.account
	items, err := a.outputs.Figures()
	if err != nil {
		return err
	}
	// A study that numbers no figure has its ordinary ones.
	if slices.ContainsFunc(items, func(f result.Figure) bool { return isNumbered(f) && f.Rows == nil }) {
		items = lists.Filter(items, isNumbered)
	}
	// The tables in the manuscript's own series describe the data, so they come before the claims.
	descriptive, others := lo.FilterReject(items, func(f result.Figure, _ int) bool { return l.numberInSeries(f) > 0 })
	for _, f := range descriptive {
		l.tables = max(l.tables, l.numberInSeries(f))
	}
	if err := l.addItems(descriptive); err != nil {
		return err
	}
	hasClaims := a.Claims != nil && len(a.Claims.Rows) > 0
	if hasClaims {
		l.addPart("claims", l.numbered(a.claimsTable()))
	}
	if a.Agreement != nil {
		l.addPart("agreement", l.numbered(tableOf(a.Agreement, "measure", "between", "judge", "raters", "n", "alpha", "ci_low", "ci_high", "note")))
	}
	if hasClaims {
		a.Appended = append(a.Appended, string(l.numbered(a.testsTable())))
	}
	if own := a.ownVerdicts(); len(own) > 0 {
		a.Appended = append(a.Appended, string(l.numbered(a.byModelTable(own))))
	}
	if len(a.Parameters) > 0 && !a.Imported {
		a.Appended = append(a.Appended, string(l.numbered(a.parametersTable())))
	}
	return l.addItems(others)
}

// numberInSeries returns 2 for Table S2, or without a paper for Table 2. It is 0 for anything else.
func (l *layout) numberInSeries(f result.Figure) int {
	digits, isInSeries := strings.CutPrefix(f.Name, workspace.Paper+"/table-"+strings.ToLower(l.tablePrefix()))
	if number, err := strconv.Atoi(digits); isInSeries && err == nil {
		return number
	}
	return 0
}

func (l *layout) numbered(t table) []byte {
	l.tables++
	return t.markdown(fmt.Sprintf("Table %s%d", l.tablePrefix(), l.tables))
}

func (l *layout) addPart(name string, text []byte) {
	file := "parts/" + l.account.Name + "-" + name + ".md"
	l.draft.files[file] = text
	l.account.Parts = append(l.account.Parts, file)
}

// rendered returns a file of an item, or nil if render wrote none.
func (l *layout) rendered(folder string, f result.Figure, extension string) ([]byte, error) {
	file := l.account.paths.In(folder, f.Name+extension)
	if l.account.records[stage.Render].Outputs[file] == "" {
		return nil, nil
	}
	return l.draft.Run.Dir.Read(file)
}

// addItems gathers what render wrote for some tables, examples and figures.
func (l *layout) addItems(items []result.Figure) error {
	for _, f := range items {
		table, err1 := l.rendered(workspace.Tables, f, ".md")
		example, err2 := l.rendered(workspace.Figures, f, ".md")
		caption, err3 := l.rendered(workspace.Figures, f, ".txt")
		picture, err4 := l.rendered(workspace.Figures, f, ".png")
		if err := cmp.Or(err1, err2, err3, err4); err != nil {
			return err
		}
		if table != nil {
			table = keepCaptionWithTable(table)
		}
		text, name := slices.Concat(table, example), path.Base(f.Name)
		if picture != nil {
			// It is copied, since Quarto reads nothing outside its project.
			file := "figures/" + l.account.Name + "-" + name + ".png"
			l.draft.files[file] = picture
			// A second line of the picture's paragraph stays on its page. As its caption, Quarto would number it again.
			figure := fmt.Sprintf("![](<%s>)\\\n%s", file, strings.TrimSpace(l.caption(f, string(caption))))
			text = append(text, styled(figure, `breakable="false"`, "Captioned Figure")...)
		}
		if len(text) > 0 {
			l.addPart(name, text)
		}
	}
	return nil
}

// caption numbers a figure. Written is the caption that render put beside it, if any.
func (l *layout) caption(f result.Figure, written string) string {
	switch {
	case f.Name == workspace.PaperPage(l.figure.Name, l.pages+1) && f.Title == l.figure.Title:
		l.pages++
		return fmt.Sprintf("**%s, continued.** %s.", words.Markdown(l.figureNumber), words.Markdown(f.Title))
	case isNumbered(f):
		l.figureNumber, written, _ = strings.Cut(written, ". ")
	default:
		l.figures++
		l.figureNumber = fmt.Sprint("Figure ", l.figures)
	}
	l.figure, l.pages = f, 1
	// A picture that is not bare has its note in it.
	return fmt.Sprintf("**%s.** %s", words.Markdown(l.figureNumber), words.Markdown(cmp.Or(written, f.Title+".")))
}
