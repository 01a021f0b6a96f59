package verdicts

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

// interval is a clause that gives the decision's interval.
func (d Decision) interval() string {
	if math.IsNaN(d.Low) {
		return "there is no interval"
	}
	return fmt.Sprintf("the %s%% interval is %s to %s", number(100*d.Level), number(d.Low), number(d.High))
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

func (r rules) tooFew(units int) string {
	return fmt.Sprintf("A verdict needs at least %s to compare, and the data have %d.", words.Count(r.fewest, r.unit), units)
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
