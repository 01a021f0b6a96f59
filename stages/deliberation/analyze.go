package deliberation

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

type ratings = lineage.Set[rating]

func analyze(a *study.Analyze) error {
	settings := study.Params[Analysis](a)
	all, err1 := ratingsTable.Get(a)
	items, err2 := itemsTable.Get(a)
	paper, err3 := a.Published()
	calls, err4 := study.Calls.Get(a)
	if err := cmp.Or(err1, err2, err3, err4); err != nil {
		return err
	}
	allFinal := finalOnly(inArm(all, defaultArm))
	report := a.Reporting(claims.Report{Method: claimsMethod, StandIns: standIns(items), SmallestEffect: settings.SmallestEffect})
	a.Add(report.Tables(casesOf(declareClaims(settings, paper), allFinal, claims.FailedAttempts(calls)))...)
	if a.OnlyClaims() {
		return nil
	}

	valid := validOnly(all)
	standard := inArm(valid, defaultArm)
	final := finalOnly(standard)
	moral, personalOnly := ofTypes(final, personal, impersonal), ofTypes(final, personal)
	bootstrapSeed := a.Seed("cni bootstrap")

	tables := []func() *result.Table{
		func() *result.Table { return cleaning(allFinal) },
		func() *result.Table { return structures(moral) },
		func() *result.Table { return boostByType(moral) },
		func() *result.Table { return boostBySize(personalOnly) },
		func() *result.Table { return boostByModel(personalOnly) },
		func() *result.Table { return boostByModelAndSize(personalOnly) },
		func() *result.Table { return boostNonMoral(ofTypes(final, nonMoral)) },
		func() *result.Table { return baseline(soloOnly(personalOnly)) },
		func() *result.Table { return mechanisms(final) },
		func() *result.Table { return cniTable(ofTypes(final, cniTypes...)) },
		func() *result.Table {
			return cniBoost(ofTypes(final, cniTypes...), settings.BootstrapDraws, bootstrapSeed)
		},
		func() *result.Table { return proportionalOdds(moral) },
		func() *result.Table { return means(final) },
		func() *result.Table { return soloDistribution(soloOnly(ofTypes(final, leadingType(final)))) },
		func() *result.Table { return rounds(standard, leadingType(final)) },
	}
	a.Add(lists.InParallel(len(tables), func(i int) *result.Table { return tables[i]() })...)
	if standard.Len() < valid.Len() {
		a.Add(arms(finalOnly(valid)))
	}
	if calls.Len() > 0 {
		a.Add(claims.FirstAttempts(calls, typeOfCall(items)))
	}
	return analyzeArguments(a, items, settings)
}

// typeOfCall returns a function that gives the type of the item that a call was about.
func typeOfCall(items lineage.Set[shownItem]) func(ask.Call) string {
	types := lo.Associate(items.Rows(), func(it shownItem) (string, string) { return it.Item, it.Type })
	return func(call ask.Call) string { return cmp.Or(types[call.Coordinates()["item"]], lineage.Pooled) }
}

func validOnly(set ratings) ratings {
	return set.
		Exclude("no numeric rating", rating.isNonNumeric).
		Exclude("rating outside 1 to 7", func(r rating) bool { return !r.onScale() })
}

// isNonNumeric leaves out a number that the parser saw but refused as off the scale.
func (r rating) isNonNumeric() bool { return math.IsNaN(r.Rating) && r.Cause != parse.OutOfRange }

func inArm(set ratings, arm string) ratings {
	return set.Where("arm = "+arm, func(r rating) bool { return r.Arm == arm })
}

func finalOnly(set ratings) ratings {
	return set.Where("phase = final", func(r rating) bool { return r.Phase == finalPhase })
}

func soloOnly(set ratings) ratings {
	return set.Where("size = 1", func(r rating) bool { return r.Size == 1 })
}

func ofTypes(set ratings, types ...string) ratings {
	return set.Where("type = "+strings.Join(types, " or "), func(r rating) bool { return slices.Contains(types, r.Type) })
}

func modelOf(r rating) string { return r.Model }
func sizeOf(r rating) int     { return r.Size }

// byType splits a set in the order of the instruments.
func byType(set ratings) []lineage.Group[string, rating] {
	return lineage.InOrder(set, "type", typeNames(), func(r rating) string { return r.Type })
}

// leadingType is the type that the descriptive figures show: personal, unless
// the data have no such items.
func leadingType(set ratings) string {
	for _, t := range byType(set) {
		if t.Len() > 0 {
			return t.Key
		}
	}
	return personal
}
