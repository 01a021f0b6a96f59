package result

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// A Kind says which stage writes a table.
type Kind string

// The kinds.
const (
	Stimuli      Kind = "stimuli"
	Observations Kind = "observations"
	Results      Kind = "results"
)

// A Spec declares a table: its name, its columns with their words, and how R computes a row.
// Analyze fills a result from it, render finds the result by it, and the codebook and the report quote it.
type Spec struct {
	Kind    Kind
	Name    string // for tables that users name, a pattern such as levels-*
	About   string // of stimuli or observations; a result has a caption and a method instead
	Columns []Column
	Others  string // the meaning of the columns that users name

	recipe func(*Row) string
}

// Described is one column with its words. It is a list, so that it can stand beside Format.Columns.
type Described []Column

// Column returns a column with its meaning. Format.Columns is enough for a standard one, such as model, ci_low or p.
func (f Format) Column(name, meaning string) Described {
	return Described{{Name: name, Format: f, Meaning: meaning}}
}

// Headed gives the column a heading in the report, where its name in words would not do.
func (d Described) Headed(heading string) Described {
	column := d[0]
	column.Heading = heading
	return Described{column}
}

// InR gives the code with which `explain --export` computes a row. The code finds the rows used in data
// frames named after their tables, and the row's keys and settings in the lists key and setting.
func (s *Spec) InR(code string) *Spec { return s.InRByRow(func(*Row) string { return code }) }

// InRByRow is InR for code that depends on the row. The recipe returns "" for a row that it does not cover.
func (s *Spec) InRByRow(recipe func(*Row) string) *Spec {
	s.recipe = recipe
	return s
}

// WithOthers says what the columns that users name mean.
func (s *Spec) WithOthers(meaning string) *Spec {
	s.Others = meaning
	return s
}

// WithKeys returns a copy that has further keys, which users named, after the declared ones.
func (s *Spec) WithKeys(names ...string) *Spec {
	wider := *s
	firstValue := slices.IndexFunc(s.Columns, func(c Column) bool { return c.Format != Key })
	wider.Columns = slices.Concat(s.Columns[:firstValue], Key.Columns(names...), s.Columns[firstValue:])
	return &wider
}

// New returns the result, empty. Its caption and method are given here, since they may depend on the run.
func (s *Spec) New(caption, method string) *Table { return New(s.Name, caption, method, s.Columns) }

// Recipe returns the R code for a row, or "" if there is none.
func (s *Spec) Recipe(row *Row) string {
	if s.recipe == nil {
		return ""
	}
	return s.recipe(row)
}

// Heading returns a column's own heading, or "" if it has none.
func (s *Spec) Heading(name string) string {
	column, _ := s.column(name)
	return column.Heading
}

// Meaning says what a stored column holds, or returns "" if there are no words for it.
// Unless they are described, X_low and X_high are the ends of the interval of the column X.
func (s *Spec) Meaning(name string) string {
	column, declared := s.column(name)
	addedToEveryResult := s.Kind == Results && slices.Contains([]string{"note", "source", "lineage"}, name)
	if !declared && !addedToEveryResult && s.Others != "" {
		return s.Others
	}
	return cmp.Or(column.Meaning, standardMeanings[name], s.endOfInterval(name))
}

func (s *Spec) endOfInterval(name string) string {
	for suffix, end := range map[string]string{"_low": "lower", "_high": "upper"} {
		stem, isEnd := strings.CutSuffix(name, suffix)
		if _, declared := s.column(stem); isEnd && declared {
			return "The " + end + " end of the 95% interval of " + stem + "."
		}
	}
	return ""
}

func (s *Spec) column(name string) (Column, bool) {
	return lo.Find(s.Columns, func(c Column) bool { return c.Name == name })
}
