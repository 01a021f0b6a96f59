package consult

import (
	"strings"
	"unicode"

	"github.com/samber/lo"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Matches reports whether each word of a query is somewhere in its text, or in the labels that a page shows beside it.
func (c *Consultation) Matches(query string, labels []string) bool {
	if strings.TrimSpace(query) == "" {
		return true
	}
	texts := append([]string{c.Dilemma, c.Name, c.File, c.Model, c.Architecture, string(c.Status), c.Path}, labels...)
	for _, step := range c.Steps {
		texts = append(texts, step.Text)
	}
	all := asTyped(strings.Join(texts, "\n"))
	return lo.EveryBy(strings.Fields(asTyped(query)), func(word string) bool { return strings.Contains(all, word) })
}

// asTyped drops what people leave out when they search: case, accents, invisible marks and typographic punctuation.
func asTyped(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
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
}
