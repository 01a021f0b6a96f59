package deliberation

import (
	"cmp"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

// An emotionScore is the probability that a classifier gives one label for an argument.
type emotionScore struct {
	Call   string  `col:"call,key" means:"The journal key of the call that gave the argument."`
	Scheme string  `col:"scheme,key,oneof=ekman|go-emotions" means:"The list of emotions, Ekman's or that of GoEmotions."`
	Label  string  `col:"label,key" means:"The emotion."`
	Score  float64 `col:"score,min=0,max=1" means:"The probability, from 0 to 1."`
	lineage.Origin
}

var emotionScoresTable = study.Table[emotionScore]{Name: "emotion_scores", Annotation: true}.
	In(catalog, "The classifiers' probability of each emotion in each argument.")

func analyzeEmotionScores(a *study.Analyze, all, final arguments) error {
	scores, err := emotionScoresTable.Get(a)
	if scores.Len() > 0 {
		warnUnmatched(a, scores, func(s emotionScore) string { return s.Call }, all)
		a.Add(emotionDistributions(final, scores))
	}
	return err
}

var emotionDistributionsResult = catalog.Declare("emotion_distributions",
	schemeKey, labelKey, conditionKey,
	paper.BoxColumns("The number of arguments."),
)

func emotionDistributions(final arguments, scores lineage.Set[emotionScore]) *result.Table {
	t := emotionDistributionsResult.New("The classifiers' scores of each emotion in the final arguments", paper.BoxMethod)
	t.Bulk = true
	for _, condition := range lineage.InOrder(final, "condition", []string{solo, group}, argument.condition) {
		calls := callsOf(condition.Set)
		ofThese := scores.Where("call is one of those arguments", func(s emotionScore) bool { return calls[s.Call] })
		for _, scheme := range lineage.By(ofThese, "scheme", func(s emotionScore) string { return s.Scheme }) {
			for _, emotion := range lineage.By(scheme.Set, "label", func(s emotionScore) string { return s.Label }) {
				row := t.Add(emotion, scheme.Key, emotion.Key, condition.Key).Also(condition)
				paper.SetBox(row, lineage.Values(emotion.Set, func(s emotionScore) float64 { return s.Score }))
			}
		}
	}
	return t
}

// mostEmotions is how many of GoEmotions' 28 labels a figure shows.
const mostEmotions = 9

// leadingLabels returns a table's labels with the greatest totals of a mean, greatest first.
func leadingLabels(t *result.Table, mean string) []string {
	labels, total := t.Levels("label"), map[string]float64{}
	for _, row := range t.Rows {
		if n := row.Number("n"); n > 0 {
			total[row.Text("label")] += n * row.Number(mean)
		}
	}
	slices.SortStableFunc(labels, func(a, b string) int { return cmp.Compare(total[b], total[a]) })
	return labels[:min(len(labels), mostEmotions)]
}

func emotionScoresFigure(t *result.Table) chart.Figure {
	conditions := t.Levels("condition")
	f := chart.Figure{Title: "The classifiers' scores of emotions in the final arguments", Legend: lists.Map(conditions, label),
		Note: "At most nine labels of a scheme, those with the highest mean. " + paper.BoxNote}
	for _, scheme := range t.Levels("scheme") {
		emotions := leadingLabels(t.Where("scheme", scheme), "mean")
		panel := chart.Boxes{Title: label(scheme), Rows: lists.Map(emotions, label), X: chart.Axis{Label: "Score", Max: 1}}
		for _, emotion := range emotions {
			for _, condition := range conditions {
				paper.AddBox(&panel, t.Find(scheme, emotion, condition))
			}
		}
		f.Panels = append(f.Panels, panel)
	}
	return f
}
