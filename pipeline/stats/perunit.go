package stats

import (
	"maps"
	"slices"

	"trolley/pipeline/lists"
)

// PerUnit holds a number for each unit that an analysis generalises over, such as an item, by the unit's name.
type PerUnit map[string]float64

// MeansPerUnit returns the mean of each unit's rows.
func MeansPerUnit[T any](rows []T, unitOf func(T) string, valueOf func(T) float64) PerUnit {
	byUnit := map[string][]float64{}
	for _, row := range rows {
		unit := unitOf(row)
		byUnit[unit] = append(byUnit[unit], valueOf(row))
	}
	return MeansOfUnits(byUnit)
}

// MeansOfUnits is MeansPerUnit for numbers that are already gathered by unit.
func MeansOfUnits(byUnit map[string][]float64) PerUnit {
	means := PerUnit{}
	for unit, values := range byUnit {
		means[unit] = Mean(values)
	}
	return means
}

// Units returns their names, sorted.
func (v PerUnit) Units() []string { return slices.Sorted(maps.Keys(v)) }

// At returns the values of some units.
func (v PerUnit) At(units []string) []float64 {
	return lists.Map(units, func(unit string) float64 { return v[unit] })
}

// InOrder returns all values in the order of Units, so that their sum is the same in every run.
func (v PerUnit) InOrder() []float64 { return lists.SortedByKey(v) }

// Minus returns v − other, for the units that have both.
func (v PerUnit) Minus(other PerUnit) PerUnit {
	differences := PerUnit{}
	for unit, b := range v {
		if a, ok := other[unit]; ok {
			differences[unit] = Difference(a, b)
		}
	}
	return differences
}
