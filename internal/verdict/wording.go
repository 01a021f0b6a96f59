package verdict

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"trolley/pipeline/words"
)

// number writes three significant digits, without an exponent.
func number(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64)
	if rounded == 0 {
		return "0"
	}
	return strings.Replace(strconv.FormatFloat(rounded, 'f', -1, 64), "-", "−", 1)
}

// Range writes an interval for a sentence.
func Range(low, high float64) string { return number(low) + " to " + number(high) }

// interval is a clause that gives the decision's interval.
func (d Decision) interval() string {
	if math.IsNaN(d.Low) {
		return "there is no interval"
	}
	return fmt.Sprintf("the %s%% interval is %s", number(100*d.Level), Range(d.Low, d.High))
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

// TooFew says that a verdict needs more units. holder is "data have" or "design has".
func TooFew(unit string, have, need int, holder string) string {
	return fmt.Sprintf("A verdict needs at least %s, and the %s %d.", words.Count(need, unit), holder, have)
}

// rule says in a line how a claim is decided.
func (c Claim) rule(d Decision) string {
	bound := number(c.Hypothesis.bound)
	var rule string
	switch c.Hypothesis.kind {
	case above:
		rule = "the interval lies above " + bound
	case below:
		rule = "the interval lies below " + bound
	case within:
		rule = "the 90% interval lies within ±" + bound
	case notAbove:
		rule = "the 90% interval lies below " + bound
	}
	if len(c.Parts) > 1 {
		rule += fmt.Sprintf(" in each of %d parts", len(c.Parts))
	}
	if !math.IsNaN(d.Smallest) {
		rule += ", and the 90% interval does not fall wholly short of " + number(d.Smallest)
	}
	return rule
}
