package report

import (
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/lists"
)

// A plot holds places along a line, as percentages of its width.
type plot struct {
	Bounds    []bound
	Published []string
	Marks     []mark
}

// A bound is a value that a claim is tested against.
type bound struct{ X, Label string }

// A mark is an estimate, with its interval if it has one.
type mark struct {
	Class, X, Y       string
	Low, High         string
	LowOpen, HighOpen bool // the interval runs off that end of the scale
}

type scale struct{ low, high float64 }

// scaleOf spans all points, and the intervals unless they are so wide that the points would merge.
func scaleOf(findings []*finding, bounds []float64) scale {
	points, ends := slices.Clone(bounds), []float64{}
	for _, f := range findings {
		points = append(points, f.published, f.estimate)
		ends = append(ends, f.low, f.high)
	}
	points = slices.DeleteFunc(points, math.IsNaN)
	if len(points) == 0 {
		return scale{-1, 1}
	}
	low, high := slices.Min(points), slices.Max(points)
	reach := 3 * (high - low)
	if reach == 0 {
		reach = 1
	}
	s := scale{low, high}
	for _, end := range slices.DeleteFunc(ends, math.IsNaN) {
		s.low = min(s.low, max(end, low-reach))
		s.high = max(s.high, min(end, high+reach))
	}
	if s.low == s.high {
		return scale{low - 1, high + 1}
	}
	return s
}

func (s scale) place(x float64) string {
	const margin = 5 // percent, which leaves room for a mark or a label at either end
	share := min(1, max(0, (x-s.low)/(s.high-s.low)))
	return fmt.Sprintf("%.1f%%", margin+float64(share*(100-2*margin))) // the conversion keeps processors from fusing the two steps
}

func (s scale) plot(findings []*finding, bounds []float64) (p plot) {
	p.Bounds = lists.Map(bounds, func(x float64) bound { return bound{s.place(x), exact(x)} })
	if len(p.Bounds) == 2 && bounds[0] == -bounds[1] { // two labels could overlap
		p.Bounds[0].Label, p.Bounds[1].Label = "", "±"+p.Bounds[1].Label
	}
	for i, f := range findings {
		if !math.IsNaN(f.published) {
			p.Published = append(p.Published, s.place(f.published))
		}
		if math.IsNaN(f.estimate) {
			continue
		}
		const top, height = 10, 22 // pixels, below the published value
		m := mark{Class: f.Verdict.Class, X: s.place(f.estimate), Y: fmt.Sprint(top + height*(i+1)/(len(findings)+1))}
		if f.Interval != "" {
			m.Low, m.High = s.place(f.low), s.place(f.high)
			m.LowOpen, m.HighOpen = f.low < s.low, f.high > s.high
		}
		p.Marks = append(p.Marks, m)
	}
	return p
}

// drawPlots gives the claims of one unit the same scale, and each claim's models one of their own.
func drawPlots(lines []*claimLine) {
	findings, bounds := map[string][]*finding{}, map[string][]float64{}
	for _, line := range lines {
		findings[line.Unit] = append(findings[line.Unit], line.Deciding()...)
		bounds[line.Unit] = append(bounds[line.Unit], line.bounds...)
	}
	for _, line := range lines {
		line.Plot = scaleOf(findings[line.Unit], bounds[line.Unit]).plot(line.Deciding(), line.bounds)
		own := scaleOf(line.findings(), line.bounds)
		for _, f := range line.findings() {
			f.Plot = own.plot([]*finding{f}, line.bounds)
		}
	}
}
