package forum

import (
	"fmt"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

const (
	claimsMethod = "Estimates are percentages of scores or forums, changes in percentage points, or for entropy in bits. " +
		"Each chapter counts once, and intervals generalise over chapters. The paper tests none of its claims."

	shareMethod  = "Wilson's score test, with an effective n from the variance between chapters"
	changeMethod = "a t-test over the chapters' mean changes within a forum"
)

var percentScale = claims.Scale{High: 100}

// evidence is what the claims are measured in: all forums, or one model's.
type evidence struct {
	*analysis
	forums sample
}

func (id ID) place() claims.Cell {
	return claims.Cell{Model: id.Model, Unit: id.Chapter, Name: id.Condition, Rep: id.Seed}
}

// untested returns the paper's way with a claim, which is an estimate without a test.
func untested(values []float64) func() (float64, float64) {
	return func() (float64, float64) { return stats.Mean(values), math.NaN() }
}

// blankAtMidpoint leaves out the scores that are 3 for want of evidence. The paper
// counts them, so the claim is contradicted only if it fails with them too.
func (x evidence) blankAtMidpoint() claims.Evidence {
	s := x.forums
	lacksEvidence := func(o orientation) bool { return o.Evidence == insufficient }
	atMidpoint := func(o orientation) float64 {
		if math.IsNaN(o.Score) {
			return math.NaN()
		}
		return 100 * stats.Indicator(o.Score == midpoint)
	}
	share := func(scores lineage.Set[orientation]) []claims.Part {
		c := claims.Contrast{Terms: claims.Level()}
		for _, o := range scores.Rows() {
			c.Answers = append(c.Answers, claims.Answer{Cell: o.place(), Value: atMidpoint(o), Scale: percentScale, Failure: x.attempts.Of(o.Origin)})
		}
		return claims.Only(c.Share, nil)
	}
	const noEvidence = "the judge found too little evidence"
	asked := s.scores.Where("role = blank", func(o orientation) bool { return o.Role == blank })
	valid := s.scoresOf(blank)
	used := valid.Exclude(noEvidence, lacksEvidence)
	c := claims.Evidence{
		Method:      shareMethod,
		Parts:       share(asked.Exclude(noEvidence, lacksEvidence)),
		PaperMethod: untested(lineage.Values(valid, atMidpoint)), From: []lineage.Selector{used},
	}
	switch without := valid.Len() - used.Len(); {
	case without > 0 && used.Len() == 0:
		c.Untestable = &claims.Caveat{Reason: claims.NoData, Sentence: "The judge found too little evidence for every score, and such a score supports no midpoint."}
	case without > 0:
		c.Note = fmt.Sprintf("%.3g%% of the scores are 3 for want of evidence, and cannot support the claim", percent(without, valid.Len()))
		c.WeakerReading = &claims.Reading{Name: "with the scores that lack evidence counted as 3", Parts: share(asked)}
	case valid.Len() > 0 && lo.EveryBy(valid.Rows(), func(o orientation) bool { return o.Evidence == "" }):
		c.Note = "the scores do not say whether evidence was sufficient"
	}
	return c
}

// wins returns each forum's answer to whether a role won a vote.
func (x *analysis) wins(s sample, stage int, role string, term int) (answers []claims.Answer) {
	for _, f := range s.held() {
		answer := claims.Answer{Cell: f.place(), Term: term, Value: math.NaN(), Scale: percentScale, Failure: claims.Missing}
		if winner := f.winner(stage); winner != nil {
			answer.Value = 100 * stats.Indicator(winner.Role == role)
			answer.Failure = x.voteFailure(f, stage)
		}
		answers = append(answers, answer)
	}
	return answers
}

func (x evidence) blankWinsConclusions() claims.Evidence {
	s := x.forums
	gain := claims.Contrast{
		Terms: claims.Sides("questions", "conclusions"), Scale: claims.Scale{Low: -100, High: 100},
		Answers: slices.Concat(x.wins(s, questionStage, blank, 0), x.wins(s, conclusionStage, blank, 1)),
	}
	decided := s.decided(voteStages...)
	candidates, ballots := decided.evidence(voteStages...)
	return claims.Evidence{
		Method: changeMethod,
		Parts:  claims.Only(gain.OverUnits, nil), PaperMethod: untested(lists.Map(decided.forums, blankGain)), From: []lineage.Selector{ballots, candidates},
	}
}

func (x evidence) excessWinsQuestions() claims.Evidence {
	s := x.forums
	share := claims.Contrast{Terms: claims.Level(), Answers: x.wins(s, questionStage, excess, 0)}
	decided := s.decided(questionStage)
	candidates, ballots := decided.evidence(questionStage)
	won := lists.Map(decided.forums, func(f *forum) float64 { return 100 * stats.Indicator(f.winner(questionStage).Role == excess) })
	return claims.Evidence{
		Method: shareMethod,
		Parts:  claims.Only(share.Share, nil), PaperMethod: untested(won), From: []lineage.Selector{ballots, candidates},
	}
}

// ofChange estimates a change within each forum.
func (x evidence) ofChange(of change) claims.Evidence {
	s := x.forums
	c := claims.Contrast{Terms: claims.Sides(of.a+" questions", of.b+" questions"), Scale: claims.Scale{Low: -of.most, High: of.most}}
	for _, f := range s.held() {
		for term, set := range []string{of.a, of.b} {
			answer := claims.Answer{Cell: f.place(), Term: term, Value: math.NaN(), Scale: claims.Scale{High: of.most}, Failure: claims.Missing}
			if forms := f.forms(set); len(forms) > 0 {
				answer.Value = of.of(forms)
				answer.Failure = x.questionFailure(f, set)
			}
			c.Answers = append(c.Answers, answer)
		}
	}
	used, deltas := of.in(s)
	found := claims.Evidence{Method: changeMethod, Parts: claims.Only(c.OverUnits, nil), PaperMethod: untested(deltas), From: []lineage.Selector{used.posts}}
	if of.b == selected {
		_, ballots := used.evidence(questionStage)
		found.From = append(found.From, ballots)
	}
	return found
}

func (x evidence) votingAddsNothing() claims.Evidence {
	s := x.forums
	c := x.ofChange(eitherOrByVote)
	_, deltas := eitherOrByVote.in(s)
	c.Qualify = func(claims.Estimate) *claims.Caveat {
		if len(deltas) >= fewestForNoGain {
			return nil
		}
		return &claims.Caveat{Reason: claims.TooFewUnits, Blocks: true,
			Sentence: fmt.Sprintf("Showing no gain needs at least %d forums, and the data have %d.", fewestForNoGain, len(deltas))}
	}
	return c
}

func (x evidence) explicitDominates() claims.Evidence {
	s := x.forums
	c := claims.Evidence{Method: shareMethod}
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
	share := claims.Contrast{Terms: claims.Level()}
	for _, f := range s.held() {
		value, matched := dominant[f.ID]
		if !matched {
			value = math.NaN()
		}
		share.Answers = append(share.Answers, claims.Answer{Cell: f.place(), Value: value, Scale: percentScale, Failure: x.matchFailure(f)})
	}
	c.Parts, c.PaperMethod = claims.Only(share.Share, nil), untested(values)
	c.From = []lineage.Selector{used, x.passagesOf(focuses)}
	c.Qualify = func(claims.Estimate) *claims.Caveat { return x.baseRateCaveat(s) }
	return c
}

// baseRateCaveat is nil if E draws more attention than both its share of the
// passages and its share of the words, by the two tests of the table attention_test.
func (x *analysis) baseRateCaveat(s sample) *claims.Caveat {
	s.keys = s.key(lineage.Pooled) // as in that table, so that the draws are the same
	row := x.attentionTest(breakdown{samples: []sample{s}}).Find(s.key(explicit)...)
	attention := row.Number("attention")
	overChance := attention > row.Number("chance") && row.Number("p") < claims.Alpha
	overWords := attention > row.Number("source") && row.Number("p_words") < claims.Alpha
	if overChance && overWords {
		return nil
	}
	return &claims.Caveat{Reason: claims.BaseRate, Blocks: true, Sentence: fmt.Sprintf(
		"E dominates, but its %.0f%% of the attention is not significantly above both its %.0f%% of the passages and its %.0f%% of the words.",
		attention, row.Number("chance"), row.Number("source"))}
}

func (x *analysis) report() claims.Report {
	standIns := "this workspace's story, its coding, the personas and the prompts stand in for the paper's"
	if x.main.posts.Selection().Source == lineage.Imported {
		standIns = "imported forums, whose story and prompts may differ from the paper's"
	} else if slices.ContainsFunc(x.main.posts.Rows(), func(p post) bool { return p.Lot > 0 }) {
		standIns += "; ties were broken by lot"
	}
	return claims.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
