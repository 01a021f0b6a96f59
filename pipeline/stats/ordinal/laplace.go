package ordinal

import (
	"math"

	"trolley/pipeline/stats"
)

const (
	modeTolerance = 1e-8
	modeSteps     = 300
)

// laplace evaluates Laplace's approximation to the negative log-likelihood,
//
//	f = −Σ log p(y | η) + ½ uᵀu + ½ log det H,   H = I + Σ w a aᵀ,
//
// at the mode u of the random effects. For a cell, a = Λᵀz is its loading on u,
// η = xᵀβ + aᵀu, and w is the curvature of −log p in η. It is not safe for
// concurrent use.
type laplace struct {
	*data
	*random
	bounds []bounds

	mode, lastMode  []float64 // each evaluation starts from the last mode found
	step, shiftMode []float64 // by effect
	h, inverse      []float64 // in the pattern
	loading, spread []float64 // by cell and slot: a, and H⁻¹a
	cells           []cellState

	// costly says that factorising H takes far longer than a pass over the cells, and factorised that h holds an earlier factor.
	costly, factorised bool
}

type cellState struct {
	fixed, rising          float64 // xᵀβ and exp(η)
	slope, curvature, skew float64 // the first three derivatives of −log p in η
	leverage               float64 // aᵀH⁻¹a
}

func newLaplace(x *data, r *random) *laplace {
	floats := func(n int) []float64 { return make([]float64, n) }
	return &laplace{
		data: x, random: r, bounds: make([]bounds, len(x.categories)), cells: make([]cellState, len(x.counts)),
		mode: floats(r.effects), lastMode: floats(r.effects), step: floats(r.effects), shiftMode: floats(r.effects),
		h: floats(r.pattern.Size()), inverse: floats(r.pattern.Size()), loading: floats(len(r.z)), spread: floats(len(r.z)),
		costly: r.pattern.Work() > 20*float64(len(r.pairs)),
	}
}

// objective takes the working parameters followed by those of Λ, and fills in
// the exact gradient of the approximation.
func (l *laplace) objective(at, gradient []float64) float64 {
	natural, lambda := l.natural(at), at[len(l.basis):]
	g := make([]float64, len(natural))
	value := l.setBounds(l.bounds, natural, g)
	if math.IsInf(value, 1) {
		return value
	}
	l.load(natural, lambda)
	copy(l.mode, l.lastMode)
	if !l.findMode() {
		return math.Inf(1)
	}
	copy(l.lastMode, l.mode)
	value += stats.Dot(l.mode, l.mode)/2 + l.pattern.LogDet(l.h)/2 + l.trackMode()
	clear(gradient)
	value += l.differentiate(g, gradient[len(l.basis):])
	l.pullBack(gradient, g)
	return value
}

func (l *laplace) load(natural, lambda []float64) {
	clear(l.loading)
	for i := range l.cells {
		l.cells[i].fixed = l.predictor(i, natural)
	}
	for _, t := range l.terms {
		for row := range t.size() {
			for column := range row + 1 {
				scale := lambda[t.parameter(row, column)]
				for slot := t.firstSlot; slot < len(l.z); slot += l.width {
					l.loading[slot+column] += scale * l.z[slot+row]
				}
			}
		}
	}
}

// along returns aᵀv for a cell.
func (l *laplace) along(cell int, v []float64) float64 {
	sum, first := 0.0, cell*l.width
	for slot, a := range l.loading[first : first+l.width] {
		sum += a * v[l.effect[first+slot]]
	}
	return sum
}

// findMode runs Newton's method. It leaves H factorised, the cells' derivatives
// up to date, and in step the last, negligible step, which it does not take.
func (l *laplace) findMode() bool {
	if l.costly && l.factorised {
		l.approachMode()
	}
	for range modeSteps {
		l.accumulate(true)
		l.pattern.Factorise(l.h)
		l.pattern.Solve(l.h, l.step)
		l.factorised = true
		size := largest(l.step)
		if !(size >= modeTolerance) {
			return size < modeTolerance
		}
		// The logistic's third derivative is bounded by its second. So a step that
		// moves no η by more than 1 is sure to descend, and so is a longer one when
		// shortened like this; no line search is needed.
		move, damping := 0.0, 1.0
		for i := 0; i < len(l.cells) && size > 1e-4; i++ {
			move = max(move, math.Abs(l.along(i, l.step)))
		}
		if move > 1 {
			damping = math.Log1p(move) / move
		}
		addScaled(l.mode, -damping, l.step)
	}
	return false
}

// approachMode takes Newton's steps with the last factor of H, for as long as they shrink fast.
// Near the last parameters it reaches the mode, so that H is factorised only once.
func (l *laplace) approachMode() {
	for last := 1.0; last >= modeTolerance/10; {
		l.accumulate(false)
		l.pattern.Solve(l.h, l.step)
		size := largest(l.step)
		if !(size < last/2) {
			return
		}
		addScaled(l.mode, -1, l.step)
		last = size
	}
}

// accumulate builds in step the gradient by u, and with curvatures also H.
func (l *laplace) accumulate(curvatures bool) {
	if curvatures {
		l.pattern.SetIdentity(l.h)
	}
	copy(l.step, l.mode)
	pair := 0
	for i := range l.cells {
		cell := &l.cells[i]
		rising := boundedExp(cell.fixed + l.along(i, l.mode))
		falling := 1 / rising
		var slope, curvature, skew float64
		for _, c := range l.counts[i] {
			below, above, lowerDensity, upperDensity, _ := l.bounds[c.category].tails(rising, falling)
			slope += c.weight * (above - below)
			curvature += c.weight * (lowerDensity + upperDensity)
			skew += c.weight * (upperDensity*(1-2*above) - lowerDensity*(1-2*below))
		}
		cell.rising, cell.slope, cell.curvature, cell.skew = rising, slope, curvature, skew
		loading := l.loading[i*l.width:][:l.width]
		for slot, a := range loading {
			l.step[l.effect[i*l.width+slot]] += slope * a
			if !curvatures {
				continue
			}
			for _, b := range loading[:slot+1] {
				l.h[l.pairs[pair]] += curvature * a * b
				pair++
			}
		}
	}
}

// trackMode finds how f responds when the mode moves, which it does only through
// log det H: shiftMode is H⁻¹ times f's gradient by u. The step not taken enters
// both that and the returned correction to f, so its error is of second order.
func (l *laplace) trackMode() (correction float64) {
	l.pattern.Invert(l.h, l.inverse)
	clear(l.shiftMode)
	clear(l.spread)
	pair := 0
	for i := range l.cells {
		loading, spread := l.loading[i*l.width:][:l.width], l.spread[i*l.width:][:l.width]
		for a := range loading {
			for b := range a {
				spread[a] += l.inverse[l.pairs[pair]] * loading[b]
				spread[b] += l.inverse[l.pairs[pair]] * loading[a]
				pair++
			}
			spread[a] += l.inverse[l.pairs[pair]] * loading[a]
			pair++
		}
		cell := &l.cells[i]
		if l.copies != nil && l.copies[i] > 1 { // the other copies' terms of log det H
			others, a := l.copies[i]-1, loading[l.copiedSlot]
			h := 1 + cell.curvature*a*a
			correction += others * math.Log(h) / 2
			spread[l.copiedSlot] += others * a / h
		}
		cell.leverage = stats.Dot(loading, spread)
		for slot, a := range loading {
			l.shiftMode[l.effect[i*l.width+slot]] += cell.leverage * cell.skew * a / 2
		}
	}
	correction -= stats.Dot(l.shiftMode, l.step)
	l.pattern.Solve(l.h, l.shiftMode)
	addScaled(l.shiftMode, 1, l.step)
	return correction
}

// differentiate adds the gradients by the natural parameters and by Λ, and
// returns the cells' part of −Σ log p.
func (l *laplace) differentiate(natural, lambda []float64) (value float64) {
	beta := natural[len(l.thresholds):]
	for i, cell := range l.cells {
		shift, falling, byEta := l.along(i, l.shiftMode), 1/cell.rising, 0.0
		for _, c := range l.counts[i] {
			below, above, lowerDensity, upperDensity, reciprocal := l.bounds[c.category].tails(cell.rising, falling)
			value += c.weight * math.Log(reciprocal)
			byLower := c.weight * (below + lowerDensity*(shift+cell.leverage*(0.5-below)))
			byUpper := c.weight * (-above + upperDensity*(shift-cell.leverage*(0.5-above)))
			category := &l.categories[c.category]
			if category.lower >= 0 {
				natural[category.lower] += byLower
			}
			if category.upper >= 0 {
				natural[category.upper] += byUpper
			}
			byEta -= byLower + byUpper
		}
		for _, e := range l.entries[i] {
			beta[e.column] += byEta * e.value
		}
		for k := range l.terms {
			t := &l.terms[k]
			first, size := i*l.width+t.firstSlot, len(t.kept)
			for column := range size {
				effect := l.effect[first+column]
				byLoading := byEta*l.mode[effect] + cell.curvature*l.spread[first+column] - cell.slope*l.shiftMode[effect]
				for row := column; row < size; row++ {
					lambda[t.parameter(row, column)] += byLoading * l.z[first+row]
				}
			}
		}
	}
	return value
}

// predictsAll reports whether, at the last evaluation, every observation's
// predictor lay between its own thresholds.
func (l *laplace) predictsAll() bool {
	for i, cell := range l.cells {
		for _, c := range l.counts[i] {
			if b := l.bounds[c.category]; b.lower >= cell.rising || b.upper*cell.rising >= 1 {
				return false
			}
		}
	}
	return true
}
