package paper

import "trolley/pipeline/chart"

// OnOneAxis gives some panels the same axis, widened to hold all their marks.
func OnOneAxis(axis chart.Axis, all []chart.Dots) (panels []chart.Panel) {
	for _, dots := range all {
		axis = axis.Covering(chart.Extent(dots.Series...)...)
	}
	for _, dots := range all {
		dots.X = axis
		panels = append(panels, dots)
	}
	return panels
}
