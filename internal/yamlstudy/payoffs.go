package yamlstudy

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// A payoff is a row of the user's table: what a player gets for its own move against another's.
type payoff struct {
	Own    string  `col:"own" means:"The player's own move."`
	Other  string  `col:"other" means:"The other player's move."`
	Points float64 `col:"payoff" means:"What the player gets."`
	Place  string  `col:"#place" means:"The file and line of the row."`
	// Only keeps the row to a seat, an item, or the levels of some factors. An empty cell fits all.
	Only tabular.Others
}

const payoffsSource study.Source[payoff] = "payoffs"

const (
	payoffsKey = "group.payoffs"
	seatColumn = "seat"
)

// moveNames returns what a table of payoffs calls each answer, in the listed order.
func (a Answer) moveNames() []string {
	if a.isChoice() {
		return a.Choice
	}
	return a.spellings()
}

func (e *experiment) ingestPayoffs(in *study.Ingest) error {
	if e.Group.Payoffs == "" {
		return nil
	}
	required := []string{"own", "other", payoffColumn}
	t, err := e.open(in, payoffsKey, e.Group.Payoffs, "", required...)
	if err != nil {
		return err
	}
	for _, column := range required {
		if err := among(payoffsKey, "column", column, t.Names); err != nil {
			return err
		}
	}
	allowed := map[string][]string{
		"own": e.Answer.moveNames(), "other": e.Answer.moveNames(), "item": lists.Map(e.items, func(it item) string { return it.Name }),
		seatColumn: lo.Times(slices.Max(e.Group.Sizes), func(i int) string { return strconv.Itoa(i + 1) }),
	}
	for _, f := range e.factors {
		allowed[f.Name] = f.levelNames()
	}
	rows := make([]payoff, len(t.Records))
	for i := range rows {
		if rows[i], err = readPayoff(t, i, allowed); err != nil {
			return err
		}
	}
	return payoffsSource.Put(in, rows)
}

// readPayoff takes the values that each column may hold. Any other column is a note.
func readPayoff(t *tabular.Records, i int, allowed map[string][]string) (row payoff, err error) {
	labels := tabular.Others{}
	for _, column := range t.Names {
		text, isMove := t.Records[i][column], column == "own" || column == "other"
		if allowed[column] == nil || text == "" && !isMove {
			continue
		}
		if labels[column], err = tabular.Label(text, allowed[column]); err != nil {
			return row, t.Errorf(i, column, "%v", err)
		}
	}
	row = payoff{Own: labels["own"], Other: labels["other"], Place: t.Place(i), Only: lo.OmitByKeys(labels, []string{"own", "other"})}
	if row.Points, err = t.Number(t.Records[i][payoffColumn]); err != nil || math.IsNaN(row.Points) {
		return row, t.Errorf(i, payoffColumn, "%q is no number; write what the player gets, as in 3", t.Records[i][payoffColumn])
	}
	return row, nil
}

// payoffs holds the rows by the two moves.
type payoffs map[[2]string][]payoff

// loadPayoffs returns nil for a study without any.
func (e *experiment) loadPayoffs(from study.Env) (payoffs, error) {
	if e.Group.Payoffs == "" {
		return nil, nil
	}
	rows, err := payoffsSource.Get(from)
	return lo.GroupBy(rows, func(row payoff) [2]string { return [2]string{row.Own, row.Other} }), err
}

func (all payoffs) fitting(c *cell, seat int, own, other string) []payoff {
	return lists.Filter(all[[2]string{own, other}], func(row payoff) bool {
		for column, wanted := range row.Only {
			fits := wanted == c.columns[column]
			switch column {
			case seatColumn:
				fits = wanted == strconv.Itoa(seat+1)
			case "item":
				fits = c.item.is(wanted)
			}
			if wanted != "" && !fits {
				return false
			}
		}
		return true
	})
}

// checkPayoffs makes sure that exactly one row fits each pair of moves, wherever it can occur.
func (p *protocol) checkPayoffs(cells []*cell) error {
	if p.payoffs == nil {
		return nil
	}
	pairs := lists.Product([][]string{p.Answer.moveNames(), p.Answer.moveNames()})
	for _, c := range cells {
		for seat := range p.sizeOf(c.columns) {
			for _, pair := range pairs {
				rows := p.payoffs.fitting(c, seat, pair[0], pair[1])
				if len(rows) == 1 {
					continue
				}
				moves := fmt.Sprintf("own %s and other %s, for seat %d and item %s at %s", pair[0], pair[1], seat+1, c.item.Name, p.describe(c, p.factors))
				if len(rows) == 0 {
					return params.Invalid(payoffsKey, "%s has no row with %s; add one", p.Group.Payoffs, moves)
				}
				return fmt.Errorf("%s: this row and %s both fit %s; remove one", rows[1].Place, rows[0].Place, moves)
			}
		}
	}
	return nil
}
