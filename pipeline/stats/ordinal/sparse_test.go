package ordinal

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// crossed links two factors with some effects each, and leaves out a few of their pairs.
func crossed(random *rand.Rand) (n, width int, cliques []int32) {
	const levels = 22
	effects := 1 + random.IntN(4)
	for a := range levels {
		for b := levels; b < 2*levels; b++ {
			if random.IntN(100) == 0 {
				continue
			}
			for effect := range effects {
				cliques = append(cliques, int32(a*effects+effect), int32(b*effects+effect))
			}
		}
	}
	return 2 * levels * effects, 2 * effects, cliques
}

func TestAgreesWithDenseAlgebra(t *testing.T) {
	t.Parallel()
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, width := 4+random.IntN(30), 1+random.IntN(4)
		var cliques []int32
		for range 1 + random.IntN(30) {
			for _, i := range random.Perm(n)[:width] {
				cliques = append(cliques, int32(i))
			}
		}
		if seed%4 == 0 {
			n, width, cliques = crossed(random)
		}
		p, dense := analysePattern(n, cliques, width), mat.NewDense(n, n, nil)
		if seed%4 == 0 && len(p.panels) == 0 {
			t.Errorf("seed %d: crossed terms have no panel", seed)
		}
		a, inverse, b := make([]float64, p.Size()), make([]float64, p.Size()), make([]float64, n)
		p.SetIdentity(a)
		for i := range n {
			dense.Set(i, i, 1)
			b[i] = random.NormFloat64()
		}
		for clique := range slices.Chunk(cliques, width) {
			v := make([]float64, width)
			for i := range v {
				v[i] = random.NormFloat64()
			}
			for x, i := range clique {
				for y, j := range clique {
					if dense.Set(int(i), int(j), dense.At(int(i), int(j))+v[x]*v[y]); y <= x {
						a[p.At(i, j)] += v[x] * v[y]
					}
				}
			}
		}
		var want mat.Dense
		var solution mat.VecDense
		if err := want.Inverse(dense); err != nil {
			t.Fatal(err)
		}
		solution.MulVec(&want, mat.NewVecDense(n, b))
		p.Factorise(a)
		p.Invert(a, inverse)
		p.Solve(a, b)
		logDet, _ := mat.LogDet(dense)
		worst := math.Abs(p.LogDet(a) - logDet)
		for clique := range slices.Chunk(cliques, width) {
			i, j := clique[0], clique[width-1]
			worst = max(worst, math.Abs(inverse[p.At(i, j)]-want.At(int(i), int(j))), math.Abs(b[i]-solution.AtVec(int(i))))
		}
		if !(worst < 1e-10) {
			t.Errorf("seed %d: off by %v", seed, worst)
		}
	}
}

func TestNestingLeavesNoFill(t *testing.T) {
	t.Parallel()
	var cliques []int32
	for inner := range int32(1000) {
		cliques = append(cliques, inner%10, 10+inner)
	}
	if size := analysePattern(1010, cliques, 2).Size(); size != 1010+1000 {
		t.Errorf("%d entries", size)
	}
}
