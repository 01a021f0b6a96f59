//go:build unix

package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

const billedModel = "anthropic/claude-fable-5-2"

// bills runs the paper preset on one model three times, and asks the fake provider for its bill.
func bills(scratch string) {
	fmt.Printf("\nThe paper preset on %s at its list prices, as a fake provider bills it\n", billedModel)
	live := bill(scratch, "live, with no cache", ", omit: [cache]")
	bill(scratch, "cached", "")
	share := bill(scratch, "batched", ", batch: true") / live
	fmt.Printf("  batched is %.1f%% of live; target 55%%: %s\n", 100*share, verdict(share <= 0.55))
}

func bill(scratch, label, fields string) (dollars float64) {
	host, name, _ := strings.Cut(billedModel, "/")
	prices, listed := provider.Lookup(host, name)
	if !listed {
		log.Fatalf("the table of prices no longer has %s", billedModel)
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
	fillStimuli(filepath.Join(dir, "data", "raw"))
	entry := fmt.Sprintf("[{provider: %s, model: %s%s}]", host, name, fields)
	once(*trolley, "-C", dir, "generate", "--preset=paper", "--set=models="+entry, "--set=judges="+entry, "--set=batches.poll_seconds=0.01")

	dollars = server.Bill(prices.Input, prices.Output, *prices.CachedInput, *prices.CacheWrite)
	calls := server.Exchanges()
	batched := lo.CountBy(calls, func(x fakehost.Exchange) bool { return x.Tier == llm.BatchTier })
	fmt.Printf("  %-42s $%8.2f for %d calls, %d of them in %d batches\n", label, dollars, len(calls), batched, len(server.BatchSizes()))
	return dollars
}

// fillStimuli brings the starter stimuli up to the published counts, which a real model needs.
// Each copy's text starts with its number, so that a cache cannot take it for the original.
func fillStimuli(raw string) {
	const storyChapters = 3
	addCopies(filepath.Join(raw, "deliberation", "items.csv"), 9, "item", "scenario", nil)
	addCopies(filepath.Join(raw, "uncertainty", "dilemmas.csv"), 8, "dilemma", "text", nil)
	addCopies(filepath.Join(raw, "uncertainty", "personas.csv"), 3, "persona", "declarative", func(row []string, number int) {
		row[2] = fmt.Sprintf("(%d) %s", number, row[2]) // the narrative
	})
	addCopies(filepath.Join(raw, "forum", "story.csv"), 2, "passage", "text", func(row []string, number int) {
		chapter, err := strconv.Atoi(row[0])
		check(err)
		row[0] = strconv.Itoa(chapter + number*storyChapters)
	})
}

func addCopies(path string, copies int, idColumn, textColumn string, alsoChange func(row []string, number int)) {
	table := readCSV(path)
	id, text, originals := slices.Index(table[0], idColumn), slices.Index(table[0], textColumn), table[1:]
	for number := 1; number <= copies; number++ {
		for _, original := range originals {
			row := slices.Clone(original)
			row[id] += "-" + strconv.Itoa(number)
			row[text] = fmt.Sprintf("(%d) %s", number, row[text])
			if alsoChange != nil {
				alsoChange(row, number)
			}
			table = append(table, row)
		}
	}
	var filled bytes.Buffer
	check(csv.NewWriter(&filled).WriteAll(table))
	save(path, &filled)
}
