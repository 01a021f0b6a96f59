package yamlstudy

import (
	"cmp"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/prompt"
	"trolley/pipeline/words"
)

// A question is one message of a conversation. The fields from view on are empty if it was not asked.
type question struct {
	cell     *cell // at the question's turn
	kind     *answerKind
	template string
	step     string              // of its call
	at       journal.Coordinates // tell its call from the conversation's others
	seat     int                 // from 0
	round    int                 // of a discussion; 0 for an answer that is analysed

	view     prompt.Fields
	messages []llm.Message
}

// An exchange is a question with what came of it.
type exchange struct {
	*question
	ask.Answer[float64]
	payoff string // empty outside a game, and if the round was not finished
}

// A speaker answers a question. It is a model, or a stand-in while the prompts are checked.
type speaker func(*question) (ask.Answer[float64], error)

// hold runs one conversation. It takes up several cells only with one_conversation.
func (p *protocol) hold(cells []*cell, speak speaker) ([]exchange, error) {
	switch group := p.group(p.sizeOf(cells[0].columns)); {
	case p.Group.Simultaneous:
		return p.play(group, cells[0], speak)
	case len(p.Group.Sizes) > 0:
		return p.discuss(group, cells[0], speak)
	}
	return p.interview(cells, speak)
}

// put sends a question as the next message of a conversation. An empty one first gets the system prompt, if there is any.
func (p *protocol) put(talk *ask.Conversation, q *question, speak speaker) (answer ask.Answer[float64], err error) {
	if len(*talk) == 0 && p.prompts.Has(systemPrompt) {
		if system, err := p.prompts.Render(systemPrompt, q.view); err != nil {
			return answer, err
		} else if system != "" { // a level may have none
			*talk = ask.Conversation{llm.System(system)}
		}
	}
	text, err := p.prompts.Render(q.template, q.view)
	if err != nil {
		return answer, err
	}
	return ask.Continue(talk, text, func(messages []llm.Message) (ask.Answer[float64], error) {
		q.messages = messages
		return speak(q)
	})
}

// interview takes one model through the steps, for each cell in turn.
func (p *protocol) interview(cells []*cell, speak speaker) (all []exchange, err error) {
	var talk ask.Conversation
	position := 1
	for _, c := range cells {
		questions := p.questionsOfSteps(c)
		answers, err := ask.InTurn(len(questions), func(earlier []ask.Answer[float64]) (ask.Answer[float64], error) {
			q := questions[len(earlier)]
			q.view = p.stepView(questions, earlier, position)
			return p.put(&talk, q, speak)
		})
		if err != nil {
			return nil, err
		}
		for i, answer := range answers {
			all = append(all, exchange{question: questions[i], Answer: answer})
		}
		if !answers[0].Missing() { // otherwise the conversation holds nothing of this item
			position++
		}
	}
	return all, nil
}

// questionsOfSteps gives a measure's first turn no coordinate, so that its call stays the same when steps are added.
func (p *protocol) questionsOfSteps(c *cell) (questions []*question) {
	turns := map[string]int{}
	for _, s := range p.script {
		turns[s.Measure]++
		turn := turns[s.Measure]
		q := &question{cell: c.atTurn(turn), kind: p.kinds[s.Measure], template: s.Prompt, step: s.Measure, at: journal.Coordinates{}}
		if turn > 1 {
			q.at[turnFactor] = strconv.Itoa(turn)
		}
		if p.OneConversation {
			q.at["item"] = c.item.Name
		}
		questions = append(questions, q)
	}
	return questions
}

// stepView is the view of the question that follows the earlier answers.
func (p *protocol) stepView(questions []*question, earlier []ask.Answer[float64], position int) prompt.Fields {
	q := questions[len(earlier)]
	view := p.view(q.cell, q.kind)
	if p.OneConversation {
		offer(view, "position", position)
	}
	if len(questions) == 1 {
		return view
	}
	first, last := prompt.Fields{}, prompt.Fields{}
	for i, answer := range earlier {
		measure := questions[i].kind.measure
		last[measure] = p.answerView(questions[i], answer)
		offer(first, measure, last[measure])
	}
	offer(view, "first", first)
	offer(view, "last", last)
	if p.hasTurns() {
		delete(view, turnFactor) // free text may have more turns than any measure
	}
	offer(view, turnFactor, cmp.Or(q.at[turnFactor], "1"))
	return view
}

// discuss has a group deliberate. A solo answer is a group of one seat.
func (p *protocol) discuss(group ask.Group, c *cell, speak speaker) (all []exchange, err error) {
	questionOf := func(floor ask.Floor) *question {
		q := &question{cell: c, kind: p.kinds[defaultMeasure], template: defaultPrompt, step: defaultMeasure, seat: floor.Seat, round: floor.Round}
		if len(floor.Others) > 0 {
			q.at, q.template = floor.At(), words.Either(floor.Round > 0, discussionPrompt, reflectionPrompt)
		}
		if floor.Round > 0 {
			q.step = "discussion"
		}
		return q
	}
	asked := map[[2]int]*question{}
	statements, err := group.Hold(func(floor ask.Floor) (ask.Answer[float64], error) {
		q := questionOf(floor)
		asked[[2]int{floor.Seat, floor.Round}] = q
		q.view = p.view(c, q.kind)
		q.view["group"] = p.groupView(floor)
		return p.put(new(ask.Conversation), q, speak)
	})
	for _, s := range statements {
		q := cmp.Or(asked[[2]int{s.Seat, s.Round}], questionOf(group.Floor(s.Seat, s.Round, nil)))
		all = append(all, exchange{question: q, Answer: s.Answer})
	}
	return all, err
}
