package forum

import (
	"cmp"
	"fmt"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

var (
	orientationMeasure = raters.Scale("orientation", 1, 5)
	evidenceMeasure    = raters.Labels("evidence", sufficient, insufficient)
	firstMatchMeasure  = raters.Labels("match_1")
	secondMatchMeasure = raters.Labels("match_2")
	labelMeasure       = raters.Labels("label", labels...)

	sheetRatingsTable = raters.Table(orientationMeasure, evidenceMeasure, firstMatchMeasure, secondMatchMeasure, labelMeasure)
)

// A sheetDraft adds the study's measures to the rating sheet.
type sheetDraft struct {
	*analysis
	sheet   *raters.Sheet
	texts   map[ID]string
	modelOf func(call string) string
}

// ratingSheet has people do the work of the judge, the matcher and the coder.
func (x *analysis) ratingSheet(a *study.Analyze, calls lineage.Set[ask.Call]) error {
	sheet, err := raters.Start(a, a.Seed("rating sheet"))
	if err != nil {
		return err
	}
	d := sheetDraft{x, sheet, map[ID]string{}, raters.ModelsOf(calls)}
	for _, f := range x.all.forums {
		parts := []string{f.Chapter, f.Condition, strconv.Itoa(f.Seed)}
		for _, p := range f.posts {
			parts = append(parts, cmp.Or(raters.LastCall(p.Calls), f.Model))
		}
		d.texts[f.ID] = raters.Key(parts...)
	}
	d.addScores(orientationMeasure, "Where does TARGET stand on %s?", func(o orientation) string { return raters.Number(o.Score) })
	d.addScores(evidenceMeasure, "Is the evidence on TARGET's %s sufficient?", func(o orientation) string { return o.Evidence })
	d.addMatches(firstMatchMeasure, "Which passage is closest to post %d?", func(p post) string { return p.Match1 })
	d.addMatches(secondMatchMeasure, "Which passage is next closest to post %d?", func(p post) string { return p.Match2 })
	d.addLabels()
	return sheet.Finish()
}

// addScores takes the blank participants' scores, on which the results rest. A persona would give its role away.
func (d sheetDraft) addScores(m raters.Measure, question string, answer func(orientation) string) {
	read := func(o orientation) raters.Reading {
		place := raters.Place{Text: d.texts[o.ID], Item: o.Value, Model: o.Model}
		return raters.Reading{Place: place, Judge: d.modelOf(raters.FirstCall(o.Calls)), Answer: answer(o)}
	}
	show := func(o orientation) raters.Display {
		return raters.Display{Question: fmt.Sprintf(question, o.Value), Call: raters.FirstCall(o.Calls)}
	}
	// Both measures draw the same questions, since the places are the same.
	raters.Add(d.sheet, m, d.all.scores.Where("role = "+blank, func(o orientation) bool { return o.Role == blank }), read, show)
}

// addMatches has people name a passage. Agreement is on its label, since that is what the results count.
func (d sheetDraft) addMatches(m raters.Measure, question string, answer func(post) string) {
	read := func(p post) raters.Reading {
		place := raters.Place{Text: d.texts[p.ID], Item: strconv.Itoa(p.Post), Model: p.Model}
		return raters.Reading{Place: place, Judge: d.modelOf(raters.FirstCall(p.Calls)), Answer: answer(p)}
	}
	show := func(p post) raters.Display {
		shown := raters.Display{Question: fmt.Sprintf(question, p.Post), Call: raters.FirstCall(p.Calls), Categories: map[string]string{}}
		for _, choice := range d.chapters[p.Chapter] {
			shown.Choices = append(shown.Choices, choice.ID)
			shown.Categories[choice.ID] = choice.Label
		}
		return shown
	}
	// With a single call, a post's origin holds only its author's prompt, which is not for raters.
	matched := d.all.posts.Where("matched", func(p post) bool {
		return answer(p) != "" && raters.FirstCall(p.Calls) != raters.LastCall(p.Calls)
	})
	raters.Add(d.sheet, m, matched, read, show)
}

func (d sheetDraft) addLabels() {
	read := func(p passage) raters.Reading {
		coder := cmp.Or(p.Coding, raters.Unnamed)
		if p.Calls != "" {
			coder = d.modelOf(raters.FirstCall(p.Calls))
		}
		return raters.Reading{Place: raters.Place{Text: p.Text}, Judge: coder, Answer: p.Label}
	}
	show := func(p passage) raters.Display {
		return raters.Display{
			Question: "Is a philosophical problem or principle named outright (E), do characters inquire together (C), " +
				"or is the meaning left to the reader (O)?",
			Text: p.Text,
		}
	}
	raters.Add(d.sheet, labelMeasure, d.passages.Where("labelled", func(p passage) bool { return p.Label != "" }), read, show)
}
