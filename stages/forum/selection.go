package forum

import (
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

var selectionColumns = slices.Concat(
	stageKey, roleKey, forumCount,
	result.Count.Column("wins", "The number of votes that the role won."),
	result.Percent.Column("percent", "That number in percent of the forums with a winner."),
	result.Percent.Columns("ci_low", "ci_high"),
	result.Percent.Column("expected_percent", "The role's mean share of the candidates."),
	result.Percent.Column("borda_percent", "The role's mean share of the Borda points."),
	result.Percent.Column("rank_percentile", "The mean place of the role's candidates, from 0 (first) to 100 (last)."),
	result.Count.Column("ties", "The number of votes whose top was tied."),
	result.Count.Column("tied_wins", "The number of those that the role took."),
	result.Number.Column("borda_scaled", "The mean of a candidate's points over the winner's."),
)

var (
	selectionResult       = catalog.Declare("selection", result.Key.Columns("model"), selectionColumns).InR(rSelection)
	selectionUntiedResult = catalog.Declare("selection_untied", result.Key.Columns("model"), selectionColumns)
	selectionByModeResult = catalog.Declare("selection_by_mode", result.Key.Columns("model"), modeKey, selectionColumns)
	selectionBySeedResult = catalog.Declare("selection_by_seed", result.Key.Columns("model"), seedKey, selectionColumns)
)

func selection(spec *result.Spec, b breakdown) *result.Table {
	t := b.table(spec, "Whose questions (stage 2) and conclusions (stage 3) won",
		"Percent is of the forums with a winner, with a 95% Wilson interval. Expected is the mean over forums of the role's share of candidates, "+
			"and Borda its mean share of the points. Rank percentile runs from 0, first, to 100, last. Ties counts the votes whose top was tied, and tied wins those that the role took. "+
			"Borda scaled is a candidate's points over the winner's, averaged within a forum and then over forums.")
	for _, s := range b.samples {
		for _, stage := range voteStages {
			s := s.decided(stage)
			candidates, ballots := s.evidence(stage)
			for _, role := range roles {
				addSelection(t.Add(ballots, s.key(stage, role)...).Also(candidates), s, stage, role)
			}
		}
	}
	return t
}

func addSelection(row *result.Row, s sample, stage int, role string) {
	tallies := lists.Map(s.forums, func(f *forum) tally { return f.tallies[stage] })
	wins := lists.Filter(tallies, func(t tally) bool { return t.winner().Role == role })
	ties, tiedWins := lo.CountBy(tallies, tally.tied), lo.CountBy(wins, tally.tied)

	var expected, borda, scaled, percentile []float64
	for _, tally := range tallies {
		var own, all float64
		var places []float64
		for _, c := range tally {
			all += c.points
			if c.Role == role {
				own += c.points
				places = append(places, tally.percentile(c))
			}
		}
		expected = append(expected, percent(len(places), len(tally)))
		borda = append(borda, 100*own/all)
		if len(places) > 0 {
			scaled = append(scaled, own/float64(len(places))/tally.winner().points)
		}
		if len(places) > 0 && len(tally) > 1 {
			percentile = append(percentile, stats.Mean(places))
		}
	}
	row.SetShare("percent", len(wins), len(s.forums), "forum").SetCount("forums", len(s.forums)).
		SetCount("wins", len(wins)).SetCount("ties", ties).SetCount("tied_wins", tiedWins).
		Set("expected_percent", stats.Mean(expected)).Set("borda_percent", stats.Mean(borda)).Set("rank_percentile", stats.Mean(percentile)).
		Set("borda_scaled", stats.Mean(scaled))
	if len(s.forums) > 0 && len(percentile) == 0 {
		row.Notef("the role had no candidate with a rival")
	}
}

// percentile is the share of its rivals that stand above a candidate. One with equal points counts half.
func (t tally) percentile(of standing) float64 {
	above := lo.CountBy(t, func(c standing) bool { return c.points > of.points })
	level := lo.CountBy(t, func(c standing) bool { return c.points == of.points }) - 1
	return percent(2*above+level, 2*(len(t)-1))
}

func untiedSelection(b breakdown) *result.Table {
	b.caption = ", in forums without a tie at either stage"
	hasTie := func(f *forum) bool { return f.tallies[questionStage].tied() || f.tallies[conclusionStage].tied() }
	b.samples = lists.Map(b.samples, func(s sample) sample { return s.exclude("a vote was tied at the top", hasTie) })
	return selection(selectionUntiedResult, b)
}

var transitionsResult = catalog.Declare("transitions",
	result.Key.Column("question_role", "The role of the winning question's author."),
	result.Key.Column("conclusion_role", "The role of the winning conclusion's author."),
	forumCount,
)

func transitions(all sample) *result.Table {
	t := transitionsResult.New("The winning question's role against the winning conclusion's",
		"Forums with a winner at both stages. The table transition_test tests the change for the blank participant.")
	both := all.decided(voteStages...)
	for _, from := range roles {
		for _, to := range roles {
			s := both.where("the question is by "+from+", and the conclusion by "+to, func(f *forum) bool {
				return f.winner(questionStage).Role == from && f.winner(conclusionStage).Role == to
			})
			candidates, ballots := s.evidence(voteStages...)
			if row := t.Add(ballots, from, to).Also(candidates).SetCount("forums", len(s.forums)); len(s.forums) == 0 {
				row.Notef("no forum went this way")
			}
		}
	}
	return t
}

// blankGain is 100 if only the conclusion was the blank participant's, and −100 if only the question was.
func blankGain(f *forum) float64 {
	return 100 * (stats.Indicator(f.winner(conclusionStage).Role == blank) - stats.Indicator(f.winner(questionStage).Role == blank))
}

var transitionTestResult = catalog.Declare("transition_test",
	result.Key.Columns("model"), forumCount,
	result.Count.Column("gained", "The number of forums in which the blank participant won only the conclusion."),
	result.Count.Column("lost", "The number in which it won only the question."),
	result.Percent.Column("delta", "Its share of winning conclusions less its share of winning questions, in percentage points."),
	result.Percent.Columns("ci_low", "ci_high"), result.P.Columns("p"), cellCount,
	result.P.Column("p_cells", "The p-value from flipping the signs of whole cells.").Headed("p (by cells)"),
).InR(rTransitionTest)

func (x *analysis) transitionTest(b breakdown) *result.Table {
	t := b.table(transitionTestResult, "The blank participant's share of winning conclusions, less its share of winning questions",
		"Delta is in percentage points, with a 95% t interval over forums. P is the exact McNemar test of the forums in which blank won only the conclusion (gained) "+
			"or only the question (lost). It takes the models and chapters as given; p cells flips the signs of whole model and chapter cells instead.")
	for _, s := range b.samples {
		s = s.decided(voteStages...)
		gains := lists.Map(s.forums, blankGain)
		cells := stats.MeansPerUnit(s.forums, func(f *forum) string { return f.Model + "\x00" + f.Chapter }, blankGain)
		gained := lo.CountBy(gains, func(g float64) bool { return g > 0 })
		lost := lo.CountBy(gains, func(g float64) bool { return g < 0 })
		candidates, ballots := s.evidence(voteStages...)
		row := t.Add(ballots, s.keys...).Also(candidates).SetCount("forums", len(gains)).SetCount("gained", gained).SetCount("lost", lost).
			SetMean("delta", gains, -100, 100, "forum").SetCount("cells", len(cells))
		if len(gains) > 0 {
			test := x.resampling(t.Name, s.keys).SignFlip(cells.InOrder())
			row.Set("p", stats.McNemar(gained, lost)).Set("p_cells", test.P).
				Setting("arrangements", test.Arrangements).Setting("exact", test.Exact)
		}
	}
	return t
}
