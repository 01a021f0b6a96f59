package journal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func numberedLines(t testing.TB, records int) (all []byte) {
	for n := range records {
		all = append(all, lines(t, numbered(n))...)
	}
	return all
}

// inOneFrame compresses as the first release did.
func inOneFrame(t testing.TB, plain []byte) []byte {
	var packed bytes.Buffer
	z, err := zstd.NewWriter(&packed)
	must(t, err)
	_, err = z.ReadFrom(bytes.NewReader(plain))
	must(t, err)
	must(t, z.Close())
	return packed.Bytes()
}

// repaired repairs a segment of numbered records, and checks what must hold after any repair.
func repaired(t *testing.T, name string, damaged []byte) (report Repaired, keys []string) {
	t.Helper()
	folder, aside := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, name), damaged, 0o666))
	must(t, Repair(folder, aside, func(r Repaired) { report = r }))
	must(t, Check(folder))
	j, err := Open(folder, func(note string) { t.Error(note) })
	must(t, err)
	defer j.Close()
	for key := range j.index {
		var n int
		_, _ = fmt.Sscanf(key, "key%d", &n)
		if outcome, _, err := j.FindAnswer(key); err != nil || outcome.Reply.Text != numbered(n).Reply.Text {
			t.Fatalf("%s now has the reply %q: %v", key, outcome.Reply.Text, err)
		}
		keys = append(keys, key)
	}
	if report.File == "" {
		return report, keys
	}
	if copied, err := os.ReadFile(report.SetAside); err != nil || !bytes.Equal(copied, damaged) || report.Kept != len(keys) {
		t.Fatalf("%+v, with %d keys: %v", report, len(keys), err)
	}
	return report, keys
}

func TestAFlippedBitCostsAtMostOneFrame(t *testing.T) {
	t.Parallel()
	const records = 2*frameRecords + 50
	_, whole := closedSegment(t, records)
	places := []int{0, 4, 5, 7, len(whole) - 1, len(whole) - indexFooter}
	for at := 20; at < len(whole); at += len(whole) / 12 {
		places = append(places, at)
	}
	for _, at := range places {
		damaged := bytes.Clone(whole)
		damaged[at] ^= 1 << (at % 8)
		report, keys := repaired(t, "s.jsonl.zst", damaged)
		if lost := records - len(keys); lost > frameRecords || lost != len(report.Lost) {
			t.Errorf("byte %d: %d records were lost, and %d reported", at, lost, len(report.Lost))
		}
		if slices.ContainsFunc(report.Lost, func(key string) bool { return slices.Contains(keys, key) }) {
			t.Errorf("byte %d: a record that was kept is reported lost", at)
		}
	}
}

func TestRepairOfAPlainSegmentLosesOnlyBrokenLines(t *testing.T) {
	whole := string(numberedLines(t, 5))
	for _, c := range []struct {
		old, damaged string
		lost         []string
	}{
		{"thought 2", "thought 3", []string{"key2"}},
		{"\n", "*", nil},
		{"\n", "\x00\x00\x00", nil},
		{`"format":1`, `"format":3`, []string{"key0"}},
	} {
		report, keys := repaired(t, "s.jsonl", []byte(strings.Replace(whole, c.old, c.damaged, 1)))
		if report.File == "" || !slices.Equal(report.Lost, c.lost) || len(keys) != 5-len(c.lost) {
			t.Errorf("%q: %+v", c.damaged, report)
		}
	}
}

func TestRepairKeepsTheStartOfAReleasedSegment(t *testing.T) {
	whole := inOneFrame(t, numberedLines(t, 3000))
	report, keys := repaired(t, "s.jsonl.zst", whole[:len(whole)*3/4])
	if len(keys) < 1500 || len(keys) == 3000 || report.Counted {
		t.Errorf("%d records were kept; counted: %v", len(keys), report.Counted)
	}
	if report, keys := repaired(t, "s.jsonl.zst", nil); report.File == "" || len(keys) > 0 {
		t.Errorf("an empty file gave %+v", report)
	}
}

func TestRepairLeavesANewerReleasesSegment(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "s.jsonl"), bytes.ReplaceAll(numberedLines(t, 3), []byte(`"format":1`), []byte(`"format":2`)), 0o666))
	err := Repair(folder, t.TempDir(), func(r Repaired) { t.Errorf("%+v", r) })
	if err == nil || !strings.Contains(err.Error(), "a newer release") {
		t.Error(err)
	}
}

func TestAnyZstdReaderSeesOnlyTheRecords(t *testing.T) {
	_, data := closedSegment(t, 450)
	z, err := zstd.NewReader(bytes.NewReader(data))
	must(t, err)
	defer z.Close()
	if plain, err := io.ReadAll(z); err != nil || !bytes.Equal(plain, numberedLines(t, 450)) {
		t.Error("the records differ:", err)
	}
}

func TestAnIndexOfPartOfAFileIsNotUsed(t *testing.T) {
	_, data := closedSegment(t, 3)
	joined := append(inOneFrame(t, lines(t, record("first", "read", 1))), data...)
	j, _, err := openWith(t, map[string][]byte{"s.jsonl.zst": joined})
	if err != nil || text(j, "first") != "read" || text(j, "key2") == "" {
		t.Error("a record was missed:", err)
	}
}

func TestCheckFindsAnIndexThatTellsAnotherReply(t *testing.T) {
	folder := t.TempDir()
	e, answer, err := describe(record("k", "Rating: 7", 1))
	must(t, err)
	must(t, writeClosed(filepath.Join(folder, "s.jsonl.zst"), func(p *packer) error {
		return p.add(bytes.TrimSpace(lines(t, record("k", "Rating: 1", 1))), e, answer)
	}))
	if err := Check(folder); err == nil || !strings.Contains(err.Error(), "s.jsonl.zst:1: the journal is damaged: its index") {
		t.Error(err)
	}
}

func TestLeftoversAreClosedUnlessAProcessHoldsThem(t *testing.T) {
	three, two := numberedLines(t, 3), numberedLines(t, 2)
	j, _, err := openWith(t, map[string][]byte{
		"killed.jsonl": three[:len(three)-20], ".killed.jsonl.lock": nil,
		"copied.jsonl": two, ".copied.jsonl.lock": markOf("elsewhere"), "cloned.jsonl": two, "cloned.jsonl.zst": inOneFrame(t, three),
		"held.jsonl": two, "held.jsonl.zst": inOneFrame(t, three), ".held.jsonl.lock": nil,
		"longer.jsonl": three, "longer.jsonl.zst": inOneFrame(t, two),
	})
	must(t, err)
	must(t, j.Append(numbered(9)))
	var notes []string
	CloseLeftovers(j.folder, func(note string) { notes = append(notes, note) })

	in := func(name string) string { return filepath.Join(j.folder, name) }
	files, _ := filepath.Glob(in("*.jsonl"))
	if want := []string{j.segment.file.Name(), in("cloned.jsonl"), in("copied.jsonl"), in("longer.jsonl")}; !slices.Equal(files, want) {
		t.Errorf("the plain segments are %v", files)
	}
	if x := readIndex(in(fmt.Sprintf("killed+%d.jsonl.zst", len(three)-20))); x == nil || !slices.Equal(x.without(map[string]int{}), []string{"key0", "key1"}) {
		t.Errorf("the killed run's segment has the index %v", x)
	}
	if len(notes) != 1 || !strings.Contains(notes[0], "killed.jsonl:3") {
		t.Errorf("the notes are %v", notes)
	}
	for _, n := range []int{0, 2, 9} {
		if r, err := j.Read(numbered(n).Key); err != nil || r.Reply.Reasoning != numbered(n).Reply.Reasoning {
			t.Errorf("record %d: %v", n, err)
		}
	}
}

func FuzzSalvage(f *testing.F) {
	_, data := closedSegment(f, 3)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		file := filepath.Join(t.TempDir(), "s.jsonl.zst")
		must(t, os.WriteFile(file, data, 0o666))
		_ = checkSegment(file) // it must not panic
		must(t, salvage(file, check, func([]byte) {}))
	})
}
