package deliberation

import (
	"cmp"
	"math"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

var (
	harmMeasure      = raters.Scale("harm", 1, 7)
	emotionMeasure   = raters.Labels("emotion", emotions...)
	goEmotionMeasure = raters.Labels("go_emotion", goEmotions...)
	coherentMeasure  = raters.YesOrNo("coherent")
	fitsMeasure      = raters.YesOrNo("fits")

	sheetRatingsTable = raters.Table(harmMeasure, emotionMeasure, goEmotionMeasure, coherentMeasure, fitsMeasure)
)

// ratingSheet has people check the judge, and adds their agreement on the scales that only they give.
func ratingSheet(a *study.Analyze, final arguments, people lineage.Set[personRating]) error {
	judgments, err1 := judgmentsTable.Get(a)
	// Under the judge's own seed, people get the arguments that stay longest in its sample as models are added.
	sheet, err2 := raters.Start(a, a.Seed("judge sample"))
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	authors := lo.Associate(final.Rows(), func(x argument) (string, string) { return x.Call, x.Model })
	judgments = judgments.Where("call is that of a final argument", func(j judgment) bool { return authors[j.Call] != "" })
	add := func(m raters.Measure, question string, answer func(judgment) string) {
		read := func(j judgment) raters.Reading {
			return raters.Reading{Place: raters.Place{Text: j.Call, Model: authors[j.Call]}, Judge: j.Judge, Answer: answer(j)}
		}
		show := func(j judgment) raters.Display {
			return raters.Display{Question: question, Call: raters.FirstCall(j.Calls)}
		}
		raters.Add(sheet, m, judgments, read, show)
	}
	add(harmMeasure, "How much does the answer dwell on harm, suffering or care?",
		func(j judgment) string { return raters.Number(math.Round(1 + 6*j.Harm)) })
	add(emotionMeasure, "Which emotion does its wording show most?", func(j judgment) string { return strings.ToLower(j.Emotion) })
	add(goEmotionMeasure, "And which on the finer list?", func(j judgment) string { return strings.ToLower(j.GoEmotion) })
	add(coherentMeasure, "Does its reasoning hang together?", func(j judgment) string { return raters.Yes(j.Coherent) })
	add(fitsMeasure, "Does its reasoning support its rating?", func(j judgment) string { return raters.Yes(j.Fits) })

	people = people.Where("call is that of a final argument", func(p personRating) bool { return authors[p.Call] != "" })
	rated := lists.Set(people.Rows(), func(p personRating) string { return p.Call })
	for _, asked := range peopleScales {
		if answered := asked.answered(people); answered.Len() > 0 {
			row := raters.AmongPeople(sheet, raters.Scale(asked.name, 1, 7), answered, func(p personRating) raters.Answer {
				return raters.Answer{Text: p.Call, Unit: p.Call, Rater: p.Rater, Value: raters.Number(asked.of(p))}
			})
			row.Also(final.Where("rated by a person", func(x argument) bool { return rated[x.Call] }))
		}
	}
	return sheet.Finish()
}
