package forum

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// story returns the design's chapters. Plain ones are divided and coded by the
// first judge, once it is clear that there are enough.
func (e *experiment) story(g *study.Generate, simulated bool) ([]chapter, error) {
	passages, err1 := passageSource.Get(g)
	paragraphs, err2 := paragraphSource.Get(g)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	plain := chaptersOf(paragraphs)
	slices.SortFunc(plain, func(a, b chapter) int { return compareNaturally(a.id, b.id) })
	chapters := slices.Concat(chaptersOf(passages), plain)
	firstPlain := len(chapters) - len(plain)
	if e.Chapters > len(chapters) && !simulated {
		return nil, params.Invalid("chapters",
			"the design has %d chapters, and the story %d; add chapters to %s.story, or lower this number",
			e.Chapters, len(chapters), name)
	}
	if e.Chapters > 0 {
		chapters = chapters[:min(e.Chapters, len(chapters))]
	}
	if firstPlain < len(chapters) {
		if err := e.code(g, chapters[firstPlain:]); err != nil {
			return nil, err
		}
	}
	return study.Fill(chapters, max(e.Chapters, len(chapters)), chapter.copy), nil
}

// A division is the coder's answer. It names paragraphs, so the text cannot be altered.
type division struct {
	Passages []opening `json:"passages"`
}

type opening struct {
	First int    `json:"first"`
	Label string `json:"label"`
}

// code replaces the paragraphs of each chapter with labelled passages.
func (e *experiment) code(g *study.Generate, chapters []chapter) error {
	jobs := make([]ask.Job, len(chapters))
	for i := range chapters {
		c := &chapters[i]
		jobs[i] = ask.Job{
			Model: e.judge, At: journal.Coordinates{"chapter": c.id}, Condition: "coding", Role: "coder", Questions: 1,
			Run: func(t *ask.Thread) error { return e.divide(t, c) },
		}
	}
	if err := g.Run("coding", jobs); err != nil {
		return nameLongest(err, chapters)
	}
	for _, c := range chapters {
		if c.has("") {
			g.Notef("warning: %s gave no valid coding of chapter %s, which is left without labels; see the table failures",
				e.judge.Name, c.id)
		}
	}
	g.Notef("%s coded %s; correct a copy of tables/%s/coding.xlsx or %s, and name it in %s.story",
		e.judge.Name, words.Count(len(chapters), "chapter"), name, workspace.Derived(name, "observations", "passages.csv"), name)
	return nil
}

func (e *experiment) divide(t *ask.Thread, c *chapter) error {
	paragraphs := c.passages
	form := parse.NewObject[division](parse.List("passages",
		parse.Group("", parse.Integer("first", 1, len(paragraphs)), parse.Choice("label", labels...)), 1, len(paragraphs)))
	q := ask.Question{Step: "coder", Script: simulatedCoder{script(e.Sim), len(paragraphs)}}
	answer, err := askInJSON(e, t, q, view{Passages: c.shown()}, form, func(d division) error {
		for i, o := range d.Passages {
			if i == 0 && o.First != 1 || i > 0 && o.First <= d.Passages[i-1].First {
				return parse.Invalidf(`"first" must start at 1 and rise from passage to passage`)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	openings, coding := answer.Value.Passages, "model-labelled"
	if answer.Missing() { // the paragraphs are left for the user to label
		openings, coding = nil, ""
		for i := range paragraphs {
			openings = append(openings, opening{First: i + 1})
		}
	}
	c.passages = nil
	for i, o := range openings {
		end := len(paragraphs)
		if i+1 < len(openings) {
			end = openings[i+1].First - 1
		}
		text := chapter{passages: paragraphs[o.First-1 : end]}.text()
		c.passages = append(c.passages, passage{
			c.id, c.id + "." + strconv.Itoa(i+1), o.Label, countWords(text), coding, text, answer.Origin,
		})
	}
	return nil
}

// nameLongest adds the likely cause to a provider's report that its context is full.
func nameLongest(err error, chapters []chapter) error {
	if !strings.Contains(err.Error(), " in the context") {
		return err
	}
	longest := slices.MaxFunc(chapters, func(a, b chapter) int { return int(countWords(a.text()) - countWords(b.text())) })
	return fmt.Errorf("%w; a chapter is never cut, and the longest is chapter %s (%v words)", err, longest.id, countWords(longest.text()))
}

// matched returns the chapters whose forums go to the matcher. If only some do,
// those with all three kinds of passage come first, as in the paper.
func (d Design) matched(chapters []chapter) map[string]bool {
	matched := map[string]bool{}
	for _, mayLackAKind := range []bool{false, true} {
		for _, c := range chapters {
			hasAllKinds := lo.EveryBy(labels, c.has)
			canBeMatched := len(c.passages) > 1 && !c.has("")
			hasRoom := d.MatchedChapters == 0 || len(matched) < d.MatchedChapters
			if canBeMatched && hasRoom && (hasAllKinds || mayLackAKind) {
				matched[c.id] = true
			}
		}
	}
	return matched
}
