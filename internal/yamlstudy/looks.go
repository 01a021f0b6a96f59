package yamlstudy

import (
	"fmt"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
)

// fewestToLook is how many repetitions make two looks. The first has three, since fewer do not show the range of a missing answer.
const fewestToLook = 2 * claims.FewestUnits

// fewestItemsToLook is how many items of each kind a first look has.
const fewestItemsToLook = 8

// Slicing buys repetitions where there are enough, and otherwise items.
func (p *Params) Slicing(g *study.Generate) (study.Slicing, error) {
	if p.Repetitions >= fewestToLook {
		return study.Slicing{Count: p.Repetitions, Noun: "repetition", Fewest: claims.FewestUnits}, nil
	}
	e, err := load(g)
	if err == nil {
		err = e.chooseItems(g.Models(0))
	}
	if err != nil {
		return study.Slicing{}, err
	}
	kinds := e.kindsOfItem()
	items, rarest := len(lo.Flatten(kinds)), lo.Min(lists.Map(kinds, func(names []string) int { return len(names) }))
	if !e.canLeaveOutItems() {
		return study.Slicing{Count: items, Noun: "item", Fewest: items}, nil
	}
	return study.Slicing{Count: items, Noun: "item", Fewest: fewestItemsToLook * items / rarest}, nil
}

// canLeaveOutItems reports whether an item's calls are the same whichever other items are asked.
func (e *experiment) canLeaveOutItems() bool { return !e.OneConversation }

// kindsOfItem groups the items' names by their levels of the factors that are columns.
func (e *experiment) kindsOfItem() [][]string {
	columns := lists.Filter(e.factors, func(f factor) bool { return !f.crossed() && !f.isSample() })
	kindOf := func(it item) string {
		return fmt.Sprint(lists.Map(columns, func(f factor) string { return f.levelOf(it) }))
	}
	nameOf := func(it item) string { return it.Name }
	return lists.Map(lo.PartitionBy(lo.UniqBy(e.items, nameOf), kindOf), func(items []item) []string { return lists.Map(items, nameOf) })
}

// repetitionsBought returns how often this run asks a model each item.
func (e *experiment) repetitionsBought(g *study.Generate, model string) map[string]int {
	bought := map[string]int{}
	for _, names := range e.kindsOfItem() {
		for turn, i := range g.Random("looks").Perm(len(names)) {
			if e.Repetitions >= fewestToLook {
				bought[names[i]] = g.Bought(model, e.Repetitions)
			} else if turn < g.Bought(model, len(names)) {
				bought[names[i]] = e.Repetitions
			}
		}
	}
	return bought
}

// calls selects the conversations that a claim compares. Those are held with every model, and to their last turn.
func (c Claim) calls(d Design) claims.Selection {
	selection := claims.Selection{measureColumn: {c.measureIn(d)}}
	for _, pair := range c.pairs() {
		selection[pair.Factor] = []string{pair.A, pair.B}
	}
	for _, r := range c.Where {
		selection[r.Factor] = r.levels()
	}
	delete(selection, modelFactor)
	delete(selection, turnFactor)
	return selection
}
