package yamlstudy

import (
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// panels are people's part of a comparison. The mean of those who answered an item in a
// condition stands beside the answers of each model, in each cell of that item and condition.
type panels struct {
	named   []claims.Panel           // those whose participants are known
	cellsAt map[string][]claims.Cell // by placeOf
	factors []string                 // those of the cells that people have too

	missing int // people's answers that are empty
	inDoubt int // the contrast's answers that stand for some of those
}

// placeOf names an answer's item and condition, as far as people have them.
func (p panels) placeOf(a answer) string {
	place := strconv.Quote(a.Item)
	for _, name := range p.factors {
		place += strconv.Quote(a.Columns[name])
	}
	return place
}

// factorsOfPeople returns those of some factors that people had.
func factorsOfPeople(names []string, people []answer) []string {
	return lists.Filter(names, func(name string) bool {
		return slices.ContainsFunc(people, func(a answer) bool { return a.Columns[name] != "" })
	})
}

func (c *comparison) addPeople() {
	people, p := c.people.Rows(), &c.panels
	p.factors = factorsOfPeople(lo.Without(c.factorNames(), c.claim.compared()...), people)
	beside := lists.Filter(c.final.Rows(), c.concerns)
	if !slices.Contains(c.claim.compared(), modelFactor) { // the claim is about people alone
		beside = people
	}
	p.cellsAt = map[string][]claims.Cell{}
	for _, a := range lo.UniqBy(beside, c.cellOf) {
		p.cellsAt[p.placeOf(a)] = append(p.cellsAt[p.placeOf(a)], c.cellOf(a))
	}
	for _, rows := range lo.PartitionBy(people, func(a answer) string { return p.placeOf(a) + strconv.Itoa(c.terms.of(a)) }) {
		if cells := p.cellsAt[p.placeOf(rows[0])]; len(cells) > 0 {
			c.addPanel(rows, cells)
		}
	}
}

func (c *comparison) addPanel(rows []answer, cells []claims.Cell) {
	valid := lists.Filter(rows, func(a answer) bool { return !a.missing() })
	panel := claims.Panel{Term: c.terms.of(rows[0]), Cells: cells, Answers: stats.MeansPerUnit(valid, answer.participant, answer.value)}
	mean := claims.Answer{Item: rows[0].Item, Term: panel.Term, Value: math.NaN(), Scale: c.scale}
	if len(valid) > 0 {
		mean.Value = stats.Mean(panel.Answers.InOrder())
	}
	if missing := len(rows) - len(valid); missing > 0 {
		mean.Failure.Lost = float64(missing) / float64(len(rows))
		c.panels.missing += missing
		c.panels.inDoubt += len(cells)
	}
	for _, mean.Cell = range cells {
		c.contrast.Answers = append(c.contrast.Answers, mean)
	}
	if len(valid) > 0 && valid[0].participant() != "" {
		c.panels.named = append(c.panels.named, panel)
	}
}

// describePeople adds their rows to a claim's evidence, and says what they cannot show.
func (c *comparison) describePeople(found *claims.Evidence) {
	complete := lists.Set(slices.Concat(c.contrast.Samples(claims.AsObserved)...), func(cell claims.CellValue) claims.Cell { return cell.Cell })
	used := validOnly(c.people).Exclude("a side of the comparison has no value here", func(a answer) bool {
		return !slices.ContainsFunc(c.panels.cellsAt[c.panels.placeOf(a)], func(cell claims.Cell) bool { return complete[cell] })
	})
	found.From = append(found.From, used)
	participants := lists.Set(used.Rows(), answer.participant)
	switch {
	case participants[""]:
		found.Note = "people are given as means, so it does not generalise over participants"
	case len(participants) > 0 && len(participants) < claims.FewestUnits:
		found.Untestable = &claims.Caveat{Reason: claims.NoData, Sentence: "A verdict about people needs at least 3 participants."}
	default:
		found.Method += ", widened by the variance between participants"
	}
}
