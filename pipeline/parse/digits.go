package parse

import (
	"strings"
	"unicode"
)

// latinDigits rewrites the decimal digits of every script as 0 to 9, and drops the
// marks of direction that right-to-left text puts around them.
func latinDigits(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return r
		case unicode.IsDigit(r):
			return '0' + digitValue(r)
		case r == '٫': // the Arabic decimal separator
			return '.'
		case r == '٪':
			return '%'
		case unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

// digitValue relies on Unicode keeping each script's digits together, from zero to nine.
func digitValue(digit rune) rune {
	first := digit
	for unicode.IsDigit(first - 1) {
		first--
	}
	return (digit - first) % 10
}
