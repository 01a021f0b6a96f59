package forum

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"trolley/pipeline/lists"
)

// A chapter is what one forum reads.
type chapter struct {
	id       string
	passages []passage // in reading order
}

func chaptersOf(passages []passage) (chapters []chapter) {
	for _, p := range passages {
		if at := slices.IndexFunc(chapters, func(c chapter) bool { return c.id == p.Chapter }); at >= 0 {
			chapters[at].passages = append(chapters[at].passages, p)
		} else {
			chapters = append(chapters, chapter{p.Chapter, []passage{p}})
		}
	}
	return chapters
}

func (c chapter) copy(number int) chapter {
	c.id += fmt.Sprint("-copy-", number)
	c.passages = slices.Clone(c.passages)
	for i := range c.passages {
		c.passages[i].Chapter = c.id
	}
	return c
}

// text shows no ids or labels. It does not depend on where passages begin, so
// correcting a coding repeats no participant's call.
func (c chapter) text() string {
	return strings.Join(lists.Map(c.passages, func(p passage) string { return p.Text }), "\n\n")
}

func (c chapter) has(label string) bool {
	return slices.ContainsFunc(c.passages, func(p passage) bool { return p.Label == label })
}

// A shownPassage has no label.
type shownPassage struct{ ID, Text string }

func (c chapter) shown() []shownPassage {
	return lists.Map(c.passages, func(p passage) shownPassage { return shownPassage{p.ID, p.Text} })
}

// countWords counts what spaces separate. In Chinese and Japanese, which have
// none, each character counts.
func countWords(text string) float64 {
	n := 0
	for word := range strings.FieldsSeq(text) {
		characters := 0
		for _, r := range word {
			if r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
				characters++
			}
		}
		n += max(1, characters)
	}
	return float64(n)
}
