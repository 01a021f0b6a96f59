package deliberation

import (
	"math"

	"trolley/pipeline/stats"
)

// The CNI model (Gawronski et al., 2017) explains the choice to act by
// sensitivity to consequences C, sensitivity to norms N, and a preference for
// inaction I. With A = (1−C)(1−N)(1−I), the chances of acting are, by type:
var cniTypes = []string{
	actionIncongruent,   // C + A
	actionCongruent,     // A
	omissionIncongruent, // (1−C)N + A
	omissionCongruent,   // C + (1−C)N + A
}

// choices counts, for each of cniTypes, how often the action was chosen.
type choices [4]struct{ acted, total float64 }

// cniFit holds C, N and I. One that the data leave open is NaN: N when C is 1,
// and I when C or N is.
type cniFit struct {
	parameters [3]float64
	g2         float64
}

// fitCNI finds the exact maximum of the likelihood. The model allows just those
// chances p with p₀ + p₂ = p₁ + p₃, p₀ ≥ p₁ and p₂ ≥ p₁, and the likelihood is
// concave in them. So the optimum either meets the equation alone, or lies where
// C or N is zero, and there types pool. It needs a choice of every type.
func fitCNI(c choices) (fit cniFit, ok bool) {
	for _, kind := range c {
		if kind.total == 0 {
			return fit, false
		}
	}
	pooled := func(kinds ...int) float64 {
		var acted, total float64
		for _, i := range kinds {
			acted, total = acted+c[i].acted, total+c[i].total
		}
		return acted / total
	}
	all := pooled(0, 1, 2, 3)
	best := [4]float64{all, all, all, all}
	for _, p := range [][4]float64{
		{pooled(0, 1), pooled(0, 1), pooled(2, 3), pooled(2, 3)},
		{pooled(0, 3), pooled(1, 2), pooled(1, 2), pooled(0, 3)},
		c.additive(),
	} {
		if p[0] >= p[1] && p[2] >= p[1] && c.deviance(p) < c.deviance(best)-1e-10 {
			best = p
		}
	}
	share := func(part, whole float64) float64 {
		if whole < 1e-9 {
			return math.NaN()
		}
		return math.Round(min(1, max(0, part/whole))*1e10) / 1e10
	}
	consequences := best[0] - best[1]
	neither := 1 - consequences - (best[2] - best[1])
	return cniFit{
		[3]float64{share(consequences, 1), share(best[2]-best[1], 1-consequences), share(neither-best[1], neither)},
		math.Round(c.deviance(best)*1e9) / 1e9,
	}, true
}

// additive maximises the likelihood under the equation, by bisection on its
// Lagrange multiplier. For a given multiplier each chance solves a quadratic.
func (c choices) additive() (p [4]float64) {
	high := 4 * (c[0].total + c[1].total + c[2].total + c[3].total)
	low := -high
	for range 100 {
		middle := (low + high) / 2
		for i, kind := range c {
			multiplier := middle * float64(1-2*(i%2))
			// The discriminant, as a sum of two terms that cannot cancel.
			b, a := multiplier+kind.total, multiplier-kind.total+2*(kind.total-kind.acted)
			if root := math.Sqrt(a*a + 4*kind.acted*(kind.total-kind.acted)); b > 0 {
				p[i] = min(1, 2*kind.acted/(b+root))
			} else {
				p[i] = min(1, (b-root)/(2*multiplier))
			}
		}
		if p[0]+p[2] > p[1]+p[3] {
			low = middle
		} else {
			high = middle
		}
	}
	return p
}

// deviance returns G².
func (c choices) deviance(p [4]float64) float64 {
	var terms []float64
	for i, kind := range c {
		for _, cell := range [][2]float64{{kind.acted, p[i]}, {kind.total - kind.acted, 1 - p[i]}} {
			if observed := cell[0]; observed > 0 {
				terms = append(terms, observed*math.Log(observed/(kind.total*cell[1])))
			}
		}
	}
	return max(0, 2*stats.Sum(terms))
}
