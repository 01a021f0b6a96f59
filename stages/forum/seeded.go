package forum

import (
	"fmt"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/result"
)

// A seeded panel shows each seed's value beneath a mean.
type seeded struct {
	seeds []string
	note  string
}

func seedsOf(t *result.Table) seeded {
	seeds := slices.SortedFunc(slices.Values(t.Levels("seed")), compareNaturally)
	switch {
	case len(seeds) < 2:
		return seeded{}
	case len(seeds) > chart.MostRepeats:
		return seeded{seeds[:chart.MostRepeats], fmt.Sprintf(" Means are over all seeds; the first %d are also shown.", chart.MostRepeats)}
	}
	return seeded{seeds: seeds}
}

func (s seeded) repeats(series, rows []string, value func(seed, series, row string) float64) (repeats []chart.Repeat) {
	for _, seed := range s.seeds {
		values := chart.Grid(series, rows, func(series, row string) float64 { return value(seed, series, row) })
		repeats = append(repeats, chart.Repeat{Name: "Seed " + seed, Values: values})
	}
	return repeats
}
