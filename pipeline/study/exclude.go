package study

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// Exclusions names stimuli to leave out of the analysis, each as ID or COLUMN=ID.
// They are still asked, so a change costs no call. Table.Get applies it.
// The Study says in Stimuli which columns hold them.
type Exclusions struct {
	Exclude []string `yaml:"exclude"`
}

// Excludes reports whether a stimulus is named.
func (e Exclusions) Excludes(column, id string) bool {
	return slices.Contains(e.Exclude, id) || slices.Contains(e.Exclude, column+"="+id)
}

// Remaining returns how many of a design's n stimuli, which are the first of all, are not excluded.
func Remaining[T any](e Exclusions, n int, column string, all []T, id func(T) string) int {
	return n - lo.CountBy(all[:min(n, len(all))], func(stimulus T) bool { return e.Excludes(column, id(stimulus)) })
}

func (e Exclusions) sentence() string {
	if len(e.Exclude) == 0 {
		return ""
	}
	return "The analysis left out " + words.List(e.Exclude) + "."
}

// A Stimulus is a kind of thing that Exclusions can name.
type Stimulus struct {
	// Column holds its id in the observation tables. It is also its name among a call's coordinates.
	Column string
	// Source, if set, is the table of ingest's that has all of them in that column, whether or not they were run.
	Source string
}

// An exclusion is one stimulus that is left out.
type exclusion struct{ column, id string }

func (e exclusion) String() string { return e.column + "=" + e.id }

// analyze runs the study's analysis without the excluded stimuli, and lists what that left out.
func (s Study) analyze(a *Analyze) (err error) {
	if a.exclusions, err = s.findExclusions(a); err != nil {
		return err
	}
	a.leftOut = map[string][]lineage.Selector{}
	if err := s.Analyze(a); err != nil {
		return err
	}
	if len(a.exclusions) > 0 && !a.OnlyClaims() {
		a.Add(a.exclusionsTable())
	}
	return nil
}

// findExclusions looks up each entry of the parameter among the study's stimuli.
func (s Study) findExclusions(a *Analyze) (found []exclusion, err error) {
	entries := optional[Exclusions](a.env).Exclude
	if len(entries) == 0 {
		return nil, nil
	}
	observed, known, err := s.stimuli(a)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		e, err := lookUp(entry, known)
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, e) {
			return nil, params.Invalid("exclude", "%v is listed twice; remove one", e)
		}
		found = append(found, e)
		if ids := observed[e.column]; len(ids) == 1 && ids[e.id] {
			return nil, params.Invalid("exclude", "this leaves no %s to analyse; list fewer", e.column)
		}
		delete(observed[e.column], e.id)
	}
	return found, nil
}

// stimuli returns the ids in the study's first table, by column, and those together with all that ingest read.
func (s Study) stimuli(a *Analyze) (observed map[string]map[string]bool, known []exclusion, err error) {
	if len(s.Stimuli) == 0 || len(s.Tables) == 0 {
		return nil, nil, params.Invalid("exclude", "the study names no stimuli; leave this empty")
	}
	observed = map[string]map[string]bool{}
	for _, kind := range s.Stimuli {
		observed[kind.Column], err = a.scope.Levels(a.scope.Paths.Observations(s.Tables[0].kind().Name), kind.Column)
		var ingested map[string]bool
		if err == nil && kind.Source != "" {
			ingested, err = a.scope.Levels(a.scope.Paths.Sources(kind.Source), kind.Column)
		}
		if err != nil {
			return nil, nil, err
		}
		ids := slices.AppendSeq(slices.Collect(maps.Keys(ingested)), maps.Keys(observed[kind.Column]))
		for _, id := range lists.SortedDistinct(ids) {
			known = append(known, exclusion{kind.Column, id})
		}
	}
	return observed, known, nil
}

func lookUp(entry string, known []exclusion) (exclusion, error) {
	var matches []exclusion
	var spellings, columns []string
	for _, e := range known {
		if entry == e.id || entry == e.String() {
			matches = append(matches, e)
		}
		spellings = append(spellings, e.id, e.String())
		columns = append(columns, e.column)
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return exclusion{}, params.Invalid("exclude", "%q could be %v or %v; write the one that you mean", entry, matches[0], matches[1])
	case len(known) == 0:
		return exclusion{}, params.Invalid("exclude", "%q is unknown, since there are no observations; leave this empty", entry)
	}
	return exclusion{}, params.Invalid("exclude", "no %s is called %q; did you mean %q?",
		strings.Join(slices.Compact(columns), " or "), entry, words.Nearest(entry, spellings))
}

// withoutExcluded narrows a table to the stimuli that are analysed, as if the others had never been run.
func withoutExcluded[T lineage.Observation](a *Analyze, table string, all lineage.Set[T]) lineage.Set[T] {
	kept := all
	leftOut := make([]lineage.Selector, len(a.exclusions))
	for i, e := range a.exclusions {
		if idOf := idIn[T](e.column); idOf != nil {
			kept = kept.Where(fmt.Sprintf("%s is not %s (exclude)", e.column, e.id), func(row T) bool { return idOf(row) != e.id })
			leftOut[i] = all.Where(e.column+" = "+e.id, func(row T) bool { return idOf(row) == e.id })
		}
	}
	if len(a.exclusions) > 0 {
		a.leftOut[table] = leftOut
	}
	return kept
}

// idIn returns a function that gives a row's stimulus, or nil if the table has no such column.
func idIn[T any](column string) func(T) string {
	if reflect.TypeFor[T]() == reflect.TypeFor[ask.Call]() {
		return func(row T) string { return any(row).(ask.Call).Coordinates()[column] }
	}
	for _, field := range tabular.Fields[T]() {
		if field.Name == column && field.Kind == tabular.Text {
			return func(row T) string { return reflect.ValueOf(row).FieldByIndex(field.Index).String() }
		}
	}
	return nil
}

var exclusionsResult = result.Shared.Declare("exclusions",
	result.Key.Column("kind", "The column that names the stimulus."),
	result.Key.Column("stimulus", "The stimulus that was left out."),
	result.Key.Column("table", "The observation table that has rows of it."),
	result.Count.Column("rows", "The number of those rows."),
)

func (a *Analyze) exclusionsTable() *result.Table {
	t := exclusionsResult.New("Stimuli left out of the analysis",
		"The parameter exclude names these. Their rows stay in the observation tables, and count in no result but failures and usage.")
	for i, e := range a.exclusions {
		rows := len(t.Rows)
		for _, table := range slices.Sorted(maps.Keys(a.leftOut)) {
			if set := a.leftOut[table][i]; set != nil && len(set.Selection().Used) > 0 {
				t.Add(set, e.column, e.id, table).SetCount("rows", len(set.Selection().Used))
			}
		}
		if len(t.Rows) == rows {
			a.Notef("%v is excluded, and this design does not run it", e)
		}
	}
	return t
}
