package yamlstudy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// statement puts the claim into words, unless the user did.
func (c Claim) statement(d Design) string {
	answers, verb := "answers", "are"
	measure := c.measureIn(d)
	if options := d.answerOf(measure).Options; c.Option != "" {
		answers, verb = "the share of "+c.Option, "is"
	} else if len(options) == 2 {
		answers, verb = "the share of "+options[1], "is"
	} else if columns := d.answerOf(measure).Choice; len(columns) == 2 && !c.comparesConditions() {
		answers, verb = "the share that chose "+columns[1], "is"
	}
	if measure != defaultMeasure {
		answers += " on " + measure
	}
	ofAnswers := words.Either(answers == "answers", "", " for "+answers)

	relation, beyond := words.Either(c.Below == nil, "higher", "lower"), fmt.Sprint(words.Either(c.Below == nil, "above ", "below "), c.bound())
	if c.Margin != nil {
		relation, beyond = "no different", "no different from 0"
	} else if c.bound() != 0 {
		relation = fmt.Sprintf("such that the difference is %s", beyond)
	}
	effect := fmt.Sprintf("The effect of %s (%s − %s)%s", c.Factor, c.B, c.A, ofAnswers)
	if c.Slope != "" {
		effect = "The slope over " + c.Slope + ofAnswers
	}

	var text string
	switch {
	case c.isOfLevel():
		text = fmt.Sprintf("%s %s %s", words.Capital(answers), verb, beyond)
	case c.By != (Pair{}) && c.bound() != 0:
		text = fmt.Sprintf("%s, at %s %s − %s, is %s", effect, c.By.Factor, c.By.B, c.By.A, beyond)
	case c.By != (Pair{}):
		text = fmt.Sprintf("%s is %s %s", effect, relation, c.By.sides())
	case c.Slope != "" || c.bound() != 0:
		text = effect + " is " + beyond
	default:
		text = fmt.Sprintf("%s %s %s %s", words.Capital(answers), verb, relation, c.sides())
	}
	return cmp.Or(c.Statement, text+strings.Join(lists.Map(c.Where, Restriction.clause), ""))
}

// sides completes "higher …".
func (p Pair) sides() string {
	if p.Factor != modelFactor {
		return fmt.Sprintf("with %s %s than with %s", p.Factor, p.B, p.A)
	}
	named := func(level string) string { return words.Either(level == allModels, "the models", level) }
	return fmt.Sprintf("in %s than in %s", named(p.B), named(p.A))
}

func (r Restriction) clause() string {
	return fmt.Sprintf(", where %s is %s", r.Factor, strings.Join(r.levels(), " or "))
}

// quantity says what the claim estimates, whatever words the user gave it.
func (c Claim) quantity(o outcome) string {
	text := fmt.Sprintf("%s %s − %s", c.Factor, c.B, c.A)
	if c.Slope != "" {
		text = "the slope over " + c.Slope
	} else if c.isOfLevel() {
		text = "the mean"
	}
	if c.By != (Pair{}) {
		text += fmt.Sprintf(", at %s %s − %s", c.By.Factor, c.By.B, c.By.A)
	}
	text += strings.Join(slices.Sorted(slices.Values(lists.Map(c.Where, Restriction.clause))), "")
	if o.measure != defaultMeasure {
		text += ", of " + o.measure
	}
	if chosen := o.chosen(); chosen != "" {
		return text + ", in the share that chose " + chosen
	}
	return text + fmt.Sprintf(", on a scale from %v to %v", o.scale.Low, o.scale.High)
}

// chosen returns the option whose share the outcome is, or "" if it is no share.
func (o outcome) chosen() string {
	if options := o.kind.optionNames(); len(options) == 2 {
		return options[1]
	}
	return o.option
}

// unit is that of the claim's quantity.
func (c Claim) unit(kind Answer) string {
	if c.Slope != "" {
		return kind.unit() + " per " + c.Slope
	}
	return kind.unit()
}
