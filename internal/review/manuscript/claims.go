package manuscript

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
)

// A claim puts a row of the table claims into words. A phrase is "" where the row has no value for it.
type claim struct{ *result.Row }

func claimsIn(t *result.Table) []claim {
	if t == nil {
		return nil
	}
	return lists.Map(t.Rows, func(row *result.Row) claim { return claim{row} })
}

func (c claim) has(column string) bool { return !math.IsNaN(c.Number(column)) }

func decimal(x float64) string { return sheet.NumberText(x, result.Number) }

// amount gives a number with its unit. A unit that is no plural, such as AUROC, stands in brackets.
func amount(x float64, unit string) string {
	switch measure, _, _ := strings.Cut(unit, " per "); {
	case math.IsNaN(x):
		return ""
	case unit == "":
		return decimal(x)
	case unit == "percent", strings.HasSuffix(measure, "s"):
		return decimal(x) + " " + unit
	}
	return decimal(x) + " (" + unit + ")"
}

// level is that of the claim's intervals, in percent.
func (c claim) level() string {
	return strconv.FormatFloat(math.Round(100*c.Number("ci_level"))/100, 'f', -1, 64) + "%"
}

// estimate gives an effect with its interval, as in "0.520 points, 95% CI [0.310, 0.730]".
func (c claim) estimate(in claims.Columns) string {
	text := amount(c.Number(in.Value), in.Unit)
	if text == "" || !c.has(in.Low) {
		return text
	}
	return fmt.Sprintf("%s, %s CI [%s, %s]", text, c.level(), decimal(c.Number(in.Low)), decimal(c.Number(in.High)))
}

func (c claim) effect() string { return c.estimate(claims.AnswerScaleColumns(c.Row)) }

func (c claim) logOdds() string {
	if !claims.IsInLogOdds(c.Row) {
		return ""
	}
	return c.estimate(claims.EstimateColumns(c.Row))
}

func (c claim) published() string {
	return amount(c.Number("published"), claims.EstimateColumns(c.Row).Unit)
}

func (c claim) isAdjusted() bool { return claims.DecidedBy(c.Row).Family != "" && c.has("p_adjusted") }

// p is adjusted where the interval is, so that the two agree.
func (c claim) p() string {
	return sheet.NumberText(c.Number(words.Either(c.isAdjusted(), "p_adjusted", "p")), result.P)
}

func (c claim) count(column, noun string) string {
	if !c.has(column) || c.Number(column) == 0 {
		return ""
	}
	return words.Count(int(c.Number(column)), noun)
}

func (c claim) units() string { return c.count("units", c.Text("unit")) }

// result is the effect with all that a journal asks for beside it.
func (c claim) result() string {
	text := c.effect()
	if text == "" {
		return ""
	}
	if c.has("p") {
		value, isBound := strings.CutPrefix(c.p(), "<")
		text += ", " + words.Either(c.isAdjusted(), "adjusted ", "") + words.Either(isBound, "p < ", "p = ") + value
	}
	basis := c.count("observations", "observation")
	if c.Text("unit") != "model" && c.Number("models") > 0 {
		basis += " of " + c.count("models", "model")
	}
	return fmt.Sprintf("%s, n = %s (%s)", text, c.units(), basis)
}

func (c claim) means() string {
	return words.List(lists.Map(c.Lineage.Means, func(m result.Mean) string { return decimal(m.Value) + " for " + m.Of }))
}

func (c claim) verdict() string {
	return claims.Worded(claims.Verdict(c.Text("verdict")), c.has("published"))
}

// note leaves out what the other phrases show by their absence.
func (c claim) note() string {
	notes := lists.Filter(strings.Split(c.Note, "; "), func(note string) bool {
		return note != "" && note != "the paper gives no figure" && !strings.HasPrefix(note, "there is no interval")
	})
	if len(notes) == 0 {
		return ""
	}
	return words.Capital(strings.Join(notes, "; ")) + "."
}
