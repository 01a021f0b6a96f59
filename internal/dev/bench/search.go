package main

import (
	"bytes"
	"fmt"
	"log"
	"os/exec"
	"path/filepath"
	"time"
)

// searchReport times Chromium from start to exit, on the largest study's conversations with a search and without one.
func searchReport(dir string) {
	fmt.Println("\nA search with no match in that workspace's report, less the time of the page itself: medians of 3; target 2 s")
	if _, err := exec.LookPath("chromium"); err != nil {
		fmt.Println("  skipped: chromium is not on the PATH")
		return
	}
	show := func(query, status string) time.Duration {
		return median(3, func() measurement {
			m := once("chromium", "--headless", "--no-sandbox", "--user-data-dir="+filepath.Join(dir, "profile"), "--virtual-time-budget=600000",
				"--dump-dom", "file://"+filepath.Join(dir, "report", "transcripts.html")+"#deliberation"+query)
			if !bytes.Contains(m.output, []byte(status)) {
				log.Fatalf("the page with %q does not say %q", query, status)
			}
			return m
		}).time
	}
	search := max(0, show("?search=xylophone", ">0 of ")-show("", " conversations</p>"))
	fmt.Printf("  %.1f s: %s\n", search.Seconds(), verdict(search < 2*time.Second))
}
