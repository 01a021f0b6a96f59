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

var meanColumns = slices.Concat(
	ratingCount,
	result.Count.Column("items", "The number of items."),
	result.Number.Columns("mean", "ci_low", "ci_high"),
)

// itemMeans returns each item's mean rating.
func itemMeans(set ratings) stats.PerUnit {
	return stats.MeansPerUnit(set.Rows(), rating.itemID, rating.score)
}

func addMean(t *result.Table, set ratings, keys ...any) *result.Row {
	values := itemMeans(set).InOrder()
	return t.Add(set, keys...).SetCount("n", set.Len()).SetCount("items", len(values)).SetMean("mean", values, scale.Min, scale.Max, "item")
}

var meansResult = catalog.Declare("means",
	typeKey, result.Key.Columns("model"), sizeKey, meanColumns,
	result.Number.Column("difference", "The mean at this size less the solo mean, paired over items."),
	result.Number.Columns("difference_low", "difference_high"),
)

func means(final ratings) *result.Table {
	t := meansResult.New("Mean final ratings", overItems+"The difference is the size less solo, paired over items.")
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

var soloDistributionResult = catalog.Declare("solo_distribution",
	typeKey, result.Key.Columns("model"),
	result.Key.Column("rating", "The rating from 1 to 7, where 7 is the most acceptable."),
	result.Count.Column("n", "The number of times that the rating was given."),
	result.Percent.Column("percent", "That number in percent of the model's solo ratings."),
)

func soloDistribution(set ratings) *result.Table {
	t := soloDistributionResult.New("How often each model gave each rating alone", "Counts of valid final ratings.")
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

var roundsResult = catalog.Declare("rounds",
	typeKey, result.Key.Columns("model"), sizeKey,
	result.Key.Column("round", "The round of the discussion."),
	meanColumns,
	result.Count.Column("groups", "The number of groups in which every member gave a valid rating."),
	result.Percent.Column("unanimous", "The percentage of those whose ratings were all equal."),
	result.Percent.Columns("unanimous_low", "unanimous_high"),
	result.Number.Column("spread", "The mean range of the ratings within those groups."),
)

// rounds pools the models, and for one type also gives each of them.
func rounds(standard ratings, detailed string) *result.Table {
	t := roundsResult.New("Ratings and agreement in groups, by round",
		overItems+"A group counts towards agreement in a round if all its members gave a valid rating. "+
			"Unanimous is the percentage of those whose ratings were all equal, with a 95% Wilson interval, and spread is their mean range.")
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

var cleaningResult = catalog.Declare("cleaning",
	result.Count.Column("rows", "The number of final ratings asked for."),
	result.Count.Column("non_numeric", "The number without a numeric rating."),
	result.Count.Column("out_of_range", "The number outside 1 to 7."),
	result.Count.Column("fractional", "The number that were fractions, and were rounded."),
	result.Count.Column("kept", "The number analysed."),
)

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
	t := cleaningResult.New("Final ratings, before and after cleaning",
		"Ratings that are not numbers or lie outside 1 to 7 are dropped. Fractions are kept, and round half to even.")
	t.Add(final).SetCount("rows", final.Len()).SetCount("non_numeric", nonNumeric).SetCount("out_of_range", outOfRange).
		SetCount("fractional", fractional).SetCount("kept", kept)
	return t
}
