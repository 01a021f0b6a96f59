package chart

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// An Axis is a numeric axis. It covers Min to Max if they differ, and grows to
// hold the data.
type Axis struct {
	Label    string
	Min, Max float64
	Step     float64 // between ticks; 0 picks a round one
}

// Covering returns the axis widened to hold values, ignoring NaN. Panels that
// are given one widened axis share their scale.
func (a Axis) Covering(values ...float64) Axis {
	low, high := a.Min, a.Max
	if low == high { // no limits were set
		low, high = math.Inf(1), math.Inf(-1)
	}
	for _, x := range values {
		if !math.IsNaN(x) {
			low, high = min(low, x), max(high, x)
			a.Min, a.Max = low, high
		}
	}
	if a.Min == a.Max {
		a.Min, a.Max = a.Min-1, a.Max+1
	}
	return a
}

// ticks returns round values within the axis, and aims for the number about.
func (a Axis) ticks(about float64) (ticks []plot.Tick) {
	step := a.Step
	if rough := (a.Max - a.Min) / about; step == 0 || step < rough/3 {
		step = math.Pow10(int(math.Floor(math.Log10(rough))))
		for _, factor := range []float64{2, 2.5, 2} { // to 2, 5 or 10 times that power of ten
			if step < 0.8*rough {
				step *= factor
			}
		}
	}
	decimals := max(0, -int(math.Floor(math.Log10(step)+1e-9)))
	for i := int(math.Ceil(a.Min/step - 1e-9)); float64(i)*step <= a.Max+1e-9*step; i++ {
		label := strconv.FormatFloat(float64(i)*step, 'f', decimals, 64)
		ticks = append(ticks, plot.Tick{Value: float64(i) * step, Label: strings.Replace(label, "-", "−", 1)})
	}
	if len(ticks) < 2 && a.Step == 0 && about < 10 { // one tick gives no scale
		return a.ticks(about + 1)
	}
	return ticks
}

// apply sets up one of a plot's axes, with a margin so that no mark is cut.
func (a Axis) apply(to *plot.Axis, length, betweenTicks vg.Length) {
	margin := (a.Max - a.Min) * 0.04
	to.Min, to.Max = a.Min-margin, a.Max+margin
	to.Tick.Marker = plot.ConstantTicks(a.ticks(max(3, min(7, float64(length/betweenTicks)))))
	to.Label.Text = wrap(a.Label, to.Label.TextStyle, length)
}
