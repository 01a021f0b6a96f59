package claims

import (
	"maps"
	"math"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/stats"
)

// A SampledFactor is crossed with the units, and its levels stand for others like them, as personas do.
type SampledFactor struct {
	Name    string
	LevelOf func(Cell) string
}

// A Sample says how many levels of a SampledFactor an estimate rests on.
type Sample struct {
	Factor string
	Levels int
}

// widen adds the variance between the factor's levels to an estimate over units. It is the quasi-F test of
// a crossed design: the residual variance is in both that of the units and that of the levels, so it is taken off once.
func (f SampledFactor) widen(e Estimate, samples [][]CellValue) Estimate {
	ofLevel := Influence{}
	var residual, residualDF float64
	for _, cells := range samples {
		squares, df := f.decompose(cells, ofLevel)
		residual += squares
		residualDF += df
	}
	if len(ofLevel) < 2 {
		return e
	}
	correction := float64(len(ofLevel)) / float64(len(ofLevel)-1)
	for level := range ofLevel {
		ofLevel[level] *= math.Sqrt(correction)
	}
	return e.alsoOver(f.Name, ofLevel, correction*residual, residualDF)
}

// alsoOver takes how far each level of a factor moved the estimate, and the part of their variance that the units' has already.
func (e Estimate) alsoOver(factor string, ofLevel Influence, residual, residualDF float64) Estimate {
	if math.IsNaN(e.SE) {
		return e
	}
	levels := float64(len(ofLevel))
	e.Influence = maps.Clone(e.Influence)
	for level, x := range ofLevel {
		e.Influence[factor+" = "+level] = x
	}
	e.AlsoOver = append(slices.Clip(e.AlsoOver), Sample{factor, len(ofLevel)})

	betweenUnits, betweenLevels := e.SE*e.SE, math.Pow(ofLevel.SE(), 2)
	residual = min(residual, betweenUnits)
	if betweenLevels <= residual {
		return e
	}
	variance := betweenUnits + betweenLevels - residual
	uncertainty := betweenLevels*betweenLevels/(levels-1) + residual*residual/max(1, residualDF)
	if betweenUnits > 0 {
		uncertainty += betweenUnits * betweenUnits / e.DF
	}
	e.SE, e.DF = math.Sqrt(variance), max(variance*variance/uncertainty, 1)
	return e
}

// decompose adds to ofLevel how far each level moved one sample's mean.
// It returns the variance that the residuals give that mean, with its degrees of freedom.
func (f SampledFactor) decompose(cells []CellValue, ofLevel Influence) (residual, df float64) {
	crossings := meansBy(cells, func(c Cell) Cell { return Cell{Unit: c.Unit, Name: f.LevelOf(c)} })
	unitOf := func(c CellValue) string { return c.Unit }
	levelOf := func(c CellValue) string { return c.Name }
	inUnit := lo.GroupBy(crossings, unitOf)
	unitMeans := stats.MeansPerUnit(crossings, unitOf, func(c CellValue) float64 { return c.Value })
	withinUnit := func(c CellValue) float64 { return c.Value - unitMeans[c.Unit] }
	levelMeans := stats.MeansPerUnit(crossings, levelOf, withinUnit)

	units := float64(len(inUnit))
	for _, c := range crossings {
		weight := 1 / (units * float64(len(inUnit[c.Unit])))
		ofLevel[c.Name] += weight * withinUnit(c)
		residual += math.Pow(weight*(withinUnit(c)-levelMeans[c.Name]), 2)
	}
	if units < 2 {
		return 0, 0
	}
	return residual * units / (units - 1), (units - 1) * float64(len(levelMeans)-1)
}
