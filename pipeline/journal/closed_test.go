package journal

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"trolley/pipeline/seed"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(n int) *Record {
	r := record(fmt.Sprint("key", n), fmt.Sprint("reply ", seed.Derive(1, fmt.Sprint(n))), int64(n))
	r.Reply.Reasoning = fmt.Sprint("thought ", n)
	return r
}

// closedSegment returns the one file that a run of so many numbered records leaves.
func closedSegment(t testing.TB, records int) (file string, data []byte) {
	folder := t.TempDir()
	j, err := Open(folder, func(string) {})
	must(t, err)
	for n := range records {
		must(t, j.Append(numbered(n)))
	}
	must(t, j.Close())
	files, _ := os.ReadDir(folder)
	if len(files) != 1 {
		t.Fatalf("the folder holds %v", files)
	}
	file = filepath.Join(folder, files[0].Name())
	data, err = os.ReadFile(file)
	must(t, err)
	return file, data
}

func TestSegmentsAreClosedAsARunGoes(t *testing.T) {
	t.Parallel()
	j, _, _ := openWith(t, nil)
	j.fullAt = 10_000
	for n := range 100 {
		must(t, j.Append(numbered(n)))
		if outcome, _, err := j.Find(numbered(n / 2).Key); err != nil || outcome.Reply.Reasoning != numbered(n/2).Reply.Reasoning {
			t.Fatalf("record %d was lost: %v", n/2, err)
		}
	}
	if files, _ := filepath.Glob(filepath.Join(j.folder, "*"+closedSuffix)); len(files) == 0 {
		t.Error("no segment is closed yet")
	}
	must(t, j.Close())
	records := 0
	must(t, Summarise(j.folder, func(Summary) { records++ }))
	if records != 100 {
		t.Errorf("%d records are left", records)
	}
}

func TestAnAnswerSaysThatTheModelReasoned(t *testing.T) {
	_, data := closedSegment(t, 1)
	j, _, err := openWith(t, map[string][]byte{"s.jsonl.zst": data})
	must(t, err)
	if outcome, _, err := j.FindAnswer("key0"); err != nil || !outcome.Reply.Thought || outcome.Reply.Text != numbered(0).Reply.Text {
		t.Errorf("%+v: %v", outcome, err)
	}
}

func TestAnIndexKeepsATemperatureOfZero(t *testing.T) {
	j, _, _ := openWith(t, nil)
	r := numbered(0)
	r.Request.Provider, r.Request.Model, r.Request.Sampling.Temperature, r.Adapted = "openai", "m", new(0.0), []string{}
	must(t, j.Append(r))
	must(t, j.Close())
	j, err := Open(j.folder, ignore)
	must(t, err)
	defer j.Close()
	if setups := j.Setups("openai", "m"); len(setups) != 1 || setups[0].Sampling.Temperature == nil || setups[0].Adapted == nil {
		t.Errorf("%+v", setups)
	}
}

func TestAClosedSegmentHasSmallFrames(t *testing.T) {
	_, data := closedSegment(t, 1000)
	if frames := bytes.Count(data, []byte{0x28, 0xb5, 0x2f, 0xfd}); frames < 5 {
		t.Errorf("1,000 records are in %d frames", frames)
	}
}

func TestDamageAdvisesRepair(t *testing.T) {
	_, data := closedSegment(t, 10)
	data[100] ^= 1
	if _, _, err := openWith(t, map[string][]byte{"s.jsonl.zst": data}); err == nil || !strings.Contains(err.Error(), "trolley repair") {
		t.Error(err)
	}
}

// If this fails, a stored index has come to mean something else, and verify would call it damaged.
func TestAStoredIndexStillDescribesItsRecords(t *testing.T) {
	must(t, Check("testdata/index1"))
	if readIndex("testdata/index1/s.jsonl.zst") == nil {
		t.Error("its index is no longer read")
	}
}
