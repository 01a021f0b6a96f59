package forum

import (
	"math"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func (f *forum) isAllBlank() bool { return strings.HasPrefix(f.Condition, allBlank) }

func (s sample) withPersonas() sample {
	return s.where("the forum has personas", func(f *forum) bool { return !f.isAllBlank() })
}

var allBlankResult = catalog.Declare("all_blank",
	result.Key.Columns("model"), measureKey, forumCount,
	result.Number.Column("personas", "The mean of the forums with personas."),
	result.Number.Column("all_blank", "The mean of the forums without."),
	result.Number.Column("delta", "Without less with."),
	result.Number.Columns("ci_low", "ci_high"), result.P.Columns("p"),
)

// allBlank asks whether inquiry narrows without personas too. Entropy depends
// on the number of seats, so only forums of three are compared.
func (x *analysis) allBlank() *result.Table {
	b := x.all.where("the forum has three seats", func(f *forum) bool { return !f.grouped }).split(byModel)
	t := b.table(allBlankResult, "Forums without personas, against single-value forums",
		"Means over forums of the rise in either-or questions (percentage points), the change in entropy (bits) and the attention on E (percent). "+
			"Delta is all-blank − personas, with a 95% Welch interval and a permutation test over forums.")
	type measure func(sample) (lineage.Set[post], []float64)
	of := func(c change) measure {
		return func(s sample) (lineage.Set[post], []float64) {
			s, deltas := c.in(s)
			return s.posts, deltas
		}
	}
	explicitShare := func(s sample) (lineage.Set[post], []float64) {
		focuses, used := x.focuses(s.posts, equal)
		return used, lists.Map(focuses, func(f focus) float64 { return f.shares[0] })
	}
	for _, s := range b.samples {
		with := s.withPersonas()
		without := s.where("the forum has no personas", (*forum).isAllBlank)
		add := func(name string, of measure) {
			rowsA, a := of(with)
			rowsB, b := of(without)
			row := t.Add(rowsB, s.key(name)...).Also(rowsA).SetCount("forums", len(a)+len(b)).
				Set("personas", stats.Mean(a)).Set("all_blank", stats.Mean(b)).
				Set("delta", stats.Difference(stats.Mean(a), stats.Mean(b))).SetInterval(stats.WelchInterval(a, b, 0.95)).
				SetPermutation(x.resampling(t.Name, s.keys, name).TwoSample(a, b))
			if math.IsNaN(row.Number("ci_low")) {
				row.Notef("an interval needs forums of both kinds that vary")
			}
		}
		add("either-or rise", of(eitherOrRise))
		add("entropy change", of(entropyChange))
		if x.hasMatches() {
			add("attention on E", explicitShare)
		}
	}
	return t
}
