package cli

import (
	"testing"
	"testing/fstest"

	"trolley/pipeline/study"
)

func TestProgramIsItsCodeAndNotItsTests(t *testing.T) {
	base, _ := Program{Code: fstest.MapFS{"a/a.go": {}}}.hash()
	for file, counts := range map[string]bool{"a/a.go": true, "go.sum": true, "a/a_test.go": false, "a/testdata/x": false} {
		code := fstest.MapFS{"a/a.go": {}}
		code[file] = &fstest.MapFile{Data: []byte("changed")}
		if hash, err := (Program{Code: code}).hash(); err != nil || (hash != base) != counts {
			t.Errorf("a change to %s should count: %v (%v)", file, counts, err)
		}
	}
}

func TestAListedStudyBringsItsOwnCode(t *testing.T) {
	hashWith := func(code string) string {
		hash, err := Program{Studies: []study.Study{{Source: fstest.MapFS{"a.go": {Data: []byte(code)}}}}}.hash()
		if err != nil {
			t.Fatal(err)
		}
		return hash
	}
	if hashWith("before") == hashWith("after") {
		t.Error("a change to a study leaves the hash as it was")
	}
}
