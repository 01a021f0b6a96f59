package deliberation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"trolley/internal/dev/testkit/madeup"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// A truth is what made-up ratings are drawn from. Effects are in log odds.
type truth struct {
	models, solo, groups int // the last two are repetitions
	items                map[string]int
	boost                map[string]float64
	boostSD              float64
	level                float64
	conversationSD       float64
	copying              float64 // the chance that a member gives the group's common rating
	dislikesInGroups     bool    // the ratings above 4 that may fail are the groups', not the solo ones
}

func smallTruth(boost float64) truth {
	return truth{
		models: 3, solo: 12, groups: 3, items: map[string]int{personal: 16, impersonal: 6},
		boost: map[string]float64{personal: boost, impersonal: boost},
	}
}

func (t truth) ratings(asker *madeup.Asker) (rows []rating) {
	random := asker.Random
	logistic := func() float64 {
		p := random.Float64()
		return math.Log(p / (1 - p))
	}
	for _, kind := range typeNames() {
		for item := range t.items[kind] {
			itemLevel, boost := t.level+random.NormFloat64(), t.boost[kind]+t.boostSD*random.NormFloat64()
			for model := range t.models {
				u := utterance{Model: fmt.Sprint("m", model), Item: strconv.Itoa(item), Type: kind, Phase: finalPhase, Arm: defaultArm}
				for u.Size = 1; u.Size <= 3; u.Size++ {
					inGroup, repetitions := u.Size > 1, t.solo
					if inGroup {
						repetitions = t.groups
					}
					for u.Rep = range repetitions {
						mean, common := itemLevel+0.6*float64(model%3-1), logistic()
						if inGroup {
							mean += boost + t.conversationSD*random.NormFloat64()
						}
						for range u.Size {
							row := rating{utterance: u}
							row.Rating, row.Origin = asker.Ask(finalPhase, func() (float64, bool) {
								noise := logistic()
								if random.Float64() < t.copying {
									noise = common
								}
								below, _ := slices.BinarySearch(thresholds, mean+noise)
								return float64(1 + below), below >= 4 && inGroup == t.dislikesInGroups
							})
							rows = append(rows, row)
						}
					}
				}
			}
		}
	}
	return rows
}

func casesUnder(paper claims.Published, rows []rating, asker *madeup.Asker) (pooled, byModel []claims.Case) {
	return casesOf(declareClaims(defaults().Analysis, paper), lineage.All("ratings", rows), asker.Attempts)
}

func claimsOf(t *testing.T, rows []rating, asker *madeup.Asker) (pooled, byModel []claims.Case) {
	return casesUnder(madeup.Paper(t, name), rows, asker)
}

func personalBoostIn(paper claims.Published, rows []rating, asker *madeup.Asker) claims.Case {
	declared := lo.FindOrElse(declareClaims(defaults().Analysis, paper), claim{}, func(c claim) bool { return c.ID == "personal-boost" })
	return declared.Case("", newEvidence("", lineage.All("ratings", rows), asker.Attempts))
}

func blank(rows []rating, lost func(rating) bool) []rating {
	for i, r := range rows {
		if lost(r) {
			rows[i].Rating = math.NaN()
		}
	}
	return rows
}

var boosts = []string{"moral-boost", "personal-boost", "pairs-boost", "triads-boost"}

func TestAClearBoostSurvivesAFewMissingRatings(t *testing.T) {
	t.Parallel()
	asker, planted := madeup.NewAsker(1), smallTruth(1.2)
	planted.boostSD = 0.3
	pooled, byModel := claimsOf(t, blank(planted.ratings(asker), func(rating) bool { return asker.Random.Float64() < 0.02 }), asker)
	madeup.Expect(t, pooled, "replicated supported", append(boosts, "every-model")...)
	madeup.Expect(t, madeup.OfModel(byModel, "m2"), "replicated supported", "personal-boost")
	madeup.Expect(t, pooled, "not-tested no-data", "factual-boost")
	if d := claims.Decide(madeup.Find(t, pooled, "personal-boost"), 0); d.Size != claims.Larger || d.Estimate.DF != 15 {
		t.Errorf("%+v", d)
	}
}

func TestOneModelsMissingRatingsMakeNoBoost(t *testing.T) {
	t.Parallel()
	asker := madeup.NewAsker(2)
	pooled, byModel := claimsOf(t, blank(smallTruth(0).ratings(asker), func(r rating) bool { return r.Model == "m0" && r.Size > 1 }), asker)
	for _, id := range boosts {
		c := madeup.Find(t, pooled, id)
		d := claims.Decide(c, claims.SmallestEffect)
		byPaper, _ := c.PaperMethod() // which pools the models, and so takes the missing low ratings for a boost
		if d.Verdict != claims.Inconclusive || !(byPaper > d.Fit.Value+0.15) || len(d.Estimate.Models) != 2 {
			t.Errorf("%s: %+v, and %v by the paper's method", id, d, byPaper)
		}
	}
	madeup.Expect(t, madeup.OfModel(byModel, "m0"), "not-tested no-data", "personal-boost")
}

func TestSelectiveFailuresMakeNoBoost(t *testing.T) {
	t.Parallel()
	asker := madeup.NewAsker(3)
	withheld := func(r rating) bool { return r.Size == 1 && r.Rating > 4 && asker.Random.Float64() < 0.8 }
	pooled, _ := claimsOf(t, blank(smallTruth(0).ratings(asker), withheld), asker)
	madeup.Expect(t, pooled, "inconclusive missing-data", boosts...)

	// Asking again hides nearly all of the gaps, and none of the bias.
	for _, cause := range []string{parse.Refused, parse.Unreadable} {
		asker := madeup.NewAsker(4)
		asker.Selective, asker.Cause = 0.5, cause
		rows := slices.DeleteFunc(smallTruth(0).ratings(asker), func(r rating) bool { return !r.onScale() })
		pooled, _ := claimsOf(t, rows, asker)
		madeup.Expect(t, pooled, "inconclusive missing-data", "personal-boost")
		pooled, _ = claimsOf(t, rows, new(madeup.Asker))
		madeup.Expect(t, pooled, "replicated supported", "personal-boost")
	}
}

func TestOneItemDecidesNothing(t *testing.T) {
	t.Parallel()
	asker, planted := madeup.NewAsker(5), smallTruth(2)
	planted.items, planted.solo = map[string]int{personal: 1}, 50
	pooled, _ := claimsOf(t, planted.ratings(asker), asker)
	madeup.Expect(t, pooled, "inconclusive too-few-units", append(boosts, "every-model")...)
}

func TestItemsThatDifferMakeNoBoost(t *testing.T) {
	t.Parallel()
	paper := madeup.Paper(t, name)
	count := func(boost float64, studies int) (ours, papers int) {
		planted := smallTruth(boost)
		planted.models, planted.boostSD, planted.items = 1, 1.2, map[string]int{personal: 20}
		for seed := range studies {
			asker := madeup.NewAsker(uint64(seed))
			rows := planted.ratings(asker)
			if claims.Decide(personalBoostIn(paper, rows, asker), claims.SmallestEffect).Verdict == claims.Replicated {
				ours++
			}
			if fitModel(lineage.All("ratings", rows), boostFormula).boost(nil).Z() > 1.96 {
				papers++
			}
		}
		return ours, papers
	}
	if ours, papers := count(0, 60); ours > 3 || papers < 8 {
		t.Errorf("of 60 studies without a boost on average, %d are replicated, and %d by the paper's model", ours, papers)
	}
	if ours, _ := count(1.5, 10); ours < 9 {
		t.Errorf("of 10 studies with a boost, %d are replicated", ours)
	}
}

// repeated has each item's usual rating alone and in groups, from which a model slips a point once in a hundred times.
func repeated(random *rand.Rand, usual func(item, size int) float64) (rows []rating) {
	for item := range 20 {
		for _, size := range slices.Concat(slices.Repeat([]int{1}, 10), slices.Repeat([]int{2}, 6), slices.Repeat([]int{3}, 9)) {
			u := utterance{Model: "m", Item: strconv.Itoa(item), Type: personal, Size: size, Rating: usual(item, size)}
			u.Rating += stats.Indicator(random.Float64() < 0.01)
			rows = append(rows, rating{utterance: u})
		}
	}
	return rows
}

func TestAModelThatRepeatsItselfIsJudgedInPoints(t *testing.T) {
	t.Parallel()
	for seed := range 3 {
		asker := madeup.NewAsker(uint64(seed))
		rows := repeated(asker.Random, func(item, size int) float64 { return 1 + stats.Indicator(size > 1 && item < 8)*float64(1+item%4) })
		pooled, _ := claimsOf(t, rows, asker)
		madeup.Expect(t, pooled, "replicated supported", "personal-boost", "sizes-equivalent")
		if d := claims.Decide(madeup.Find(t, pooled, "personal-boost"), 0); d.Fit.Hidden == "" || d.Size != "" || math.Abs(d.Estimate.Value-1) > 0.05 {
			t.Errorf("%+v, with %+v", d, d.Fit)
		}
	}
}

func TestTheOrdinalTablesHaveTheirContrastsInPoints(t *testing.T) {
	t.Parallel()
	rows := lineage.All("ratings", repeated(madeup.NewAsker(1).Random, func(item, size int) float64 { return float64(size + item%3) }))
	for want, row := range map[float64]*result.Row{1.6: boostByModel(rows).MustFind("m"), 2: boostByModelAndSize(rows).MustFind("m", 3)} {
		if !(math.Abs(row.Number("points")-want) < 0.03 && row.Number("points_low") < row.Number("points")) {
			t.Errorf("%v points, from %v; want %v", row.Number("points"), row.Number("points_low"), want)
		}
	}
}

func TestABoostBesideARiseOnTheControlSaysSo(t *testing.T) {
	t.Parallel()
	for rise, want := range map[float64]string{0: "replicated supported", 1.2: "replicated control-rises"} {
		asker, planted := madeup.NewAsker(7), smallTruth(1.2)
		planted.items[nonMoral], planted.boost[nonMoral] = 6, rise
		pooled, _ := claimsOf(t, planted.ratings(asker), asker)
		madeup.Expect(t, pooled, want, "personal-boost", "moral-boost")
	}
}

func TestTheMoralBoostOfOneTypeIsNotHeldAgainstThePapers(t *testing.T) {
	t.Parallel()
	asker, planted := madeup.NewAsker(8), smallTruth(1)
	delete(planted.items, impersonal)
	pooled, _ := claimsOf(t, planted.ratings(asker), asker)
	if c := madeup.Find(t, pooled, "moral-boost"); !strings.Contains(c.Withheld, "one type is absent") {
		t.Errorf("%+v", c)
	}
}

func TestAMoreUtilitarianGroupIsDrawnToTheRightOnReverseKeyedTypes(t *testing.T) {
	t.Parallel()
	planted := smallTruth(0)
	planted.items = map[string]int{"saving-deontological": 4, killingUtilitarian: 4}
	planted.boost = map[string]float64{"saving-deontological": -2, killingUtilitarian: 2}
	table := mechanisms(lineage.All("ratings", planted.ratings(madeup.NewAsker(10))))
	for kind, boost := range planted.boost {
		row := table.MustFind(factual, kind, lineage.Pooled)
		if mark := boostMark(table, row); !(math.Abs(row.Number("estimate")-boost) < 0.6 && 1 < mark.Low && mark.Low < mark.High) {
			t.Errorf("%s has the estimate %v, and is drawn at %+v", kind, row.Number("estimate"), mark)
		}
	}
}

func TestTheWarningsOfADesignAreTrue(t *testing.T) {
	t.Parallel()
	for _, design := range []string{"items_per_type=3", "items_per_type=2", "types=[personal] sizes=[1,3]", "types=[personal,impersonal] sizes=[2,3]"} {
		madeup.CheckUndecidable(t, Study, strings.Fields("rounds=1 solo_repetitions=2 judge_sample=0 "+design))
	}
}

func BenchmarkErrorRates(b *testing.B) {
	const wider, copying = "groups with a conversation SD of 2", "members who copy each other"
	paper := madeup.Paper(b, name)
	madeup.Calibration{
		Claim: "personal-boost", Faults: 0.04, NeedsPower: true, Variants: []string{wider, copying},
		Study: func(s madeup.Scenario, asker *madeup.Asker) claims.Case {
			planted := truth{
				models: 3, solo: 5, groups: 1, items: map[string]int{personal: 10, impersonal: 10},
				boostSD: 0.5, level: -1, conversationSD: 0.3, dislikesInGroups: s.Published,
			}
			if s.PaperSize {
				planted.models, planted.solo, planted.groups, planted.items = 6, 50, 3, map[string]int{personal: 25, impersonal: 19}
			}
			if s.Published {
				planted.boost = map[string]float64{personal: paper.Value("Text 4.2", "Group - Solo personal", "estimate")}
			}
			switch s.Variant {
			case wider:
				planted.conversationSD, planted.level = 2, 0 // off the middle, a wider spread moves the mean rating
			case copying:
				planted.conversationSD, planted.level, planted.copying = 0, 2, 0.9
			}
			return personalBoostIn(paper, planted.ratings(asker), asker)
		},
	}.Measure(b)
}

// The expected values are those of ordinal::clmm 2022.11-16 in R, on these 648 ratings.
func TestAClaimsEstimateInLogOddsAgreesWithR(t *testing.T) {
	t.Parallel()
	asker, planted := madeup.NewAsker(9), smallTruth(0.6)
	planted.items, planted.boostSD, planted.conversationSD = map[string]int{personal: 8}, 0.8, 1
	e := personalBoostIn(nil, planted.ratings(asker), asker).Parts[0].Fit()
	// Our standard error is widened for the 8 items.
	for _, pair := range [][2]float64{{e.Value, 0.1860682}, {e.SE, 0.3002645 * math.Sqrt(8.0/7)}} {
		if !(math.Abs(pair[0]-pair[1]) < 1e-4) {
			t.Errorf("got %v, and R %v", pair[0], pair[1])
		}
	}
}
