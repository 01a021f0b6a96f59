package ordinal

import (
	"math"
	"slices"

	"trolley/pipeline/stats"

	"gonum.org/v1/gonum/mat"
)

const (
	// Converged means that a Newton step promises less than this gain in
	// log-likelihood: the estimates are within 1e-6 standard errors of the optimum.
	gainTolerance = 1e-14
	// Curvature below this cannot be told from the noise of finite differences.
	leastCurvature = 1e-5
	differenceStep = 1e-4
	longestStep    = 2
)

// An objective returns a value, or +Inf outside its domain, and fills in its gradient.
type objective func(at, gradient []float64) float64

type optimum struct {
	at        []float64
	value     float64
	curvature spectrum
	converged bool
}

// minimise runs BFGS from a measured Hessian, which spares the many steps that
// it would take to learn the scales. It ends only where a fresh Hessian shows a
// minimum: a stall or a saddle, which a variance of zero can be, is no optimum.
// Gonum's optimisers stop on the gradient's size, and take no starting Hessian.
func minimise(f objective, at []float64, rounds int) optimum {
	gradient := make([]float64, len(at))
	value := f(at, gradient)
	for round := 0; round < rounds && !math.IsInf(value, 1); round++ {
		curvature := decompose(hessianOf(f, at, gradient, round > 0))
		inverse := curvature.inverse(leastCurvature)
		if round > 0 && stats.Dot(gradient, times(inverse, gradient)) < 100*gainTolerance {
			next, ok := leaveSaddle(f, at, value, curvature)
			if !ok {
				return optimum{at, value, curvature, true}
			}
			at, value = next, f(next, gradient)
			continue
		}
		for range 15 + 4*len(at) { // a fresh Hessian costs as much as 2·len(at) steps
			step, previous := times(inverse, gradient), slices.Clone(gradient)
			if stats.Dot(step, gradient) < gainTolerance {
				break
			}
			next, nextValue, ok := search(f, at, value, gradient, step, longestStep)
			if !ok {
				break
			}
			updateInverse(inverse, difference(next, at), difference(gradient, previous))
			at, value = next, nextValue
		}
	}
	return optimum{at: at, value: value}
}

// search moves against step, by no more than limit in any parameter, and halves
// the move until f falls enough. On success it updates gradient.
func search(f objective, at []float64, value float64, gradient, step []float64, limit float64) ([]float64, float64, bool) {
	promise, trial := stats.Dot(step, gradient), make([]float64, len(at))
	// Near the optimum the gain is lost in the rounding of a large sum.
	noise := 1e-12 * (1 + math.Abs(value))
	for length := min(1, limit/largest(step)); length*largest(step) > 1e-14; length /= 2 {
		next := slices.Clone(at)
		addScaled(next, -length, step)
		if nextValue := f(next, trial); nextValue <= value-1e-4*length*promise+noise {
			copy(gradient, trial)
			return next, nextValue, true
		}
	}
	return nil, 0, false
}

// leaveSaddle looks for a lower point along the direction of negative curvature.
func leaveSaddle(f objective, at []float64, value float64, curvature spectrum) ([]float64, bool) {
	for length := 0.5; curvature.values[0] < 0 && math.Abs(length) > 1e-3; length /= -2 {
		next := slices.Clone(at)
		addScaled(next, length, curvature.vectors[0])
		if f(next, make([]float64, len(at))) < value-1e-8 {
			return next, true
		}
	}
	return nil, false
}

// hessianOf differences the gradient: forwards to steer by, and centrally for
// standard errors.
func hessianOf(f objective, at, gradient []float64, central bool) [][]float64 {
	hessian := square(len(at))
	for j, row := range hessian {
		// The step shrinks only where two thresholds are closer than it.
		for h := differenceStep; h > 1e-10; h /= 10 {
			moved, behind, span := slices.Clone(at), slices.Clone(gradient), h
			moved[j] += h
			value := f(moved, row)
			if central {
				moved[j] = at[j] - h
				value, span = value+f(moved, behind), 2*h
			}
			for i := range row {
				row[i] = (row[i] - behind[i]) / span
			}
			if !math.IsInf(value, 1) {
				break
			}
		}
	}
	return hessian
}

// updateInverse is the BFGS update for a move s that changed the gradient by y.
func updateInverse(inverse [][]float64, s, y []float64) {
	sy := stats.Dot(s, y)
	if !(sy > 0) {
		return
	}
	hy := times(inverse, y)
	scale := (1 + stats.Dot(y, hy)/sy) / sy
	for i, row := range inverse {
		addScaled(row, scale*s[i]-hy[i]/sy, s)
		addScaled(row, -s[i]/sy, hy)
	}
}

// A spectrum holds a symmetric matrix's eigenvalues, ascending, and their vectors.
type spectrum struct {
	values  []float64
	vectors [][]float64
}

// decompose gives NaN eigenvalues for a matrix that is not finite.
func decompose(matrix [][]float64) spectrum {
	n := len(matrix)
	symmetric, size := mat.NewSymDense(n, nil), 0.0
	for i := range n {
		for j := range i + 1 {
			symmetric.SetSym(i, j, (matrix[i][j]+matrix[j][i])/2)
		}
		size = max(size, largest(matrix[i]))
	}
	var eigen mat.EigenSym
	s := spectrum{slices.Repeat([]float64{math.NaN()}, n), square(n)}
	if size <= math.MaxFloat64 && eigen.Factorize(symmetric, true) {
		var vectors mat.Dense
		eigen.VectorsTo(&vectors)
		eigen.Values(s.values)
		for j := range n {
			mat.Col(s.vectors[j], j, &vectors)
		}
	}
	return s
}

// inverse takes each eigenvalue by its size, and as at least floor, so that a
// Newton step with it always descends.
func (s spectrum) inverse(floor float64) [][]float64 {
	inverse := square(len(s.values))
	for k, vector := range s.vectors {
		for i, row := range inverse {
			addScaled(row, vector[i]/max(floor, math.Abs(s.values[k])), vector)
		}
	}
	return inverse
}

func (s spectrum) countBelow(limit float64) int {
	n, _ := slices.BinarySearch(s.values, limit)
	return n
}
