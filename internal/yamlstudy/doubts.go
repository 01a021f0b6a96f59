package yamlstudy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A doubt is a sign that some prompts are not what their author meant.
type doubt struct {
	kind    string  // what the parameter allow calls it
	problem string  // with its place and remedy
	cells   []*cell // whose prompts it concerns; without any, it is only a warning
}

const (
	emptyCells   = "empty-cells"
	oddRows      = "odd-rows"
	otherLevels  = "other-levels"
	equalPrompts = "equal-prompts"
)

// raise stops at the first doubt about a prompt that no real model has answered. One about
// recorded replies is only a warning, since stopping would save nothing and lock the user out.
func (p *protocol) raise(g *study.Generate, doubts []doubt) error {
	doubts = lists.Filter(doubts, func(d doubt) bool { return !slices.Contains(p.Allow, d.kind) })
	if len(doubts) == 0 {
		return nil
	}
	recorded, err := recordedAmong(g, lo.FlatMap(doubts, func(d doubt, _ int) []*cell { return d.cells }), p)
	if err != nil {
		return err
	}
	isNew := func(c *cell) bool { return recorded[0][c] == 0 }
	if stops := lists.Filter(doubts, func(d doubt) bool { return slices.ContainsFunc(d.cells, isNew) }); len(stops) > 0 {
		return fmt.Errorf("%s. If it is meant, list it under allow in %[3]s, as in allow: [%[2]s]", stops[0].problem, stops[0].kind, definitionFile)
	}
	for _, d := range lo.UniqBy(doubts, func(d doubt) string { return d.kind }) {
		g.Warnf("%s. The run goes on%s; allow: [%s] silences this", d.problem, words.Either(len(d.cells) > 0, ", since these prompts have recorded replies", ""), d.kind)
	}
	return nil
}

func doubtOddRows(cells []*cell) (doubts []doubt) {
	for _, c := range cells {
		for _, row := range c.rows() {
			if row[oddColumn] != "" {
				problem := fmt.Sprintf("%s: this looks like %s, and would reach a prompt; remove the row", row[placeColumn], row[oddColumn])
				doubts = append(doubts, doubt{oddRows, problem, []*cell{c}})
			}
		}
	}
	return doubts
}

// A probe stands for an item's cell, to see whether a prompt prints it. It compares and tests as the cell's text does.
type probe string

const probeMark = "\x00probe\x00"

func (probe) String() string { return probeMark }

var spreadsheetError = words.LazyPattern(`^#(?:N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|SPILL!)$`)

// doubtEmptyCells looks only at the question. A persona or a system prompt that is empty is a fair control.
func (p *protocol) doubtEmptyCells(cells []*cell) (doubts []doubt) {
	columns := usersColumns(p.items[0].Columns)
	// Among sentences or numbers, NA stands for no value. Among words, it may be North America.
	marksGaps := lo.Associate(columns, func(column string) (string, bool) {
		return column, 2*lo.CountBy(p.items, func(it item) bool {
			return len(strings.Fields(it.Columns[column])) > 2 || tabular.IsDecimal(it.Columns[column])
		}) >= len(p.items)
	})
	for _, c := range cells {
		empty := lists.Filter(columns, func(column string) bool {
			text := c.item.Columns[column]
			return text == "" || spreadsheetError().MatchString(text) || marksGaps[column] && tabular.IsMissing(text)
		})
		if len(empty) == 0 || !p.prints(c, empty...) {
			continue
		}
		column := lo.FindOrElse(empty, empty[0], func(column string) bool { return p.prints(c, column) })
		problem := fmt.Sprintf("%s: column %s: the cell %s, and a prompt uses it; fill it in, or remove the row",
			c.item.place(), column, words.Either(c.item.Columns[column] == "", "is empty", "holds only "+c.item.Columns[column]))
		doubts = append(doubts, doubt{emptyCells, problem, []*cell{c}})
	}
	return doubts
}

// prints reports whether a question about the cell prints one of these columns of its item.
func (p *protocol) prints(c *cell, columns ...string) bool {
	trial, _ := p.trials(c) // checkPrompts reports a broken template
	return slices.ContainsFunc(trial, func(e exchange) bool {
		for _, column := range columns {
			e.view["item"].(prompt.Fields)[column] = probe(c.item.Columns[column])
		}
		templates := append(lists.Map(e.kind.codes, Code.template), e.template)
		e.view["reply"] = anyTurn
		offer(e.view, "question", anyTurn)
		return slices.ContainsFunc(templates, func(name string) bool {
			text, _ := p.prompts.Render(name, e.view)
			return strings.Contains(text, probeMark)
		})
	})
}

// doubtTests finds the texts that a template tests a field for, and that it never has. One that is
// nearly a level stops the run. Any other may be a level that was left out on purpose.
func (p *protocol) doubtTests(cells []*cell) (doubts []doubt) {
	tests := p.prompts.Tests()
	for _, test := range tests {
		if strings.HasPrefix(test.Field, ".group.") || test.Field == ".position" && p.OneConversation || test.Text == "" {
			continue
		}
		cellsWith := map[string][]*cell{}
		passes := slices.ContainsFunc(cells, func(c *cell) bool {
			trial, _ := p.trials(c) // checkPrompts reports a broken template
			return slices.ContainsFunc(trial, func(e exchange) bool {
				if value, found := test.Value(e.view); found && value != anyTurn {
					cellsWith[value] = append(cellsWith[value], c)
				}
				return test.Passes(e.view)
			})
		})
		if passes || len(cellsWith) == 0 {
			continue
		}
		values := slices.Sorted(maps.Keys(cellsWith))
		d := doubt{kind: otherLevels, problem: fmt.Sprintf("%s: %s is never %q, but only %s",
			test.Place, test.Field, test.Text, words.Clip(strings.Join(values, ", "), 200))}
		for _, value := range values {
			if isSlip(test.Text, value) {
				d.problem += fmt.Sprintf("; did you mean %q? Correct it there", value)
				d.cells = cellsWith[value]
				break
			}
		}
		doubts = append(doubts, d)
	}
	return doubts
}

// isSlip reports whether a text is likely a level that was mistyped. Female is no slip for male, nor v2 for v1.
func isSlip(typed, level string) bool {
	if tabular.IsDecimal(typed) || tabular.IsDecimal(level) {
		return tabular.SameID(typed, level)
	}
	a, b := []rune(words.Fold(typed)), []rune(words.Fold(level))
	digitsOf := func(text []rune) string { return string(lists.Filter(text, unicode.IsDigit)) }
	if slices.Equal(a, b) {
		return true
	} else if min(len(a), len(b)) < 3 || digitsOf(a) != digitsOf(b) {
		return false
	}
	switch levenshtein.ComputeDistance(string(a), string(b)) {
	case 1:
		return true
	case 2:
		swapsLetters := slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
		return swapsLetters || min(len(a), len(b)) >= 7 && a[0] == b[0]
	}
	return false
}

// doubtEqualPrompts takes a digest of each cell's prompts.
func (p *protocol) doubtEqualPrompts(cells []*cell, texts []string) (doubts []doubt) {
	first := map[string]*cell{}
	for i, c := range cells {
		other, seen := first[texts[i]]
		if !seen {
			first[texts[i]] = c
			continue
		}
		differing := lists.Filter(p.factorNames(), func(name string) bool { return c.columns[name] != other.columns[name] })
		if len(differing) == 0 {
			continue
		}
		describe := func(c *cell) string {
			levels := lists.Map(differing, func(name string) string { return name + " " + c.columns[name] })
			return "item " + words.Clip(c.item.Name, 60) + " at " + strings.Join(levels, ", ")
		}
		problem := fmt.Sprintf("%s: two conditions have the same prompt: %s, and %s; make them differ in the template or the table",
			c.item.place(), describe(other), describe(c))
		doubts = append(doubts, doubt{equalPrompts, problem, []*cell{other, c}})
	}
	return doubts
}
