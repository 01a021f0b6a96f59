package yamlstudy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/prompt"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// This file makes the fields that templates see.

// field returns a cell for a template. Shown is empty where the cell shows what it stores.
func (p *protocol) field(stored, shown string) any {
	if shown == "" || p.asStored {
		return stored
	}
	return tabular.Formatted{Shown: shown, Stored: stored}
}

func (p *protocol) record(name any, columns tabular.Others) prompt.Fields {
	fields := prompt.Record(name)
	for column, stored := range columns {
		if isUsers(column) {
			fields[column] = p.field(stored, columns[column+shownSuffix])
		}
	}
	return fields
}

// offer adds a field, unless a factor of the user's has that name.
func offer(view prompt.Fields, name string, value any) {
	if _, taken := view[name]; !taken {
		view[name] = value
	}
}

// view has the item and the levels. Its options are those of this kind's choice, or else of the conversation's first.
func (p *protocol) view(c *cell, k *answerKind) prompt.Fields {
	name := p.field(c.item.Name, c.item.Columns["item"+shownSuffix])
	item := p.record(name, c.item.Columns)
	item["item"] = name
	view := prompt.Fields{"item": item}
	for _, f := range p.factors {
		switch l := c.levels[f.Name]; {
		case f.Column != "":
			view[f.Name] = item[words.Identifier(f.Column)]
		case len(l.Columns) > 0:
			view[f.Name] = p.record(p.field(l.Name, l.Columns[shownSuffix]), l.Columns)
		default:
			view[f.Name] = l.Name
		}
	}
	if s, found := lo.Find(p.script, func(s Step) bool { return s.Answer.isChoice() }); found && !k.isChoice() {
		k = p.kinds[s.Measure]
	}
	var options []prompt.Fields
	for i := range k.Choice {
		place := float64(i + 1)
		options = append(options, prompt.Fields{"label": k.spell(place), "text": p.optionAt(c, k, place)})
		view["option_"+strconv.Itoa(i+1)] = options[i]["text"]
	}
	if k.isChoice() {
		offer(view, "options", options)
	}
	return view
}

// optionAt returns the text of what an answer chose. Outside a choice, that is the answer itself.
func (p *protocol) optionAt(c *cell, k *answerKind, answered float64) any {
	if !k.isChoice() {
		return k.spell(answered)
	}
	column := words.Identifier(k.Choice[int(k.unshuffle(c, answered))])
	return p.field(c.item.Columns[column], c.item.Columns[column+shownSuffix])
}

// answerView is an earlier answer, which prints as the model gave it.
func (p *protocol) answerView(q *question, answer ask.Answer[float64]) prompt.Fields {
	k, reply := q.kind, strings.TrimSpace(answer.Text)
	if k.isText() {
		view := prompt.Record(reply)
		view["reply"] = reply
		return view
	}
	view := prompt.Record(k.spell(answer.Value))
	view["reply"], view["option"] = reply, p.optionAt(q.cell, k, answer.Value)
	view["value"] = strconv.FormatFloat(k.rekey(q.cell, answer.Value), 'f', -1, 64)
	if len(k.optionNames()) == 2 {
		other := 3 - answer.Value
		view["other"], view["other_option"] = k.spell(other), p.optionAt(q.cell, k, other)
	}
	return view
}

func (p *protocol) groupView(floor ask.Floor) prompt.Fields {
	var turns []prompt.Fields
	for _, turn := range floor.Turns {
		turns = append(turns, prompt.Fields{"speaker": turn.Speaker, "text": turn.Text})
	}
	return prompt.Fields{"name": floor.Name, "others": floor.Others, "round": floor.Round, "rounds": p.Group.Rounds, "turns": turns}
}

// gameView adds the rules and the finished rounds, as one seat has them.
func (p *protocol) gameView(group ask.Group, c *cell, floor ask.Floor, finished [][]exchange) prompt.Fields {
	var turns, history []prompt.Fields
	total := 0.0
	for i, moves := range finished {
		var views []prompt.Fields
		for seat, move := range moves {
			view := prompt.Fields{
				"speaker": group.Floor(seat, 0, nil).Name, "round": i + 1,
				"text": strings.TrimSpace(move.Text), "answer": p.answerView(move.question, move.Answer),
			}
			if p.payoffs != nil {
				view["payoff"] = move.payoff
			}
			views = append(views, view)
		}
		others := slices.Delete(slices.Clone(views), floor.Seat, floor.Seat+1)
		history = append(history, prompt.Fields{"round": i + 1, "own": views[floor.Seat], "other": others[0], "others": others})
		turns = append(turns, views...)
		total += p.earned(moves, floor.Seat)
	}
	view := p.groupView(floor)
	view["turns"], view["history"] = turns, history
	if p.payoffs != nil {
		view["total"], view["payoffs"] = formatPayoff(total), p.rulesView(c, floor.Seat)
	}
	return view
}

// rulesView lists every pair of moves, for a seat against the first of the others.
func (p *protocol) rulesView(c *cell, seat int) (rules []prompt.Fields) {
	k, otherSeat := p.kinds[defaultMeasure], lo.Ternary(seat == 0, 1, 0)
	for own := k.shown().Min; own <= k.shown().Max; own++ {
		for other := k.shown().Min; other <= k.shown().Max; other++ {
			rules = append(rules, prompt.Fields{
				"own": k.spell(own), "other": k.spell(other),
				"payoff": formatPayoff(p.payoff(c, seat, own, other)), "others_payoff": formatPayoff(p.payoff(c, otherSeat, other, own)),
			})
		}
	}
	return rules
}
