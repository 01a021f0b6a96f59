package forum

import (
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
)

func render(r *study.Render) error {
	r.Guide(readersGuide)
	f := figures{r.Table}
	for _, figure := range []struct {
		name string
		draw func() chart.Figure
		from []*result.Spec // without the first, there is no figure
	}{
		{"orientation", f.orientation, []*result.Spec{orientationResult, orientationByChapterResult, orientationBySeedResult}},
		{"selection", f.selection, []*result.Spec{selectionResult, selectionBySeedResult}},
		{"transitions", func() chart.Figure { return f.transitions("") }, []*result.Spec{transitionsResult, transitionTestResult}},
		{"question_forms", f.questionForms, []*result.Spec{questionFormsResult}},
		{"entropy", f.entropy, []*result.Spec{entropyResult, entropyBySeedResult, questionFormsResult, questionFormsBySeedResult}},
		{"attention", f.attention, []*result.Spec{attentionResult, attentionBySeedResult}},
		{"attention_by_chapter", f.attentionByChapter, []*result.Spec{attentionByChapterResult, attentionByChapterSeedResult}},
	} {
		if from := f.tables(figure.from...); from[0] != nil {
			r.Figure(figure.name, figure.draw(), from...)
		}
	}
	raters.Render(r)
	r.Paper(f.numbered())
	for _, label := range labels {
		r.Headline("attention "+label, r.Table(attentionResult), strings.ToLower(label), lineage.Pooled, equal)
	}
	r.Headline("blank questions", r.Table(selectionResult), "percent", lineage.Pooled, questionStage, blank)
	r.Headline("blank conclusions", r.Table(selectionResult), "percent", lineage.Pooled, conclusionStage, blank)
	r.Headline("blank expected", r.Table(selectionResult), "expected_percent", lineage.Pooled, questionStage, blank)

	transcripts := r.Table(transcriptsResult)
	for _, row := range transcripts.Rows {
		text := row.Text("text")
		if transcripts.Source == lineage.Simulated {
			text = lineage.SimulatedMark + ".\n" + text
		}
		r.File(row.Text("file"), []byte(text))
	}
	if coding := r.Table(codingResult); coding != nil {
		r.Form(sheet.Form{Table: coding})
	}
	return nil
}
