package forecast

import (
	"slices"
	"strings"

	"trolley/internal/generate/backend"
	"trolley/pipeline/llm"
)

// A prompt that quotes a stand-in will be longer once it quotes the real reply.
// To find such quotations, the rehearsal remembers the sentences of every
// stand-in, and looks for them in later prompts.

// A sentence is known by the last stand-in that had it.
type sentence struct {
	cell  *cell
	job   *tally
	share float64 // of that stand-in's sentences
}

// A source is where quoted replies come from: a cell, or else all cells of a step.
type source struct {
	cell *cell
	step string
}

// sentencesOf splits prose or JSON at its punctuation. Pieces of a few letters, such as numbers, are left out.
func sentencesOf(text string) (sentences []string) {
	isEnd := func(r rune) bool { return r == '.' || r == '?' || r == '!' || r == ':' || r == '"' || r == '\n' }
	for piece := range strings.FieldsFuncSeq(text, isEnd) {
		if piece = strings.TrimSpace(piece); len(piece) >= 6 {
			sentences = append(sentences, piece)
		}
	}
	return sentences
}

func (r *Rehearsal) rememberSentences(of *cell, standIn string, c *backend.Request) {
	// What a stand-in copies from a stimulus or a schema is no sign of a quotation.
	own := slices.DeleteFunc(sentencesOf(standIn), func(text string) bool {
		_, known := r.sentences[text]
		inMessage := func(m llm.Message) bool { return strings.Contains(m.Content, text) }
		return !known && (slices.ContainsFunc(c.Messages, inMessage) || strings.Contains(string(c.Schema), text))
	})
	for _, text := range own {
		r.sentences[text] = sentence{of, r.job, 1 / float64(len(own))}
	}
}

func (r *Rehearsal) countQuotes(p *pending, messages []llm.Message) {
	for _, m := range messages {
		for _, text := range sentencesOf(m.Content) {
			switch s, known := r.sentences[text]; {
			case !known:
			case s.job == r.job:
				*p.quoted.of(source{cell: s.cell}) += s.share
			default: // all models' stand-ins share their sentences, so it may be any model's
				*p.quoted.of(source{step: s.cell.step}) += s.share
			}
		}
	}
}
