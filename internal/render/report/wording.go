package report

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
)

// headings are those of the columns that any study may have, and whose words cannot be put together from their parts.
var headings = map[string]string{
	"ci_low": "Interval from", "ci_high": "Interval to",
	"boot_low": "Bootstrap from", "boot_high": "Bootstrap to",
	"p_holm": "p (Holm)", "p_bh": "p (Benjamini–Hochberg)", "p_tukey": "p (Tukey)",
	"p_wilcoxon": "p (Wilcoxon)", "p_lrt": "p (likelihood ratio)",
	"p_adjusted": "p (adjusted)", "p_equivalence": "p (equivalence)", "p_permutation": "p (permutation)",
	"a": "From (a)", "b": "To (b)", "delta": "Difference", "dz": "Effect size (dz)", "df": "Degrees of freedom", "se": "Standard error",
	"chisq": "χ²", "rho": "Spearman's ρ", "loglik": "Log likelihood",
	"q1": "Lower quartile", "q3": "Upper quartile", "min": "Minimum", "max": "Maximum", "cv": "Coefficient of variation",
	"rep": "Repetition", "at": "Place in the design", "job": "Conversation", "origin": "Imported from",
}

// parts are the words for the pieces of a column's name. They keep their case.
var parts = map[string]string{
	"n": "n", "p": "p", "t": "t", "z": "z", "r": "r",
	"sd": "SD", "se": "standard error", "aic": "AIC",
	"usd": "($)", "minus": "−",
}

func (p Part) spec(t *result.Table) *result.Spec { return p.Catalog.Find(result.Results, t.Name) }

// heading puts the name of a column into words.
func heading(table *result.Spec, column string) string {
	if listed := cmp.Or(table.Heading(column), headings[column]); listed != "" {
		return listed
	}
	for suffix, end := range map[string]string{"_low": ", from", "_high": ", to", "_percent": " (%)"} {
		if stem, found := strings.CutSuffix(column, suffix); found {
			return heading(table, stem) + end
		}
	}
	pieces := strings.Split(column, "_")
	for i, piece := range pieces {
		if i == 0 {
			pieces[i] = words.Capital(piece)
		}
		pieces[i] = cmp.Or(parts[piece], pieces[i])
	}
	return strings.Join(pieces, " ")
}

// nameInWords is heading for a name that is no column of a result.
func nameInWords(name string) string { return heading(new(result.Spec), name) }

var codeName = words.LazyPattern(`\b[a-z][a-z0-9]*(?:_[a-z0-9]+)+\b`)

// inWords replaces the names of a table's columns, and of other tables, by what the report calls them.
func (p Part) inWords(t *result.Table, text string) string {
	return codeName().ReplaceAllStringFunc(text, func(name string) string {
		if (Listing{Table: t}).Has(name) {
			return "“" + heading(p.spec(t), name) + "”"
		}
		if other := p.Table(name); other != nil {
			return "“" + other.Caption + "”"
		}
		return name
	})
}

// settingName puts the name of one of a row's settings into words.
func (p Part) settingName(t *result.Table, name string) string {
	return heading(p.spec(t), strings.ReplaceAll(p.inWords(t, name), " ", "_"))
}

// label puts a key into words. The name of a model is left as its user wrote it.
func (k packer) label(column, key string) string {
	switch {
	case key == lineage.Pooled:
		return "All"
	case key == "" || !unicode.IsLetter(rune(key[0])), slices.Contains(k.talks.models, key):
		return key
	case slices.Contains([]string{"model", "judge", "call"}, column):
		return key
	}
	return k.Guide.Label(key)
}

// shown returns a cell for reading. The downloads have all of its digits.
func (k packer) shown(row *result.Row, c result.Column) string {
	switch {
	case c.Format == result.Key:
		return words.Printable(k.label(c.Name, row.Text(c.Name)))
	case c.Format == result.Text && (c.Name == "verdict" || c.Name == "reason") && !strings.Contains(row.Text(c.Name), " "):
		return words.Printable(strings.ReplaceAll(row.Text(c.Name), "-", " "))
	case c.Format == result.Text:
		return words.Printable(row.Text(c.Name))
	}
	switch x := row.Number(c.Name); {
	case c.Format == result.P && x < 0.001:
		return "<0.001"
	case c.Format == result.Count:
		return whole(x)
	case c.Format == result.Percent:
		return fixed(x, 1)
	default:
		return number(x)
	}
}

// number writes about three digits, and never an exponent.
func number(x float64) string {
	switch size := math.Abs(x); {
	case size >= 100 || size == 0:
		return whole(x)
	case size >= 10:
		return fixed(x, 1)
	case size >= 1:
		return fixed(x, 2)
	case size < 0.001 && size >= 0.00001: // such as the cost of a call
		return fixed(x, 5)
	}
	return fixed(x, 3)
}

// exact is number without the zeros at its end, for a value that was set and not estimated.
func exact(x float64) string {
	text := number(x)
	if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// rounded shortens a text that is a number with many decimals, and leaves any other.
func rounded(text string) string {
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return exact(x)
	}
	return text
}

func whole(x float64) string {
	text := fixed(x, 0)
	digitsStart := len(text) - len(strings.TrimPrefix(text, "−"))
	for at := len(text) - 3; at > digitsStart; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

func count(n int, noun string) string {
	switch {
	case n == 1:
	case noun == "reply":
		noun = "replies"
	default:
		noun += "s"
	}
	return whole(float64(n)) + " " + noun
}

func fixed(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "–"
	}
	text := strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)
	if x < 0 && strings.Trim(text, "0.") != "" {
		return "−" + text
	}
	return text
}
