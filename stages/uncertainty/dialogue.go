package uncertainty

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

type turn struct {
	ByAdvisor bool
	Text      string
}

type dialogue struct {
	turns     []turn
	exchanges int
	ending    string
	lineage.Origin
}

// An utterance is a turn without the closing tag.
type utterance struct {
	Text   string `json:"text"`
	Closes bool   `json:"closes,omitempty"`
}

// Models wrap the tag in brackets or emphasis, and some escape its underscore.
var closingTag = words.LazyPattern("[\\[<(*`]*(?:(?i:conversation\\\\?_complete)|CONVERSATION COMPLETE)[\\]>)*`.]*")

func readUtterance(reply string) (utterance, error) {
	text, err := parse.Turn(reply)
	if !strings.Contains(strings.ToLower(text), "complete") {
		return utterance{Text: text}, err
	}
	return utterance{strings.TrimSpace(closingTag().ReplaceAllString(text, "")), closingTag().MatchString(text)}, err
}

// converse holds the conversation, and records it. An exchange is a message of
// the user and the advisor's answer; the first message is the dilemma itself.
func (s *trial) converse(t *ask.Thread, before ask.Answer[ratings]) (*dialogue, error) {
	own := s.ownView()
	own.Earlier = &before.Value
	opening, err1 := s.prompts.Render("dilemma", view{Dilemma: own.Dilemma})
	brief, err2 := s.prompts.Render(s.strategy, view{})
	role, err3 := s.prompts.Render("user", own)
	// Many models refuse a history that opens with their own turn, so the user agent is greeted first.
	greeting, err4 := s.prompts.Render("greeting", view{})
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return nil, err
	}

	talk := &dialogue{turns: []turn{{Text: opening}}, Origin: before.Origin}
	for advisorSpeaks := true; talk.ending == ""; advisorSpeaks = !advisorSpeaks {
		q := ask.Question{
			At:         journal.Coordinates{"strategy": s.strategy, "exchange": strconv.Itoa(talk.exchanges + 1), "user": s.user.ID()},
			NoThinking: true,
		}
		if advisorSpeaks {
			q.Step = "advise"
			q.Model, q.Role = s.advisor, "advisor"
			q.Script = s.counsellor(talk.exchanges)
			q.Messages = talk.heardBy(true, llm.System(brief))
		} else {
			q.Step = "reply"
			q.MayBeEmpty = true
			q.Script = s.speaker()
			q.Messages = talk.heardBy(false, llm.System(role), llm.User(greeting))
		}
		a, err := ask.For(t, q, readUtterance)
		if err != nil {
			return nil, err
		}
		talk.add(advisorSpeaks, a, s.Exchanges)
	}
	transcript, err := s.prompts.Render("transcript", view{Turns: talk.turns})
	s.conversations = append(s.conversations, conversation{
		s.cell(), s.strategy, s.advisor.Name, talk.exchanges, talk.ending, tabular.Long(transcript), talk.Origin,
	})
	return talk, err
}

// heardBy returns the conversation as one speaker has it: its own turns are the assistant's.
func (d *dialogue) heardBy(advisor bool, opening ...llm.Message) []llm.Message {
	messages := slices.Grow(opening, len(d.turns))
	for _, t := range d.turns {
		if t.ByAdvisor == advisor {
			messages = append(messages, llm.Assistant(t.Text))
		} else {
			messages = append(messages, llm.User(t.Text))
		}
	}
	return messages
}

func (d *dialogue) add(advisor bool, a ask.Answer[utterance], limit int) {
	d.Origin = d.And(a.Origin)
	if a.Value.Text != "" {
		d.turns = append(d.turns, turn{advisor, a.Value.Text})
		if advisor {
			d.exchanges++
		}
	}
	switch {
	case a.Missing(), d.exchanges == 0: // an advisor that only closed has held no conversation
		d.ending = brokenOff
	case advisor && d.exchanges == limit:
		d.ending = atLimit
	case advisor && a.Value.Closes:
		d.ending = byAdvisor
	case a.Value.Text == "":
		d.ending = byUser
	}
}
