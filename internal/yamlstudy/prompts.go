package yamlstudy

import (
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// templates lists the prompts that the design needs.
func (e *experiment) templates() []string {
	if slices.ContainsFunc(e.Group.Sizes, func(size int) bool { return size > 1 }) {
		return []string{"ask", "discussion", "reflection"}
	}
	return []string{"ask"}
}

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

func (p *protocol) view(c *cell, floor ask.Floor) prompt.Fields {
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
	if p.Answer.isChoice() {
		first, second := item[words.Identifier(p.Answer.Choice[0])], item[words.Identifier(p.Answer.Choice[1])]
		if p.isSwapped(c) {
			first, second = second, first
		}
		view["option_1"], view["option_2"] = first, second
	}
	if len(p.Group.Sizes) > 0 {
		var turns []prompt.Fields
		for _, turn := range floor.Turns {
			turns = append(turns, prompt.Fields{"speaker": turn.Speaker, "text": turn.Text})
		}
		view["group"] = prompt.Fields{"name": floor.Name, "others": floor.Others, "round": floor.Round, "rounds": p.Group.Rounds, "turns": turns}
	}
	return view
}

// taskOf names the template of a question.
func taskOf(floor ask.Floor) string {
	if len(floor.Others) == 0 {
		return "ask"
	}
	return words.Either(floor.Round > 0, "discussion", "reflection")
}

func (p *protocol) messages(c *cell, floor ask.Floor) (messages []llm.Message, err error) {
	view := p.view(c, floor)
	if p.prompts.Has("system") {
		system, err := p.prompts.Render("system", view)
		if err != nil {
			return nil, err
		} else if system != "" { // a level may have none
			messages = append(messages, llm.System(system))
		}
	}
	text, err := p.prompts.Render(taskOf(floor), view)
	return append(messages, llm.User(text)), err
}

// allMessages returns the prompt of each seat in each round.
func (p *protocol) allMessages(c *cell) (all [][]llm.Message, err error) {
	for _, floor := range floorsOf(p.group(p.sizeOf(c.columns))) {
		messages, err := p.messages(c, floor)
		if err != nil {
			return nil, err
		}
		all = append(all, messages)
	}
	return all, nil
}

// checkPrompts fills in every prompt. It refuses those that must be wrong, and returns its doubts about others.
func (p *protocol) checkPrompts(cells []*cell) ([]doubt, error) {
	texts, ofTests := make([]string, len(cells)), p.doubtTests(cells)
	for i, c := range cells {
		all, err := p.allMessages(c)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(messages []llm.Message) bool { return messages[len(messages)-1].Content == "" }) {
			cause := likelyCause(slices.Concat(doubtOddRows([]*cell{c}), p.doubtEmptyCells([]*cell{c}), ofTests))
			return nil, params.Invalid("items", "a prompt of the item %s is empty; fill in its row%s", c.item.Name, cause)
		}
		texts[i] = workspace.Sum(fmt.Append(nil, all))
	}
	if err := p.checkVaries(cells, texts, likelyCause(ofTests)); err != nil {
		return nil, err
	}
	ofPrompts := p.doubtEqualPrompts(cells, texts)
	if len(ofPrompts) > 0 {
		ofPrompts[0].problem += likelyCause(ofTests)
	}
	return slices.Concat(doubtOddRows(cells), p.doubtEmptyCells(cells), ofTests, ofPrompts), nil
}

// likelyCause returns the first of some doubts as a sentence to follow a message. It may be "".
func likelyCause(doubts []doubt) string {
	if len(doubts) == 0 {
		return ""
	}
	return ". See also " + doubts[0].problem
}

// checkVaries refuses a factor that changes no prompt, since its calls would be wasted.
func (p *protocol) checkVaries(cells []*cell, texts []string, cause string) error {
	for _, f := range slices.Backward(p.factors) {
		apartFromFactor := func(c *cell) string { return strconv.Quote(c.item.Name) + p.conditionOf(c.columns, []string{f.Name}) }
		if f.crossed() && len(f.levels) > 1 && !differWithin(cells, texts, apartFromFactor) {
			if f.Name == orderFactor && p.Answer.isChoice() {
				return params.Invalid("answer.choice", "no prompt shows the options in turn; put {{.option_1}} and {{.option_2}} in ask.tmpl")
			}
			return params.Invalid("factors."+f.Name, "the prompts are the same at all its levels; use {{.%s}} in a template, or remove the factor%s", f.Name, cause)
		}
	}
	ofItems := lists.Filter(p.factorNames(), func(name string) bool { return !p.factor(name).crossed() })
	apartFromItem := func(c *cell) string { return p.conditionOf(c.columns, ofItems) }
	if len(p.rowsByItem()) > 1 && !differWithin(cells, texts, apartFromItem) {
		return params.Invalid("items", "the prompts are the same for all items; use a column in ask.tmpl, as in {{.item.scenario}}")
	}
	return nil
}

// anyTurn stands for whatever a member of a group says.
const anyTurn = "\x00turn\x00"

// floorsOf returns each seat in each round.
func floorsOf(group ask.Group) (floors []ask.Floor) {
	_, _ = group.Hold(func(floor ask.Floor) (said ask.Answer[float64], _ error) {
		floors = append(floors, floor)
		said.Text = anyTurn
		return said, nil
	})
	return floors
}

// differWithin reports whether some two cells of the same group have different texts.
func differWithin(cells []*cell, texts []string, groupOf func(*cell) string) bool {
	firstText := map[string]string{}
	for i, c := range cells {
		group := groupOf(c)
		if first, seen := firstText[group]; !seen {
			firstText[group] = texts[i]
		} else if first != texts[i] {
			return true
		}
	}
	return false
}
