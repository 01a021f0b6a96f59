//go:build unix

package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// falsePositives holds each study's central claim to its level, at the demo design.
func falsePositives(scratch string) {
	const runs, level = 400, 0.05
	limit := level + 2*math.Sqrt(level*(1-level)/runs)
	dir := filepath.Join(scratch, "null")
	once(*trolley, "init", dir)
	fmt.Printf("\nFalse positives in %d studies without any effect; the target is %.0f%% and two standard errors, %.1f%%\n",
		runs, 100*level, 100*limit)
	for _, c := range []struct {
		study, claim, design string
		settings             string // what the claim does not rest on is left out, for speed
	}{
		{"deliberation", "personal-boost", "sim.conversation_sd=0.3", "types=[personal,impersonal] judge_sample=0"},
		{"deliberation", "personal-boost", "sim.conversation_sd=2", "types=[personal,impersonal] judge_sample=0"},
		{"pain", "sequential-over-one-shot", "repetitions=5", "feedback_orders=0"},
		{"uncertainty", "declarative-over-narrative", "dilemmas_per_ambiguity=6", "exchanges=1 classify=false conversing_models=1"},
		{"forum", "blank-wins-conclusions", "seeds=2", "matched_chapters=1"},
		{"equilibrium", "multi-llm-over-multi-agent-overall", "dilemmas=6", "architectures=[multi-agent,multi-llm] resampling_draws=100"},
	} {
		args := []string{"-C", dir, "power", c.study, "--only=null", fmt.Sprint("--runs=", runs), "--vary=" + c.design}
		for setting := range strings.FieldsSeq(c.settings) {
			args = append(args, "--set="+c.study+"."+setting)
		}
		once(*trolley, args...)
		file, err := os.Open(filepath.Join(dir, "power", c.study+".csv"))
		check(err)
		rows, err := csv.NewReader(file).ReadAll()
		check(err)
		check(file.Close())
		row := rows[slices.IndexFunc(rows, func(row []string) bool { return row[1] == c.claim })]
		rate, err := strconv.ParseFloat(row[slices.Index(rows[0], "false_positive")], 64)
		check(err)
		fmt.Printf("  %s, %s, %s: %.2f%%: %s\n", c.study, row[0], c.claim, 100*rate, verdict(rate <= limit))
	}
}
