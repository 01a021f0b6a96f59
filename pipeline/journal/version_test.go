package journal

import (
	"maps"
	"slices"
	"testing"
)

func TestKeysRecordsAndVersionsAreThoseOfUsableReplies(t *testing.T) {
	of := func(key, version string, second int64) *Record {
		r := record(key, "reply "+key, second)
		r.Request.Provider, r.Request.Model, r.Reply.Version = "openai", "m", version
		return r
	}
	void := of("v", "third", 1)
	void.Void = "another version"
	j, _, err := openWith(t, map[string][]byte{"s.jsonl": lines(t, of("a", "second", 5), void, of("b", "first", 3), of("c", "", 2))})
	if err != nil {
		t.Fatal(err)
	}
	if keys := slices.Sorted(maps.Keys(j.index)); !slices.Equal(keys, []string{"a", "b", "c"}) {
		t.Errorf("the keys are %v", keys)
	}
	if r, err := j.Read("b"); err != nil || r.Reply.Text != "reply b" || r.Request.Model != "m" {
		t.Errorf("read %+v: %v", r, err)
	}
	if _, err := j.Read("v"); err == nil {
		t.Error("a void record was read")
	}
	if versions, err := Versions(j.folder, "openai", "m"); err != nil || !slices.Equal(versions, []string{"first", "second"}) {
		t.Errorf("the versions are %v: %v", versions, err)
	}
}
