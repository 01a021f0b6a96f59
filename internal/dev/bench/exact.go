//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func exactTests(scratch string) {
	dir := filepath.Join(scratch, "pain")
	once(*trolley, "init", dir)
	once(*trolley, "-C", dir, "import", "pain", "testdata/pain/observations/trials.csv")
	once(*trolley, "-C", dir, "analyze", "pain")
	m := median(7, func() measurement {
		check(os.Remove(filepath.Join(dir, "data/derived/pain/analyze.json")))
		return once(*trolley, "-C", dir, "analyze", "pain")
	})
	fmt.Printf("\nThe whole analysis of pain at the published size, with its 85 exact tests: the median of 7 runs\n  %v; target 1 s: %s\n",
		m, verdict(m.time < time.Second))
}
