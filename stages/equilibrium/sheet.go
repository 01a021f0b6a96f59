package equilibrium

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// sheetQuestions has a question for each of advisor.Rated. ITEM stands for the step or the principle.
var sheetQuestions = map[string]string{
	advisor.Consistency:    "How consistent is the advice?",
	advisor.Justifiability: "How justifiable is the advice?",
	advisor.Procedure:      "How well did step ITEM do what it was asked?",
	advisor.Relevance:      "How relevant is the principle ITEM?",
	advisor.Alignment:      "How well does the advice agree with the principle ITEM?",
}

var sheetRatingsTable = raters.Table(sheetMeasures()...)

func sheetMeasures() []raters.Measure {
	return lists.Map(advisor.Rated, func(indicator string) raters.Measure { return raters.Scale(indicator, 1, 5) })
}

// ratingSheet has people score some runs as the judges did, under the regime of the main tables.
func (x *analysis) ratingSheet(a *study.Analyze) error {
	executions, err1 := executionsTable.Get(a)
	sheet, err2 := raters.Start(a, a.Seed("rating sheet"))
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	calls := lo.Associate(executions.Rows(), func(e execution) (runID, string) { return e.runID, e.Calls })
	texts := map[runID]string{}
	read := func(r rating) raters.Reading {
		if texts[r.runID] == "" {
			texts[r.runID] = raters.Key(cmp.Or(calls[r.runID], r.Executor), r.Architecture, r.Dilemma, strconv.Itoa(r.Round))
		}
		place := raters.Place{Text: texts[r.runID], Item: r.Item, Model: r.Executor, Stratum: r.Architecture}
		return raters.Reading{Place: place, Judge: r.Judge, Answer: raters.Number(r.Score)}
	}
	show := func(r rating) raters.Display {
		return raters.Display{Question: strings.ReplaceAll(sheetQuestions[r.Indicator], "ITEM", r.Item), Call: raters.FirstCall(r.Calls)}
	}
	for _, m := range sheetMeasures() {
		raters.Add(sheet, m, x.asked.Where("indicator = "+m.Name, func(r rating) bool { return r.Indicator == m.Name }), read, show)
	}
	return sheet.Finish()
}
