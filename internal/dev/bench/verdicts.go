//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var runs = flag.Int("runs", 400, "studies of each kind, for the part verdicts and the own experiment of the part adaptive")

// errorRates runs each study's BenchmarkErrorRates, which holds its verdict code against made-up observations.
func errorRates(string) {
	fmt.Println("\nFalse verdicts and power, with the effect varying over units")
	c := exec.Command("go", "test", "-p=1", "-run=^$", "-bench=ErrorRates", fmt.Sprintf("-benchtime=%dx", *runs), "-timeout=0", "./stages/...", "./internal/yamlstudy")
	c.Stderr = os.Stderr
	output, err := c.Output()
	for line := range strings.Lines(string(output)) {
		if err != nil || strings.Contains(line, "%") {
			fmt.Print(line)
		}
	}
	fmt.Println("All of them:", verdict(err == nil))
}

// falsePositives goes the whole way from prompts to verdict, which is affordable at the demo's size.
func falsePositives(scratch string) {
	const runs, level = 100, 0.05
	limit := level + 2*math.Sqrt(level*(1-level)/runs)
	dir := filepath.Join(scratch, "null")
	once(*trolley, "init", dir)
	once(*trolley, "-C", dir, "new", "mine")
	fmt.Printf("\nFalse positives in %d simulated studies with no effect on average; the target is %.0f%% and two standard errors, %.1f%%\n",
		runs, 100*level, 100*limit)
	for _, c := range []struct {
		study, claim string
		settings     string // what the claim does not rest on is left out, for speed
	}{
		{"deliberation", "personal-boost", "sim.boost_sd=1 types=[personal,impersonal] rounds=1 judge_sample=0"},
		{"pain", "sequential-over-one-shot", "trials=4 feedback_orders=0"},
		{"uncertainty", "declarative-over-narrative", "sim.format_sd=0.3 exchanges=1 classify=false conversing_models=1"},
		{"forum", "blank-wins-conclusions", "sim.chapter_sd=0.5 replies=0 matched_chapters=1"},
		{"equilibrium", "multi-llm-over-multi-agent-consistency", "sim.interaction_sd=0.1 architectures=[multi-agent,multi-llm]"},
		{"mine", "gain-over-loss", "sim.effect_sd=1"},
	} {
		args := []string{"-C", dir, "power", c.study, "--only=null", fmt.Sprint("--runs=", runs), "--vary=sim.selective_refusals=0,0.5"}
		for setting := range strings.FieldsSeq(c.settings) {
			args = append(args, "--set="+c.study+"."+setting)
		}
		once(*trolley, args...)
		rows := readCSV(filepath.Join(dir, "power", c.study+".csv"))
		for _, row := range rows {
			if row[1] == c.claim {
				rate, err := strconv.ParseFloat(row[slices.Index(rows[0], "false_positive")], 64)
				check(err)
				fmt.Printf("  %s, %s, %s: %.2f%%: %s\n", c.study, row[0], c.claim, 100*rate, verdict(rate <= limit))
			}
		}
	}
}

// verdictModel times the model that gives deliberation's claims their log odds, and one with an intercept for every conversation.
func verdictModel(scratch string) {
	const slopes = "rating ~ condition + model + (condition|item)"
	file := paperDesign(scratch, 67)
	fmt.Println("\nItem slopes and conversations on 26,130 rows: medians of 7 runs")
	m, _ := fit(7, file, slopes)
	fmt.Printf("  as in deliberation's claims: %v, %.2f s of CPU; target 0.5 s: %s\n", m, m.cpu.Seconds(), verdict(m.time < time.Second/2))
	m, _ = fit(7, file, slopes+" + (1|conversation)")
	fmt.Printf("  with (1|conversation): %v, %.2f s of CPU\n", m, m.cpu.Seconds())
}

// paperDesign writes six models' ratings of some items: 50 alone, and those of three pairs and three triads.
func paperDesign(scratch string, items int) string {
	out, random := new(bytes.Buffer), rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(out, "item,model,condition,conversation,rating")
	sizes := append(slices.Repeat([]int{1}, 50), 2, 2, 2, 3, 3, 3)
	for item := range items {
		level, boost := random.NormFloat64()-1, 0.6+0.5*random.NormFloat64()
		for model := range 6 {
			for talk, size := range sizes {
				mean, conversation := level+0.3*float64(model), fmt.Sprintf("c%d-%d-%d", item, model, talk)
				columns := "solo," + conversation
				if size > 1 {
					mean += boost + 0.8*random.NormFloat64()
					columns = "group," + conversation
				}
				for range size {
					p := random.Float64()
					fmt.Fprintf(out, "i%d,m%d,%s,%.0f\n", item, model, columns, max(1, min(7, math.Round(mean+math.Log(p/(1-p)))+4)))
				}
			}
		}
	}
	return save(filepath.Join(scratch, "paper-design.csv"), out)
}
