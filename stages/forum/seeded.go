package forum

import (
	"fmt"
	"slices"

	"trolley/pipeline/chart"
	"trolley/pipeline/result"
)

// mostSeeds is how many can be told apart beside a mean and a reference.
const mostSeeds = 4

// A seeded panel shows, in each row, a mean with its interval and each seed's value.
type seeded struct {
	seeds []string
	note  string
}

func seedsOf(t *result.Table) seeded {
	seeds := slices.SortedFunc(slices.Values(t.Levels("seed")), compareNaturally)
	switch {
	case len(seeds) < 2:
		return seeded{}
	case len(seeds) > mostSeeds:
		return seeded{seeds[:mostSeeds], fmt.Sprintf(" The first %d seeds are shown; the table %s has all.", mostSeeds, t.Name)}
	}
	return seeded{seeds: seeds}
}

func (s seeded) legend(mean string, more ...string) []string {
	legend := []string{mean}
	for _, seed := range s.seeds {
		legend = append(legend, "Seed "+seed)
	}
	if len(legend)+len(more) == 1 {
		return nil
	}
	return append(legend, more...)
}

func (s seeded) series(rows []string, mean func(row string) chart.Mark, ofSeed func(row, seed string) float64, more ...func(row string) float64) [][]chart.Mark {
	series := chart.Series([]string{""}, rows, func(_, row string) chart.Mark { return mean(row) })
	series = append(series, chart.Series(s.seeds, rows, func(seed, row string) chart.Mark { return chart.Point(ofSeed(row, seed)) })...)
	for _, of := range more {
		series = append(series, chart.Series([]string{""}, rows, func(_, row string) chart.Mark { return chart.Point(of(row)) })...)
	}
	return series
}
