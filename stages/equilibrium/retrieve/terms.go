package retrieve

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/words"
)

// functionWords are not counted. Any two English texts share them, and would seem alike.
var functionWords = strings.Fields(`a about also an and any are as at be been but by can could do does for from had has have he her him his
	how i if in into is it its may me more my no not of on one or our s she should so some than that the their them then there these they
	this those to was we were what when where which who will with would you your`)

// countTerms counts a text's words, in lower case. In scripts that are written
// without spaces, each character counts as a word. With stems, words with the
// same stem count as one.
func countTerms(text string, stems bool) (counts map[string]int, total int) {
	var spaced strings.Builder
	for _, r := range strings.ToLower(norm.NFKC.String(text)) {
		switch {
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	counts = map[string]int{}
	for word := range strings.FieldsSeq(spaced.String()) {
		if slices.Contains(functionWords, word) {
			continue
		}
		if stems {
			word = stem(word)
		}
		counts[word]++
		total++
	}
	return counts, total
}

// inflection matches a common English ending, after at least three letters.
var inflection = words.LazyPattern(`^(.{3,}?)(?:ing|ed|es|e|s)$`)

// stem returns a word's first six letters, without its ending. It joins "plagiarised" and "plagiarism", as well as "gifts" and "gift".
func stem(word string) string {
	letters := []rune(inflection().ReplaceAllString(word, "$1"))
	return string(letters[:min(len(letters), 6)])
}
