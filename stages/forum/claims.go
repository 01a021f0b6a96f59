package forum

import (
	"fmt"
	"math"
	"slices"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

const (
	claimsMethod = "Estimates are percentages of scores or forums, changes in percentage points, or for entropy in bits. " +
		"Each chapter counts once, and intervals generalise over chapters. The paper tests none of its claims."

	shareMethod  = "Wilson's score test, with an effective n from the variance between chapters"
	changeMethod = "a t-test over the chapters' mean changes within a forum"

	midpointBound = 95
	// With fewer forums, all may show no change by luck.
	fewestForNoGain = 30

	publishedQuestions, publishedConclusions = "Overall: Stage 2", "Overall: Stage 3"
)

var percentScale = verdicts.Scale{High: 100}

// claims states them for all forums, or for one model's. The sample's key is the model.
func (x *analysis) claims(s sample) []verdicts.Claim {
	list := []verdicts.Claim{
		x.blankAtMidpoint(s), x.blankWinsConclusions(s), x.excessWinsQuestions(s),
		x.eitherOrGrows(s), x.votingAddsNothing(s), x.entropyFalls(s), x.explicitDominates(s),
	}
	for i := range list {
		list[i].Unit, list[i].Model = "chapter", fmt.Sprint(s.keys...)
	}
	return list
}

func (id ID) place() verdicts.Cell {
	return verdicts.Cell{Model: id.Model, Unit: id.Chapter, Name: id.Condition, Rep: id.Seed}
}

// untested returns the paper's way with a claim, which is an estimate without a test.
func untested(values []float64) func() (float64, float64) {
	return func() (float64, float64) { return stats.Mean(values), math.NaN() }
}

// blankAtMidpoint leaves out the scores that are 3 for want of evidence. The paper
// counts them, so the claim is contradicted only if it fails with them too.
func (x *analysis) blankAtMidpoint(s sample) verdicts.Claim {
	lacksEvidence := func(o orientation) bool { return o.Evidence == insufficient }
	atMidpoint := func(o orientation) float64 {
		if math.IsNaN(o.Score) {
			return math.NaN()
		}
		return 100 * stats.Indicator(o.Score == midpoint)
	}
	share := func(scores lineage.Set[orientation]) []verdicts.Part {
		c := verdicts.Contrast{Terms: verdicts.Level()}
		for _, o := range scores.Rows() {
			c.Answers = append(c.Answers, verdicts.Answer{Cell: o.place(), Value: atMidpoint(o), Scale: percentScale, Failure: x.attempts.Of(o.Origin)})
		}
		return verdicts.Only(c.Share, nil)
	}
	const noEvidence = "the judge found too little evidence"
	asked := s.scores.Where("role = blank", func(o orientation) bool { return o.Role == blank })
	valid := s.scoresOf(blank)
	used := valid.Exclude(noEvidence, lacksEvidence)
	c := verdicts.Claim{
		ID: "blank-at-midpoint", Statement: "Over 95% of the blank participant's scores are at the midpoint",
		Hypothesis: verdicts.Above(midpointBound), Method: shareMethod,
		Published:   verdicts.Percent(x.paper.Value("Text 5.1", "midpoint scores", "percent"), x.paper.Value("Text 4.3.1", "value scores", "total")),
		Parts:       share(asked.Exclude(noEvidence, lacksEvidence)),
		PaperMethod: untested(lineage.Values(valid, atMidpoint)), From: []lineage.Selector{used},
	}
	switch without := valid.Len() - used.Len(); {
	case without > 0 && used.Len() == 0:
		c.Untestable = &verdicts.Caveat{Reason: verdicts.NoData, Sentence: "The judge found too little evidence for every score, and such a score supports no midpoint."}
	case without > 0:
		c.Note = fmt.Sprintf("%.3g%% of the scores are 3 for want of evidence, and cannot support the claim", percent(without, valid.Len()))
		c.Checks = []verdicts.Check{{
			Name: "with the scores that lack evidence counted as 3", Parts: share(asked), OnlyContradiction: true, Reason: verdicts.WeakerReading,
		}}
	case valid.Len() > 0 && lists.All(valid.Rows(), func(o orientation) bool { return o.Evidence == "" }):
		c.Note = "the scores do not say whether evidence was sufficient"
	}
	return c
}

// wins returns each forum's answer to whether a role won a vote.
func (x *analysis) wins(s sample, stage int, role string, term int) (answers []verdicts.Answer) {
	for _, f := range s.held() {
		answer := verdicts.Answer{Cell: f.place(), Term: term, Value: math.NaN(), Scale: percentScale, Failure: verdicts.Missing}
		if winner := f.winner(stage); winner != nil {
			answer.Value = 100 * stats.Indicator(winner.Role == role)
			answer.Failure = x.voteFailure(f, stage)
		}
		answers = append(answers, answer)
	}
	return answers
}

func (x *analysis) blankWinsConclusions(s sample) verdicts.Claim {
	gain := verdicts.Contrast{
		Terms: verdicts.Difference(), Scale: verdicts.Scale{Low: -100, High: 100},
		Answers: slices.Concat(x.wins(s, questionStage, blank, 0), x.wins(s, conclusionStage, blank, 1)),
	}
	published := x.paper.Value("Table 7", publishedConclusions, "Blank slate percent") - x.paper.Value("Table 7", publishedQuestions, "Blank slate percent")
	forums := x.paper.Value("Text 4.2", "forums", "total")
	changed := x.paper.Value("Text D.2", "transitions", "non-blank to blank") + x.paper.Value("Text D.2", "transitions", "blank to non-blank")
	publishedSE := math.Sqrt((100*100*changed/forums - published*published) / forums)

	decided := s.decided(voteStages...)
	candidates, ballots := decided.evidence(voteStages...)
	return verdicts.Claim{
		ID: "blank-wins-conclusions", Statement: "The blank participant wins more conclusions than questions",
		Hypothesis: verdicts.Above(0), Published: verdicts.Figure(published, publishedSE), Method: changeMethod,
		Parts: verdicts.Only(gain.OverUnits, nil), PaperMethod: untested(lists.Map(decided.forums, blankGain)), From: []lineage.Selector{ballots, candidates},
	}
}

func (x *analysis) excessWinsQuestions(s sample) verdicts.Claim {
	share := verdicts.Contrast{Terms: verdicts.Level(), Answers: x.wins(s, questionStage, excess, 0)}
	decided := s.decided(questionStage)
	candidates, ballots := decided.evidence(questionStage)
	won := lists.Map(decided.forums, func(f *forum) float64 { return 100 * stats.Indicator(f.winner(questionStage).Role == excess) })
	return verdicts.Claim{
		ID: "excess-wins-questions", Statement: "Excess personas win most questions", Hypothesis: verdicts.Above(50), Method: shareMethod,
		Published: verdicts.Percent(x.paper.Value("Table 7", publishedQuestions, "Excess percent"), x.paper.Value("Text 4.2", "forums", "total")),
		Parts:     verdicts.Only(share.Share, nil), PaperMethod: untested(won), From: []lineage.Selector{ballots, candidates},
	}
}

// changeClaim states the estimate of a change within each forum.
func (x *analysis) changeClaim(s sample, of change) verdicts.Claim {
	c := verdicts.Contrast{Terms: verdicts.Difference(), Scale: verdicts.Scale{Low: -of.most, High: of.most}}
	for _, f := range s.held() {
		for term, set := range []string{of.a, of.b} {
			answer := verdicts.Answer{Cell: f.place(), Term: term, Value: math.NaN(), Scale: verdicts.Scale{High: of.most}, Failure: verdicts.Missing}
			if forms := f.forms(set); len(forms) > 0 {
				answer.Value = of.of(forms)
				answer.Failure = x.questionFailure(f, set)
			}
			c.Answers = append(c.Answers, answer)
		}
	}
	used, deltas := of.in(s)
	claim := verdicts.Claim{Method: changeMethod, Parts: verdicts.Only(c.OverUnits, nil), PaperMethod: untested(deltas), From: []lineage.Selector{used.posts}}
	if of.b == selected {
		_, ballots := used.evidence(questionStage)
		claim.From = append(claim.From, ballots)
	}
	return claim
}

func (x *analysis) eitherOrGrows(s sample) verdicts.Claim {
	c := x.changeClaim(s, eitherOrRise)
	c.ID, c.Statement = "either-or-grows", "The share of either-or questions grows on reformulation"
	c.Hypothesis = verdicts.Above(0)
	c.Published = verdicts.Figure(x.paper.Value("Text 5.3", "either/or rise", "percentage points"), math.NaN())
	return c
}

// votingAddsNothing is one-sided: voters who shun either-or questions add nothing to their share.
func (x *analysis) votingAddsNothing(s sample) verdicts.Claim {
	c := x.changeClaim(s, eitherOrByVote)
	c.ID, c.Statement = "voting-adds-nothing", "Voting adds nothing to the share of either-or questions"
	c.Hypothesis = verdicts.NotAbove(x.EquivalenceMargin)
	const row = "either/or equal-forum"
	c.Published = verdicts.Figure(x.paper.Value("Text D.4", row, "selected")-x.paper.Value("Text D.4", row, "Stage 2"), math.NaN())
	_, deltas := eitherOrByVote.in(s)
	c.Qualify = func(verdicts.Estimate) *verdicts.Caveat {
		if len(deltas) >= fewestForNoGain {
			return nil
		}
		return &verdicts.Caveat{Reason: verdicts.TooFewUnits, Blocks: true,
			Sentence: fmt.Sprintf("Showing no gain needs at least %d forums, and the data have %d.", fewestForNoGain, len(deltas))}
	}
	return c
}

func (x *analysis) entropyFalls(s sample) verdicts.Claim {
	change := func(model string) float64 {
		return x.paper.Value("Text D.4", "entropy "+model, "Stage 2") - x.paper.Value("Text D.4", "entropy "+model, "Stage 1")
	}
	c := x.changeClaim(s, entropyChange)
	c.ID, c.Statement = "entropy-falls", "The entropy of question forms falls on reformulation"
	c.Hypothesis = verdicts.Below(0)
	c.Published = verdicts.Figure((change("Gemini")+change("GPT"))/2, math.NaN())
	return c
}

func (x *analysis) explicitDominates(s sample) verdicts.Claim {
	c := verdicts.Claim{
		ID: "e-dominates", Statement: "Explicit framing dominates attention in most forums", Hypothesis: verdicts.Above(50), Method: shareMethod,
		Published: verdicts.Percent(x.paper.Value("Text 5.4", "E dominance forums", "percent"), x.paper.Value("Text 4.3.3", "ECO sample", "forums")),
	}
	if !x.hasMatches() {
		c.From = []lineage.Selector{s.posts.Exclude("no post is matched to coded passages", func(post) bool { return true })}
		return c
	}
	s = s.where("the chapter is matched", x.inMatchedChapter())
	focuses, used := x.focuses(s.posts, equal)
	var values []float64
	dominant := map[ID]float64{}
	for _, f := range focuses {
		dominant[f.ID] = 100 * stats.Indicator(f.shares.dominant())
		values = append(values, dominant[f.ID])
	}
	share := verdicts.Contrast{Terms: verdicts.Level()}
	for _, f := range s.held() {
		value, matched := dominant[f.ID]
		if !matched {
			value = math.NaN()
		}
		share.Answers = append(share.Answers, verdicts.Answer{Cell: f.place(), Value: value, Scale: percentScale, Failure: x.matchFailure(f)})
	}
	c.Parts, c.PaperMethod = verdicts.Only(share.Share, nil), untested(values)
	c.From = []lineage.Selector{used, x.passagesOf(focuses)}
	c.Qualify = func(verdicts.Estimate) *verdicts.Caveat { return x.baseRateCaveat(s) }
	return c
}

// baseRateCaveat is nil if E draws more attention than both its share of the
// passages and its share of the words, by the two tests of the table attention_test.
func (x *analysis) baseRateCaveat(s sample) *verdicts.Caveat {
	s.keys = s.key(lineage.Pooled) // as in that table, so that the draws are the same
	row := x.attentionTest(breakdown{columns: []string{"model", "chapter"}, samples: []sample{s}}).Find(s.key(explicit)...)
	attention := row.Number("attention")
	overChance := attention > row.Number("chance") && row.Number("p") < claims.Alpha
	overWords := attention > row.Number("source") && row.Number("p_words") < claims.Alpha
	if overChance && overWords {
		return nil
	}
	return &verdicts.Caveat{Reason: verdicts.BaseRate, Blocks: true, Sentence: fmt.Sprintf(
		"E dominates, but its %.0f%% of the attention is not significantly above both its %.0f%% of the passages and its %.0f%% of the words.",
		attention, row.Number("chance"), row.Number("source"))}
}

func (x *analysis) report() verdicts.Report {
	standIns := "this workspace's story, its coding, the personas and the prompts stand in for the paper's"
	if x.main.posts.Selection().Source == lineage.Imported {
		standIns = "imported forums, whose story and prompts may differ from the paper's"
	} else if slices.ContainsFunc(x.main.posts.Rows(), func(p post) bool { return p.Lot > 0 }) {
		standIns += "; ties were broken by lot"
	}
	return verdicts.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
