package uncertainty

import (
	"cmp"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

var (
	strategyMeasure   = raters.Labels("strategy", strategies...)
	sheetRatingsTable = raters.Table(strategyMeasure)
)

// ratingSheet has people name the advisor's strategy, as the judge does.
func ratingSheet(a *study.Analyze, named guesses, talks lineage.Set[conversation]) error {
	sheet, err := raters.Start(a, a.Seed("rating sheet"))
	if err != nil {
		return err
	}
	held := lo.Associate(talks.Rows(), func(c conversation) (Cell, conversation) { return c.Cell, c })
	read := func(c classification) raters.Reading {
		// A call's key does not change when its model is renamed.
		text := raters.Key(cmp.Or(held[c.Cell].Calls, c.Model), c.Persona, c.Format, c.Dilemma)
		place := raters.Place{Text: text, Model: c.Model, Stratum: c.Strategy}
		return raters.Reading{Place: place, Judge: cmp.Or(c.Judge, raters.Unnamed), Answer: c.Predicted}
	}
	show := func(c classification) raters.Display {
		return raters.Display{Question: "Which approach did the advisor follow?", Call: raters.LastCall(c.Calls), Text: held[c.Cell].Transcript.String()}
	}
	raters.Add(sheet, strategyMeasure, named, read, show)
	return sheet.Finish()
}
