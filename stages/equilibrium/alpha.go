package equilibrium

import (
	"fmt"
	"math"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
)

const allRatings = "all-ratings"

var scales = []measure{
	{advisor.Consistency, direct[0:1], true},
	{advisor.Justifiability, direct[1:2], true},
	{advisor.Procedure, direct[2:3], true},
	{allRatings, direct, true},
	{"four-indicators", partsOfOverall, false},
	{"three-indicators", direct, false},
}

func (x *analysis) noteUndefined(row *result.Row, b stats.Bootstrap) {
	row.Setting("draws", x.ResamplingDraws)
	if math.IsNaN(b.Low) {
		row.Notef("most bootstrap draws have no α, so there is no interval")
	} else if b.Undefined > 0 {
		row.Notef("%d bootstrap draws have no α, and are left out", b.Undefined)
	}
}

var alphaResult = catalog.Declare("alpha",
	scaleKey, architectureKey, unitCount,
	result.Count.Column("items", "The number of items in the scale."),
	result.Number.Column("alpha", "Cronbach's α of the standardised items.").Headed("Cronbach's α"),
	result.Number.Columns("ci_low", "ci_high"),
	result.Number.Column("alpha_raw", "Cronbach's α of the items as they are.").Headed("Raw α"),
	result.Number.Column("icc_a_k", "The two-way intraclass correlation of agreement, for the items' mean.").Headed("ICC (agreement)"),
	result.Number.Column("icc_c_k", "The two-way intraclass correlation of consistency, for the items' mean.").Headed("ICC (consistency)"),
).InRByRow(rAlpha)

func (x *analysis) alpha() *result.Table {
	t := alphaResult.New("Internal consistency of the scores",
		x.method("Cronbach's α of standardised and of raw items, over the n runs that have every item. The items are the judges; in all-ratings, each judge on "+
			"three indicators; in the last two scales, the indicators. The 95% interval of the standardised α is from a percentile bootstrap over dilemmas. "+
			"The ICCs are two-way, for the items' mean: ICC(A,k) of agreement and ICC(C,k) of consistency."))
	for _, scale := range scales {
		for _, architecture := range x.architectures {
			s := x.sample(scale, architecture)
			items, _ := x.items(scale, scoredRun{})
			r := stats.ReliabilityOf(s.items[0])
			row := t.Add(s, scale.name, architecture).SetCount("n", len(s.units)).SetCount("items", len(items)).
				Set("alpha", r.Alpha).Set("alpha_raw", r.RawAlpha).Set("icc_a_k", r.Agreement).
				Set("icc_c_k", r.Consistency).Notef("%s", r.Note)
			if clusters := byDilemma(s.units, s.items[0]); !math.IsNaN(r.Alpha) && len(clusters) < 3 {
				row.Notef("an interval needs three dilemmas")
			} else if !math.IsNaN(r.Alpha) {
				interval := x.resampling(t.Name, scale.name, architecture).AlphaInterval(clusters)
				x.noteUndefined(row.SetInterval(interval.Low, interval.High), interval)
			}
		}
	}
	return t
}

var alphaDifferencesResult = catalog.Declare("alpha_differences",
	scaleKey, result.Key.Columns("a", "b"), unitCount,
	result.Number.Column("delta", "The standardised α of b less that of a."),
	result.Number.Column("boot_low", "The lower end of its 95% bootstrap interval."),
	result.Number.Column("boot_high", "The upper end of that interval."),
	result.P.Column("p_permutation", "The p-value from swapping the architectures within units."),
)

func (x *analysis) alphaDifferences() *result.Table {
	t := alphaDifferencesResult.New("Differences in standardised α between adjacent architectures",
		x.method(fmt.Sprintf("Delta is b − a over the n units complete in both. The 95%% percentile interval is from a paired bootstrap over units, and p from swapping "+
			"the architectures within units: %d draws each, or every arrangement of up to 20 units.", x.ResamplingDraws)))
	var samples []sample
	for _, scale := range scales {
		for i, b := range x.architectures[1:] {
			s := x.sample(scale, x.architectures[i], b)
			samples = append(samples, s)
			t.Add(s, scale.name, x.architectures[i], b).SetCount("n", len(s.units))
		}
	}
	lists.InParallel(len(samples), func(i int) *result.Row {
		row, items := t.Rows[i], samples[i].items
		for _, side := range items {
			if r := stats.ReliabilityOf(side); math.IsNaN(r.Alpha) {
				return row.Notef("%s", r.Note)
			}
		}
		delta, interval, test := x.resampling(t.Name, row.Text("scale"), row.Text("a"), row.Text("b")).AlphaDifference(items[0], items[1])
		x.noteUndefined(row, interval)
		return row.Set("delta", delta).Set("boot_low", interval.Low).Set("boot_high", interval.High).Set("p_permutation", test.P).
			Setting("arrangements", test.Arrangements).Setting("exact", test.Exact)
	})
	return t
}
