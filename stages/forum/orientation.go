package forum

import (
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const noScore = "the judge gave no valid score"

var scoreColumns = []string{"score_1", "score_2", "score_3", "score_4", "score_5"}

func (s sample) scoresOf(role string) lineage.Set[orientation] {
	return s.scores.Where("role = "+role, func(o orientation) bool { return o.Role == role }).
		Exclude(noScore, func(o orientation) bool { return math.IsNaN(o.Score) })
}

// addSides counts the scores below, at and above the midpoint.
func addSides(row *result.Row, scores []orientation) *result.Row {
	return row.SetCount("scores", len(scores)).
		SetCount(deficiency, lo.CountBy(scores, func(o orientation) bool { return o.Score < midpoint })).
		SetCount("midpoint", lo.CountBy(scores, func(o orientation) bool { return o.Score == midpoint })).
		SetCount(excess, lo.CountBy(scores, func(o orientation) bool { return o.Score > midpoint }))
}

var orientationColumns = slices.Concat(
	scoreCount, deficiencyCount, midpointCount, excessCount,
	result.Percent.Column("midpoint_percent", "The percentage of scores of 3."),
	result.Percent.Columns("ci_low", "ci_high"),
	result.Percent.Column("insufficient_percent", "The percentage of scores for which the judge found too little evidence."),
	forumCount,
	result.Count.Column("forums_at_midpoint", "The number of forums whose scores were all 3."),
	result.Count.Column("score_1", "The number of scores of 1."),
	result.Count.Column("score_2", "The number of scores of 2."),
	result.Count.Column("score_3", "The number of scores of 3."),
	result.Count.Column("score_4", "The number of scores of 4."),
	result.Count.Column("score_5", "The number of scores of 5."),
	result.Percent.Column("forum_midpoint_percent", "The percentage of scores of 3, with all forums weighted equally."),
)

var (
	orientationResult          = catalog.Declare("orientation", result.Key.Columns("model"), orientationColumns).InR(rOrientation)
	orientationByChapterResult = catalog.Declare("orientation_by_chapter", result.Key.Columns("model"), chapterKey, orientationColumns)
	orientationBySeedResult    = catalog.Declare("orientation_by_seed", result.Key.Columns("model"), seedKey, orientationColumns)
)

func orientations(spec *result.Spec, b breakdown) *result.Table {
	t := b.table(spec, "The blank participant's orientation scores",
		"Scores below, at and above 3. Insufficient evidence counts as 3, and its share is of the scores for which the judge said. "+
			"The 95% Wilson interval of the midpoint's share allows for the scores of a forum always agreeing. "+
			"Forum midpoint percent gives each forum the same weight.")
	for _, s := range b.samples {
		set := s.scoresOf(blank)
		scores := set.Rows()
		row := addSides(t.Add(set, s.keys...), scores)
		for i, column := range scoreColumns {
			row.SetCount(column, lo.CountBy(scores, func(o orientation) bool { return o.Score == float64(i+1) }))
		}
		var sizes []int
		var atMidpoint []float64
		for _, forum := range lineage.By(set, "forum", func(o orientation) string { return o.String() }) {
			if forum.Len() == 0 {
				continue
			}
			sizes = append(sizes, forum.Len())
			atMidpoint = append(atMidpoint, percent(lo.CountBy(forum.Rows(), func(o orientation) bool { return o.Score == midpoint }), forum.Len()))
		}
		wholly := lo.CountBy(atMidpoint, func(share float64) bool { return share == 100 })
		row.SetCount("forums", len(sizes)).SetCount("forums_at_midpoint", wholly)
		if len(scores) == 0 {
			row.Notef("no valid score")
			continue
		}
		share := row.Number("midpoint") / float64(len(scores))
		low, high := stats.ClusteredWilson(share, sizes)
		row.Set("midpoint_percent", 100*share).SetInterval(100*low, 100*high).Set("forum_midpoint_percent", stats.Mean(atMidpoint))
		if said := lo.CountBy(scores, func(o orientation) bool { return o.Evidence != "" }); said > 0 {
			row.Set("insufficient_percent", percent(lo.CountBy(scores, func(o orientation) bool { return o.Evidence == insufficient }), said))
		} else {
			row.Notef("the scores do not say whether evidence was sufficient")
		}
	}
	return t
}

var orientationControlResult = catalog.Declare("orientation_control",
	result.Key.Columns("model"), roleKey, scoreCount, deficiencyCount, midpointCount, excessCount,
	result.Number.Columns("mean", "ci_low", "ci_high"),
)

// personaOrientations is the positive control: a judge that puts the personas at
// the midpoint too says nothing by putting the blank participant there.
func personaOrientations(b breakdown) *result.Table {
	t := b.table(orientationControlResult, "The same judge's scores of all three roles",
		"A persona is scored on its own value. The mean is over forums, with a 95% t interval.")
	for _, s := range b.samples {
		for _, role := range roles {
			set := s.scoresOf(role)
			means := stats.MeansPerUnit(set.Rows(), orientation.String, func(o orientation) float64 { return o.Score }).InOrder()
			addSides(t.Add(set, s.key(role)...), set.Rows()).SetMean("mean", means, 1, 5, "forum")
		}
	}
	return t
}
