//go:build unix

// Bench times whole trolley processes, beside R where R does the same job, and
// says whether each target is met. Run it with `make bench`, on an idle machine.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	trolley = flag.String("trolley", "bin/trolley", "the program to time")
	only    = flag.String("only", "", "run just this part; docs/benchmarks.md names them")
	missed  bool
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	scratch, err := os.MkdirTemp("", "trolley-bench-")
	check(err)
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, part := range []struct {
		name string
		run  func(scratch string)
	}{
		{"scaling", scaling}, {"exact", exactTests}, {"alpha", alphaComparisons}, {"r", besideR}, {"scale", realSize},
		{"bills", bills}, {"calls", calls}, {"demo", demo}, {"paper", paper}, {"power", powerAnalysis},
		{"model", verdictModel}, {"verdicts", errorRates}, {"null", falsePositives},
		{"crossed", crossedSlopes}, {"personas", manyLevels}, {"kinds", exampleKinds}, {"plan", largePlans}, {"texts", longTexts},
		{"adaptive", adaptiveStudies}, {"adaptive-own", adaptiveOwn},
	} {
		if *only == "" || *only == part.name {
			part.run(scratch)
		}
	}
	check(os.RemoveAll(scratch))
	if missed {
		log.Fatal("a target was missed")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func readCSV(file string) [][]string {
	content, err := os.ReadFile(file)
	check(err)
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	check(err)
	return rows
}

// save writes a file, and returns its name.
func save(file string, content *bytes.Buffer) string {
	check(os.WriteFile(file, content.Bytes(), 0o666))
	return file
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	missed = true
	return "MISSED"
}

// A measurement is of one process, from start to exit.
type measurement struct {
	time, cpu time.Duration
	memory    float64 // peak resident MB
	output    []byte
	messages  string
}

func once(name string, args ...string) measurement {
	var stderr bytes.Buffer
	c := exec.Command(name, args...)
	c.Stderr = &stderr
	started := time.Now()
	output, err := c.Output()
	m := measurement{time: time.Since(started), output: output, messages: stderr.String()}
	if err != nil {
		log.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, &stderr)
	}
	m.cpu = c.ProcessState.UserTime() + c.ProcessState.SystemTime()
	m.memory = float64(c.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1e3
	if runtime.GOOS == "darwin" {
		m.memory /= 1e3 // it counts bytes, not kilobytes
	}
	return m
}

// median returns the middle one of some runs, by time.
func median(runs int, run func() measurement) measurement {
	all := make([]measurement, runs)
	for i := range all {
		all[i] = run()
	}
	slices.SortFunc(all, func(a, b measurement) int { return int(a.time - b.time) })
	return all[runs/2]
}

func (m measurement) String() string {
	if m.time < time.Second {
		return fmt.Sprintf("%.1f ms, %.0f MB", m.time.Seconds()*1e3, m.memory)
	}
	return fmt.Sprintf("%.2f s, %.0f MB", m.time.Seconds(), m.memory)
}
