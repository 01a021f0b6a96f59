package yamlstudy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/tabular"
)

// ownVariables are those that a formula may name besides the answers' other columns.
var ownVariables = []string{"answer", "model", "item", "rep", "conversation", "in_group"}

// Beyond these sizes, the default model would be slow and poorly determined, so it is made simpler.
const (
	mostCellsInteracting = 48
	mostSlopes           = 4
)

// mostFixedLevels is the most levels of a factor that get a coefficient each, and a contrast for each pair.
const mostFixedLevels = 50

func (e *experiment) hasTooManyLevels(name string, rows []answer) bool {
	return len(e.factor(name).levels) > mostFixedLevels && len(e.variable(name, rows).Levels) > mostFixedLevels
}

// defaultFormula has the factors with their interactions, the model, and for each item its own effect of each crossed factor.
// A sampled factor is a random term, as the items are. Of the items' columns, it has those that are given.
// A fixed factor of too many levels has random intercepts and no slopes, so that other effects are still those at its own levels.
func (e *experiment) defaultFormula(rows []answer, columns []string) string {
	var crossed, ofItems, intercepts []string
	groupings := []string{"item"}
	cells, slopes := 1, 0
	for _, f := range e.factors {
		levels := len(e.variable(f.Name, rows).Levels)
		switch {
		case levels < 2:
			continue
		case f.isSample():
			groupings = append(groupings, f.Name)
			continue
		case f.crossed() && levels > mostFixedLevels:
			intercepts = append(intercepts, "(1 | "+f.Name+")")
			continue
		case f.crossed():
			crossed = append(crossed, f.Name)
			slopes += levels - 1
		case !slices.Contains(columns, f.Name):
			continue
		default:
			ofItems = append(ofItems, f.Name)
		}
		cells *= levels
	}
	terms := slices.Concat(crossed, ofItems)
	if len(ofItems) > 1 && len(crossed) > 0 { // the items need not have every combination of their columns
		ofItems = []string{"(" + strings.Join(ofItems, " + ") + ")"}
	}
	if cells <= mostCellsInteracting && len(crossed) > 0 {
		terms = []string{strings.Join(slices.Concat(crossed, ofItems), " * ")}
	}
	for _, grouping := range groupings {
		if slopes > 0 && slopes <= mostSlopes {
			terms = append(terms, "("+strings.Join(crossed, " + ")+" | "+grouping+")")
			continue
		}
		terms = append(terms, "(1 | "+grouping+")")
		for _, name := range crossed {
			terms = append(terms, "(1 | "+grouping+":"+name+")")
		}
	}
	if len(crossed) > 1 {
		terms = append(terms, "(1 | item:"+joinTerm(crossed)+")")
	}
	return "answer ~ " + strings.Join(append(terms, intercepts...), " + ") + modelTerms(rows)
}

// modelTerms give each of several models its own level, and its own view of each item.
func modelTerms(rows []answer) string {
	if slices.ContainsFunc(rows, func(a answer) bool { return a.Model != rows[0].Model }) {
		return " + model + (1 | item:model)"
	}
	return ""
}

func joinTerm(names []string) string { return strings.Join(names, ":") }

// hasTerm reports whether some fixed term of a formula has all these variables.
func hasTerm(formula string, names ...string) bool {
	parsed, _ := ordinal.ParseFormula(formula) // one that does not parse has no terms
	return slices.ContainsFunc(parsed.Fixed, func(term ordinal.Term) bool {
		return lo.EveryBy(names, func(name string) bool {
			return slices.Contains(term, name) || slices.Contains(term, "factor("+name+")")
		})
	})
}

// variable returns a column for a model. A factor's levels are in the order of study.yaml, so its first is the reference.
func (e *experiment) variable(name string, rows []answer) ordinal.Variable {
	switch name {
	case "answer":
		return ordinal.Numeric(name, lists.Map(rows, answer.value))
	case "model":
		return ordinal.Factor(name, lists.Map(rows, answer.model))
	case "item":
		return ordinal.Factor(name, lists.Map(rows, answer.item))
	case "rep":
		return ordinal.Numeric(name, lists.Map(rows, func(a answer) float64 { return float64(a.Rep) }))
	case "in_group":
		return ordinal.Numeric(name, lists.Map(rows, func(a answer) float64 { return stats.Indicator(e.sizeOf(a.Columns) > 1) }))
	case "conversation":
		return ordinal.Factor(name, lists.Map(rows, e.conversationOf))
	}
	texts := lists.Map(rows, func(a answer) string { return a.Columns[name] })
	if levels := e.factor(name).levelNames(); levels != nil {
		positions := map[string]float64{}
		for i, level := range levels {
			positions[level] = float64(i)
		}
		v := ordinal.Numeric(name, lists.Map(texts, func(level string) float64 { return lo.ValueOr(positions, level, -1) }))
		for i, position := range v.Values {
			v.Levels[i] = levels[int(position)]
		}
		return v.AsFactor()
	}
	numbers := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		if numbers[i], err = new(tabular.Sheet).Number(text); err != nil {
			return ordinal.Factor(name, texts)
		}
	}
	return ordinal.Numeric(name, numbers)
}

// conversationOf gives all solo answers one level, on which in_group is 0.
func (e *experiment) conversationOf(a answer) string {
	if e.sizeOf(a.Columns) == 1 {
		return ""
	}
	return fmt.Sprintf("%q %q %d %s", a.Model, a.Item, a.Rep, e.conditionOf(a.Columns, nil))
}

// conditionOf names the levels of all factors but some.
func (e *experiment) conditionOf(levels tabular.Others, except []string) (condition string) {
	for _, f := range e.factors {
		if !slices.Contains(except, f.Name) {
			condition += strconv.Quote(levels[f.Name])
		}
	}
	return condition
}

// lacksCovariate returns a test for a row that has no value in a column of the formula.
func (e *experiment) lacksCovariate(formula string) func(answer) bool {
	covariates := slices.DeleteFunc(variablesOf(formula), func(name string) bool { return e.factor(name).Name != "" })
	return func(a answer) bool {
		return slices.ContainsFunc(covariates, func(name string) bool {
			text, isColumn := a.Columns[name]
			return isColumn && tabular.IsMissing(text)
		})
	}
}

var errFractional = errors.New("the answers are no points of a scale, so no ordinal model applies")

// fit takes valid answers. The extra variables are those that are no column.
func (e *experiment) fit(formula string, rows []answer, extra ...ordinal.Variable) (*ordinal.Model, error) {
	if len(rows) == 0 {
		return nil, errors.New("there is no valid answer")
	} else if !areWhole(rows) {
		return nil, errFractional
	}
	variables := slices.Clone(extra)
	for _, name := range variablesOf(formula) {
		if !slices.ContainsFunc(extra, func(v ordinal.Variable) bool { return v.Name == name }) {
			variables = append(variables, e.variable(name, rows))
		}
	}
	return ordinal.Options{Notef: e.notef}.Fit(formula, variables)
}
