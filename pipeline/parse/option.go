package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

// Options is a kind of answer that is one of some words or letters, in any language. Its value is the option's place, from 1.
type Options struct {
	label     string
	spellings []string
	plain     []string
	// opening matches an option that starts a text and is set off from the rest. closing matches one that ends a clause.
	opening, closing *regexp.Regexp
}

// PlainOption writes an option as replies are compared with it. Options must differ in this form, and none may be empty.
func PlainOption(option string) string {
	text, _ := statedText(option) // an empty option stays empty
	return strings.TrimRight(text, ".!。")
}

// NewOptions takes the word that may stand before the answer, which is "Answer" by default.
func NewOptions(label string, spellings ...string) *Options {
	o := &Options{label: withoutColon(cmp.Or(label, "Answer")), spellings: spellings, plain: lists.Map(spellings, PlainOption)}
	longestFirst := slices.SortedStableFunc(slices.Values(o.plain), func(a, b string) int { return len(b) - len(a) })
	option := `(` + strings.Join(lists.Map(longestFirst, regexp.QuoteMeta), "|") + `)`
	const end = `["'\]»」]?(?: *(?:$|\n)|[.:,](?: |$|\n)|,\pL|[)!;。、،।]| +- +| \()`
	o.opening = regexp.MustCompile(`^[ #]*["'(\[«「]?(?:option )?` + option + end)
	o.closing = regexp.MustCompile(`(?:^|[^\pL\pN])` + option + end)
	return o
}

// Schema implements Kind.
func (o *Options) Schema() Schema {
	s := Schema{Label: o.label, Value: Choice("", o.spellings...), Options: o.spellings}
	if slices.Contains(o.plain, none) {
		s.Label = "" // in a line, this word would also mean that no answer was given
	}
	return s
}

// Simulate implements Kind.
func (o *Options) Simulate(place float64) string { return Line(o.label, o.spellings[int(place)-1]) }

// Read implements Kind. An option is stated after the label, at the start of the reply, or alone on a line.
// Another option that ends a later clause may be a change of mind, or the next entry of a list, so it leaves the answer in doubt.
func (o *Options) Read(reply llm.Reply) (float64, error) {
	text, err := statedText(reply.Text)
	if err != nil {
		return 0, err
	}
	var stated []string
	for _, at := range labelPattern(o.label).FindAllStringIndex(text, -1) {
		stated = append(stated, o.stating(strings.TrimSpace(text[at[1]:]))...)
	}
	// A reply that goes through the options may open with one, and still end with a labelled answer.
	if opening := o.stating(text); len(stated) == 0 || !o.isList(text) {
		stated = append(stated, opening[:min(len(opening), 1)]...)
		if len(stated) == 1 {
			stated = append(stated, opening...)
		}
	}
	if len(stated) == 0 {
		stated = o.aloneOnALine(text)
	}
	option, err := only(stated, "option")
	return float64(slices.Index(o.plain, option) + 1), err
}

// stating returns the option that opens a text, and then each that ends a clause of the rest. Without the first there are none.
func (o *Options) stating(text string) (options []string) {
	for at := o.opening.FindStringSubmatchIndex(text); at != nil; at = o.closing.FindStringSubmatchIndex(text) {
		options = append(options, text[at[2]:at[3]])
		text = text[at[3]:]
	}
	return options
}

func (o *Options) isList(text string) bool {
	opened := map[string]bool{}
	for line := range strings.Lines(text) {
		if m := o.opening.FindStringSubmatch(line); m != nil {
			opened[m[1]] = true
		}
	}
	return len(opened) > 1
}

// aloneOnALine is stating, from the first line that holds an option and nothing else.
func (o *Options) aloneOnALine(text string) []string {
	for line := range strings.Lines(text) {
		if slices.Contains(o.plain, strings.Trim(line, " \n.!。\"")) {
			return o.stating(text)
		}
		text = text[len(line):]
	}
	return nil
}
