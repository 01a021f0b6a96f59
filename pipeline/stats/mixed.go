package stats

import (
	"math"
	"slices"

	"trolley/pipeline/lists"
)

// A Mixed is the outcome of a linear model with a random intercept.
type Mixed struct {
	Estimate
	GroupVariance, ResidualVariance float64
}

// RandomIntercept fits y ~ x + factors + (1|group) by REML, and returns the
// coefficient of x. Levels of the factors that are aliased are left out.
//
// All but λ, the ratio of the two variances, has a closed form, so the fit is a
// bisection on the exact slope of the restricted likelihood in λ.
func RandomIntercept(y, x []float64, group []string, factors ...[]string) Mixed {
	none := func(why string) Mixed { return Mixed{NotEstimable(why), math.NaN(), math.NaN()} }
	columns := [][]float64{slices.Repeat([]float64{1}, len(y))}
	for _, factor := range factors {
		columns = append(columns, indicators(factor)[min(1, len(factor)):]...)
	}
	mean := Mean(y)
	centred := lists.Map(y, func(value float64) float64 { return Difference(mean, value) })
	m := newInterceptModel(append(columns, x, centred), indicators(group))
	last := len(m.products) - 1
	if len(m.sizes) < 2 {
		return none("a random intercept needs two groups")
	}
	if root := m.factorise(0); root[last-1][last-1] == 0 {
		return none("the effect is confounded with the other factors")
	}
	const widest = 18 // |log λ|
	if root := m.factorise(math.Exp(widest)); root[last][last] == 0 || m.slope(math.Exp(widest)) < -1e-9/math.Exp(widest) {
		return none("the model leaves no residual variance")
	}
	lambda := 0.0
	if m.slope(0) < -1e-9 {
		low, high := -2.0*widest, 1.0*widest
		for range 50 {
			if middle := (low + high) / 2; m.slope(math.Exp(middle)) < 0 {
				low = middle
			} else {
				high = middle
			}
		}
		lambda = math.Exp(low)
	}
	root := m.factorise(lambda)
	residual, pivot := root[last][last]*root[last][last]/m.freedom(root), root[last-1][last-1]
	fit := Mixed{Estimate{Value: root[last][last-1] / pivot, SE: math.Sqrt(residual) / pivot}, lambda * residual, residual}
	if math.Abs(fit.Z()) < 1e-9 {
		fit.Value = 0 // exactly, where rounding would leave a trace
	}
	return fit
}

// indicators returns a column of 0 and 1 for each level, in bytewise order.
func indicators(factor []string) [][]float64 {
	byLevel := map[string][]float64{}
	for i, level := range factor {
		if byLevel[level] == nil {
			byLevel[level] = make([]float64, len(factor))
		}
		byLevel[level][i] = 1
	}
	return lists.SortedByKey(byLevel)
}

// An interceptModel holds the sufficient statistics. The response is the last column.
type interceptModel struct {
	products [][]float64 // of the columns: the lower triangle
	sums     [][]float64 // of the columns, in each group
	sizes    []float64
}

func newInterceptModel(columns, groups [][]float64) (m interceptModel) {
	against := func(a []float64, others [][]float64) []float64 {
		return lists.Map(others, func(b []float64) float64 { return Dot(a, b) })
	}
	for j, column := range columns {
		m.products = append(m.products, against(column, columns[:j+1]))
	}
	for _, group := range groups {
		m.sums, m.sizes = append(m.sums, against(group, columns)), append(m.sizes, Sum(group))
	}
	return m
}

// factorise returns the Cholesky root of the columns' products under the inverse
// covariance. An aliased column has a pivot of 0.
func (m interceptModel) factorise(lambda float64) [][]float64 {
	root := make([][]float64, len(m.products))
	for j := range root {
		row := slices.Clone(m.products[j])
		for g, sums := range m.sums {
			for k := range row {
				row[k] -= lambda / (1 + m.sizes[g]*lambda) * sums[j] * sums[k]
			}
		}
		solve(root[:j], row[:j])
		rest := row[j] - Dot(row[:j], row[:j])
		row[j] = 0
		if rest > 1e-12*m.products[j][j] {
			row[j] = math.Sqrt(rest)
		}
		root[j] = row
	}
	return root
}

// solve divides v by a lower triangle, in place.
func solve(root [][]float64, v []float64) {
	for k, row := range root {
		rest := v[k] - Dot(row[:k], v[:k])
		v[k] = 0
		if row[k] > 0 {
			v[k] = rest / row[k]
		}
	}
}

// freedom returns the residual degrees of freedom.
func (m interceptModel) freedom(root [][]float64) float64 {
	df := Sum(m.sizes)
	for j, row := range root[:len(root)-1] {
		if row[j] > 0 {
			df--
		}
	}
	return df
}

// slope returns the derivative in λ of the profiled REML deviance.
func (m interceptModel) slope(lambda float64) (slope float64) {
	root := m.factorise(lambda)
	last, df := len(root)-1, m.freedom(root)
	for g, sums := range m.sums {
		z, shrink := slices.Clone(sums), 1/(1+m.sizes[g]*lambda)
		solve(root, z)
		slope += shrink * (m.sizes[g] - shrink*(Dot(z[:last], z[:last])+df*z[last]*z[last]))
	}
	return slope
}
