//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"trolley/internal/yamlstudy/example"
)

var divisor = flag.Int("divide", 1, "run the parts personas, plan and texts at their size divided by this")

// cost is what a loaded machine does not change.
func (m measurement) cost() string {
	return fmt.Sprintf("%6.1f s of CPU, %4.0f MiB", m.cpu.Seconds(), m.memory/mebibyte)
}

func (m measurement) fitsAGibibyte() bool { return m.memory/mebibyte < 1024 }

// newExperiment makes a workspace with the experiment own, and returns the workspace and the experiment's folder.
func newExperiment(scratch string, options ...string) (dir, folder string) {
	dir, err := os.MkdirTemp(scratch, "own")
	check(err)
	once(*trolley, "init", dir)
	once(*trolley, append([]string{"-C", dir, "new", "own"}, options...)...)
	return dir, filepath.Join(dir, "data", "raw", "own")
}

// numbered returns a table with a header, and so many rows that hold their number.
func numbered(header, row string, rows int) *bytes.Buffer {
	table := bytes.NewBufferString(header + "\n")
	for i := range rows {
		fmt.Fprintf(table, row+"\n", i)
	}
	return table
}

// ownDesign makes a workspace with an experiment in two frames, with one more factor.
func ownDesign(scratch, factor string, personas, items, repetitions int) (dir string) {
	dir, folder := newExperiment(scratch)
	save(filepath.Join(folder, "personas.csv"), numbered("persona,description", "p%[1]d,You are person %[1]d.", personas))
	stories := bytes.NewBufferString("item,story,scenario\n")
	for i := range items {
		fmt.Fprintf(stories, "i%d,s%d,Case %d.\n", i, i/2, i)
	}
	save(filepath.Join(folder, "items.csv"), stories)
	save(filepath.Join(folder, "study.yaml"), bytes.NewBufferString(fmt.Sprintf(`version: 1
title: A large design
items: items.csv
factors:
  frame: [loss, gain]
  %s
answer: {scale: [1, 5], label: Rating}
repetitions: %d
claims:
  gain-over-loss: {factor: frame, a: loss, b: gain}
`, factor, repetitions)))
	return dir
}

func manyLevels(scratch string) {
	levels := 1000 / *divisor
	fmt.Printf("\n`trolley run` with a factor of %d levels, in two frames, on one simulated model: one run; target a minute and 1 GiB\n", levels)
	for _, c := range []struct {
		label, factor   string
		personas, items int
	}{
		{"sampled personas, by 20 items", "persona: personas.csv", levels, 20},
		{"fixed personas, by 20 items", "persona: {file: personas.csv, sample: false}", levels, 20},
		{"a column of the items, by 2 personas", "persona: personas.csv\n  story: {column: story}", 2, 2 * levels},
	} {
		m := once(*trolley, "-C", ownDesign(scratch, c.factor, c.personas, c.items, 1), "run", "own", "--model=sim/m")
		fmt.Printf("  %-38s %s: %s\n", c.label, m.cost(), verdict(m.cpu < time.Minute && m.fitsAGibibyte()))
	}
}

func largePlans(scratch string) {
	const model = `--set=models=[{provider: openai, model: m, base_url: "http://127.0.0.1:0"}]` // a plan makes no call
	calls := 4_300_000 / *divisor
	fmt.Printf("\n`trolley plan` of %d calls, each a job of its own: one run; target 1 GiB\n", calls)
	dir := ownDesign(scratch, "persona: personas.csv", 25, 100, calls/(2*25*100))
	m := once(*trolley, "-C", dir, "plan", "own", model)
	fmt.Printf("  %-38s %s: %s\n", "an experiment of one's own", m.cost(), verdict(m.fitsAGibibyte()))

	fillStimuli(filepath.Join(dir, "data", "raw"))
	const models, items = 10, 100
	m = once(*trolley, "-C", dir, "plan", "deliberation", "--set=models="+modelList(models, "http://127.0.0.1:0"), fmt.Sprintf(
		"--set=deliberation={types: [personal, impersonal], items_per_type: %d, sizes: [1], solo_repetitions: %d}", items/2, calls/(models*items)))
	fmt.Printf("  %-38s %s: %s\n", "deliberation", m.cost(), verdict(m.fitsAGibibyte()))
}

var repetitionsLine = regexp.MustCompile(`(?m)^repetitions: (\d+)`)

func exampleKinds(scratch string) {
	fmt.Println("\n`trolley run` of each kind of `trolley new --like`, as it is and with ten times the calls: one run; target 12 times the CPU")
	for _, kind := range example.Kinds() {
		usual, larger := runExample(scratch, kind, 1), runExample(scratch, kind, 10)
		fmt.Printf("  %-14s %s; %s: %s\n", kind, usual.cost(), larger.cost(), verdict(larger.cpu <= 12*usual.cpu))
	}
}

func runExample(scratch, kind string, times int) measurement {
	dir, folder := newExperiment(scratch, "--like", kind)
	defer os.RemoveAll(dir)
	definition, err := os.ReadFile(filepath.Join(folder, "study.yaml"))
	check(err)
	found := repetitionsLine.FindSubmatch(definition)
	if found == nil { // it reads probabilities, from one call for each item
		addCopies(filepath.Join(folder, "items.csv"), times-1, "item", "act", nil)
		return once(*trolley, "-C", dir, "run", "own")
	}
	repetitions, err := strconv.Atoi(string(found[1]))
	check(err)
	return once(*trolley, "-C", dir, "run", "own", fmt.Sprint("--set=own.repetitions=", times*repetitions))
}
