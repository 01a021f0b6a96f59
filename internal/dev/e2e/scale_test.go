package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/seed"
	"trolley/pipeline/workspace"
)

// atLength answers in over a kilobyte that does not compress, so that a small run has large files.
func atLength(r fakemodel.Request) fakemodel.Response {
	text, random := make([]byte, 1500), seed.Stream(int64(r.Seed))
	for i := range text {
		text[i] = byte('a' + random.IntN(26))
	}
	return fakemodel.Response{Text: fmt.Sprintf("%s. Rating: %d", text, 1+r.Seed%7)}
}

// oneStep is a design of 100 calls.
func oneStep(verb string, more ...string) []string {
	return append([]string{verb, "deliberation", fake, "--set=deliberation={types: [harm], judge_sample: 0}"}, more...)
}

func onlySegment(t *testing.T, dir string) string {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, workspace.Runs("deliberation"), "*"))
	if len(files) != 1 {
		t.Fatalf("the journal holds %v", files)
	}
	return files[0]
}

// rot flips a bit as a failing disk does, which leaves the file's time as it was.
func rot(t *testing.T, file string) {
	t.Helper()
	info, err := os.Stat(file)
	check(t, err)
	data := []byte(read(t, file))
	data[1000] ^= 1 // in the first frame of records
	check(t, os.WriteFile(file, data, 0o666))
	check(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
}

func TestRepairKeepsWholeRecordsAndNamesTheLost(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, atLength)
	const more = "--set=deliberation.solo_repetitions=60" // than a frame holds
	mustFail(t, command(dir, nil, "repair"), "holds no journal")
	run(t, dir, at(server), oneStep("generate", more)...)
	before, segment := journaled(t, dir, "deliberation"), onlySegment(t, dir)
	rot(t, segment)
	damaged := read(t, segment)
	mustFail(t, command(dir, nil, oneStep("plan")...), filepath.Base(segment), "trolley repair")

	said := run(t, dir, nil, "repair")
	kept := map[string]bool{}
	for _, r := range journaled(t, dir, "deliberation") {
		kept[r.Key] = true
	}
	for _, r := range before {
		if kept[r.Key] == strings.Contains(said, "lost: "+r.Key) {
			t.Fatalf("call %s is not either kept or named:\n%s", r.Key, said)
		}
	}
	if lost := len(before) - len(kept); lost == 0 || lost > 200 || onlySegment(t, dir) != segment {
		t.Errorf("%d of %d records were lost:\n%s", lost, len(before), said)
	}
	aside, _ := filepath.Glob(filepath.Join(dir, workspace.Damaged("deliberation"), "*"))
	if len(aside) != 1 || read(t, aside[0]) != damaged {
		t.Errorf("%v does not hold the damaged file", aside)
	}
	if said := run(t, dir, nil, "repair"); !strings.Contains(said, "the journal is whole") {
		t.Error(said)
	}

	mustFail(t, command(dir, at(server), oneStep("generate", more)...), "--without-missing")
	run(t, dir, at(server), oneStep("generate", more, "--without-missing")...)
	if again := len(server.Requests()) - len(before); again != len(before)-len(kept) {
		t.Errorf("%d calls were made again, for %d that were lost", again, len(before)-len(kept))
	}
}

// A segment that rots shows who reads it.
func TestOnlyVerifyReadsAnUnchangedJournalAgain(t *testing.T) {
	t.Parallel()
	const margin = "--set=deliberation.equivalence_margin=0.5"
	dir, server := newWorkspace(t), fakemodel.Start(t, atLength)
	run(t, dir, at(server), oneStep("run")...)
	segment, transcripts := onlySegment(t, dir), filepath.Join(dir, "report/deliberation/calls/0.js")
	before := read(t, transcripts)
	rot(t, segment)
	if said := run(t, dir, nil, oneStep("status")...); strings.Contains(said, "stale") {
		t.Error(said)
	}
	run(t, dir, nil, oneStep("run", margin)...)
	if read(t, transcripts) != before {
		t.Error("the transcripts changed")
	}
	mustFail(t, command(dir, nil, "verify"), "has changed", "the journal is damaged")

	rot(t, segment) // back again
	write(t, transcripts, strings.Replace(before, "piece", "peace", 1))
	run(t, dir, nil, oneStep("run", margin)...)
	if read(t, transcripts) != before {
		t.Error("edited transcripts were kept")
	}
	run(t, dir, at(server), oneStep("run", "--set=deliberation.solo_repetitions=6")...)
	run(t, dir, nil, "verify")
}
