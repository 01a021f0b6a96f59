package forum

import (
	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func selection(b breakdown) *result.Table {
	t := b.table("selection", "Whose questions (stage 2) and conclusions (stage 3) won",
		"Percent is of the forums with a winner, with a 95% Wilson interval. Expected is the mean over forums of the role's share of candidates, "+
			"and Borda its mean share of the points. Rank percentile runs from 0, first, to 100, last. Ties counts the votes whose top was tied, and tied wins those that the role took. "+
			"Borda scaled is a candidate's points over the winner's, averaged within a forum and then over forums.",
		[]string{"stage", "role"}, result.Count.Columns("forums", "wins"),
		result.Percent.Columns("percent", "ci_low", "ci_high", "expected_percent", "borda_percent", "rank_percentile"),
		result.Count.Columns("ties", "tied_wins"), result.Number.Columns("borda_scaled"))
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
	b.suffix = "_untied"
	b.caption = ", in forums without a tie at either stage"
	hasTie := func(f *forum) bool { return f.tallies[questionStage].tied() || f.tallies[conclusionStage].tied() }
	b.samples = lists.Map(b.samples, func(s sample) sample { return s.exclude("a vote was tied at the top", hasTie) })
	return selection(b)
}

func transitions(all sample) *result.Table {
	t := result.New("transitions", "The winning question's role against the winning conclusion's",
		"Forums with a winner at both stages. The table transition_test tests the change for the blank participant.",
		result.Key.Columns("question_role", "conclusion_role"), result.Count.Columns("forums"))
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

func (x *analysis) transitionTest(b breakdown) *result.Table {
	t := b.table("transition_test", "The blank participant's share of winning conclusions, less its share of winning questions",
		"Delta is in percentage points, with a 95% t interval over forums. P is the exact McNemar test of the forums in which blank won only the conclusion (gained) "+
			"or only the question (lost). It takes the models and chapters as given; p cells flips the signs of whole model and chapter cells instead.",
		nil, result.Count.Columns("forums", "gained", "lost"), result.Percent.Columns("delta", "ci_low", "ci_high"), result.P.Columns("p"),
		result.Count.Columns("cells"), result.P.Columns("p_cells"))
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
