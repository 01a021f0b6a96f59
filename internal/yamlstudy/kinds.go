package yamlstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// An answerKind is the Answer of one measure, ready to be asked for. It reads a
// number in the range shown, and rekey turns that into one in the range analysed.
type answerKind struct {
	Answer
	measure  string
	label    string
	reversed bool                // the prompts swap the scale's anchors
	reader   parse.Kind[float64] // nil for free text
	form     *ask.JSONForm       // nil for an answer in text
	codes    []Code              // that the judges give to each reply
}

// newAnswerKind takes a label in the place of the answer's own, unless that is "".
func (d Design) newAnswerKind(measure, label string) *answerKind {
	k := &answerKind{Answer: d.answerOf(measure), measure: measure}
	k.codes = lists.Filter(d.Codes, func(c Code) bool { return c.of() == measure })
	k.label = cmp.Or(label, k.Label, k.usualLabel())
	switch {
	case k.isText():
	case k.inWords():
		k.reader = parse.NewOptions(k.label, k.spellings()...)
	case k.isWhole():
		k.reader = parse.Rating{Scale: k.shown(), Label: k.label}
	default:
		k.reader = parse.Number{Scale: k.shown(), Label: k.label}
	}
	if k.JSON {
		k.form = ask.InJSON(k.jsonKey(), k.reader.Schema(), k.textFields()...)
	}
	return k
}

func (a Answer) usualLabel() string {
	switch {
	case a.isChoice():
		return "Choice"
	case len(a.Scale) > 0:
		return "Rating"
	}
	return "Answer"
}

// inWords reports whether a model writes a word or a letter, and not a number.
func (a Answer) inWords() bool { return len(a.Options) > 0 || len(a.Labels) > 0 }

// jsonKey is the field of a JSON reply that holds the answer.
func (k *answerKind) jsonKey() string { return words.Identifier(k.label) }

func (k *answerKind) textFields() []string {
	return lists.Filter(k.Fields, func(name string) bool { return name != k.jsonKey() })
}

// prepare says how the reply to a question is read. Free text has no value.
func (k *answerKind) prepare(q ask.Question) ask.Question {
	q.Form = k.form
	switch {
	case k.isText():
		q.Rules = freeText
	case k.inWords():
		q.Rules = fmt.Sprintf("%s %q", k.label, k.spellings())
	default:
		q.Rules = fmt.Sprint(k.label, " ", k.shown(), words.Either(k.isWhole(), "", " with fractions"))
	}
	return q
}

func (k *answerKind) ask(t *ask.Thread, q ask.Question) (ask.Answer[float64], error) {
	if k.isText() {
		return ask.For(t, k.prepare(q), func(string) (float64, error) { return 0, nil })
	}
	if k.readsProbabilities() {
		return ask.ForChances(t, k.prepare(q), k.reader)
	}
	return ask.ForKind(t, k.prepare(q), k.reader)
}

// spell returns an answer as a model writes it.
func (k *answerKind) spell(answered float64) string {
	if k.inWords() {
		return k.spellings()[int(answered)-1]
	}
	return strconv.FormatFloat(answered, 'f', -1, 64)
}

// unshuffle returns the place that an answer would have had in the listed order, counted from 0. For a scale, that is its distance from the lowest point.
func (k *answerKind) unshuffle(c *cell, answered float64) float64 {
	steps := answered - k.shown().Min
	if !k.isChoice() {
		return steps
	}
	first := slices.Index(orderNames(len(k.Choice)), c.columns[orderFactor])
	return math.Mod(steps+float64(first), float64(len(k.Choice)))
}

// isFlipped reports whether the ends of the answers are swapped in a cell. Two reversals undo each other.
func (k *answerKind) isFlipped(c *cell) bool {
	flipped := k.reversed != (k.Reverse != "" && c.item.Reversed == 1)
	for _, f := range k.Flip {
		flipped = flipped != slices.Contains(f.levels(), c.columns[f.Factor])
	}
	return flipped
}

// rekey turns the number that was read into the answer that is analysed.
func (k *answerKind) rekey(c *cell, answered float64) float64 {
	if k.isFlipped(c) {
		return withoutRoundingError(k.analysed().High - k.unshuffle(c, answered))
	}
	return withoutRoundingError(k.analysed().Low + k.unshuffle(c, answered))
}

// withoutRoundingError makes 1 − 0.7 equal to 0.3. Adding 0 turns −0 into 0.
func withoutRoundingError(x float64) float64 { return math.Round(x*1e9)/1e9 + 0 }

// mostSamples is how many points a scale may have, and still be tried point by point.
const mostSamples = 11

// samples returns answers that stand for all that can be given, for a trial of the templates.
func (k *answerKind) samples() (answers []float64) {
	if k.isText() {
		return []float64{0}
	}
	scale := k.shown()
	if !k.isWhole() || !k.inWords() && scale.Max-scale.Min >= mostSamples {
		return []float64{scale.Min, scale.Max}
	}
	for answer := scale.Min; answer <= scale.Max; answer++ {
		answers = append(answers, answer)
	}
	return answers
}
