//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/samber/lo"
)

var truthiness = flag.String("truthiness", "", "the path of truthiness.csv for the part crossed, which otherwise makes up data of its shape")

const (
	maximalModel     = "trating ~ R * D + (R * D | subj_id) + (R * D | item_id)"
	truthinessLogLik = -22701.577
)

func crossedSlopes(scratch string) {
	file, source := *truthiness, *truthiness
	if file == "" {
		file, source = madeUpTruthiness(scratch), "made-up data"
	}
	m, logLik := fit(1, file, maximalModel)
	fmt.Printf("\n%s, on %s: one run\n  %s; target 7.8 s: %s\n", maximalModel, source, m.cost(), verdict(m.cpu < 7800*time.Millisecond))
	if *truthiness != "" {
		fmt.Printf("  log-likelihood %.3f; target %.3f: %s\n", logLik, truthinessLogLik, verdict(math.Abs(logLik-truthinessLogLik) < 0.001))
	}
}

// madeUpTruthiness writes the ratings from 1 to 6 of 176 items by 85 people, in the four cells of R and D.
func madeUpTruthiness(scratch string) string {
	out, random := new(bytes.Buffer), rand.New(rand.NewPCG(1, 0))
	effects := func(int) [4]float64 { // the intercept, R, D and their interaction
		return [4]float64{0.6 * random.NormFloat64(), 0.3 * random.NormFloat64(), 0.2 * random.NormFloat64(), 0.2 * random.NormFloat64()}
	}
	people, items := lo.Times(85, effects), lo.Times(176, effects)
	thresholds := []float64{-3.5, -1.8, -0.2, 1.3, 3.3}
	fmt.Fprintln(out, "subj_id,item_id,trating,R,D")
	for p, person := range people {
		for i, item := range items {
			r, d := float64((p+i)%2)-0.5, float64((p+i)/2%2)-0.5
			u := random.Float64()
			latent := 0.4*r + math.Log(u/(1-u))
			for k, x := range []float64{1, r, d, r * d} {
				latent += x * (person[k] + item[k])
			}
			fmt.Fprintf(out, "%d,%d,%d,%v,%v\n", p, i, 1+lo.CountBy(thresholds, func(t float64) bool { return latent > t }), r, d)
		}
	}
	return save(filepath.Join(scratch, "crossed.csv"), out)
}
