package deliberation

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"trolley/pipeline/lists"
)

// A lexicon measures an argument's wording from word lists.
type lexicon struct {
	markers      []string
	phrases      map[string][]phrase // by first word, longest first
	concreteness map[string]float64
}

type phrase struct {
	words  []string
	marker int
}

// wording is what a lexicon finds in one argument.
type wording struct {
	markers      []float64 // for each marker, hits in 100 words
	concreteness float64   // the mean over words that have a norm
	coverage     float64   // the percentage of words that do
}

func newLexicon(markers []marker, norms []norm) *lexicon {
	l := &lexicon{phrases: map[string][]phrase{}, concreteness: map[string]float64{}}
	for _, m := range markers {
		position := lists.Include(&l.markers, m.Marker)
		if words := wordsOf(m.Phrase); len(words) > 0 {
			l.phrases[words[0]] = append(l.phrases[words[0]], phrase{words, position})
		}
	}
	for _, list := range l.phrases {
		slices.SortStableFunc(list, func(a, b phrase) int { return len(b.words) - len(a.words) })
	}
	for _, n := range norms {
		l.concreteness[strings.ToLower(n.Word)] = n.Concreteness
	}
	return l
}

// wordsOf returns lower-case words, with the apostrophes inside them.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "’", "'")), func(r rune) bool {
		return !unicode.IsLetter(r) && r != '\''
	})
	for i, word := range words {
		words[i] = strings.Trim(word, "'")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// measure counts each marker at most once at a word. What has no words is NaN.
func (l *lexicon) measure(text string) wording {
	words := wordsOf(text)
	w := wording{markers: make([]float64, len(l.markers))}
	countedAt := slices.Repeat([]int{-1}, len(l.markers))
	known := 0.0
	for i, word := range words {
		for _, p := range l.phrases[word] {
			if end := i + len(p.words); countedAt[p.marker] < i && end <= len(words) && slices.Equal(words[i:end], p.words) {
				w.markers[p.marker]++
				countedAt[p.marker] = end - 1
			}
		}
		if value, ok := l.concreteness[word]; ok {
			w.concreteness, known = w.concreteness+value, known+1
		}
	}
	total := float64(len(words))
	if total == 0 {
		total = math.NaN()
	}
	for i := range w.markers {
		w.markers[i] *= 100 / total
	}
	w.concreteness, w.coverage = w.concreteness/known, 100*known/total
	return w
}
