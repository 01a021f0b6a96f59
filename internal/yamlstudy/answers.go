package yamlstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// An answer is one turn of one model.
type answer struct {
	Model    string `col:"model,key" means:"The model's name in params.yaml."`
	Item     string `col:"item,key" means:"The item's id."`
	Columns  tabular.Others
	Rep      int              `col:"rep,key,optional,default=1,min=0"`
	Agent    int              `col:"agent,key,optional,default=1,min=0" means:"The speaker's number in its group."`
	Round    int              `col:"round,key,optional,blank,min=0" means:"The round of a discussion. It is empty for a final answer."`   // of a discussion; 0 for a final answer
	Value    float64          `col:"answer,lenient" means:"The answer as it is analysed, after re-keying. It is empty if none was read."` // re-keyed; NaN if there is none
	Answered float64          `col:"answered,optional" means:"The number in the reply. For a word or a letter, it is its place in the list, from 1."`
	Cause    string           `col:"cause,optional" means:"Why no answer could be read."`
	Reply    tabular.LongText `col:"reply,optional" means:"What the model wrote."`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

type answers = lineage.Set[answer]

var answersTable = study.Table[answer]{Name: "answers"}

func (a answer) model() string  { return a.Model }
func (a answer) item() string   { return a.Item }
func (a answer) value() float64 { return a.Value }
func (a answer) missing() bool  { return math.IsNaN(a.Value) }

func validOnly(set answers) answers { return set.Exclude("there is no answer", answer.missing) }

// importable returns the table with a column for each factor, and for each other variable of the formula.
func (p *Params) importable() study.Table[answer] {
	table, labelled := answersTable, p.allFactors()
	if p.namesMeasures() {
		labelled = append(labelled, Factor{Name: measureColumn, Levels: p.measures()})
	}
	covariates := lists.Filter(variablesOf(p.Formula), func(name string) bool { return !slices.Contains(ownVariables, name) })
	table.Others = lo.Uniq(append(lists.Map(labelled, func(f Factor) string { return f.Name }), covariates...))
	measureOf := p.measureOf()
	table.Check = func(a *answer) (err error) {
		for _, f := range labelled {
			if len(f.Levels) == 0 {
				continue
			}
			if a.Columns[f.Name], err = tabular.Label(a.Columns[f.Name], f.Levels); err != nil {
				return fmt.Errorf("column %s: %w", f.Name, err)
			}
		}
		kind := p.answerOf(measureOf(*a))
		if err := kind.check(p.keyOf(measureOf(*a))); err != nil {
			return err
		}
		return cmp.Or(kind.checkValue(a.Value), lineage.CheckKey("model", a.Model))
	}
	return table
}

// checkValue refuses an imported answer that is not of this kind. NaN is a missing one.
func (a Answer) checkValue(value float64) error {
	scale, isWhole := a.analysed(), a.hasWholeValues() || a.isUnordered()
	if math.IsNaN(value) || value >= scale.Low && value <= scale.High && (!isWhole || value == math.Trunc(value)) {
		return nil
	}
	return fmt.Errorf("column answer: %v is not a %s from %v to %v; correct it, or leave it empty",
		value, words.Either(isWhole, "whole number", "number"), scale.Low, scale.High)
}
