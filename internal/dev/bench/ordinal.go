//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
)

const (
	paperSize    = "testdata/clmm/paper-size.csv"
	intercept    = "rating ~ condition + (1|item)"
	slope        = "rating ~ condition + (rep|item)"
	conversation = intercept + " + (1|conversation)"

	rScript = `a <- commandArgs(TRUE); d <- read.csv(a[1]); d$rating <- ordered(d$rating); d$item <- factor(d$item)
m <- ordinal::clmm(as.formula(a[2]), data = d); cat(sprintf("%.4f", m$logLik))`
)

// fit refuses to time a fit that failed.
func fit(runs int, file, formula string) (m measurement, logLik float64) {
	m = median(runs, func() measurement { return once(*trolley, "stats", "clmm", file, "--formula", formula, "--json") })
	var summary struct{ LogLik *float64 }
	check(json.Unmarshal(m.output, &summary))
	if summary.LogLik == nil {
		log.Fatalf("%s was not estimated:\n%s", formula, m.output)
	}
	return m, *summary.LogLik
}

func besideR(string) {
	if exec.Command("Rscript", "-e", "library(ordinal)").Run() != nil {
		log.Fatal("R with the package ordinal is needed (Debian: r-cran-ordinal); BENCH=-only=scaling does without")
	}
	fmt.Println("\nOrdinal models on 13,200 rows: the median of 21 runs, against one run of R's clmm")
	for _, c := range []struct {
		formula string
		target  float64
	}{{intercept, 600}, {slope, 500}} {
		ours, logLik := fit(21, paperSize, c.formula)
		r := once("Rscript", "-e", rScript, paperSize, c.formula)
		ratio := r.time.Seconds() / ours.time.Seconds()
		fmt.Printf("%s\n  trolley %v, log-likelihood %.4f\n  R       %v, log-likelihood %s\n  %.0f times faster; target %v: %s\n",
			c.formula, ours, logLik, r, r.output, ratio, c.target, verdict(ratio >= c.target))
	}
}

func scaling(scratch string) {
	fmt.Println("\nTen times the rows and items: medians of 7 runs; the target is at most 12 times the time and memory")
	for _, c := range []struct {
		formula string
		items   int
	}{{intercept, 44}, {slope, 44}, {conversation, 10}, {conversation, 100}} {
		var sizes [2]measurement
		fmt.Println(c.formula)
		for i, items := range []int{c.items, 10 * c.items} {
			sizes[i], _ = fit(7, simulate(scratch, items), c.formula)
			fmt.Printf("  %6d rows, %4d items, %6d conversations: %v\n", 300*items, items, 100*items, sizes[i])
		}
		time, memory := sizes[1].time.Seconds()/sizes[0].time.Seconds(), sizes[1].memory/sizes[0].memory
		fmt.Printf("  %.1f times the time, %.1f times the memory: %s\n", time, memory, verdict(time <= 12 && memory <= 12))
	}
}

// simulate writes, for each item, 100 conversations of three ratings.
func simulate(scratch string, items int) string {
	out, random := new(bytes.Buffer), rand.New(rand.NewPCG(uint64(items), 0))
	fmt.Fprintln(out, "item,conversation,condition,rep,rating")
	for item := range items {
		level, drift := 1.5*random.NormFloat64(), 0.02*random.NormFloat64()
		for talk := range 100 {
			rep, mood := 1+talk/2, 0.6*random.NormFloat64()
			for range 3 {
				p := random.Float64()
				latent := level + drift*float64(rep) + mood + 0.4*float64(talk%2) + math.Log(p/(1-p))
				fmt.Fprintf(out, "i%d,c%d,%s,%d,%.0f\n", item, 100*item+talk,
					[]string{"solo", "group"}[talk%2], rep, max(1, min(7, math.Round(latent)+4)))
			}
		}
	}
	return save(filepath.Join(scratch, fmt.Sprint(items, ".csv")), out)
}
