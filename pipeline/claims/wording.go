package claims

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

// amount writes a number with its unit. One that is no plural, such as AUROC, stands in brackets.
func amount(x float64, unit string) string {
	switch {
	case unit == "":
		return number(x)
	case strings.HasSuffix(unit, "s"), unit == "percent":
		return number(x) + " " + unit
	}
	return number(x) + " (" + unit + ")"
}

// published writes a bound in the unit of the published value, which it names if that is not the claim's own.
func (d Definition) published(bound float64) string {
	return amount(bound, words.Either(d.InLogOdds, LogOdds, ""))
}

// interval is a clause that gives the decision's interval.
func (d Decision) interval(unit string) string {
	if !isFinite(d.Low + d.High) {
		return "there is no interval"
	}
	return fmt.Sprintf("the %s%% interval is %s to %s", number(100*d.Level), number(d.Low), amount(d.High, unit))
}

func lowerFirst(sentence string) string { return strings.ToLower(sentence[:1]) + sentence[1:] }

// mostNamed is how many models or items a sentence names.
const mostNamed = 10

func named(names []string) string {
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
	}
	return words.List(names)
}

// rule says in a line how a claim is decided.
func (c Case) rule(d Decision) string {
	bound := amount(c.Hypothesis.bound, c.decidingUnit())
	rule := map[kind]string{
		above:    "the interval lies above ",
		below:    "the interval lies below ",
		differs:  "the interval excludes ",
		within:   "the 90% interval lies within ±",
		notAbove: "the 90% interval lies below ",
	}[c.Hypothesis.kind] + bound
	if len(c.Parts) > 1 {
		rule += fmt.Sprintf(" in %s of %d parts", words.Either(c.AnyPart, "any", "each"), len(c.Parts))
	}
	if !math.IsNaN(d.Smallest) {
		rule += ", and the 90% interval does not fall wholly short of " + c.published(d.Smallest)
		rule += words.Either(c.InLogOdds, " in a sound fit", "")
	}
	if c.Stand.alpha() != Alpha {
		rule += "; each interval is widened to the level of the look at which the run stops"
	}
	return rule
}

// decidingUnit is that of the hypothesis.
func (d Definition) decidingUnit() string {
	return words.Either(d.Hypothesis.inLogOdds, LogOdds, d.Unit)
}
