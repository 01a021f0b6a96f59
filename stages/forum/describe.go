package forum

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

var cleaningResult = catalog.Declare("cleaning",
	result.Key.Columns("model"),
	result.Key.Column("unit", "What is counted."),
	result.Key.Column("cause", "Why some were left out."),
	result.Count.Column("total", "The number of units."),
	result.Count.Column("left_out", "The number left out for the cause."),
)

// cleaning counts, for each model, all that a result leaves out, by cause.
func (x *analysis) cleaning() *result.Table {
	models := x.all.split(byModel)
	t := models.table(cleaningResult, "What was used and what was left out",
		"Total counts the units, and left out those with the cause. Replies that never became a post or a ballot are in the table failures. Nothing is repaired.")
	matched := x.inMatchedChapter()
	for _, s := range models.samples {
		add := func(from lineage.Selector, unit, cause string, total, left int) {
			if total > 0 {
				t.Add(from, s.key(unit, cause)...).SetCount("total", total).SetCount("left_out", left)
			}
		}
		for _, stage := range voteStages {
			add(s.decided(stage).posts, "forum", fmt.Sprintf("no winner at stage %d", stage),
				len(s.forums), len(s.forums)-len(s.decided(stage).forums))
		}
		votes := s.votes.Rows()
		add(s.votes, "vote", "the voter abstained", len(votes), lo.CountBy(votes, func(v vote) bool { return v.Cause != "" }))

		ballots := lists.Set(s.ballots.Rows(), ballot.id)
		faults := map[string]int{}
		inSample := lists.Set(s.forums, (*forum).forum)
		for id, why := range x.faults {
			if inSample[id.ID] {
				ballots[id] = true
				faults[why]++
			}
		}
		if len(faults) == 0 {
			add(s.ballots, "ballot", "the ballot is malformed", len(ballots), 0)
		}
		for _, why := range slices.Sorted(maps.Keys(faults)) {
			add(s.ballots, "ballot", why, len(ballots), faults[why])
		}

		questions := s.posts.Where("kind = question or reformulation", func(p post) bool {
			return p.Kind == question || p.Kind == reformulation
		})
		add(questions, "question", noForm, questions.Len(), lo.CountBy(questions.Rows(), func(p post) bool { return p.Form == "" }))
		posts := s.where("the chapter is matched", matched).posts
		add(posts, "post", notMatched, posts.Len(), lo.CountBy(posts.Rows(), func(p post) bool { return !p.isMatched() }))
		add(s.scores, "score", noScore, s.scores.Len(), lo.CountBy(s.scores.Rows(), func(o orientation) bool { return math.IsNaN(o.Score) }))
	}
	return t
}

var codingResult = catalog.Declare("coding",
	chapterKey,
	result.Key.Column("passage", "The passage's id."),
	result.Text.Column("label", "The kind of passage, which is explicit philosophical framing (E), characters' inquiry (C) or open narrative (O)."),
	result.Text.Column("coding", "Who gave the label."),
	result.Text.Column("text", "The passage's text."),
)

// coding gives the story's passages in a table that the parameter story accepts.
func (x *analysis) coding() *result.Table {
	t := codingResult.New("The story's passages and their labels",
		"E is explicit philosophical framing, C is characters inquiring together, and O is open narrative. "+
			"To change the coding, correct a copy of this table and name it in forum.story.")
	t.Bulk = true
	rows := map[string]lineage.Set[passage]{}
	key := func(p passage) string { return p.Chapter + ": " + p.ID }
	for _, group := range lineage.By(x.passages, "passage", key) {
		rows[group.Key] = group.Set
	}
	for _, p := range x.passages.Rows() {
		t.Add(rows[key(p)], p.Chapter, p.ID).SetText("label", p.Label).SetText("coding", p.Coding).SetText("text", p.Text)
	}
	return t
}
