package parse

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"trolley/pipeline/words"
)

// This file finds the places where a reply states an answer. What counts as a value there is up to each Kind.

// sentenceStart matches the start of a line or a sentence, and the marks of a heading or a bullet.
const sentenceStart = `(?m)(?:^|[.!?]["')]? |[。।؟] ?)[ #•-]*`

var (
	answerTag     = words.LazyPattern(`<answer>[\s{]*([^<>{}\n]*)[\s}]*</answer>`)
	opensAnObject = words.LazyPattern(`^(?:json\s*)?\{`)
	sentenceEnd   = words.LazyPattern(`(?s)(?:\n|[.!?] |[。।؟]).*`)
)

// statedText is answerText without the underscores of emphasis, and with a JSON object or an answer tag written as lines.
func statedText(reply string) (string, error) {
	text, err := answerText(reply)
	if err != nil {
		return "", err
	}
	if opensAnObject().MatchString(text) {
		if lines := fieldsAsLines(reply); lines != "" {
			text, _ = answerText(lines) // they are not empty
		}
	}
	return strings.ReplaceAll(answerTag().ReplaceAllString(text, "\nanswer: $1\n"), "_", ""), nil
}

// fieldsAsLines gives each field of an object one line, so that a label inside a field's prose is not taken for its key.
func fieldsAsLines(reply string) string {
	fields, _ := onlyObject(reply) // a broken object has no fields
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		line := AsStated(Schema{Label: name}, fields[name])
		if strings.Count(line, ":") == 1 {
			lines = append(lines, strings.ReplaceAll(line, "\n", " "))
		}
	}
	return strings.Join(lines, "\n")
}

// labelPatterns holds the pattern of each label, since making one takes longer than reading a reply.
var labelPatterns sync.Map

// plainLabel writes a label as statedText would.
func plainLabel(label string) string {
	text, _ := statedText(withoutColon(label)) // no label stays empty
	return text
}

// labelPattern matches a label that opens a line or a sentence, up to its value. "Answer" is a label of every kind.
func labelPattern(label string) *regexp.Regexp {
	if known, ok := labelPatterns.Load(label); ok {
		return known.(*regexp.Regexp)
	}
	names := answerKey
	if plain := plainLabel(label); plain != "" {
		names += "|" + regexp.QuoteMeta(plain)
	}
	pattern := regexp.MustCompile(sentenceStart + `(?:my )?(?:final )?(?:` + names + `) ?: *`)
	labelPatterns.Store(label, pattern)
	return pattern
}

// afterLabel returns the rest of the line, for each place where a label introduces an answer.
func afterLabel(label, text string) (answers []string) {
	for _, at := range labelPattern(label).FindAllStringIndex(text, -1) {
		line, _, _ := strings.Cut(text[at[1]:], "\n")
		answers = append(answers, strings.TrimSpace(line))
	}
	return answers
}

// only returns the value that all of a reply's statements agree on.
func only[T comparable](stated []T, what string) (value T, err error) {
	if len(stated) == 0 {
		return value, Unstatedf(Unreadable, "no %s is stated in the form that was asked for", what)
	}
	for _, other := range stated {
		if other != stated[0] {
			return value, Unstatedf(Ambiguous, "both %v and %v are given", stated[0], other)
		}
	}
	return stated[0], nil
}
