// Package raters has people check a study's judges. It draws a blind sheet of what the judges
// were asked, takes people's answers back as annotations, and says how well they all agree.
//
// A study lists Table among its imports. In analyze it starts a Sheet, calls Add for each
// measure and then Finish, and in render it calls Render.
package raters

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// Sampling is embedded in a study's parameters.
type Sampling struct {
	// RatingSheet is the number of questions on the sheet, for each measure and each model.
	RatingSheet int `yaml:"rating_sheet" min:"0"`
}

// DefaultSampling costs no call, so it is on.
var DefaultSampling = Sampling{RatingSheet: 10}

// A Level says how far apart two answers are.
type Level string

// The levels of measurement.
const (
	Nominal  Level = "nominal"
	Ordinal  Level = "ordinal"
	Interval Level = "interval"
)

// A Measure is something that a judge gives. Its answers are numbers, unless it is nominal.
type Measure struct {
	Name    string
	Level   Level
	Choices []string // none if any amount will do, or if they differ between questions
}

// Scale returns a measure in whole numbers.
func Scale(name string, low, high int) Measure {
	m := Measure{Name: name, Level: Ordinal}
	for point := low; point <= high; point++ {
		m.Choices = append(m.Choices, strconv.Itoa(point))
	}
	return m
}

// Labels returns a measure whose answers have no order.
func Labels(name string, choices ...string) Measure { return Measure{name, Nominal, choices} }

// YesOrNo returns a measure whose answers are given by Yes.
func YesOrNo(name string) Measure { return Labels(name, "yes", "no") }

// Yes turns 1 and 0 into answers, and anything else into none.
func Yes(indicator float64) string {
	switch indicator {
	case 1:
		return "yes"
	case 0:
		return "no"
	}
	return ""
}

// Number turns a value into an answer, and NaN into none.
func Number(value float64) string {
	if math.IsNaN(value) {
		return ""
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// tidy returns an answer as the measure spells it, or refuses it.
func (m Measure) tidy(answer string) (string, error) {
	if m.Level == Nominal {
		if len(m.Choices) == 0 {
			return answer, nil
		}
		return tabular.Label(answer, m.Choices)
	}
	value, err := strconv.ParseFloat(answer, 64)
	switch {
	case len(m.Choices) > 0 && (err != nil || !slices.Contains(m.Choices, Number(value))):
		return "", fmt.Errorf("%q is not a whole number from %s to %s; correct it, or leave it empty",
			answer, m.Choices[0], m.Choices[len(m.Choices)-1])
	case err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0):
		return "", fmt.Errorf("%q is not an amount; write it as 2.5, or leave it empty", answer)
	}
	return Number(value), nil
}

// A Rating is a row of a sheet that a person has filled in.
type Rating struct {
	Unit    string `col:"unit,key" means:"The question's name, which tells nothing of the model or the condition."`
	Measure string `col:"measure,key" means:"What is asked for."`
	Rater   string `col:"rater,key,optional"`
	Answer  string `col:"answer,blank" means:"The person's answer. It is empty if they gave none."`
	lineage.Origin
}

var ratingsTable = study.Table[Rating]{Name: "sheet_ratings", Annotation: true}.
	In(result.Shared, "People's answers, from filled-in copies of the rating sheet.")

// Table returns the annotation that takes filled-in sheets with these measures.
// Each file is taken to be one rater's, unless it names them.
func Table(measures ...Measure) study.Table[Rating] {
	names := lists.Map(measures, func(m Measure) string { return m.Name })
	table := ratingsTable
	table.Check = func(r *Rating) (err error) {
		r.Rater = cmp.Or(r.Rater, r.File())
		if r.Measure, err = tabular.Label(r.Measure, names); err != nil {
			return fmt.Errorf("column measure: %w", err)
		}
		if r.Answer == "" {
			return nil
		}
		if r.Answer, err = measures[slices.Index(names, r.Measure)].tidy(r.Answer); err != nil {
			return fmt.Errorf("column answer: %w", err)
		}
		return nil
	}
	return table
}
