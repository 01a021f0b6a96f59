// Package ordinal fits cumulative logit mixed models by Laplace's method,
//
//	logit P(y ≤ k) = θₖ − xᵀβ − zᵀb,   b ~ N(0, Σ),
//
// the model of clmm in R's ordinal package. Standard errors come from the Hessian
// of the approximate likelihood in all parameters.
//
// Rows that share all predictors are collapsed into weights, and so are equal rows that
// each have a random level to themselves. The random effects' matrix is factorised sparsely,
// and the gradient is exact. A fit is accepted only where a fresh Hessian shows a minimum.
//
// ParseFormula reads a model in R's notation, and NewDesign turns it and a table
// into the columns and random terms that Fit takes.
package ordinal

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"trolley/pipeline/stats"
)

const (
	maxLevels = 200 // of the response
	// On the logit scale, an SD below zeroSD is none, and one above wildSD means
	// that the optimum lies at infinity.
	zeroSD, wildSD = 1e-3, 40
)

// Kind names a way in which a fit can be less than it seems.
type Kind string

// The kinds of warning.
const (
	ZeroVariance   Kind = "variance at zero"
	Separation     Kind = "separation"
	RankDeficient  Kind = "rank deficiency"
	UnusedCategory Kind = "unused category"
	SingleLevel    Kind = "single level"
	NoConvergence  Kind = "no convergence"
)

// A Warning is something that the user of a fit should know.
type Warning struct {
	Kind Kind
	Text string
}

func (w Warning) String() string { return string(w.Kind) + ": " + w.Text }

// A Parameter is a threshold or a coefficient.
type Parameter struct {
	Name string
	stats.Estimate
}

// A Spread is the SD of one random effect.
type Spread struct {
	Group, Term string
	Levels      int
	SD          float64
}

// A Correlation is that between two random effects of one term.
type Correlation struct {
	Group, A, B string
	R           float64
}

// A Model is a fit. Whatever the data do not determine is NaN, with a warning.
type Model struct {
	N, Parameters int
	LogLik        float64
	Thresholds    []Parameter
	Coefficients  []Parameter
	Random        []Spread
	Correlations  []Correlation
	Warnings      []Warning

	formula Formula
	design  *Design
	copies  copies
	data    *data
	fit     optimum
	flat    [][]float64
	failure string // why nothing is estimable
}

// AIC returns Akaike's information criterion.
func (m *Model) AIC() float64 { return 2*float64(m.Parameters) - 2*m.LogLik }

// Options change how a model is fitted. The zero value is the usual model.
type Options struct {
	// ThresholdsBy gives each level of a factor its own thresholds, which lifts
	// the assumption of proportional odds for it. It must not be a fixed term too.
	ThresholdsBy string
	// Notef, if set, is told every few seconds how far a long fit has come.
	Notef func(format string, args ...any)

	// For tests:
	rounds     int  // of the optimiser
	keepCopies bool // see mergeCopies
}

// Fit fits a formula; see ParseFormula. The response's levels are taken in
// order. An error means that there is no model to fit; see also Model.Warnings.
func Fit(formula string, variables []Variable) (*Model, error) {
	return Options{}.Fit(formula, variables)
}

// Fit is the function Fit, with options.
func (o Options) Fit(formula string, variables []Variable) (*Model, error) {
	return o.FitWeighted(formula, variables, nil)
}

// FitWeighted is Fit where each row stands for as many observations as its weight,
// which is above 0. Without weights, each stands for one.
func (o Options) FitWeighted(formula string, variables []Variable, weights []float64) (*Model, error) {
	f, err := ParseFormula(formula)
	if err != nil {
		return nil, err
	}
	d, err := NewDesign(f, variables, strings.Fields(o.ThresholdsBy)...)
	if err != nil {
		return nil, err
	}
	if levels := len(d.Response.Levels); levels > maxLevels {
		return nil, fmt.Errorf("%s has %d different values, and an ordinal response at most %d; group them", f.Response, levels, maxLevels)
	}
	strata := d.Predictor(o.ThresholdsBy)
	m := &Model{formula: f, design: d}
	d.Weights = weights
	if weights == nil && !o.keepCopies {
		m.copies = mergeCopies(d, f, strata)
	}
	m.data = newData(d, strata)
	m.N = int(math.Round(m.data.n))
	if len(m.data.thresholds) == 0 {
		return nil, fmt.Errorf("%s: %s does not vary, so there is nothing to model", SingleLevel, f.Response)
	}
	m.inspect()
	r, err := newRandom(d, m.copies, m.warn)
	if err != nil {
		return nil, err
	}
	m.Parameters = len(m.data.basis) + r.parameters

	fixed := m.data.fitFixed()
	m.fit, m.flat = fixed.optimum, fixed.flat
	switch {
	case !fixed.converged:
		m.fail(NoConvergence, "the estimates keep growing, most likely because a predictor separates the responses")
	case r.width > 0:
		m.fitRandom(r, o)
	}
	m.report(r)
	return m, nil
}

func (m *Model) warn(kind Kind, format string, args ...any) {
	m.Warnings = append(m.Warnings, Warning{kind, fmt.Sprintf(format, args...)})
}

func (m *Model) fail(kind Kind, text string) {
	m.warn(kind, "%s", text)
	m.failure = Warning{kind, text}.String()
}

// inspect warns of what the design lacks.
func (m *Model) inspect() {
	y := m.design.Response
	whole := !slices.ContainsFunc(y.Values, func(v float64) bool { return v != math.Trunc(v) })
	for i := 1; whole && i < len(y.Values); i++ {
		if y.Values[i]-y.Values[i-1] > 1 {
			m.warn(UnusedCategory, "no %s lies between %s and %s, so they are taken as neighbours", y.Name, y.Levels[i-1], y.Levels[i])
		}
	}
	for _, name := range (Formula{Fixed: m.formula.Fixed}).Variables()[1:] {
		if v := m.design.Predictor(name); len(v.Levels) == 1 {
			m.warn(SingleLevel, "%s is always %s, so it has no effect to estimate", name, v.Levels[0])
		}
	}
	var aliased []string
	for j, column := range m.design.Fixed {
		if m.data.columns.aliases[j+1] != nil {
			aliased = append(aliased, column.Name)
		}
	}
	if aliased != nil {
		m.warn(RankDeficient, "left out, as constant or a combination of earlier columns: %s", strings.Join(aliased, ", "))
	}
}

// fitRandom goes on from the fit without random effects.
func (m *Model) fitRandom(r *random, o Options) {
	const rounds = 25
	l, fixed := newLaplace(m.data, r), len(m.data.basis)
	start := append(slices.Clone(m.fit.at), r.start()...)
	// Separated directions are pinned far enough out that random effects cannot
	// reach the observations they explain. What the others estimate is unchanged.
	for _, direction := range m.flat {
		addScaled(start, stats.Dot(direction, m.fit.at), direction)
	}
	report := o.progress()
	pinned := func(at, gradient []float64) float64 {
		value := l.objective(at, gradient)
		report(value)
		for _, direction := range m.flat {
			drift := stats.Dot(direction, at) - stats.Dot(direction, start)
			value += drift * drift / 2
			addScaled(gradient, drift, direction)
		}
		return value
	}
	if o.rounds == 0 {
		o.rounds = rounds
	}
	m.fit = minimise(pinned, slices.Clone(start), o.rounds)

	// Λ's parameters may be redundant, as when a variance is zero. The others may not.
	undetermined := slices.ContainsFunc(m.fit.curvature.vectors[:m.fit.curvature.countBelow(leastCurvature)],
		func(direction []float64) bool { return largest(direction[:fixed]) > 1e-3 })
	switch value := l.objective(m.fit.at, make([]float64, len(start))); {
	case len(m.flat) == 0 && !math.IsInf(value, 1) && l.predictsAll(), largest(m.fit.at[fixed:]) > wildSD:
		m.fail(Separation, "the responses hardly vary within the random groups, so the model has no finite scale")
	case len(m.flat) > 0 && (!m.fit.converged || undetermined || l.predictsAll()):
		m.fail(Separation, "the predictors order the responses perfectly, and leave too little to fit the random terms")
	case !m.fit.converged, undetermined:
		m.fail(NoConvergence, "no well-defined optimum was found; try fewer random terms")
	}
}

// progress returns a function that takes each value of the objective.
func (o Options) progress() func(value float64) {
	const interval = 3 * time.Second
	began, told, evaluations, best := time.Now(), time.Now(), 0, math.Inf(1)
	return func(value float64) {
		evaluations, best = evaluations+1, min(best, value)
		if o.Notef != nil && time.Since(told) > interval {
			told = time.Now()
			o.Notef("fitting: log-likelihood %.3f after %d evaluations and %.0f s", -best, evaluations, time.Since(began).Seconds())
		}
	}
}

// report fills in the public fields.
func (m *Model) report(r *random) {
	m.LogLik = -m.fit.value
	if m.failure != "" {
		m.LogLik = math.NaN()
	}
	k, size := len(m.data.thresholds), len(m.data.basis[0])
	var separated []string
	add := func(list *[]Parameter, name string, function []float64) {
		e := m.estimate(function)
		*list = append(*list, Parameter{name, e})
		if e.Note == separatedNote {
			separated = append(separated, name)
		}
	}
	for i, name := range m.data.thresholds {
		add(&m.Thresholds, name, m.data.gap(i, make([]float64, len(m.design.Fixed))))
	}
	for j, column := range m.design.Fixed {
		if m.data.columns.aliases[j+1] != nil {
			m.Coefficients = append(m.Coefficients, Parameter{column.Name, stats.NotEstimable(aliasedNote)})
			continue
		}
		function := make([]float64, size)
		function[k+1+j] = 1
		add(&m.Coefficients, column.Name, function)
	}
	if separated != nil {
		m.warn(Separation, "the predictors order some responses perfectly, so these have no finite estimate: %s",
			strings.Join(separated, ", "))
	}
	for i := range r.terms {
		m.reportTerm(&r.terms[i], r.parameters)
	}
}

func (m *Model) reportTerm(t *term, parameters int) {
	lambda := slices.Repeat([]float64{math.NaN()}, parameters)
	if m.failure == "" {
		lambda = m.fit.at[len(m.data.basis):]
	}
	own := lambda[t.firstParameter:t.parameter(t.size(), 0)]
	if largest(own) < zeroSD {
		lambda = make([]float64, parameters)
		m.warn(ZeroVariance, "the levels of %s differ no more than chance would make them", t.Group)
	} else {
		for j := range t.size() {
			if math.Abs(lambda[t.parameter(j, j)]) < zeroSD {
				m.warn(ZeroVariance, "the random effects of %s are perfectly correlated, or one does not vary (a singular fit)", t.Group)
				break
			}
		}
	}
	covariance := t.covariance(lambda)
	for i, a := range t.kept {
		m.Random = append(m.Random, Spread{t.Group, t.Columns[a].Name, t.levelsInData, math.Sqrt(covariance[a][a])})
		for _, b := range t.kept[:i] {
			r := covariance[a][b] / math.Sqrt(covariance[a][a]*covariance[b][b])
			m.Correlations = append(m.Correlations, Correlation{t.Group, t.Columns[b].Name, t.Columns[a].Name, max(-1, min(1, r))})
		}
	}
}
