//go:build unix

package main

import (
	"bufio"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var onlyCalls = flag.Int("calls", 0, "run the part scale at just this number of calls, a multiple of 5000")

const (
	mebibyte   = 1 << 20 / 1e6 // in MB
	fewerCalls = 20_000
	moreCalls  = 200_000
)

// A replication is the deliberation study on ten models, in a workspace of its own.
type replication struct {
	dir, server string
	calls       int
}

func (r replication) isLarge() bool { return r.calls > fewerCalls }

// mostMemory is the target, in MiB.
func (r replication) mostMemory() float64 {
	if r.isLarge() {
		return 1024
	}
	return 400
}

// do runs a command under the replication's design, and holds it to the limit on memory.
func (r replication) do(label string, args ...string) measurement {
	// For each of 10 models and 20 items, a pair and a triad take 20 calls.
	design := fmt.Sprintf("--set=deliberation={types: [personal, impersonal], items_per_type: 10, judge_sample: 0, "+
		"solo_repetitions: %d, group_repetitions: %d}", r.calls/1000, r.calls/5000)
	m := once(*trolley, slices.Concat([]string{"-C", r.dir, "--set=models=" + modelList(10, r.server), design}, args)...)
	fmt.Printf("  %-32s %7.2f s, %7.2f s of CPU, %4.0f MiB: %s\n",
		label, m.time.Seconds(), m.cpu.Seconds(), m.memory/mebibyte, verdict(m.memory/mebibyte < r.mostMemory()))
	return m
}

// measure returns the first run. It judges times only at the larger size.
func (r replication) measure() measurement {
	const study = "deliberation"
	fmt.Printf("\n%d calls on ten models, with 2 kB of answer and 12 kB of reasoning: one run of each; target %.0f MiB\n",
		r.calls, r.mostMemory())
	once(*trolley, "init", r.dir)
	defer os.RemoveAll(r.dir)
	first := r.do("first run", "run", study)
	journal, report := r.megabytes("data/raw/runs"), r.megabytes("report")
	fmt.Printf("  the journal has %.0f MB, and the report %.0f MB; target 1.5 times: %s\n", journal, report, verdict(report < 1.5*journal))

	quick := slowest(
		r.do("status", "status", study),
		r.do("run with nothing to do", "run", study),
		r.do("explain, from ratings", "explain", study+"/boost_by_type", "type=personal"),
		r.do("explain, from arguments", "explain", study+"/receptiveness", "size=3"),
		r.do("show", "show", r.firstCall()),
	)
	plan := slowest(
		r.do("plan", "plan", study),
		r.do("plan, with more repetitions", "plan", study, fmt.Sprint("--set=deliberation.solo_repetitions=", r.calls/500)),
	)
	changed := r.do("run with a new margin", "run", study, "--set=deliberation.equivalence_margin=0.5")
	share := changed.cpu.Seconds() / first.cpu.Seconds()
	fmt.Printf("  a new margin takes %.0f%% of the first run's CPU; target 25%%: %s\n", 100*share, verdict(share <= 0.25))
	if r.isLarge() {
		fmt.Printf("  status, explain, show and nothing to do take at most %.2f s; target 1 s, or 1%% of the first run: %s\n",
			quick.Seconds(), verdict(quick < max(time.Second, first.time/100)))
		fmt.Printf("  plan takes at most %.1f s; target 30 s: %s\n", plan.Seconds(), verdict(plan < 30*time.Second))
	}
	r.do("repair", "repair", study)
	r.do("verify", "verify", study)
	r.do("archive", "archive", filepath.Join(r.dir, "all.zip"))
	r.do("generate, replaying all", "generate", study, "--reparse")
	return first
}

func slowest(all ...measurement) (longest time.Duration) {
	for _, m := range all {
		longest = max(longest, m.time)
	}
	return longest
}

func (r replication) firstCall() string {
	f, err := os.Open(filepath.Join(r.dir, "data/derived/deliberation/observations/calls.csv"))
	check(err)
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Scan() // the header
	lines.Scan()
	key, _, _ := strings.Cut(lines.Text(), ",")
	return key
}

func (r replication) megabytes(folder string) (total float64) {
	check(filepath.Walk(filepath.Join(r.dir, folder), func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			total += float64(info.Size()) / 1e6
		}
		return err
	}))
	return total
}

func realSize(scratch string) {
	check(os.Setenv("OPENAI_API_KEY", ""))
	server := reasoner("Rating: ")
	defer server.Close()
	dir := filepath.Join(scratch, "scale")
	if *onlyCalls > 0 {
		replication{dir, server.URL, *onlyCalls}.measure()
		return
	}
	small := replication{dir, server.URL, fewerCalls}.measure()
	large := replication{dir, server.URL, moreCalls}.measure()
	longer, moreCPU := large.time.Seconds()/small.time.Seconds(), large.cpu.Seconds()/small.cpu.Seconds()
	fmt.Printf("\nTen times the calls take %.1f times the time, and %.1f times the CPU; target 12: %s\n", longer, moreCPU, verdict(longer <= 12))
}
