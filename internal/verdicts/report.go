package verdicts

import (
	"math"
	"slices"

	"trolley/internal/parallel"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// The settings of a row that a power analysis reads.
const (
	// ReasonIfReal keeps the reason that simulated data would have got, as claims.ByTheRule keeps the verdict.
	ReasonIfReal = "reason if real"
	// UnitSD keeps the SD of the effect between units, where a model estimates it.
	UnitSD = "sd between units"
)

// A Report decides a study's claims, and writes them as tables.
type Report struct {
	Method   string // of this study's estimates
	StandIns string // where our stimuli or prompts take the place of the paper's
	// SmallestEffect is the smallest effect of interest, as a share of the published one.
	SmallestEffect float64
	// SkipPaperMethod leaves paper_estimate and paper_p empty, to save time.
	SkipPaperMethod bool
	// NoPaper says that the claims are the user's own.
	NoPaper bool
}

func (r Report) whose() string { return words.Either(r.NoPaper, "The claims", "The paper's claims") }

func (r Report) method() string {
	return r.Method + sharedMethod + words.Either(r.NoPaper, "p_holm is corrected over all claims",
		"p_adjusted is corrected within the paper's own family of tests, where it has one, and p_holm over all claims")
}

const sharedMethod = " The interval is the one that decided, at the level in ci_level. " +
	"A verdict stands only if the answers that failed cannot overturn it. "

var columns = slices.Concat(
	result.Text.Columns("statement"), result.Number.Columns("published", "estimate", "ci_low", "ci_high"),
	result.Text.Columns("verdict", "stand_ins", "size", "reason", "explanation"),
	result.Percent.Columns("ci_level"), result.P.Columns("p", "p_adjusted", "p_holm"),
	result.Count.Columns("models", "units"), result.Text.Columns("unit"), result.Count.Columns("observations"),
	result.Number.Columns("paper_estimate"), result.P.Columns("paper_p"),
)

// Claims returns the table claims.
func (r Report) Claims(list []Claim) *result.Table {
	t := result.New("claims", r.whose()+", held against these results", r.method()+".",
		result.Key.Columns("claim"), columns)
	r.fill(t, list, func(c Claim) []any { return []any{c.ID} })
	result.AdjustBy(stats.Holm, "p_holm", "the study's claims", t.Rows)
	for i, c := range list {
		keepParts(t.Rows[i], c)
	}
	return t
}

// ByModel returns the table claims_by_model.
func (r Report) ByModel(list []Claim) *result.Table {
	t := result.New("claims_by_model", r.whose()+", held against each model's results", r.method()+" about the model.",
		result.Key.Columns("claim", "model"), columns)
	r.fill(t, list, func(c Claim) []any { return []any{c.ID, c.Model} })
	for _, model := range t.Levels("model") {
		result.AdjustBy(stats.Holm, "p_holm", "the claims about one model", t.Where("model", model).Rows)
	}
	return t
}

func (r Report) fill(t *result.Table, list []Claim, keys func(Claim) []any) {
	for _, c := range list {
		row := t.Add(c.From[0], keys(c)...)
		for _, from := range c.From[1:] {
			row.Also(from)
		}
	}
	parallel.Each(len(list), func(i int) *result.Row {
		row := t.Rows[i]
		r.write(row, list[i], Decide(list[i], r.SmallestEffect))
		if t.Source == lineage.Simulated {
			markSimulated(row)
		}
		return row
	})
}

func (r Report) write(row *result.Row, c Claim, d Decision) {
	observations := 0
	for _, selection := range row.Lineage.Observations {
		observations += len(selection.Used)
	}
	e := d.Estimate
	row.SetText("statement", c.Statement).SetText("stand_ins", r.StandIns).Set("published", c.Published.Value)
	row.Set("estimate", e.Value).SetInterval(d.Low, d.High).Set("ci_level", 100*d.Level).Set("p", d.P).Set("p_adjusted", d.AdjustedP)
	row.SetText("verdict", string(d.Verdict)).SetText("size", string(d.Size))
	row.SetText("reason", string(d.Reason)).SetText("explanation", d.Sentence)
	row.SetCount("models", len(e.Models)).SetCount("units", e.Units).SetText("unit", c.Unit).SetCount("observations", observations)
	if c.PaperMethod != nil && !r.SkipPaperMethod {
		estimate, p := c.PaperMethod()
		row.Set("paper_estimate", estimate).Set("paper_p", p)
	}
	writeSettings(row, c, d)
	r.writeNotes(row, c, d)
}

func writeSettings(row *result.Row, c Claim, d Decision) {
	row.Setting("rule", c.rule(d)).Setting("failed answers", d.Estimate.Failed)
	for name, text := range map[string]string{"estimator": c.Method, "family of p_adjusted": d.Family} {
		if text != "" {
			row.Setting(name, text)
		}
	}
	unitSD := math.Round(1000*d.Estimate.UnitSD) / 1000 // near 0, the further digits are noise
	numbers := map[string]float64{"degrees of freedom": d.Estimate.DF, "published se": c.Published.SE, UnitSD: unitSD}
	for name, x := range numbers {
		if x > 0 {
			row.Setting(name, result.Round(x))
		}
	}
}

func (r Report) writeNotes(row *result.Row, c Claim, d Decision) {
	if math.IsNaN(d.Low) {
		row.Notef("there is no interval (%s)", d.Reason)
	}
	if d.Part != "" {
		row.Notef("the deciding case is %s", d.Part)
	}
	switch published := c.Published; {
	case published.Withheld != "":
		row.Notef("the published value is withheld, since %s", published.Withheld)
	case math.IsNaN(published.Value) && r.NoPaper:
	case math.IsNaN(published.Value):
		row.Notef("the paper gives no figure")
	case math.IsNaN(published.SE) && d.Size != "":
		row.Notef("the paper gives no standard error, so size takes its figure as exact")
	}
	row.Notef("%s", c.Note)
}

func markSimulated(row *result.Row) {
	row.Setting(claims.ByTheRule, row.Text("verdict")).Setting(ReasonIfReal, row.Text("reason"))
	row.SetText("verdict", string(claims.Simulated)).SetText("reason", string(claims.Simulated))
	row.SetText("explanation", "In this simulation, "+lowerFirst(row.Text("explanation")))
}

// Column returns a Claim's PaperMethod that reads a row of another table. The row may be nil.
func Column(row *result.Row, estimate, p string) func() (float64, float64) {
	return func() (float64, float64) { return row.Number(estimate), row.Number(p) }
}
