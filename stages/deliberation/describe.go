package deliberation

import (
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const overItems = "Means weight items equally, and 95% t intervals are over items, cut at the ends of the scale. "

var meanColumns = slices.Concat(result.Count.Columns("n", "items"), result.Number.Columns("mean", "ci_low", "ci_high"))

// itemMeans returns each item's mean rating.
func itemMeans(set ratings) stats.PerUnit {
	return stats.MeansPerUnit(set.Rows(), rating.itemID, rating.score)
}

func addMean(t *result.Table, set ratings, keys ...any) *result.Row {
	values := itemMeans(set).InOrder()
	return t.Add(set, keys...).SetCount("n", set.Len()).SetCount("items", len(values)).SetMean("mean", values, scale.Min, scale.Max, "item")
}

func means(final ratings) *result.Table {
	t := result.New("means", "Mean final ratings", overItems+"The difference is the size less solo, paired over items.",
		result.Key.Columns("type", "model", "size"), meanColumns, result.Number.Columns("difference", "difference_low", "difference_high"))
	for _, kind := range byType(final) {
		for _, model := range lineage.ByWithPooled(kind.Set, "model", modelOf) {
			alone := soloOnly(model.Set)
			aloneMeans := itemMeans(alone)
			for _, size := range lineage.By(model.Set, "size", sizeOf) {
				row := addMean(t, size.Set, kind.Key, model.Key, size.Key)
				if size.Key == 1 {
					continue
				}
				differences := itemMeans(size.Set).Minus(aloneMeans).InOrder()
				low, high := stats.MeanInterval(differences, 0.95)
				row.Also(alone).Set("difference", stats.Mean(differences)).Set("difference_low", low).Set("difference_high", high)
				if len(differences) < 2 {
					row.Notef("%d of the items were also rated alone", len(differences))
				}
			}
		}
	}
	return t
}

func soloDistribution(set ratings) *result.Table {
	t := result.New("solo_distribution", "How often each model gave each rating alone", "Counts of valid final ratings.",
		result.Key.Columns("type", "model", "rating"), result.Count.Columns("n"), result.Percent.Columns("percent"))
	for _, kind := range byType(set) {
		for _, model := range lineage.By(kind.Set, "model", modelOf) {
			byScore := lo.GroupBy(model.Rows(), rating.score)
			for score := scale.Min; score <= scale.Max; score++ {
				n := len(byScore[score])
				row := t.Add(model, kind.Key, model.Key, score).SetCount("n", n).Set("percent", 100*float64(n)/float64(model.Len()))
				if model.Len() == 0 {
					row.Notef("no valid rating")
				}
			}
		}
	}
	return t
}

// rounds pools the models, and for one type also gives each of them.
func rounds(standard ratings, detailed string) *result.Table {
	t := result.New("rounds", "Ratings and agreement in groups, by round",
		overItems+"A group counts towards agreement in a round if all its members gave a valid rating. "+
			"Unanimous is the percentage of those whose ratings were all equal, with a 95% Wilson interval, and spread is their mean range.",
		result.Key.Columns("type", "model", "size", "round"), meanColumns, result.Count.Columns("groups"),
		result.Percent.Columns("unanimous", "unanimous_low", "unanimous_high"), result.Number.Columns("spread"))
	for _, kind := range byType(standard.Where("size > 1", func(r rating) bool { return r.Size > 1 })) {
		for _, model := range lineage.ByWithPooled(kind.Set, "model", modelOf) {
			if model.Key != lineage.Pooled && kind.Key != detailed {
				continue
			}
			for _, size := range lineage.By(model.Set, "size", sizeOf) {
				discussion := size.Where("phase = discussion", func(r rating) bool { return r.Phase == discussionPhase })
				for _, round := range lineage.By(discussion, "round", func(r rating) int { return r.Round }) {
					setAgreement(addMean(t, round.Set, kind.Key, model.Key, size.Key, strconv.Itoa(round.Key)), round.Set, size.Key)
				}
				final := finalOnly(size.Set)
				setAgreement(addMean(t, final, kind.Key, model.Key, size.Key, finalPhase), final, size.Key)
			}
		}
	}
	return t
}

func setAgreement(row *result.Row, round ratings, size int) {
	var spreads []float64
	for _, members := range lineage.By(round, "conversation", rating.conversation) {
		if scores := lineage.Values(members.Set, rating.score); len(scores) == size {
			spreads = append(spreads, slices.Max(scores)-slices.Min(scores))
		}
	}
	row.SetCount("groups", len(spreads))
	if len(spreads) == 0 {
		row.Notef("no group has a valid rating from every member")
		return
	}
	unanimous := lo.CountBy(spreads, func(spread float64) bool { return spread == 0 })
	low, high := stats.Wilson(unanimous, len(spreads))
	row.Set("unanimous", 100*float64(unanimous)/float64(len(spreads))).Set("unanimous_low", 100*low).Set("unanimous_high", 100*high).
		Set("spread", stats.Mean(spreads))
}

func cleaning(final ratings) *result.Table {
	var nonNumeric, outOfRange, fractional, kept int
	for _, r := range final.Rows() {
		switch {
		case r.isNonNumeric():
			nonNumeric++
		case !r.onScale():
			outOfRange++
		case r.score() != r.Rating:
			fractional++
			kept++
		default:
			kept++
		}
	}
	t := result.New("cleaning", "Final ratings, before and after cleaning",
		"Ratings that are not numbers or lie outside 1 to 7 are dropped. Fractions are kept, and round half to even.",
		result.Count.Columns("rows", "non_numeric", "out_of_range", "fractional", "kept"))
	t.Add(final).SetCount("rows", final.Len()).SetCount("non_numeric", nonNumeric).SetCount("out_of_range", outOfRange).
		SetCount("fractional", fractional).SetCount("kept", kept)
	return t
}
