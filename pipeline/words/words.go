package words

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"al.essio.dev/pkg/shellescape"
	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize/english"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"trolley/pipeline/lists"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns a text file as UTF-8 with LF line ends. It accepts UTF-8,
// UTF-16 and Windows-1252, with or without a byte-order mark.
func Decode(data []byte) (string, error) {
	unmarked := encoding.Nop // for a file without a byte-order mark
	switch {
	case bytes.IndexByte(data, 0) == 0:
		unmarked = utf.UTF16(utf.BigEndian, utf.IgnoreBOM)
	case bytes.IndexByte(data, 0) == 1:
		unmarked = utf.UTF16(utf.LittleEndian, utf.IgnoreBOM)
	case !utf8.Valid(data):
		unmarked = charmap.Windows1252
	}
	text, _, err := transform.Bytes(utf.BOMOverride(unmarked.NewDecoder()), data)
	if err != nil || !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("this is not a text file; save it as UTF-8")
	}
	decoded := strings.TrimSuffix(string(text), "\x1a") // DOS ends a file with Ctrl-Z
	if strings.Contains(decoded, "\r") {
		decoded = lineEnds.Replace(decoded)
	}
	return decoded, nil
}

// Fold reduces a column name or a fixed label to its lower-case letters and
// digits, so that "Non-Moral", "non moral" and "NON_MORAL" compare equal.
func Fold(label string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, label)
}

// Identifier spells a column's header as a template or a formula can: "Reverse keyed?" is reverse_keyed.
func Identifier(header string) string {
	parts := strings.FieldsFunc(strings.ToLower(header), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(parts, "_")
}

// Match returns the choice that equals label, or else the first that equals it after Fold.
func Match(label string, choices []string) (string, bool) {
	if slices.Contains(choices, label) {
		return label, true
	}
	folded := Fold(label)
	for _, choice := range choices {
		if Fold(choice) == folded {
			return choice, true
		}
	}
	return "", false
}

// Nearest returns the choice that is fewest edits away from name.
func Nearest(name string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	name = strings.ToLower(Clip(name, 200))
	edits := func(choice string) int { return levenshtein.ComputeDistance(name, strings.ToLower(choice)) }
	return slices.MinFunc(choices, func(a, b string) int { return edits(a) - edits(b) })
}

// Clip shortens text to at most limit characters and an ellipsis.
func Clip(text string, limit int) string {
	for at := range text {
		limit--
		if limit < 0 {
			return text[:at] + "…"
		}
	}
	return text
}

// Printable spells out the characters that a terminal would obey rather than
// show. Line ends and tabs stay.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteString(CodePoint(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// CodePoint stands in for a character that an output format cannot show.
func CodePoint(r rune) string { return fmt.Sprintf("[%U]", r) }

// Count gives "1 row" or "2 rows".
func Count(n int, noun string) string {
	return fmt.Sprintf("%d %s", n, english.PluralWord(n, noun, noun+"s"))
}

// List gives "a", "a and b" or "a, b and c".
func List[T any](items []T) string {
	texts := lists.Map(items, func(item T) string { return fmt.Sprint(item) })
	return english.WordSeries(texts, "and")
}

// Either returns a if first is true, and otherwise b.
func Either(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// Capital puts the first letter in upper case.
func Capital(text string) string {
	first, width := utf8.DecodeRuneInString(text)
	if first == utf8.RuneError {
		return text
	}
	return string(unicode.ToUpper(first)) + text[width:]
}

// Wrap breaks a paragraph at spaces, into lines of at most width characters. A
// longer word has a line to itself, and a paragraph without words is one empty line.
func Wrap(paragraph string, width int) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(paragraph) {
		switch {
		case line == "":
			line = word
		case utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word) > width:
			lines = append(lines, line)
			line = word
		default:
			line += " " + word
		}
	}
	return append(lines, line)
}

// ForShell joins words so that a POSIX shell reads each as it is.
func ForShell(words ...string) string { return shellescape.QuoteCommand(words) }
