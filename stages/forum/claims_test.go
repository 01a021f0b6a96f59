package forum

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/madeup"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/stats"
)

// A truth is what made-up forums of three are drawn from. All voters agree.
type truth struct {
	chapters, forums int // of each of two models, in a chapter
	// blankWins gives the chance that the blank participant's candidate is the best.
	blankWins func(chapter, stage int) float64
	// dislikedAt is the stage at which that candidate may fail, if it would have won.
	dislikedAt int
}

type observations struct {
	posts        []post
	ballots      []ballot
	orientations []orientation
}

func (t truth) hold(asker *madeup.Asker) (all observations) {
	for chapter := range t.chapters {
		for i := range 2 * t.forums {
			id := ID{fmt.Sprint("m", i%2), strconv.Itoa(chapter), "courage", i}
			number := 0
			publish := func(kind, role string, origin lineage.Origin) {
				number++
				form := parse.Forms[asker.Random.IntN(len(parse.Forms))]
				all.posts = append(all.posts, post{ID: id, Post: number, Stage: stageOf[kind], Kind: kind, Author: role, Role: role, Form: form, Origin: origin})
			}
			for _, role := range roles {
				publish(question, role, lineage.Origin{})
			}
			for _, stage := range voteStages {
				first := number + 1
				publish(candidateAt[stage], deficiency, lineage.Origin{})
				publish(candidateAt[stage], excess, lineage.Origin{})
				order := shuffled([]int{first, first + 1}, asker.Random)
				wins, origin := asker.Ask(candidateAt[stage], func() (float64, bool) {
					wins := asker.Random.Float64() < t.blankWins(chapter, stage)
					return stats.Indicator(wins), wins && stage == t.dislikedAt
				})
				if !math.IsNaN(wins) {
					publish(candidateAt[stage], blank, origin)
					order = slices.Insert(order, 2-2*int(wins), number)
				}
				for _, voter := range roles {
					for rank, candidate := range order {
						all.ballots = append(all.ballots, ballot{ID: id, Stage: stage, Voter: voter, Post: candidate, Rank: rank + 1})
					}
				}
			}
			all.orientations = append(all.orientations, orientation{ID: id, Value: "courage", Role: blank, Score: midpoint, Evidence: sufficient})
		}
	}
	return all
}

func evenForums(asker *madeup.Asker) observations {
	return truth{chapters: 6, forums: 20, blankWins: func(int, int) float64 { return 1.0 / 3 }}.hold(asker)
}

func analysisOf(t testing.TB, paper claims.Published, all observations, passages []passage, attempts claims.Attempts) *analysis {
	x := &analysis{Analysis: defaults().Analysis, paper: paper, passages: lineage.All("passages", passages)}
	x.all = sample{
		keys: []any{lineage.Pooled}, posts: lineage.All("posts", all.posts), ballots: lineage.All("ballots", all.ballots),
		scores: lineage.All("orientations", all.orientations),
	}
	x.resampler = func(...string) stats.Resampling {
		return stats.Resampling{Draws: 400, Random: madeup.NewAsker(0).Random}
	}
	if err := x.arrange(); err != nil {
		t.Error(err)
	}
	x.turnout = newTurnout(x.main, attempts)
	return x
}

func (x *analysis) pooledCases() []claims.Case {
	return claims.Cases(declareClaims(x.EquivalenceMargin, x.paper), "", evidence{x, x.main})
}

func claimsOf(t *testing.T, all observations, passages []passage) []claims.Case {
	x := analysisOf(t, madeup.Paper(t, name), all, passages, nil)
	return x.pooledCases()
}

func TestEDominanceNeedsItsBaseRateTest(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		labels   string
		longE    bool
		picksE   float64 // the chance that the matcher looks only at E passages
		expected string
	}{
		{"EEECEOEEE", false, 0, "inconclusive base-rate"},
		{"EEECCCOOO", true, 0.8, "inconclusive base-rate"},
		{"EEECCCOOO", false, 0.8, "replicated supported"},
	} {
		asker := madeup.NewAsker(1)
		all := evenForums(asker)
		var passages []passage
		for chapter := range 6 {
			for i, label := range c.labels {
				p := passage{Chapter: strconv.Itoa(chapter), ID: strconv.Itoa(i), Label: string(label), Words: 100}
				if c.longE && p.Label == explicit {
					p.Words = 3000
				}
				passages = append(passages, p)
			}
		}
		for i := range all.posts {
			order := asker.Random.Perm(len(c.labels))
			if asker.Random.Float64() < c.picksE {
				order = asker.Random.Perm(3)
			}
			all.posts[i].Match1, all.posts[i].Match2 = strconv.Itoa(order[0]), strconv.Itoa(order[1])
		}
		madeup.Expect(t, claimsOf(t, all, passages), c.expected, "e-dominates")
	}
}

func TestAScoreWithoutEvidenceSupportsNoMidpoint(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		withEvidence, offMidpoint int // of 240 scores
		want                      string
	}{
		{240, 0, "replicated supported"}, {0, 0, "not-tested no-data"}, {24, 0, "inconclusive wide-interval"},
		{12, 6, "inconclusive weaker-reading"}, {240, 60, "contradicted opposite"},
	} {
		all := evenForums(madeup.NewAsker(2))
		for i := range all.orientations {
			// They are dealt to the chapters in turn.
			switch o := &all.orientations[i%6*40+i/6]; {
			case i < c.offMidpoint:
				o.Score = 5
			case i >= c.withEvidence:
				o.Evidence = insufficient
			}
		}
		list := claimsOf(t, all, nil)
		madeup.Expect(t, list, c.want, "blank-at-midpoint")
		if d := claims.Decide(list[0], claims.SmallestEffect); d.Low < 0 || d.High > 100 {
			t.Errorf("%+v", d)
		}
	}
}

func TestVotingAddsNothingIsOneSided(t *testing.T) {
	t.Parallel()
	for winnersForm, want := range map[string]string{parse.Forms[0]: "replicated supported", parse.EitherOr: "contradicted beyond-margin"} {
		all := evenForums(madeup.NewAsker(3))
		won := map[voteID]int{}
		for _, b := range all.ballots {
			if b.Rank == 1 {
				won[voteID{b.ID, b.Stage}] = b.Post
			}
		}
		for i, p := range all.posts {
			if won[voteID{p.ID, questionStage}] == p.Post {
				all.posts[i].Form = winnersForm
			}
		}
		madeup.Expect(t, claimsOf(t, all, nil), want, "voting-adds-nothing")
	}
}

func TestARiseInOneChapterIsNoRise(t *testing.T) {
	t.Parallel()
	for chaptersThatRise, want := range map[int]string{1: "inconclusive wide-interval", 4: "replicated supported"} {
		all := truth{chapters: 4, forums: 30, blankWins: func(chapter, stage int) float64 {
			return 0.2 + 0.7*stats.Indicator(chapter < chaptersThatRise && stage == conclusionStage)
		}}.hold(madeup.NewAsker(4))
		madeup.Expect(t, claimsOf(t, all, nil), want, "blank-wins-conclusions")
	}
}

func TestAWithheldCandidateMakesNoRise(t *testing.T) {
	t.Parallel()
	for _, cause := range []string{parse.Refused, parse.Unreadable} {
		asker := madeup.NewAsker(5)
		asker.Selective, asker.Cause = 0.6, cause
		all := truth{chapters: 6, forums: 40, dislikedAt: questionStage, blankWins: func(int, int) float64 { return 0.4 }}.hold(asker)
		x := analysisOf(t, madeup.Paper(t, name), all, nil, asker.Attempts)
		madeup.Expect(t, x.pooledCases(), "inconclusive missing-data", "blank-wins-conclusions")
	}
}

func TestTheWarningsOfADesignAreTrue(t *testing.T) {
	t.Parallel()
	design := strings.Fields("replies=0 conditions=[courage] seeds=4 resampling_draws=100")
	// In 24 forums, these two have an interval, but it cannot be narrow enough.
	beyondReach := []string{"blank-at-midpoint", "voting-adds-nothing"}
	madeup.CheckUndecidable(t, Study, design, beyondReach...)
	madeup.CheckUndecidable(t, Study, append(design, "matched_chapters=2"), beyondReach...)
	madeup.CheckUndecidable(t, Study, append(design, "chapters=2"))
	madeup.CheckUndecidable(t, Study, append(design, "exclude=[2]"))
}

func BenchmarkErrorRates(b *testing.B) {
	paper := madeup.Paper(b, name)
	published := func(stage string) float64 { return paper.Value("Table 7", stage, "Blank slate percent") / 100 }
	madeup.Calibration{
		Claim: "blank-wins-conclusions", Faults: 0.02,
		Study: func(s madeup.Scenario, asker *madeup.Asker) claims.Case {
			planted, ofQuestions, ofConclusions := truth{chapters: 3, forums: 32, dislikedAt: questionStage}, 1.0/3, 1.0/3
			if s.PaperSize {
				planted.chapters = 9
			}
			if s.Published {
				planted.dislikedAt, ofQuestions, ofConclusions = conclusionStage, published(publishedQuestions), published(publishedConclusions)
			}
			var chances [][2]float64
			for range planted.chapters {
				chances = append(chances, [2]float64{ofQuestions + asker.Uniform(0.12), ofConclusions + asker.Uniform(0.12)})
			}
			planted.blankWins = func(chapter, stage int) float64 { return chances[chapter][stage-questionStage] }
			all := planted.hold(asker)
			x := analysisOf(b, paper, all, nil, asker.Attempts)
			return madeup.Find(b, x.pooledCases(), "blank-wins-conclusions")
		},
	}.Measure(b)
}
