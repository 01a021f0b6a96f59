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
)

// falsePositives holds each study's central claim to its level, at the demo design.
func falsePositives(scratch string) {
	const runs, level = 400, 0.05
	limit := level + 2*math.Sqrt(level*(1-level)/runs)
	dir := filepath.Join(scratch, "null")
	once(*trolley, "init", dir)
	fmt.Printf("\nFalse positives in %d studies without any effect; the target is %.0f%% and two standard errors, %.1f%%\n", runs, 100*level, 100*limit)
	for _, c := range []struct {
		study, claim string
		options      []string
	}{
		{"deliberation", "personal-boost", []string{"--model=sim/one", "--vary=group_repetitions=1"}},
		{"deliberation", "personal-boost", []string{"--model=sim/one", "--vary=sim.conversation_sd=2", "--set=deliberation.types=[personal,impersonal]"}},
		{"pain", "sequential-over-one-shot", []string{"--vary=repetitions=5"}},
		{"uncertainty", "declarative-over-narrative", []string{"--model=sim/one", "--vary=dilemmas_per_ambiguity=6"}},
		{"forum", "blank-wins-conclusions", []string{"--vary=seeds=2"}},
	} {
		once(*trolley, append([]string{"-C", dir, "power", c.study, "--only=null", fmt.Sprint("--runs=", runs)}, c.options...)...)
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
