package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/engine/stage"
	"trolley/pipeline/claims"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// IsTable reports whether the comparison has a table of this name.
func IsTable(name string) bool {
	return slices.Contains([]string{rowsResult.Name, summaryResult.Name, changesResult.Name}, name)
}

const (
	rowsMethod = "The estimate, its interval and the verdict are those of the run's own table claims. " +
		"The difference is variant − main on the scale of the answers, as in the column points, with a 95% interval. " +
		"The test paired is a t-test over the claim's units, in which a unit that both runs have counts once, so that shared stimuli and replies cancel. " +
		"The test bound adds the two margins of error, and holds however the runs depend on each other. " +
		"Of a claim with several parts, the one that differs most is given, with Bonferroni's correction. " +
		"p_holm is corrected over the claim's variants. shared_replies is the percentage of the variant's replies that main has too."
	summaryMethod = "A claim holds in a run where its verdict is replicated, or for simulated data would be. Without a published value, that reads as supported. " +
		"The runs that tested it are counted, main among them, whether or not they found an effect. " +
		"Variants that gave it the very replies of main are not counted, and are named under identical. Nor are those that define it differently. " +
		"A variant differs from main where p_holm in the table comparison is below 0.05. A verdict can change without that, and stay with it."
	changesMethod = "The parameters and files that a variant's stages read, where they differ from those of main."
)

// The columns that several results have.
var (
	claimKey   = result.Key.Column("claim", "The claim's short name.")
	studyKey   = result.Key.Column("study", "The study.")
	variantKey = result.Key.Column("variant", "The variant; main is the run without one.")
)

var rowsResult = result.Shared.Declare("comparison",
	studyKey, claimKey, variantKey,
	result.Number.Column("published", "The paper's figure for the claim, if it gives one."),
	result.Number.Column("estimate", "This run's estimate, in the unit of the published figure. In log odds, it is empty where the fit fails or goes against the points."),
	result.Number.Columns("ci_low", "ci_high"),
	result.Text.Column("verdict", "What the data say of the claim. For simulated data it is always simulated."),
	result.Text.Column("verdict_if_real", "The verdict that simulated data would get if they were real."),
	result.Text.Column("reason", "A short code for why the verdict is what it is."),
	result.Number.Column("difference", "The variant's points less those of main."),
	result.Number.Columns("difference_low", "difference_high"),
	result.P.Column("p", "The p-value of that difference."),
	result.P.Columns("p_holm"),
	result.Text.Column("test", "How the difference was tested, as paired or by a bound."),
	result.Count.Column("shared_units", "The number of units that both runs have."),
	result.Percent.Column("shared_replies", "The percentage of the variant's replies that main has too."),
	claims.VerdictPointsColumns,
)

var summaryResult = result.Shared.Declare("robustness",
	studyKey, claimKey,
	result.Text.Column("statement", "The claim in words."),
	result.Count.Column("holds_in", "The number of runs in which the claim holds."),
	result.Count.Column("of", "The number of runs that tested it, without the identical ones."),
	result.Text.Column("contradicted", "The runs that contradict it."),
	result.Text.Column("inconclusive", "The runs that leave it open."),
	result.Text.Column("differs_from_main", "The variants whose estimate differs from that of main."),
	result.Text.Column("identical", "The variants that gave it the very replies of main."),
)

var changesResult = result.Shared.Declare("variants",
	studyKey, variantKey,
	result.Text.Column("changes", "The parameters and files in which the variant differs from main."),
)

func (c *Comparison) tabulate() {
	c.rows = rowsResult.New("Each claim in each variant", rowsMethod)
	c.summary = summaryResult.New("In how many variants each claim holds", summaryMethod)
	c.changes = changesResult.New("What each variant changed", changesMethod)
	for _, s := range c.studies {
		for _, id := range s.claimIDs() {
			c.summarise(s, id, c.addClaim(s, id))
		}
		for _, variant := range s.runs[1:] {
			c.addChanges(s.runs[0], variant)
		}
	}
}

// addClaim returns the claim's rows, in the order of the runs.
func (c *Comparison) addClaim(s comparedStudy, id string) (rows []*result.Row) {
	main := s.runs[0]
	for _, r := range s.runs {
		row, claim := r.addRow(c.rows, s.Name, id, r.name()), r.claims.Find(id)
		rows = append(rows, row)
		if claim == nil {
			row.SetText("verdict", string(claims.NotTested)).Notef("this run does not state the claim")
			continue
		}
		r.cite(row, claim)
		r.copyClaim(row, claim)
		if r.simulated() {
			row.SetText("verdict_if_real", string(verdictOf(claim)))
		}
		if r != main {
			main.cite(row, main.claims.Find(id))
			setDifference(row, main.claims.Find(id), claim)
			row.Set("shared_replies", sharedPercent(main.replies[id], r.replies[id]))
		}
	}
	result.AdjustBy(stats.Holm, "p_holm", "the claim's variants", rows[1:])
	return rows
}

func (r *run) copyClaim(row, claim *result.Row) {
	for _, column := range []string{"published", "estimate", "ci_low", "ci_high"} {
		row.Set(column, claim.Number(column))
	}
	points := claims.AnswerScaleColumns(claim)
	row.Set("points", claim.Number(points.Value)).Set("points_low", claim.Number(points.Low)).Set("points_high", claim.Number(points.High))
	row.SetText("verdict", claim.Text("verdict")).Notef("%s", claim.Note)
	if has(r.claims, "reason") {
		row.SetText("reason", reasonOf(claim))
	}
	for name, value := range claim.Lineage.Settings {
		row.Setting(name, value)
	}
}

func sharedPercent(main, variant map[string]bool) float64 {
	shared := lo.CountBy(slices.Collect(maps.Keys(variant)), func(reply string) bool { return main[reply] })
	return 100 * float64(shared) / float64(len(variant))
}

// setDifference tests each part that both runs have, and writes the one that differs most. The
// part that decided the verdict would not do, since it was chosen for being the weakest in one run.
func setDifference(row, main, variant *result.Row) {
	if definesDifferently(main, variant) {
		row.SetText("test", string(claims.Untested)).Notef("the difference has no test, since the two runs define the claim differently")
		return
	}
	var changes []claims.Change
	for _, a := range partsOf(main) {
		for _, b := range partsOf(variant) {
			if a.Name == b.Name {
				changes = append(changes, claims.Between(a, b))
			}
		}
	}
	if len(changes) == 0 {
		row.SetText("test", string(claims.Untested)).Notef("the two runs have no estimate in common")
		return
	}
	change := slices.MinFunc(changes, func(a, b claims.Change) int { return cmp.Compare(sameness(a), sameness(b)) })
	parts := float64(len(changes))
	low, high := change.Interval(1 - claims.Alpha/parts)
	row.Set("difference", change.Value).Set("difference_low", low).Set("difference_high", high)
	row.Set("p", min(1, parts*change.P(0))).SetText("test", string(change.Test))
	switch change.Test {
	case claims.Paired:
		row.SetCount("shared_units", change.SharedUnits).Setting("degrees of freedom of the difference", change.DF)
	case claims.Identical:
		row.Notef("the variant has the same estimate as main, unit by unit")
		return
	case claims.Untested:
		row.Notef("the difference has no test, since a run has too few units or no interval of a known level")
	case claims.Bound:
	}
	points := claims.AnswerScaleColumns(variant).Value
	switch {
	case change.Part != "":
		row.Notef("the difference is that of %s", change.Part)
	case math.Abs(change.Value-(variant.Number(points)-main.Number(points))) > 1e-6:
		row.Notef("the difference is between the claim's own estimates, though a weaker reading decided a verdict")
	}
}

func definesDifferently(main, variant *result.Row) bool {
	return main != nil && variant != nil && !claims.SameQuantity(main, variant)
}

// partsOf takes the one estimate of a claim that its study decided by rules of its own.
func partsOf(claim *result.Row) []result.Part {
	switch {
	case claim == nil:
		return nil
	case claim.Lineage.Bounds == nil && !math.IsNaN(claim.Number("estimate")):
		return []result.Part{{Value: claim.Number("estimate")}}
	}
	return claim.Lineage.Parts
}

// sameness is lowest for the change that speaks most for a difference.
func sameness(c claims.Change) float64 {
	switch p := c.P(0); {
	case c.Test == claims.Identical:
		return 3
	case math.IsNaN(p):
		return 2
	default:
		return p
	}
}

func (c *Comparison) summarise(s comparedStudy, id string, rows []*result.Row) {
	summary := s.runs[0].addRow(c.summary, s.Name, id).SetText("statement", s.first(id).Text("statement"))
	byVerdict := map[claims.Verdict][]string{}
	main := s.runs[0].claims.Find(id)
	var counted int
	var differing, identical, redefined, untested []string
	for i, r := range s.runs {
		claim := r.claims.Find(id)
		r.cite(summary, claim)
		if rows[i].Number("p_holm") < claims.Alpha {
			differing = append(differing, r.name())
		}
		switch {
		case !wasTried(claim):
			untested = append(untested, r.name())
		case definesDifferently(main, claim):
			redefined = append(redefined, r.name())
		case changedNothing(rows[i]) && verdictOf(claim) == verdictOf(main):
			identical = append(identical, r.name())
		default:
			counted++
			byVerdict[verdictOf(claim)] = append(byVerdict[verdictOf(claim)], r.name())
		}
	}
	byVerdict[claims.Inconclusive] = append(byVerdict[claims.Inconclusive], byVerdict[claims.NotTested]...)
	summary.SetCount("holds_in", len(byVerdict[claims.Replicated])).SetCount("of", counted)
	summary.SetText("contradicted", list(byVerdict[claims.Contradicted])).SetText("inconclusive", list(byVerdict[claims.Inconclusive]))
	summary.SetText("differs_from_main", list(differing)).SetText("identical", list(identical))
	if len(untested) > 0 {
		summary.Notef("not tested in %s", list(untested))
	}
	if len(redefined) > 0 {
		summary.Notef("defined differently in %s", list(redefined))
	}
}

// wasTried reports whether a run had answers for a claim. A variant counts even if they were too uniform to fit a model to.
func wasTried(claim *result.Row) bool {
	return verdictOf(claim) != claims.NotTested || claim != nil && len(claim.Lineage.Parts) > 0 && reasonOf(claim) == string(claims.NoFit)
}

// reasonOf returns a claim's reason, or for simulated data the one that real data would have got.
func reasonOf(claim *result.Row) string {
	return cmp.Or(claim.Lineage.Settings[claims.ReasonIfReal], claim.Text("reason"))
}

// changedNothing takes a variant's row. The same answers in new replies are a finding, and no want of change.
func changedNothing(row *result.Row) bool {
	return row.Text("test") == string(claims.Identical) && row.Number("shared_replies") == 100
}

func list(names []string) string { return strings.Join(names, ", ") }

// addChanges counts files by their folder, since a variant may replace every prompt.
func (c *Comparison) addChanges(main, variant *run) {
	var changes, folders []string
	files := map[string][]string{}
	for _, d := range variant.recipe.Since(main.recipe) {
		switch {
		case d.Kind == stage.OfParameter && strings.HasPrefix(d.Name, variant.study+".sim.") && !variant.simulated():
			// What is planted in simulated models says nothing of real ones.
		case d.Kind == stage.OfParameter:
			_, is := d.Worded()
			changes = append(changes, d.Name+" = "+words.Clip(is, 200))
		case d.Kind == stage.OfProgram:
			changes = append(changes, "another build of trolley")
		case d.Is != "":
			folder := path.Dir(d.Name)
			if files[folder] == nil {
				folders = append(folders, folder)
			}
			files[folder] = append(files[folder], d.Name)
		}
	}
	for _, folder := range folders {
		changes = append(changes, words.Either(len(files[folder]) == 1, files[folder][0], fmt.Sprintf("%d files in %s", len(files[folder]), folder)))
	}
	row := variant.addRow(c.changes, variant.study, variant.name()).SetText("changes", strings.Join(changes, "; "))
	if len(changes) == 0 {
		row.Notef("it ran with the parameters and files of main")
	}
}

// isUnvaried reports whether only main counts, since the variants changed nothing about the claim.
func isUnvaried(summary *result.Row) bool {
	return summary.Number("of") == 1 && summary.Text("identical") != ""
}

// holding sums a claim up.
func holding(summary *result.Row) string {
	switch {
	case summary.Number("of") == 0:
		return "is tested in no variant"
	case isUnvaried(summary):
		return "is changed by no variant"
	}
	return fmt.Sprintf("holds in %.0f of %.0f", summary.Number("holds_in"), summary.Number("of"))
}

// exceptions says in which runs a claim does not hold, or differs.
func exceptions(summary *result.Row) string {
	var clauses []string
	for _, clause := range [][2]string{
		{"contradicted", "contradicted in "}, {"inconclusive", "inconclusive in "},
		{"differs_from_main", "differs from main in "}, {"identical", "the same as main in "},
	} {
		if names := summary.Text(clause[0]); names != "" {
			clauses = append(clauses, clause[1]+names)
		}
	}
	return claims.JoinNotes(append(clauses, summary.Note)...)
}
