package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

// The templates whose names are fixed, besides defaultPrompt.
const (
	systemPrompt     = "system"
	discussionPrompt = "discussion"
	reflectionPrompt = "reflection"
)

// templates lists the prompts that the design needs.
func (e *experiment) templates() []string {
	names := lists.Map(e.steps(), func(s Step) string { return s.Prompt })
	if !e.Group.Simultaneous && slices.ContainsFunc(e.Group.Sizes, func(size int) bool { return size > 1 }) {
		names = append(names, discussionPrompt, reflectionPrompt)
	}
	return lo.Uniq(append(names, lists.Map(e.Codes, Code.template)...))
}

// anyTurn stands for whatever a model says.
const anyTurn = "\x00turn\x00"

// trial holds a cell's conversation with a stand-in, which always gives the sample with this index.
func (p *protocol) trial(c *cell, sample int) ([]exchange, error) {
	return p.hold([]*cell{c}, func(q *question) (ask.Answer[float64], error) {
		samples := q.kind.samples()
		return ask.Answer[float64]{Value: samples[sample%len(samples)], Text: anyTurn}, nil
	})
}

// trials returns the exchanges of as many trials as it takes for later templates to see every sample.
func (p *protocol) trials(c *cell) (all []exchange, err error) {
	needed := 1
	if len(p.script) > 1 || p.Group.Simultaneous {
		needed = slices.Max(lists.Map(p.script, func(s Step) int { return len(p.kinds[s.Measure].samples()) }))
	}
	for sample := range needed {
		exchanges, err := p.trial(c, sample)
		if err != nil {
			return nil, err
		}
		all = append(all, exchanges...)
	}
	return all, nil
}

// allMessages returns the prompt of each question in a trial.
func (p *protocol) allMessages(c *cell) ([][]llm.Message, error) {
	exchanges, err := p.trial(c, 0)
	return lists.Map(exchanges, exchange.sent), err
}

func (e exchange) sent() []llm.Message { return e.messages }

// asked returns the last message that was sent.
func (e exchange) asked() string { return e.messages[len(e.messages)-1].Content }

// checkPrompts fills in every prompt. It refuses those that must be wrong, and returns its doubts about others.
func (p *protocol) checkPrompts(cells []*cell) ([]doubt, error) {
	texts, ofTests := make([]string, len(cells)), p.doubtTests(cells)
	for i, c := range cells {
		all, err := p.trials(c)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(e exchange) bool { return e.asked() == "" }) {
			cause := likelyCause(slices.Concat(doubtOddRows([]*cell{c}), p.doubtEmptyCells([]*cell{c}), ofTests))
			return nil, params.Invalid("items", "a prompt of the item %s is empty; fill in its row%s", c.item.Name, cause)
		}
		if err := cmp.Or(p.checkOptionsShown(all), p.checkRoundsDiffer(all), p.checkJudgesTasks(all)); err != nil {
			return nil, err
		}
		texts[i] = workspace.Sum(fmt.Append(nil, lists.Map(all, exchange.sent)))
	}
	if err := p.checkOneSystemPrompt(cells); err != nil {
		return nil, err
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
	for _, f := range slices.Backward(p.assigned()) {
		apartFromFactor := func(c *cell) string { return strconv.Quote(c.item.Name) + p.conditionOf(c.columns, []string{f.Name}) }
		if len(f.levels) > 1 && !differWithin(cells, texts, apartFromFactor) {
			if f.Name == orderFactor && p.optionsToOrder() > 0 {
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

// checkOptionsShown refuses a choice of three or more that hides an option, which could then not be chosen.
func (p *protocol) checkOptionsShown(trial []exchange) error {
	for _, e := range trial {
		if len(e.kind.Choice) < 3 {
			continue
		}
		for i := range e.kind.Choice {
			option := strings.TrimSpace(fmt.Sprint(p.optionAt(e.cell, e.kind, float64(i+1))))
			if !slices.ContainsFunc(e.messages, func(m llm.Message) bool { return strings.Contains(m.Content, option) }) {
				return params.Invalid(p.keyOf(e.kind.measure)+".choice", "no prompt shows the option in place %d; put {{.option_%[1]d}} in %s.tmpl", i+1, e.template)
			}
		}
	}
	return nil
}

// checkRoundsDiffer refuses a game whose players learn nothing of its course.
func (p *protocol) checkRoundsDiffer(trial []exchange) error {
	if !p.Group.Simultaneous || p.Group.Rounds == 1 {
		return nil
	}
	if slices.ContainsFunc(trial, func(e exchange) bool { return e.seat == 0 && !slices.Equal(e.messages, trial[0].messages) }) {
		return nil
	}
	return params.Invalid("group.rounds", "the prompts are the same in every round; show the earlier ones in ask.tmpl, as in {{range .group.history}}")
}

func (p *protocol) checkJudgesTasks(trial []exchange) error {
	for _, e := range trial {
		for _, code := range e.kind.codes {
			e.Text = probeMark
			if task, err := p.judgesTask(code, e); err != nil {
				return err
			} else if !strings.Contains(task, probeMark) {
				return params.Invalid("codes."+code.Name, "the judge would not see the reply; put {{.reply}} in %s.tmpl", code.template())
			}
		}
	}
	return nil
}

// checkOneSystemPrompt refuses one that depends on the item, where all items share it.
func (p *protocol) checkOneSystemPrompt(cells []*cell) error {
	if !p.OneConversation {
		return nil
	}
	for _, together := range p.conversationsOf(cells) {
		systems := lists.Set(together, func(c *cell) string {
			all, _ := p.allMessages(c) // checkPrompts has filled them in
			return fmt.Sprint(all[0][:len(all[0])-1])
		})
		if len(systems) > 1 {
			return params.Invalid("one_conversation", "the system prompt differs between items, and a conversation has only one; move those words to ask.tmpl")
		}
	}
	return nil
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
