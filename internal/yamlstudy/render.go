package yamlstudy

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/guide"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A Label is what figures call a factor, a level, a measure, an option or a model.
type Label struct {
	Name string `yaml:"name"`
	Text string `yaml:"text" short:"value"`
}

type labels []Label

// of returns the user's words for a level or a model, or else its name.
func (l labels) of(name string) string {
	return lo.FindOrElse(l, Label{Text: name}, func(label Label) bool { return label.Name == name }).Text
}

// heading is of for a factor or a measure, whose name has no capitals or spaces.
func (l labels) heading(name string) string {
	if text := l.of(name); text != name {
		return text
	}
	return words.Capital(strings.ReplaceAll(name, "_", " "))
}

// A drawing makes the figures of one outcome.
type drawing struct {
	outcome
	labels
	r *study.Render
}

func render(r *study.Render) error {
	named, analysis := labels(study.Params[Heading](r).Labels), study.Params[Analysis](r)
	e, err := load(r)
	if err != nil {
		return err
	}
	r.Guide(guide.Guide{Label: paper.AsIs})
	for _, measure := range e.measures() {
		drawing{e.outcome(measure, ""), named, r}.drawDistribution()
	}
	var descriptives []paper.Item
	for i, o := range e.outcomes() {
		d := drawing{o, named, r}
		d.drawMeans()
		d.drawCurves()
		d.drawInteractions()
		d.drawProfile(analysis.Scores)
		d.drawPeople()
		descriptives = append(descriptives, d.meansTable(fmt.Sprint("Table ", i+1)))
	}
	r.Paper(descriptives)
	pooled, byModel, contrasts := r.Table(claims.Result), r.Table(claims.ByModelResult), r.Table(contrastsResult)
	r.Figure("forest", e.forest(r, named, analysis.Claims), pooled, byModel, contrasts)
	return nil
}

// table returns the outcome's rows of a result, or nil if there is none.
func (d drawing) table(spec *result.Spec) *result.Table { return d.rowsIn(d.r.Table(spec)) }

// find is Table.Find for a row that may be absent without any fault, as people's are from a factor that they did not have.
func find(t *result.Table, keys ...any) *result.Row {
	if t == nil {
		return nil
	}
	columns := t.Keys()
	row, _ := lo.Find(t.Rows, func(row *result.Row) bool {
		for i, key := range keys {
			if row.Text(columns[i]) != key {
				return false
			}
		}
		return true
	})
	return row
}

// write saves a bare figure. That of a further measure has the measure in its name.
func (d drawing) write(name string, f chart.Figure, from ...*result.Table) {
	if d.measure != d.measures()[0] {
		name += "_" + d.measure
	}
	f.Bare = true
	d.r.Figure(name, f, from...)
}

// inGrid lays out panels in rows that they fill. If they fill none, and are few, they stand in one column of a page.
func inGrid(f chart.Figure, mostColumns int) chart.Figure {
	const mostStacked = 3
	for columns := mostColumns; columns > 1 && f.Columns == 0; columns-- {
		if len(f.Panels)%columns == 0 {
			f.Columns = columns
		}
	}
	if f.Columns == 0 && len(f.Panels) > mostStacked {
		f.Columns = mostColumns
	}
	f.Narrow = f.Columns <= 1
	return f
}

// widthOf returns how many letters it takes to set some labels side by side, in equal columns.
func widthOf(texts []string) int {
	return len(texts) * lo.Max(lists.Map(texts, utf8.RuneCountInString))
}

// answerName is what figures call the measure.
func (d drawing) answerName() string {
	if d.of(d.measure) == defaultMeasure && d.kind.Label != "" && !d.kind.isChoice() {
		return d.kind.Label
	}
	return d.heading(d.measure)
}

// quantity names the mean of the outcome.
func (d drawing) quantity() string {
	chosen := d.chosen()
	switch {
	case chosen == "":
		return d.answerName()
	case d.of(d.measure) == defaultMeasure:
		return fmt.Sprintf("Share of “%s”", d.of(chosen))
	}
	return fmt.Sprintf("%s, share of “%s”", d.answerName(), d.of(chosen))
}

func (d drawing) axis() chart.Axis {
	axis := chart.Axis{Min: d.scale.Low, Max: d.scale.High, Label: d.quantity()}
	if options := d.kind.optionNames(); len(options) > 2 && d.option == "" {
		axis.Label += fmt.Sprintf(" (0=%s, %d=%s)", d.of(options[0]), len(options)-1, d.of(options[len(options)-1]))
	} else if d.chosen() == "" {
		axis.Label += fmt.Sprintf(" (%v to %v)", d.scale.Low, d.scale.High)
	}
	return axis
}

// whose completes a title where only one model is shown, which then needs no legend.
func (d drawing) whose(models []string) string {
	return words.Either(len(models) == 1, ", for the model "+d.of(lo.FirstOrEmpty(models)), "")
}

func (d drawing) legend(series []string) []string {
	if len(series) == 1 {
		return nil
	}
	return lists.Map(series, d.of)
}

// shown collects the rows that a figure draws, so that its caption can say how many answers they rest on.
type shown []*result.Row

func (s *shown) mean(row *result.Row) chart.Mark {
	if row != nil {
		*s = append(*s, row)
	}
	return chart.MarkOf(row, "mean")
}

// count returns the range of a column of counts, as in "20 to 24".
func (s shown) count(column string) string {
	counts := slices.DeleteFunc(lists.Map(s, func(row *result.Row) float64 { return row.Number(column) }), math.IsNaN)
	if least, most := lo.Min(counts), lo.Max(counts); least < most {
		return fmt.Sprintf("%.0f to %.0f", least, most)
	}
	return fmt.Sprintf("%.0f", lo.Max(counts))
}

// meansNote describes marks from the tables of means.
func (s shown) meansNote() string {
	return fmt.Sprintf("Each point is the mean of n = %s answers to %s items, which weigh equally. "+
		"Bars are 95%% t intervals over items. Items differ in their level, so overlapping bars do not rule out a difference.", s.count("n"), s.count("items"))
}
