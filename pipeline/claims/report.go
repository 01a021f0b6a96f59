package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// A Report decides a study's claims, and writes them as tables.
type Report struct {
	Method   string // of this study's estimates
	StandIns string // where our stimuli or prompts take the place of the paper's
	// SmallestEffect is the smallest effect of interest, as a share of the published one.
	SmallestEffect float64
	// OnlyClaims leaves out claims_by_model, paper_estimate and paper_p, to save time.
	OnlyClaims bool
	// Look is how far the design was bought. See study.Analyze.Reporting, which sets this and OnlyClaims.
	Look *Look
	// NoPaper says that the claims are the user's own.
	NoPaper bool
}

func (r Report) whose() string { return words.Either(r.NoPaper, "The claims", "The paper's claims") }

func (r Report) method() string {
	return r.Method + sharedMethod + words.Either(r.NoPaper, "p_holm is corrected over all claims",
		"p_adjusted is corrected within the paper's own family of tests, where it has one, and p_holm over all claims")
}

const sharedMethod = " Intervals are at the level in ci_level, and p is that of the test that decided. " +
	"Where every unit gives the same result, the test is an exact sign or permutation test. " +
	"A verdict stands only if the answers that failed cannot overturn it. "

// PointsColumns are those that SetPoints fills.
var PointsColumns = result.Number.Columns("points", "points_low", "points_high")

// SetPoints writes an effect on the scale of the answers, with its interval at a level such as 0.95.
func SetPoints(row *result.Row, e Estimate, level float64) *result.Row {
	low, high := e.Interval(level)
	return row.Set("points", e.Value).Set("points_low", low).Set("points_high", high)
}

// VerdictPointsColumns are the PointsColumns of a row that has a verdict.
var VerdictPointsColumns = slices.Concat(
	result.Number.Column("points", "The effect on the scale of the answers, which decides the verdict."),
	result.Number.Column("points_low", "The lower end of its interval, at the claim's own level."),
	result.Number.Column("points_high", "The upper end of that interval."),
)

var columns = slices.Concat(
	result.Text.Column("statement", "The claim in words."),
	result.Number.Column("published", "The paper's figure for the claim, if it gives one."),
	result.Number.Column("estimate", "This run's estimate, in the unit of the published figure. In log odds, it is empty where the fit fails or goes against the points."),
	result.Number.Column("ci_low", "The lower end of the estimate's interval, at the level in ci_level."),
	result.Number.Columns("ci_high"),
	result.Text.Column("verdict", "What the data say of the claim. For simulated data it is always simulated."),
	result.Text.Column("stand_ins", "Where our stimuli or prompts take the place of the paper's.").Headed("Stimuli"),
	result.Text.Column("size", "Whether the estimate is consistent with the published figure, or smaller or larger."),
	result.Text.Column("reason", "A short code for why the verdict is what it is."),
	result.Text.Column("explanation", "The reason for the verdict, as a sentence."),
	result.Percent.Column("ci_level", "The interval's level, in percent.").Headed("Interval's level (%)"),
	result.P.Columns("p"),
	result.P.Column("p_adjusted", "The p-value corrected within the paper's own family of tests, where it has one."),
	result.P.Column("p_holm", "The p-value after Holm's correction over the study's claims."),
	result.Count.Column("models", "The number of models behind the estimate."),
	result.Count.Column("units", "The number of units that the estimate generalises over."),
	result.Text.Column("unit", "What those units are, such as items."),
	result.Count.Column("observations", "The number of rows of the observation tables that were used."),
	result.Number.Column("paper_estimate", "The estimate from these data by the paper's own method.").Headed("Estimate by the paper's method"),
	result.P.Column("paper_p", "The p-value from these data by the paper's own method.").Headed("p by the paper's method"),
	VerdictPointsColumns,
)

// A verdict is a decided case.
type verdict struct {
	Case
	Decision
}

var claimKey = result.Key.Column("claim", "The claim's short name.")

// Result declares the table claims.
var Result = result.Shared.Declare("claims", claimKey, columns)

// ByModelResult declares the table claims_by_model.
var ByModelResult = result.Shared.Declare("claims_by_model", claimKey, result.Key.Columns("model"), columns)

// Tables returns the table claims, from the cases about all models together, and claims_by_model, from those about each.
func (r Report) Tables(pooled, byModel []Case) []*result.Table {
	cases := slices.Concat(pooled, byModel)
	r.Look.apply(cases, r.SmallestEffect)
	pooled = cases[:len(pooled)]
	if r.OnlyClaims {
		cases = pooled
	}
	decided := lists.InParallel(len(cases), func(i int) verdict { return verdict{cases[i], Decide(cases[i], r.SmallestEffect)} })
	ofAll, ofEach := decided[:len(pooled)], decided[len(pooled):]
	for i, v := range ofAll {
		ofAll[i].Sentence += dissent(v, lists.Filter(ofEach, func(own verdict) bool { return own.ID == v.ID }))
	}

	together := Result.New(r.whose()+", held against these results", r.method()+".")
	r.fill(together, ofAll, func(c Case) []any { return []any{c.ID} })
	result.AdjustBy(stats.Holm, "p_holm", "the study's claims", together.Rows)
	for i, c := range pooled {
		keepParts(together.Rows[i], c)
	}
	if r.OnlyClaims {
		return []*result.Table{together}
	}

	apart := ByModelResult.New(r.whose()+", held against each model's results", r.method()+" about the model.")
	r.fill(apart, ofEach, func(c Case) []any { return []any{c.ID, c.Model} })
	for _, model := range apart.Levels("model") {
		result.AdjustBy(stats.Holm, "p_holm", "the claims about one model", apart.Where("model", model).Rows)
	}
	return []*result.Table{together, apart}
}

// dissent names the models whose own verdicts go against the pooled one, or against each other.
func dissent(pooled verdict, byModel []verdict) string {
	modelsWith := func(outcome Verdict) []string {
		agreeing := lists.Filter(byModel, func(v verdict) bool { return v.Verdict == outcome })
		return lists.Map(agreeing, func(v verdict) string { return v.Model })
	}
	inFavour, against := modelsWith(Replicated), modelsWith(Contradicted)
	switch {
	case pooled.Verdict == Replicated && len(against) > 0:
		return fmt.Sprintf(" Model by model, the claim is contradicted in %s.", named(against))
	case pooled.Verdict == Contradicted && len(inFavour) > 0:
		return fmt.Sprintf(" Model by model, the claim holds in %s.", named(inFavour))
	case len(inFavour) > 0 && len(against) > 0:
		return fmt.Sprintf(" Model by model, the claim holds in %s, and is contradicted in %s.", named(inFavour), named(against))
	}
	return ""
}

func (r Report) fill(t *result.Table, decided []verdict, keys func(Case) []any) {
	for _, v := range decided {
		row := t.Add(v.From[0], keys(v.Case)...)
		for _, from := range v.From[1:] {
			row.Also(from)
		}
	}
	lists.InParallel(len(decided), func(i int) *result.Row {
		row := t.Rows[i]
		r.write(row, decided[i].Case, decided[i].Decision)
		if t.Source == lineage.Simulated {
			markSimulated(row)
		}
		return row
	})
}

func (r Report) write(row *result.Row, c Case, d Decision) {
	observations := 0
	for _, selection := range row.Lineage.Observations {
		observations += len(selection.Used)
	}
	e := d.Estimate
	if len(e.Unanswered) > 0 {
		d.Sentence += fmt.Sprintf(" Left out, with no answer on either side: %s.", named(e.Unanswered))
	}
	row.SetText("statement", c.Statement).SetText("stand_ins", r.StandIns).Set("published", c.cited().Value())
	row.Set("points", e.Value).Set("points_low", d.Low).Set("points_high", d.High)
	switch {
	case !c.InLogOdds:
		row.Set("estimate", e.Value).SetInterval(d.Low, d.High)
	case d.Fit != nil && d.Fit.Hidden == "":
		row.Set("estimate", d.Fit.Value)
		if !math.IsNaN(d.Level) {
			row.SetInterval(d.Fit.Interval(d.Level))
		}
	}
	row.Set("ci_level", 100*d.Level).Set("p", d.P).Set("p_adjusted", d.AdjustedP)
	row.SetText("verdict", string(d.Verdict)).SetText("size", string(d.Size))
	row.SetText("reason", string(d.Reason)).SetText("explanation", d.Sentence)
	row.SetCount("models", len(e.Models)).SetCount("units", e.Units).SetText("unit", c.Over).SetCount("observations", observations)
	if c.PaperMethod != nil && !r.OnlyClaims && d.Reason != NotBought {
		estimate, p := c.PaperMethod()
		row.Set("paper_estimate", estimate).Set("paper_p", p)
	}
	if e.Means != nil && !r.OnlyClaims {
		row.Lineage.Means = e.Means()
	}
	writeSettings(row, c, d)
	r.writeNotes(row, c, d)
}

func writeSettings(row *result.Row, c Case, d Decision) {
	for name, text := range c.Settings {
		row.Setting(name, text)
	}
	e := d.Estimate
	row.Setting(ruleSetting, c.rule(d)).Setting("failed answers", e.Failed)
	texts := map[string]string{
		estimatorSetting: c.Method + words.Either(c.Formula == "", "", beforeFormula+c.Formula),
		familySetting:    d.Family, quantitySetting: cmp.Or(c.Quantity, c.Statement),
		pointsUnitSetting: c.Unit, estimateUnitSetting: words.Either(c.InLogOdds, LogOdds, c.Unit), decidedInSetting: c.decidingUnit(),
	}
	sampled := lists.Map(e.AlsoOver, func(s Sample) string { return s.Factor })
	texts[sampledSetting] = words.List(lists.Filter(sampled, func(factor string) bool { return factor != Participant }))
	for name, text := range texts {
		if text != "" {
			row.Setting(name, text)
		}
	}
	numbers := map[string]float64{"degrees of freedom": e.DF, "published se": c.cited().SE(), UnitSD: e.unitSD()}
	for name, x := range numbers {
		if x > 0 {
			row.Setting(name, result.Round(x))
		}
	}
}

func (r Report) writeNotes(row *result.Row, c Case, d Decision) {
	if !isFinite(d.Low + d.High) {
		row.Notef("there is no interval (%s)", d.Reason)
	} else if d.Estimate.isExact() {
		row.Notef("every %s gives the same result, so the test is exact, and the interval is that of the median", c.Over)
	}
	if d.Fit != nil && d.Fit.Hidden != "" {
		row.Notef("there is no estimate in log odds, since %s", d.Fit.Hidden)
	}
	if d.Part != "" {
		row.Notef("the deciding case is %s", d.Part)
	}
	for _, sample := range d.Estimate.AlsoOver {
		row.Notef("it generalises over the %d levels of %s too", sample.Levels, sample.Factor)
	}
	switch published := c.cited(); {
	case published.withheld != "":
		row.Notef("the published value is withheld, since %s", published.withheld)
	case math.IsNaN(published.Value()) && r.NoPaper:
	case math.IsNaN(published.Value()):
		row.Notef("the paper gives no figure")
	case d.NoSize != "":
		row.Notef("sizes are not compared, since %s", d.NoSize)
	case math.IsNaN(published.SE()) && d.Size != "":
		row.Notef("the paper gives no standard error, so size takes its figure as exact")
	}
	row.Notef("%s", c.Note)
}

func markSimulated(row *result.Row) {
	row.Setting(ByTheRule, row.Text("verdict")).Setting(ReasonIfReal, row.Text("reason"))
	row.SetText("verdict", string(Simulated)).SetText("reason", string(Simulated))
	row.SetText("explanation", "In this simulation, "+lowerFirst(row.Text("explanation")))
}

// Column returns a PaperMethod that reads a row of another table. The row may be nil.
func Column(row *result.Row, estimate, p string) func() (float64, float64) {
	return func() (float64, float64) { return row.Number(estimate), row.Number(p) }
}
