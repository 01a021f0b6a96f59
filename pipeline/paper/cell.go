package paper

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// A Cell is one result as it is printed.
type Cell struct {
	text, stars  string
	value        float64 // as printed; the first, if there are several
	bold, italic bool

	table *result.Table
	row   *result.Row
}

const dash = "–"

var missing = Cell{text: dash, value: math.NaN()}

func (c Cell) isFound() bool { return c.row != nil }

// A Show turns a result into a cell.
type Show func(*result.Row) Cell

// Fixed shows a column with so many decimals.
func Fixed(column string, decimals int) Show {
	return func(row *result.Row) Cell { return number(row.Number(column), decimals) }
}

func number(x float64, decimals int) Cell {
	if math.IsNaN(x) {
		return missing
	}
	c := Cell{text: strconv.FormatFloat(math.Abs(x), 'f', decimals, 64)}
	c.value, _ = strconv.ParseFloat(c.text, 64)
	if x < 0 && c.value > 0 { // no −0.00
		c.text, c.value = "−"+c.text, -c.value
	}
	return c
}

// Signed is Fixed with a plus before a positive number.
func Signed(column string, decimals int) Show {
	return func(row *result.Row) Cell {
		c := number(row.Number(column), decimals)
		if c.value > 0 {
			c.text = "+" + c.text
		}
		return c
	}
}

// Count shows a whole number, with commas between the thousands.
func Count(column string) Show {
	return func(row *result.Row) Cell {
		c := number(row.Number(column), 0)
		if c.value >= 1000 {
			c.text = humanize.Commaf(c.value)
		}
		return c
	}
}

// P shows a p-value, or that it is below what the decimals can show.
func P(column string, decimals int) Show {
	return func(row *result.Row) Cell {
		least := math.Pow10(-decimals)
		if row.Number(column) < least {
			return Cell{text: "<" + number(least, decimals).text}
		}
		return number(row.Number(column), decimals)
	}
}

// Word returns a cell that holds no number.
func Word(text string) Cell { return Cell{text: cmp.Or(text, dash), value: math.NaN()} }

// Format puts several values in one cell, as with "%s (%s)". If the first is missing, all are.
func Format(pattern string, parts ...Show) Show {
	return func(row *result.Row) Cell {
		c := parts[0](row)
		if c.text == dash {
			return c
		}
		texts := lists.Map(parts, func(part Show) any { return part(row).text })
		c.text = fmt.Sprintf(pattern, texts...)
		return c
	}
}

// MeanSD shows the columns mean and sd as M (SD).
func MeanSD(decimals int) Show {
	return Format("%s (%s)", Fixed("mean", decimals), Fixed("sd", decimals))
}

// Interval shows two columns as [low, high].
func Interval(low, high string, decimals int) Show {
	return Format("[%s, %s]", Fixed(low, decimals), Fixed(high, decimals))
}

// StarsNote explains the stars of Starred.
const StarsNote = "* p < .05, ** p < .01, *** p < .001."

const alpha = 0.05

// Starred adds stars for the p-value in a column.
func (show Show) Starred(p string) Show {
	return func(row *result.Row) Cell {
		c := show(row)
		for _, level := range []float64{alpha, 0.01, 0.001} {
			if row.Number(p) < level {
				c.stars += "*"
			}
		}
		return c
	}
}

// BoldIfSignificant sets a cell in bold if the p-value in a column is below .05.
func (show Show) BoldIfSignificant(p string) Show {
	return func(row *result.Row) Cell {
		c := show(row)
		c.bold = row.Number(p) < alpha
		return c
	}
}

// ItalicUnlessSignificant sets a cell in italics unless the p-value in a column is below .05.
func (show Show) ItalicUnlessSignificant(p string) Show {
	return func(row *result.Row) Cell {
		c := show(row)
		c.italic = math.IsNaN(row.Number(p)) || row.Number(p) >= alpha
		return c
	}
}
