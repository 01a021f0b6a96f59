package ordinal

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"trolley/pipeline/stats"
)

const (
	separatedNote = string(Separation) + ": the responses are ordered perfectly, so there is no finite estimate"
	aliasedNote   = string(RankDeficient) + ": the data do not tell this effect from others"
)

// estimate returns a linear function of the natural parameters.
func (m *Model) estimate(function []float64) stats.Estimate {
	if m.failure != "" {
		return stats.NotEstimable(m.failure)
	}
	working := make([]float64, len(m.data.basis))
	m.data.pullBack(working, function)
	for _, direction := range m.flat {
		if math.Abs(stats.Dot(working, direction)) > 1e-6*largest(working) {
			return stats.NotEstimable(separatedNote)
		}
	}
	variance, floor := 0.0, leastCurvature
	if len(m.fit.at) == len(working) {
		floor = m.data.n * flatCurvature // without random effects the Hessian is exact
	}
	curvature := m.fit.curvature
	for k := curvature.countBelow(floor); k < len(curvature.values); k++ {
		variance += math.Pow(stats.Dot(working, curvature.vectors[k]), 2) / curvature.values[k]
	}
	e := stats.Estimate{Value: stats.Dot(working, m.fit.at), SE: math.Sqrt(variance)}
	if math.Abs(e.Value) < 1e-6*e.SE {
		e.Value = 0 // all its digits are the optimiser's noise, which differs between processors
	}
	return e
}

// identified reports whether a function is the same whichever of some aliased
// columns is left out.
func (m *Model) identified(function []float64) bool {
	for _, null := range m.data.columns.aliases {
		if math.Abs(stats.Dot(null, function[len(m.data.thresholds):])) > 1e-6*largest(function) {
			return false
		}
	}
	return true
}

// Contrast returns the marginal mean at b less that at a, on the logit scale.
func (m *Model) Contrast(a, b Point) stats.Estimate {
	return m.Combination([]Point{a, b}, []float64{-1, 1})
}

// Combination returns a weighted sum of marginal means. The weights must add up
// to zero, since the latent scale has no origin.
func (m *Model) Combination(points []Point, weights []float64) stats.Estimate {
	if math.Abs(stats.Sum(weights)) > 1e-12 {
		panic(fmt.Sprintf("ordinal: the weights %v are no contrast", weights))
	}
	function := make([]float64, len(m.data.basis[0]))
	for i, point := range points {
		row, err := m.design.Marginal(point)
		if err != nil {
			return stats.NotEstimable(err.Error())
		}
		addScaled(function[len(m.data.thresholds)+1:], weights[i], row)
	}
	if largest(function) == 0 || !m.identified(function) {
		return stats.NotEstimable(aliasedNote)
	}
	return m.estimate(function)
}

// ThresholdGap returns the threshold named b less that named a, as in "group:3|4"
// under Options.ThresholdsBy.
func (m *Model) ThresholdGap(a, b string) stats.Estimate {
	i, j := slices.Index(m.data.thresholds, a), slices.Index(m.data.thresholds, b)
	if i < 0 || j < 0 {
		return stats.NotEstimable(string(UnusedCategory) + ": a response on one side of this threshold does not occur")
	}
	function := make([]float64, len(m.data.basis[0]))
	function[i]--
	function[j]++
	return m.estimate(function)
}

// A Pair is the contrast B − A between two levels of a factor. The adjusted
// p-values take the pairs of one By level as their family.
type Pair struct {
	A, B, By string
	stats.Estimate
	Tukey, Holm, BH float64
}

// Pairs contrasts all levels of a factor, within each level of by unless that is "".
func (m *Model) Pairs(factor, by string) ([]Pair, error) {
	levels, err := m.Levels(factor)
	if err != nil {
		return nil, err
	}
	if by == "" {
		return m.pairsAt(nil, factor, levels, ""), nil
	}
	strata, err := m.Levels(by)
	if err == nil && m.design.Predictor(by) == m.design.Predictor(factor) {
		err = fmt.Errorf("%s cannot be compared within itself", factor)
	}
	if err != nil {
		return nil, err
	}
	var pairs []Pair
	for _, stratum := range strata {
		pairs = append(pairs, m.pairsAt(Point{by: stratum}, factor, levels, stratum)...)
	}
	return pairs, nil
}

func (m *Model) pairsAt(point Point, factor string, levels []string, by string) (pairs []Pair) {
	var p []float64
	for i, a := range levels {
		for _, b := range levels[i+1:] {
			e := m.Contrast(point.With(factor, a), point.With(factor, b))
			pairs = append(pairs, Pair{A: a, B: b, By: by, Estimate: e, Tukey: stats.TukeyP(e.Z(), len(levels))})
			p = append(p, e.P())
		}
	}
	holm, bh := stats.Holm(p), stats.BH(p)
	for i := range pairs {
		pairs[i].Holm, pairs[i].BH = holm[i], bh[i]
	}
	return pairs
}

// Levels returns the levels of a factor among the fixed terms.
func (m *Model) Levels(factor string) ([]string, error) {
	v := m.design.Predictor(factor)
	switch {
	case v == nil || !slices.Contains(slices.Concat(m.formula.Fixed...), v.Name):
		return nil, fmt.Errorf("%s is not among the formula's fixed terms", factor)
	case !v.IsFactor():
		return nil, fmt.Errorf("%s is numeric; write factor(%s) in the formula to compare its levels", factor, factor)
	}
	return v.Levels, nil
}

// Categories returns the response's levels, in the order of Probabilities.
func (m *Model) Categories() []string { return m.design.Response.Levels }

// Probabilities returns the chance of each category at a marginal mean, for a
// group whose random effects are zero.
func (m *Model) Probabilities(point Point) ([]float64, error) {
	row, err := m.design.Marginal(point)
	if err != nil {
		return nil, err
	}
	k := len(m.data.thresholds)
	switch {
	case len(m.data.categories) != k+1:
		return nil, errors.New("the model has several sets of thresholds")
	case !m.identified(m.data.gap(0, row)):
		return nil, errors.New(aliasedNote)
	}
	chances, below := make([]float64, k+1), 0.0
	for i := range k {
		e := m.estimate(m.data.gap(i, row))
		if e.Note != "" {
			return nil, errors.New(e.Note)
		}
		cumulative := 1 / (1 + math.Exp(-e.Value))
		chances[i], below = cumulative-below, cumulative
	}
	chances[k] = 1 - below
	return chances, nil
}

// A Ratio is a likelihood-ratio test.
type Ratio struct {
	ChiSquared float64
	DF         int
	P          float64
}

// LikelihoodRatio tests a model against a smaller one, nested in it and fitted to
// the same rows. The χ² reference is conservative for a variance.
func LikelihoodRatio(small, large *Model) (Ratio, error) {
	gain, df := 2*(large.LogLik-small.LogLik), large.Parameters-small.Parameters
	switch {
	case small.N != large.N || !slices.Equal(small.design.Response.Codes, large.design.Response.Codes):
		return Ratio{}, errors.New("the models were fitted to different responses")
	case math.IsNaN(gain):
		return Ratio{}, errors.New("one of the models could not be estimated")
	case df < 1:
		return Ratio{}, errors.New("the larger model has no parameter to add")
	case gain < -1e-4:
		return Ratio{}, errors.New("the larger model fits worse, so the two are not nested")
	case gain < 1e-6:
		gain = 0
	}
	return Ratio{gain, df, stats.ChiSquaredP(gain, df)}, nil
}
