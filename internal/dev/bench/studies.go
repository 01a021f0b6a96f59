//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// fromScratch runs `make all` in a new workspace, which is named after the preset.
func fromScratch(scratch, preset string) measurement {
	program, err := filepath.Abs(*trolley)
	check(err)
	dir := filepath.Join(scratch, preset)
	check(os.RemoveAll(dir))
	once(program, "init", dir)
	return once("make", "-C", dir, "all", "TROLLEY="+program, "PRESET="+preset)
}

func demo(scratch string) {
	m := median(3, func() measurement { return fromScratch(scratch, "demo") })
	fmt.Printf("\n`make all` in a new workspace: the median of 3 runs\n  %v; target 20 s: %s\n", m, verdict(m.time < 20*time.Second))
}

func paper(scratch string) {
	const gibibyte = 1 << 30 / 1e6
	m := fromScratch(scratch, "paper")
	fmt.Printf("\n`make all PRESET=paper` on simulated models, in a new workspace: one run\n  %v; target 4 minutes and 1 GiB: %s\n",
		m, verdict(m.time < 4*time.Minute && m.memory < gibibyte))
	explainRows(filepath.Join(scratch, "paper"))
	searchReport(filepath.Join(scratch, "paper"))
}

// explainRows times, a central row of each study, and those that rest on most calls.
func explainRows(dir string) {
	fmt.Println("\n`trolley explain` in that workspace: medians of 5 runs; target 1 s")
	for _, row := range []string{
		"deliberation/boost_by_type type=personal", "equilibrium/pairwise indicator=overall a=multi-agent b=multi-llm",
		"uncertainty/engagement strategy=persuasive metric=helpfulness", "pain/contrasts a=one-shot", "forum/transition_test model=all",
		"deliberation/usage model=all", "equilibrium/usage model=all", "uncertainty/usage model=all",
	} {
		m := median(5, func() measurement {
			return once(*trolley, append([]string{"-C", dir, "explain"}, strings.Fields(row)...)...)
		})
		fmt.Printf("  %s: %v: %s\n", row, m, verdict(m.time < time.Second))
	}
}

func powerAnalysis(scratch string) {
	dir := filepath.Join(scratch, "power")
	once(*trolley, "init", dir)
	m := once(*trolley, "-C", dir, "power", "deliberation", "--model=sim/one", "--vary=group_repetitions=1", "--runs=500")
	fmt.Printf("\n1,000 simulated one-model deliberation studies of demo size, half of them under the null: one run\n  %v; target 3 minutes: %s\n",
		m, verdict(m.time < 3*time.Minute))
}
