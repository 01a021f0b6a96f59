//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"trolley/internal/provider"
	"trolley/internal/testkit/fakehost"
	"trolley/pipeline/llm"
)

// bills runs the paper preset on one model three times, and asks the fake provider for its bill.
func bills(scratch string) {
	for _, model := range []string{"anthropic/claude-fable-5-2", "openai/gpt-6-sol"} {
		fmt.Printf("\nThe paper preset on %s at its list prices, as a fake provider bills it\n", model)
		live := bill(scratch, model, "live, with the cache left to the provider", ", omit: [cache]")
		bill(scratch, model, "cached", "")
		share := bill(scratch, model, "batched", ", batch: true") / live
		fmt.Printf("  batched is %.1f%% of live; target 55%%: %s\n", 100*share, verdict(share <= 0.55))
	}
}

func bill(scratch, model, label, fields string) (dollars float64) {
	host, name, _ := strings.Cut(model, "/")
	prices, listed := provider.Lookup(host, name)
	if !listed {
		log.Fatalf("the table of prices no longer has %s", model)
	}
	server, stop := fakehost.Serve(host)
	defer stop()
	server.Plain, server.Caches = true, true
	for _, variable := range server.Env {
		name, value, _ := strings.Cut(variable, "=")
		check(os.Setenv(name, value))
	}
	dir := filepath.Join(scratch, "bill")
	once(*trolley, "init", dir)
	defer os.RemoveAll(dir)
	entry := fmt.Sprintf("[{provider: %s, model: %s%s}]", host, name, fields)
	once(*trolley, "-C", dir, "generate", "--preset=paper", "--set=models="+entry, "--set=judges="+entry, "--set=batches.poll_seconds=0.01")

	dollars = server.Bill(prices.Input, prices.Output, *prices.CachedInput, *prices.CacheWrite)
	calls, batched := server.Exchanges(), 0
	for _, x := range calls {
		if x.Tier == llm.BatchTier {
			batched++
		}
	}
	fmt.Printf("  %-42s $%8.2f for %d calls, %d of them in %d batches\n", label, dollars, len(calls), batched, len(server.BatchSizes()))
	return dollars
}
