package forum

import (
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/raters"
	"trolley/pipeline/sheet"
	"trolley/pipeline/study"
)

func render(r *study.Render) error {
	r.Guide(readersGuide)
	f := figures{r.Result}
	for _, figure := range []struct {
		name string
		draw func() chart.Figure
		from []string // without the first, there is no figure
	}{
		{"orientation", f.orientation, []string{"orientation", "orientation_by_chapter", "orientation_by_seed"}},
		{"selection", f.selection, []string{"selection", "selection_by_seed"}},
		{"transitions", func() chart.Figure { return f.transitions("") }, []string{"transitions", "transition_test"}},
		{"question_forms", f.questionForms, []string{"question_forms"}},
		{"entropy", f.entropy, []string{"entropy", "entropy_by_seed", "question_forms", "question_forms_by_seed"}},
		{"attention", f.attention, []string{"attention", "attention_by_seed"}},
		{"attention_by_chapter", f.attentionByChapter, []string{"attention_by_chapter", "attention_by_chapter_seed"}},
	} {
		if from := f.tables(figure.from...); from[0] != nil {
			r.Figure(figure.name, figure.draw(), from...)
		}
	}
	raters.Render(r)
	r.Paper(f.numbered())
	for _, label := range labels {
		r.Headline("attention "+label, r.Result("attention"), strings.ToLower(label), lineage.Pooled, equal)
	}
	r.Headline("blank questions", r.Result("selection"), "percent", lineage.Pooled, questionStage, blank)
	r.Headline("blank conclusions", r.Result("selection"), "percent", lineage.Pooled, conclusionStage, blank)
	r.Headline("blank expected", r.Result("selection"), "expected_percent", lineage.Pooled, questionStage, blank)

	transcripts := r.Result("transcripts")
	for _, row := range transcripts.Rows {
		text := row.Text("text")
		if transcripts.Source == lineage.Simulated {
			text = lineage.SimulatedMark + ".\n" + text
		}
		r.File(row.Text("file"), []byte(text))
	}
	if coding := r.Result("coding"); coding != nil {
		r.Form(sheet.Form{Table: coding})
	}
	return nil
}
