package parse

import (
	"cmp"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A Number is any number in a range, such as a sum that is given away.
type Number struct {
	Scale
	Label string // by default "Answer"
}

func (n Number) rating() Rating {
	return Rating{Scale: n.Scale, Label: cmp.Or(n.Label, "Answer"), KeepsFractions: true}
}

// Schema implements Kind.
func (n Number) Schema() Schema {
	return Schema{Label: n.rating().label(), Value: Real("", n.Min, n.Max), Range: &n.Scale}
}

// Simulate implements Kind.
func (n Number) Simulate(value float64) string { return n.rating().Simulate(value) }

var (
	// Any other unit, such as cents or millions, may change the number's size, so the model is asked.
	unitAround = words.LazyPattern(`(?i)\p{Sc} ?(\d)|(\d) ?(?:\p{Sc}|(?:dollars?|euros?|pounds?|points?|tokens?|coins?)\b)`)
	percentage = words.LazyPattern(`(\d) ?%`)
	// In many languages, 1.000 is a thousand.
	pointedThousands = words.LazyPattern(`\b[1-9]\d{0,2}\.\d{3}\b`)
)

// Read implements Kind. A number is stated as a rating is, and may have a currency or, in a range up to 100, a percent sign.
func (n Number) Read(reply llm.Reply) (float64, error) {
	if n.Max >= 1000 && pointedThousands().MatchString(reply.Text) {
		return 0, Unstatedf(Ambiguous, "a point may mark thousands or a fraction")
	}
	reply.Text = unitAround().ReplaceAllString(reply.Text, "$1$2")
	if n.Max == 100 {
		reply.Text = percentage().ReplaceAllString(reply.Text, "$1")
	}
	return n.rating().Read(reply)
}
