package tabular

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"trolley/pipeline/words"
)

// ErrNotNumber reports a cell that holds text where a number belongs.
var ErrNotNumber = errors.New("not a number")

var (
	commaDecimal = words.LazyPattern(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`)
	// 1,234 and 1.234 are each a decimal in one country and a thousand in another.
	thousandLike = words.LazyPattern(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
	grouped      = words.LazyPattern(`^[-+]?\d{1,3}([.,' \x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)
)

// usesDecimalComma reports whether some unambiguous number has a decimal comma, and none a point.
func usesDecimalComma(rows [][]string) (found bool) {
	for _, row := range rows {
		for _, cell := range row {
			if len(cell) > 30 || !strings.ContainsAny(cell, ".,") || thousandLike().MatchString(cell) {
				continue
			}
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				return false
			}
			found = found || commaDecimal().MatchString(cell)
		}
	}
	return found
}

// IsMissing reports whether a cell is empty or holds a usual mark for no value.
func IsMissing(cell string) bool { return slices.Contains(missingMarks, cell) }

var missingMarks = []string{"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}

// Number reads a cell of this sheet. A missing value is NaN.
func (s *Sheet) Number(cell string) (float64, error) {
	if IsMissing(cell) {
		return math.NaN(), nil
	}
	if len(cell) <= 3 { // most cells, which need none of the care below
		if n, err := strconv.Atoi(cell); err == nil {
			return float64(n), nil
		}
	}
	// A spreadsheet saves what it shows, which may have a currency sign.
	plain := strings.Replace(width.Fold.String(cell), "−", "-", 1)
	plain = strings.Trim(strings.TrimPrefix(plain, "'"), "£$€ \u00a0")
	hasComma := strings.Contains(plain, ",")
	if hasComma != s.decimalComma && thousandLike().MatchString(plain) {
		return 0, fmt.Errorf("%q could be a decimal or a thousand; write numbers without thousands separators, with one decimal mark throughout", cell)
	}
	if hasComma && commaDecimal().MatchString(plain) {
		plain = strings.Replace(plain, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(plain, 64)
	switch {
	case err != nil && grouped().MatchString(plain):
		return 0, fmt.Errorf("%q has thousands separators; save the numbers without them", cell)
	case err != nil, math.IsInf(x, 0), math.IsNaN(x), strings.ContainsAny(plain, "xX_"):
		return 0, fmt.Errorf("%q is %w", words.Clip(cell, 60), ErrNotNumber)
	}
	return x, nil
}
