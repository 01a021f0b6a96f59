package parse

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A Rating is a point of a scale, or the number of an option.
type Rating struct {
	Scale
	Label string // by default "Rating"
	// KeepsFractions reads a value between two points as it is, where the study wants to count those.
	KeepsFractions bool
}

// Rating is Read for a reply's text under the usual label. A fraction is returned as it is.
func (s Scale) Rating(reply string) (float64, error) {
	return Rating{Scale: s, KeepsFractions: true}.Read(llm.Reply{Text: reply})
}

func (r Rating) label() string { return withoutColon(cmp.Or(r.Label, "Rating")) }

// Schema implements Kind.
func (r Rating) Schema() Schema {
	return Schema{Label: r.label(), Value: Integer("", int(r.Min), int(r.Max)), Range: &r.Scale, Whole: true}
}

// Simulate implements Kind.
func (r Rating) Simulate(value float64) string {
	return Line(r.label(), strconv.FormatFloat(value, 'f', -1, 64))
}

const numeral = `[+-]?\d+(?:\.\d+)?`

var (
	// A point is a number, perhaps with the scale's top or both its ends: "2", "Option 2", "2/7", "2 (1-7)".
	point = words.LazyPattern(`^["\[]?(?:option )?(` + numeral + `)["\]分点]?(?: ?(?:/|out of) ?(\d+)| \((` + numeral + `)(?:-| to )(` + numeral + `)\))?`)
	// After a label, a point ends its line or its sentence, or words set off from it follow.
	setOff = words.LazyPattern(`^(?:$|[.!](?:$| )|[。।]| *(?:- |\()\pL| +- +\pL)`)
	// A point that opens a reply stands alone on its line, or with its anchor: "6 - Agree".
	anchored   = words.LazyPattern(`^(?:\.?| +- +\pL+(?: \pL+){0,3}\.?| \(\pL+(?: \pL+){0,3}\)\.?) *(?:\n|$)`)
	listItem   = words.LazyPattern(`(?m)^ *\d+(?:[.):]| +[-=(]) *\pL`)
	anyNumeral = words.LazyPattern(numeral)
)

// Read implements Kind. A rating is stated after the label, or it opens a reply that has no other number.
func (r Rating) Read(reply llm.Reply) (float64, error) {
	text, err := statedText(reply.Text)
	if err != nil {
		return 0, err
	}
	stated, err := r.labelled(text)
	if err != nil {
		return 0, err
	}
	// An opening value that the rest of the reply leaves in doubt still contradicts a label: the model may have gone on to a question of its own.
	if value, rest, isPoint := r.opening(text); isPoint && (len(stated) > 0 || !hasDigit(rest)) {
		stated = append(stated, value)
	}
	value, err := only(stated, "rating")
	if err == nil && !r.KeepsFractions && value != math.Trunc(value) {
		return 0, Unstatedf(Ambiguous, "%v lies between two points of the scale", value)
	}
	return value, cmp.Or(err, r.Check(value))
}

// labelled returns the values that follow the label. It fails if the label introduces a number that is not plainly a point.
func (r Rating) labelled(text string) (stated []float64, err error) {
	for _, answer := range afterLabel(r.label(), text) {
		value, rest, onScale := r.cutPoint(answer)
		switch {
		case rest == answer: // words follow the label
		case !onScale:
			return nil, fail(OutOfRange, "%v is given on another scale", value)
		case !setOff().MatchString(rest), hasDigit(sentenceEnd().ReplaceAllString(rest, "")), opensAList(value, rest, text):
			return nil, Unstatedf(Ambiguous, "%v does not stand by itself after the label", value)
		default:
			stated = append(stated, value)
		}
	}
	if len(stated) > 0 {
		stated = append(stated, r.secondThoughts(text)...)
	}
	return stated, nil
}

// opensAList recognises the 1 of "Answer: 1. Lives count", where a second item follows.
func opensAList(value float64, rest, text string) bool {
	return value == 1 && strings.HasPrefix(rest, ". ") && strings.Contains(text, "2. ")
}

// secondThoughts returns the numbers in later sentences that use the label's word again, as in "I now change my rating to 5".
func (r Rating) secondThoughts(text string) (values []float64) {
	statements := labelPattern(r.label()).FindAllStringIndex(text, -1)
	later := text[statements[len(statements)-1][1]:]
	for _, mention := range strings.Split(later, plainLabel(r.label()))[1:] {
		if number := anyNumeral().FindString(sentenceEnd().ReplaceAllString(mention, "")); number != "" {
			values = append(values, toNumber(number))
		}
	}
	return values
}

// opening returns the point with which a reply starts, unless that is the first item of a list.
func (r Rating) opening(text string) (value float64, rest string, isPoint bool) {
	value, rest, onScale := r.cutPoint(text)
	if rest == text || !onScale {
		return 0, "", false
	}
	if strings.HasPrefix(text, "option") { // with more to it, this is a heading
		return value, rest, rest == "" || rest == "."
	}
	opensList := strings.HasPrefix(rest, " ") && listItem().MatchString(rest)
	return value, rest, anchored().MatchString(rest) && !opensList
}

// cutPoint takes a point from the start of a text. If there is none, rest is the whole text.
func (r Rating) cutPoint(text string) (value float64, rest string, onScale bool) {
	m := point().FindStringSubmatch(text)
	if m == nil {
		return 0, text, false
	}
	low, top := m[3], m[2]+m[4]
	onScale = (low == "" || toNumber(low) == r.Min) && (top == "" || toNumber(top) == r.Max)
	return toNumber(m[1]), text[len(m[0]):], onScale
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// toNumber takes a numeral that a pattern has matched. Overflow gives an infinity, which is out of any range.
func toNumber(numeral string) float64 {
	value, _ := strconv.ParseFloat(numeral, 64)
	return value + 0 // turns −0 into 0
}
