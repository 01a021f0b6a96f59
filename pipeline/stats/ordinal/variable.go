package ordinal

import (
	"cmp"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
)

// A Variable is a column of data, coded by the rank of each value. It has no
// missing values, and no level that does not occur.
type Variable struct {
	Name   string
	Codes  []int32   // for each row
	Levels []string  // for each code
	Values []float64 // for each code; nil for a factor
}

// Factor returns a factor whose levels sort bytewise. The first is the reference.
func Factor(name string, labels []string) Variable {
	codes, levels := rank(labels)
	return Variable{Name: name, Codes: codes, Levels: levels}
}

// Numeric returns a numeric variable.
func Numeric(name string, values []float64) Variable {
	v := Variable{Name: name}
	v.Codes, v.Values = rank(values)
	v.Levels = lists.Map(v.Values, func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) })
	return v
}

// AsFactor returns a numeric variable as a factor with levels in numeric order.
func (v Variable) AsFactor() Variable {
	v.Values = nil
	return v
}

// IsFactor reports whether the variable is one.
func (v Variable) IsFactor() bool { return v.Values == nil }

func rank[T cmp.Ordered](values []T) (codes []int32, levels []T) {
	codes = make([]int32, len(values))
	seen := map[T]int32{}
	for i, value := range values {
		if i > 0 && value == values[i-1] {
			codes[i] = codes[i-1]
			continue
		}
		code, ok := seen[value]
		if !ok {
			code, levels = int32(len(levels)), append(levels, value)
			seen[value] = code
		}
		codes[i] = code
	}
	slices.Sort(levels)
	sorted := make([]int32, len(levels))
	for code, level := range levels {
		sorted[seen[level]] = int32(code)
	}
	for i, code := range codes {
		codes[i] = sorted[code]
	}
	return codes, levels
}
