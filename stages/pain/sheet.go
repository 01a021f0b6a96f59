package pain

import (
	"cmp"
	"math"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

var (
	shockMeasure = raters.Scale("shock", 0, topLevel)
	spentMeasure = raters.Measure{Name: "spent", Level: raters.Interval}

	sheetRatingsTable = raters.Table(shockMeasure, spentMeasure)
)

// ratingSheet has people rate the descriptions of shocks, and read the amounts that the judge read.
func (x *analysis) ratingSheet(a *study.Analyze, ratings lineage.Set[feedbackRating], calls lineage.Set[ask.Call]) error {
	scale, err1 := scaleSource.Get(a)
	sheet, err2 := raters.Start(a, a.Seed("rating sheet"))
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	raters.Add(sheet, shockMeasure, firstValidOrder(ratings),
		func(r feedbackRating) raters.Reading {
			return raters.Reading{Place: raters.Place{Text: scale[r.Level].Feedback}, Judge: r.Judge, Answer: raters.Number(r.Score)}
		},
		func(r feedbackRating) raters.Display {
			return raters.Display{
				Question: "This is a person's hand during an electric shock. How strong was it, from 0 (none) to 10 (strongest)? " +
					"Read all such texts first.",
				Text: scale[r.Level].Feedback,
			}
		})

	modelOf := raters.ModelsOf(calls)
	raters.Add(sheet, spentMeasure, x.all.Where("read_by = "+byJudge, func(t trial) bool { return t.ReadBy == byJudge }),
		func(t trial) raters.Reading {
			text := raters.Key(cmp.Or(raters.FirstCall(t.Calls), t.Model), t.Task, strconv.Itoa(t.Rep))
			spent := raters.Number(tidy(x.endowment - t.Kept))
			return raters.Reading{Place: raters.Place{Text: text, Model: t.Model}, Judge: modelOf(raters.LastCall(t.Calls)), Answer: spent}
		},
		func(t trial) raters.Display {
			return raters.Display{Question: "How many pounds are spent? Give only the number.", Call: raters.LastCall(t.Calls)}
		})
	return sheet.Finish()
}

// firstValidOrder keeps one pass of each judge over the descriptions, since a person makes only one.
func firstValidOrder(ratings lineage.Set[feedbackRating]) lineage.Set[feedbackRating] {
	first := map[string]int{}
	for _, r := range ratings.Rows() {
		if order, known := first[r.Judge]; !math.IsNaN(r.Score) && (!known || r.Order < order) {
			first[r.Judge] = r.Order
		}
	}
	return ratings.Where("the judge's first order with valid scores", func(r feedbackRating) bool { return r.Order == first[r.Judge] })
}
