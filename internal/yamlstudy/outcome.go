package yamlstudy

import (
	"cmp"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

// An outcome is a number that is analysed: a measure or, where its options are unordered, the share of one.
type outcome struct {
	*experiment // with the turns of this measure
	measure     string
	option      string // "" unless the options are unordered
	kind        Answer
	scale       claims.Scale
}

func (e *experiment) outcome(measure, option string) outcome {
	own := *e
	own.factors = slices.Clone(e.factors)
	for i, f := range own.factors {
		if f.Name == turnFactor && e.hasTurns() {
			own.factors[i].levels = f.levels[:e.turnsOf(measure)]
		}
	}
	kind := e.answerOf(measure)
	return outcome{&own, measure, option, kind, scaleOf(kind, option)}
}

// shares is the scale of a share.
var shares = claims.Scale{Low: 0, High: 1}

func scaleOf(kind Answer, option string) claims.Scale {
	if option != "" {
		return shares
	}
	return kind.analysed()
}

func (e *experiment) outcomeOf(c Claim) outcome { return e.outcome(c.measureIn(e.Design), c.Option) }

// outcomes returns all that have a mean.
func (e *experiment) outcomes() (all []outcome) {
	for _, measure := range e.measures() {
		options := []string{""}
		if kind := e.answerOf(measure); kind.isUnordered() {
			options = kind.optionNames()
		}
		for _, option := range options {
			all = append(all, e.outcome(measure, option))
		}
	}
	return all
}

// in returns the answers to the measure, with the outcome as their value.
func (o outcome) in(set answers) answers {
	if o.namesMeasures() {
		set = set.Where(measureColumn+" = "+o.measure, func(a answer) bool { return a.Columns[measureColumn] == o.measure })
	}
	if o.option == "" {
		return set
	}
	position := o.position()
	return lineage.Convert(set, func(a *answer) answer {
		chosen := *a
		if !a.missing() {
			chosen.Value = o.shareOf(position, *a)
		}
		return chosen
	})
}

// position is the value that stands for the option in the table answers.
func (o outcome) position() int { return slices.Index(o.kind.optionNames(), o.option) }

// formula returns the user's, if it is about this outcome. It is about the first measure.
func (o outcome) formula(users string) string {
	if o.measure != o.measures()[0] {
		return ""
	}
	return users
}

const optionColumn = "option"

// outcomeMeaning says what the outcomeColumns hold.
const outcomeMeaning = "The measure that the row is about, or the option whose share it gives."

// outcomeColumns are the keys that tell the outcomes apart in a result. A study of one ordered answer has none.
func (e *experiment) outcomeColumns() (columns []string) {
	if e.namesMeasures() {
		columns = append(columns, measureColumn)
	}
	if slices.ContainsFunc(e.measures(), func(measure string) bool { return e.answerOf(measure).isUnordered() }) {
		columns = append(columns, optionColumn)
	}
	return columns
}

// newTable returns an empty result whose keys end in the outcomeColumns.
func (e *experiment) newTable(spec *result.Spec, caption, method string) *result.Table {
	return spec.WithKeys(e.outcomeColumns()...).New(caption, method)
}

// keys completes the keys of a row in such a table.
func (o outcome) keys(own ...any) []any {
	values := map[string]string{measureColumn: o.measure, optionColumn: cmp.Or(o.option, lineage.Pooled)}
	keys := slices.Clone(own)
	for _, column := range o.outcomeColumns() {
		keys = append(keys, values[column])
	}
	return keys
}

// rowsIn returns the outcome's part of such a table, which may be nil.
func (o outcome) rowsIn(t *result.Table) *result.Table {
	for i, key := range o.keys() {
		t = t.Where(o.outcomeColumns()[i], key.(string))
	}
	return t
}
