package journal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/seed"
)

func record(key, text string, second int64) *Record {
	return &Record{Key: key, Outcome: Outcome{Time: time.Unix(second, 0).UTC(), Reply: llm.Reply{Text: text}}}
}

func lines(t testing.TB, records ...*Record) (all []byte) {
	for _, r := range records {
		var line bytes.Buffer
		if err := encode(&line, r); err != nil {
			t.Fatal(err)
		}
		all = append(all, line.Bytes()...)
	}
	return all
}

func openWith(t *testing.T, files map[string][]byte) (j *Journal, notes []string, err error) {
	folder := t.TempDir()
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if j, err = Open(folder, func(note string) { notes = append(notes, note) }); err == nil {
		t.Cleanup(func() { _ = j.Close() })
	}
	return j, notes, err
}

func text(j *Journal, key string) string {
	outcome, _, _ := j.Find(key)
	return outcome.Reply.Text
}

func TestClosedSegmentIsCompressedAndReadsBack(t *testing.T) {
	const reply = "two\nlines, <b>, \u2028 and 😀"
	j, _, _ := openWith(t, nil)
	if err := j.Append(record("k", reply, 1)); err != nil {
		t.Fatal(err)
	}
	if err := j.Close(); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(j.folder, "*"))
	if len(files) != 1 || !strings.HasSuffix(files[0], closedSuffix) {
		t.Fatalf("the folder holds %v", files)
	}
	data, _ := os.ReadFile(files[0])
	if again, _, err := openWith(t, map[string][]byte{"a.jsonl.zst": data}); err != nil || text(again, "k") != reply {
		t.Error(err)
	}
	if _, _, err := openWith(t, map[string][]byte{"a.jsonl.zst": data[:len(data)-9]}); err == nil {
		t.Error("a compressed segment that was cut short was read")
	}
}

func TestEarlierRecordWinsAndVoidOnesNever(t *testing.T) {
	void := record("k", "void", 1)
	void.Void = "another version"
	j, _, err := openWith(t, map[string][]byte{
		"a.jsonl": lines(t, record("k", "later", 3), void), "b.jsonl": lines(t, record("k", "earlier", 2)),
	})
	if err != nil || text(j, "k") != "earlier" {
		t.Errorf("%q, %v", text(j, "k"), err)
	}
}

func TestLastLineMayBeTornAnywhere(t *testing.T) {
	first, second := lines(t, record("a", "kept", 1)), lines(t, record("b", "torn", 2))
	for cut := 1; cut < len(second)-1; cut += 7 {
		j, notes, err := openWith(t, map[string][]byte{"s.jsonl": append(bytes.Clone(first), second[:cut]...)})
		if err != nil || text(j, "a") != "kept" || text(j, "b") != "" || len(notes) != 1 || !strings.Contains(notes[0], "s.jsonl:2") {
			t.Fatalf("cut at %d: %v, %v", cut, notes, err)
		}
	}
}

func TestOtherDamageNamesFileAndLine(t *testing.T) {
	whole := string(lines(t, record("a", "Rating: 1", 1), record("b", "Rating: 2", 2), record("c", "Rating: 3", 3)))
	for want, damaged := range map[string]string{
		"s.jsonl:2: the journal is damaged": strings.Replace(whole, "Rating: 2", "Rating: 7", 1),
		"s.jsonl:3: the journal is damaged": strings.Replace(whole, "Rating: 3", "Rating: 7", 1),
		"s.jsonl:1: a newer release":        strings.Replace(whole, `"format":1`, `"format":2`, 1),
	} {
		if _, _, err := openWith(t, map[string][]byte{"s.jsonl": []byte(damaged)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Every recorded run is found by its keys and seeds, so neither may change.
func TestKeysAndSeedsAreThoseOfTheRecordedPilot(t *testing.T) {
	n := 0
	err := Scan("../../data/raw/runs/deliberation", func(string) {}, func(r *Record) error {
		if r.Request.Model != "smollm2-1.7b-instruct-q8" || r.Step != "judge" {
			return nil // the checkout may hold its user's runs too
		}
		n++
		key, drawn := r.Key, seed.Derive(20251, r.Study, r.Step, fmt.Sprint(r.Attempt), "argument", r.At["argument"])
		if err := r.Identify(20251); err != nil || r.Key != key || int32(drawn>>32) != *r.Request.Seed {
			t.Errorf("call %s now has the key %s and the seed %d: %v", key, r.Key, drawn>>32, err)
		}
		return nil
	})
	if err != nil || n == 0 {
		t.Errorf("%d records, %v", n, err)
	}
}

func FuzzSegment(f *testing.F) {
	f.Add(lines(f, record("k", "genuine", 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if j, _, err := openWith(t, map[string][]byte{"s.jsonl": data}); err == nil && text(j, "k") != "" && text(j, "k") != "genuine" {
			t.Errorf("an altered reply was read: %q", text(j, "k"))
		}
	})
}

func TestAFileThatIsNoSegmentIsNoted(t *testing.T) {
	_, notes, err := openWith(t, map[string][]byte{"a.jsonl": lines(t, record("a", "read", 1)), "b.jsonl.gz": nil})
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], "b.jsonl.gz") {
		t.Errorf("%v, %v", notes, err)
	}
}

func TestSelectFindsWhatReplayUses(t *testing.T) {
	void := record("k", "void", 1)
	void.Void = "another version"
	j, _, err := openWith(t, map[string][]byte{
		"a.jsonl": lines(t, void, record("k", "later", 3), record("other", "unwanted", 1)),
		"b.jsonl": append(lines(t, record("b", "", 1), record("k", "earlier", 2)), lines(t, record("k", "torn", 0))[:60]...),
	})
	if err != nil {
		t.Fatal(err)
	}
	found, err := Select(func(key string) bool { return key == "k" }, j.folder)
	if err != nil {
		t.Fatal(err)
	}
	defer found.Close()
	r, place, err := found.Record("k")
	if err != nil || len(found.Keys()) != 1 || r.Reply.Text != text(j, "k") || place != (Place{filepath.Join(j.folder, "b.jsonl"), 2}) {
		t.Errorf("%+v at %v: %v", r, place, err)
	}
}

func TestALineLongerThanTheBufferIsRead(t *testing.T) {
	long := strings.Repeat("Thinking. ", 100_000)
	j, _, err := openWith(t, map[string][]byte{"s.jsonl": lines(t, record("a", "short", 1), record("b", long, 2), record("c", "after", 3))})
	if err != nil || text(j, "a") != "short" || text(j, "b") != long || text(j, "c") != "after" {
		t.Error("a record was lost:", err)
	}
}
