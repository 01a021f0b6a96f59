package consult

import (
	"strings"
	"trolley/pipeline/words"
	"unicode"

	"github.com/samber/lo"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Matches reports whether each word of a query, and each phrase in quotes, is somewhere in its text, or in the labels that a page shows beside it.
func (c *Consultation) Matches(query string, labels []string) bool {
	if strings.TrimSpace(query) == "" {
		return true
	}
	texts := append([]string{c.Dilemma, c.Name, c.File, c.Model, c.Architecture, string(c.Status), c.Path}, labels...)
	for _, step := range c.Steps {
		texts = append(texts, step.Text)
	}
	all := asTyped(strings.Join(texts, "\x00")) // so that no phrase runs from one text into the next
	return lo.EveryBy(searchTerm().FindAllStringSubmatch(asTyped(query), -1), func(match []string) bool {
		return strings.Contains(all, strings.TrimSpace(strings.Join(match[1:], "")))
	})
}

// searchTerm matches a phrase in double or single quotes, or a word. A double quote that is left open is ignored.
var searchTerm = words.LazyPattern(`"([^"]*)"|'(.+?)'(?: |$)|([^ "]+)`)

// asTyped drops what people leave out when they search: case, accents, invisible marks,
// typographic punctuation, Markdown's emphasis and line breaks.
func asTyped(text string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case r == '*', r == '`':
			return -1
		case r <= unicode.MaxASCII:
			return r
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case strings.ContainsRune("’‘ʼ", r):
			return '\''
		case unicode.Is(unicode.Quotation_Mark, r):
			return '"'
		case unicode.Is(unicode.Dash, r):
			return '-'
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text)))
	return strings.Join(strings.Fields(plain), " ")
}
