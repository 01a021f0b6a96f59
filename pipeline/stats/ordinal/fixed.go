package ordinal

import (
	"math"
	"slices"

	"trolley/pipeline/stats"
)

// A direction is flat if the likelihood's curvature along it, per observation,
// is below this. In whitened columns an informative one has about 0.3.
const flatCurvature = 1e-9

// fixedFit is the optimum without random effects. That problem is convex and its
// Hessian is exact, so it also shows separation: directions in which the fit
// improves for ever. Random effects can neither cause nor cure those.
type fixedFit struct {
	optimum
	flat [][]float64 // orthonormal, in working parameters
}

func (x *data) fitFixed() fixedFit {
	const steps, tolerance = 200, 1e-11
	at := x.startingThresholds()
	gradient := make([]float64, len(at))
	objective := func(at, gradient []float64) float64 { return x.fixedObjective(at, gradient, nil) }
	for range steps {
		hessian := square(len(at))
		value := x.fixedObjective(at, gradient, hessian)
		curvature := decompose(hessian)
		step := times(curvature.inverse(x.n*1e-15), gradient)
		fit := fixedFit{optimum: optimum{at, value, curvature, stats.Dot(step, gradient) < tolerance}}
		if fit.converged {
			fit.at = difference(at, step)
			fit.flat = curvature.vectors[:curvature.countBelow(x.n*flatCurvature)]
			return fit
		}
		// Separation by a numeric predictor needs steps that grow with the estimate.
		next, _, ok := search(objective, at, value, gradient, step, 5+largest(at))
		if !ok {
			break
		}
		at = next
	}
	return fixedFit{}
}

// startingThresholds returns the optimum of a model with no predictor.
func (x *data) startingThresholds() []float64 {
	at := make([]float64, len(x.basis))
	for first, c := range x.categories {
		if c.lower >= 0 || c.upper < 0 {
			continue
		}
		stratum := x.categories[first:]
		stratum = stratum[:1+slices.IndexFunc(stratum, func(c category) bool { return c.lower >= 0 && c.upper < 0 })]
		var total, below float64
		for _, c := range stratum {
			total += c.weight
		}
		for _, c := range stratum {
			below += c.weight
			if c.upper >= 0 {
				at[c.upper] = math.Log(below / (total - below))
			}
		}
	}
	return at
}

// fixedObjective returns the negative log-likelihood without random effects. It
// fills in the gradient, and the Hessian unless that is nil.
func (x *data) fixedObjective(working, gradient []float64, hessian [][]float64) float64 {
	natural, all := x.natural(working), make([]bounds, len(x.categories))
	g, k := make([]float64, len(natural)), len(x.thresholds)
	value := x.setBounds(all, natural, g)
	if math.IsInf(value, 1) {
		return value
	}
	var h [][]float64
	if hessian != nil {
		h = square(len(natural))
	}
	for cell, counts := range x.counts {
		rising := boundedExp(x.predictor(cell, natural))
		var slope, curvature float64
		side := func(threshold int, weight, pull, density float64) {
			if threshold < 0 {
				return
			}
			g[threshold] += weight * pull
			slope, curvature = slope-weight*pull, curvature+weight*density
			if h != nil {
				h[threshold][threshold] += weight * density
				for _, e := range x.entries[cell] {
					h[threshold][k+int(e.column)] -= weight * density * e.value
					h[k+int(e.column)][threshold] -= weight * density * e.value
				}
			}
		}
		for _, c := range counts {
			below, above, lowerDensity, upperDensity, reciprocal := all[c.category].tails(rising, 1/rising)
			value += c.weight * math.Log(reciprocal)
			side(x.categories[c.category].lower, c.weight, below, lowerDensity)
			side(x.categories[c.category].upper, c.weight, -above, upperDensity)
		}
		for _, a := range x.entries[cell] {
			g[k+int(a.column)] += slope * a.value
			if h != nil {
				for _, b := range x.entries[cell] {
					h[k+int(a.column)][k+int(b.column)] += curvature * a.value * b.value
				}
			}
		}
	}
	x.pullBack(gradient, g)
	if h != nil {
		x.addGapCurvature(h, natural)
		for i, direction := range x.basis {
			x.pullBack(hessian[i], times(h, direction))
		}
	}
	return value
}

func (x *data) addGapCurvature(h [][]float64, theta []float64) {
	for _, c := range x.categories {
		if c.lower >= 0 && c.upper >= 0 {
			q := 1 / math.Expm1(theta[c.upper]-theta[c.lower])
			curvature := c.weight * q * (1 + q)
			h[c.lower][c.lower] += curvature
			h[c.upper][c.upper] += curvature
			h[c.lower][c.upper] -= curvature
			h[c.upper][c.lower] -= curvature
		}
	}
}
