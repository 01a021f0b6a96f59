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

func (p *protocol) view(c *cell, floor ask.Floor) prompt.Fields {
	item := prompt.Record(c.item.Name, c.item.Columns)
	item["item"] = c.item.Name
	view := prompt.Fields{"item": item}
	for name, l := range c.levels {
		view[name] = l.Name
		if len(l.Columns) > 0 {
			view[name] = prompt.Record(l.Name, l.Columns)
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

func (p *protocol) messages(c *cell, floor ask.Floor) (messages []llm.Message, err error) {
	view, task := p.view(c, floor), "ask"
	if len(floor.Others) > 0 {
		task = words.Either(floor.Round > 0, "discussion", "reflection")
	}
	if p.prompts.Has("system") {
		system, err := p.prompts.Render("system", view)
		if err != nil {
			return nil, err
		} else if system != "" { // a level may have none
			messages = append(messages, llm.System(system))
		}
	}
	text, err := p.prompts.Render(task, view)
	return append(messages, llm.User(text)), err
}

// checkPrompts fills in every prompt before any call. It refuses a factor that changes none, since its calls would be wasted.
func (p *protocol) checkPrompts(cells []*cell) error {
	texts := make([]string, len(cells))
	for i, c := range cells {
		group := p.group(p.sizeOf(c.columns))
		for _, floor := range floorsOf(group) {
			messages, err := p.messages(c, floor)
			if err != nil {
				return err
			}
			if messages[len(messages)-1].Content == "" {
				return params.Invalid("items", "a prompt of the item %s is empty; fill in its row", c.item.Name)
			}
			texts[i] = workspace.Sum(fmt.Append([]byte(texts[i]), messages))
		}
	}
	for _, f := range slices.Backward(p.factors) {
		apartFromFactor := func(c *cell) string { return strconv.Quote(c.item.Name) + p.conditionOf(c.columns, []string{f.Name}) }
		if f.crossed() && len(f.levels) > 1 && !differWithin(cells, texts, apartFromFactor) {
			if f.Name == orderFactor && p.Answer.isChoice() {
				return params.Invalid("answer.choice", "no prompt shows the options in turn; put {{.option_1}} and {{.option_2}} in ask.tmpl")
			}
			return params.Invalid("factors."+f.Name, "the prompts are the same at all its levels; use {{.%s}} in a template, or remove the factor", f.Name)
		}
	}
	ofItems := lists.Filter(p.factorNames(), func(name string) bool { return !p.factor(name).crossed() })
	apartFromItem := func(c *cell) string { return p.conditionOf(c.columns, ofItems) }
	if len(p.items) > 1 && !differWithin(cells, texts, apartFromItem) {
		return params.Invalid("items", "the prompts are the same for all items; use a column in ask.tmpl, as in {{.item.scenario}}")
	}
	return nil
}

// floorsOf returns each seat in each round, after a turn that stands for any.
func floorsOf(group ask.Group) (floors []ask.Floor) {
	_, _ = group.Hold(func(floor ask.Floor) (said ask.Answer[float64], _ error) {
		floors = append(floors, floor)
		said.Text = "…"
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
