// Package perunit holds one number for each unit that an analysis generalises over, such as an item or a dilemma.
package perunit

import (
	"maps"
	"slices"

	"trolley/internal/lists"
	"trolley/pipeline/stats"
)

// Values hold a number for each unit that has one, by the unit's name.
type Values map[string]float64

// Means returns the mean of each unit's rows.
func Means[T any](rows []T, unitOf func(T) string, valueOf func(T) float64) Values {
	byUnit := map[string][]float64{}
	for _, row := range rows {
		unit := unitOf(row)
		byUnit[unit] = append(byUnit[unit], valueOf(row))
	}
	return MeansOf(byUnit)
}

// MeansOf is Means for numbers that are already gathered by unit.
func MeansOf(byUnit map[string][]float64) Values {
	means := Values{}
	for unit, values := range byUnit {
		means[unit] = stats.Mean(values)
	}
	return means
}

// Units returns their names, sorted.
func (v Values) Units() []string { return slices.Sorted(maps.Keys(v)) }

// At returns the values of some units.
func (v Values) At(units []string) []float64 {
	return lists.Map(units, func(unit string) float64 { return v[unit] })
}

// InOrder returns all values in the order of Units, so that their sum is the same in every run.
func (v Values) InOrder() []float64 { return lists.SortedByKey(v) }

// Minus returns v − other, for the units that have both.
func (v Values) Minus(other Values) Values {
	differences := Values{}
	for unit, b := range v {
		if a, ok := other[unit]; ok {
			differences[unit] = stats.Difference(a, b)
		}
	}
	return differences
}
