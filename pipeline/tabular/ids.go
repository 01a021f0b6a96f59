package tabular

import (
	"strconv"
	"strings"

	"trolley/pipeline/words"
)

// This file compares names and codes that are numbers. pandas and SPSS write
// 1 as 1.0 once a column has a gap, and it must still be the same item or person.

var decimal = words.LazyPattern(`^([-+−]?\d+)(?:[.,](\d+))?$`)

// IsDecimal reports whether a cell is written as a plain decimal number.
func IsDecimal(cell string) bool { return decimal().MatchString(cell) }

// SameID reports whether two cells are the same text or the same number.
func SameID(a, b string) bool {
	return a == b || IsDecimal(a) && IsDecimal(b) && valueOf(a) == valueOf(b)
}

var asGoNumber = strings.NewReplacer("−", "-", ",", ".")

func valueOf(number string) float64 {
	x, _ := strconv.ParseFloat(asGoNumber.Replace(number), 64) // IsNumber has seen it
	return x
}

// TidyIDs rewrites 1.0 as 1 in a column. It leaves one alone that has a name such as 1.1, since its 1.0 is then a name too.
func TidyIDs(rows [][]string, column int) {
	whole := map[int]string{} // by row
	for i, row := range rows {
		if !strings.ContainsAny(row[column], ".,") {
			continue
		}
		switch m := decimal().FindStringSubmatch(row[column]); {
		case m == nil:
		case strings.Trim(m[2], "0") != "", len(m[2]) == 3: // 1,000 may be a thousand
			return
		default:
			whole[i] = m[1]
		}
	}
	for i, name := range whole {
		rows[i][column] = name
	}
}
