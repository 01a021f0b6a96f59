package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// Prompts read a cell as it is shown, and compare numbers by value. A workspace may have replies to
// prompts that read it as it is stored, and compared by the alphabet. It keeps that reading, and so its replies.

// settlePrompts chooses the reading, and checks every prompt before any call.
func (p *protocol) settlePrompts(g *study.Generate, cells []*cell) error {
	p.prompts = p.prompts.Comparing(prompt.ByValue)
	if err := p.keepRecordedReading(g, cells); err != nil {
		return err
	}
	doubts, err := p.checkPrompts(cells)
	if err != nil {
		return err
	}
	if err := p.raise(g, doubts); err != nil {
		return err
	}
	all, err := p.allMessages(cells[0])
	g.Preview(lo.FirstOrEmpty(all))
	return err
}

// keepRecordedReading takes the stored reading if more of its prompts have replies.
func (p *protocol) keepRecordedReading(g *study.Generate, cells []*cell) error {
	if !p.prompts.Orders() && !slices.ContainsFunc(cells, (*cell).isFormatted) {
		return nil
	}
	stored := *p
	stored.asStored, stored.prompts = true, p.prompts.Comparing(prompt.ByAlphabet)
	answered, err := recordedAmong(g, cells, p, &stored)
	toShown, toStored := answered[0], answered[1]
	if err != nil || lo.Sum(lo.Values(toStored)) <= lo.Sum(lo.Values(toShown)) {
		return err
	}
	example := cells[slices.IndexFunc(cells, func(c *cell) bool { return toStored[c] > toShown[c] })]
	g.Warnf("%s", p.whyStored(example))
	*p = stored
	return nil
}

// whyStored names what makes the stored reading differ for a cell.
func (p *protocol) whyStored(c *cell) string {
	onlyStored := *p
	onlyStored.asStored = true
	shown, _ := p.allMessages(c) // a prompt that fails has no text
	stored, _ := onlyStored.allMessages(c)
	text := fmt.Sprint(shown)
	if text == fmt.Sprint(stored) {
		return `the recorded replies are to prompts in which lt, le, gt and ge compared numbers as text, so that "10" came before "4". ` +
			`Prompts keep that, so that the replies still count. To ask anew, write the number without quotes, as in gt .lives 4`
	}
	formatted := c.formatted()
	used := max(0, slices.IndexFunc(formatted, func(f placedCell) bool { return strings.Contains(text, f.Shown) }))
	return study.KeptStored(formatted[used].place, formatted[used].Formatted)
}

type placedCell struct {
	tabular.Formatted
	place string
}

// formatted returns the cells of the item and its levels that show something other than they store.
func (c *cell) formatted() (found []placedCell) {
	for _, row := range c.rows() {
		for _, column := range append(usersColumns(row), "item") {
			if shown := row[column+shownSuffix]; shown != "" {
				found = append(found, placedCell{tabular.Formatted{Shown: shown, Stored: cmp.Or(row[column], c.item.Name)}, row[placeColumn]})
			}
		}
	}
	return found
}

// rows returns the row of the cell's item, and those of its levels that come from a file.
func (c *cell) rows() []tabular.Others {
	rows := []tabular.Others{c.item.Columns}
	for _, l := range lists.SortedByKey(c.levels) {
		if len(l.Columns) > 0 {
			rows = append(rows, l.Columns)
		}
	}
	return rows
}

func (c *cell) isFormatted() bool { return len(c.formatted()) > 0 }

// replies counts, for each cell, the recorded replies to its prompts.
type replies map[*cell]int

// recordedAmong returns the replies of real models under each reading.
func recordedAmong(g *study.Generate, cells []*cell, readings ...*protocol) ([]replies, error) {
	cellAt := lo.KeyBy(cells, func(c *cell) string { return readings[0].placeOf(c.item.Name, c.columns) })
	found := lo.Times(len(readings), func(int) replies { return replies{} })
	return found, g.EachRecorded(func(r *journal.Record) {
		c := cellAt[readings[0].placeOf(r.At["item"], tabular.Others(r.At))]
		if c == nil {
			return
		}
		for i, p := range readings {
			all, _ := p.allMessages(c) // a prompt that fails has no reply
			if slices.ContainsFunc(all, func(made []llm.Message) bool { return slices.EqualFunc(made, r.Request.Messages, standsFor) }) {
				found[i][c]++
			}
		}
	})
}

// placeOf names a cell by what its calls' coordinates say of it. Those of a solo call have no size.
func (p *protocol) placeOf(item string, levels tabular.Others) string {
	place := strconv.Quote(item)
	for _, f := range p.factors {
		if f.crossed() {
			place += strconv.Quote(cmp.Or(levels[f.Name], "1"))
		}
	}
	return place
}

// standsFor reports whether a message is the one that was sent, whatever the turns that it quotes.
func standsFor(made, sent llm.Message) bool {
	parts := strings.Split(made.Content, anyTurn)
	rest, matches := strings.CutPrefix(sent.Content, parts[0])
	if len(parts) == 1 {
		return matches && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		matches = matches && found
	}
	return matches && strings.HasSuffix(rest, parts[len(parts)-1])
}
