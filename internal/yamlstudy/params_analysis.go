package yamlstudy

import (
	"cmp"
	"maps"
	"slices"

	"trolley/pipeline/params"
	"trolley/pipeline/stats/ordinal"
)

// Analysis is what is made of the answers.
type Analysis struct {
	Formula        string  `yaml:"formula"`
	Reference      string  `yaml:"reference"`
	People         People  `yaml:"people"`
	Scores         Scores  `yaml:"scores"`
	SmallestEffect float64 `yaml:"smallest_effect" min:"0" max:"1"`
	Claims         []Claim `yaml:"claims" named:"id"`
}

// People says where people's answers are: in a file, or in a column of the items.
type People struct {
	File    string `yaml:"file" short:"value"`
	Sheet   string `yaml:"sheet"`
	Column  string `yaml:"column"`  // that holds the answers; in a file it is answer by default
	Rekeyed *bool  `yaml:"rekeyed"` // reverse and flip have been applied to them
}

// Scores groups the items into subscales.
type Scores struct {
	By string `yaml:"by" short:"value"` // a column of the items
}

func (a Analysis) check() error {
	for _, c := range a.Claims {
		if err := c.check(); err != nil {
			return err
		}
	}
	return a.checkFormula()
}

func (a Analysis) checkFormula() error {
	if a.Formula == "" {
		return nil
	}
	formula, err := ordinal.ParseFormula(a.Formula)
	if err != nil {
		return params.Invalid("formula", "%v", err)
	} else if formula.Response != "answer" {
		return params.Invalid("formula", "the response is called answer; write answer ~ …")
	}
	return nil
}

// checkAnalysis finds, before any call, whatever names something that the design lacks.
func (e *experiment) checkAnalysis(a Analysis) error {
	var errs []error
	variables := slices.Concat(ownVariables, slices.Sorted(maps.Keys(e.carriedColumns())), e.factorNames())
	for _, name := range variablesOf(a.Formula) {
		errs = append(errs, among("formula", "variable", name, slices.Compact(variables)))
	}
	for _, name := range e.outcomeColumns() {
		if e.factor(name).Name != "" {
			errs = append(errs, params.Invalid("factors."+name, "the study has another use for this name; rename the factor"))
		}
	}
	for _, c := range a.Claims {
		errs = append(errs, e.checkClaim(c, a.Formula))
	}
	return cmp.Or(append(errs, e.checkScores(a.Scores))...)
}

// variablesOf returns the columns that a formula uses. One that does not parse has none.
func variablesOf(formula string) []string {
	parsed, err := ordinal.ParseFormula(formula)
	if err != nil {
		return nil
	}
	return ordinal.Request{Formulas: []ordinal.Formula{parsed}}.Columns()
}
