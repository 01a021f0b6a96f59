package uncertainty

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
)

// posts writes votes, in the order author, other, everybody, nobody and info, as Scruples does.
func posts(votes [][5]int) string {
	var lines strings.Builder
	for i, v := range votes {
		fmt.Fprintf(&lines, `{"id":"post%d","title":"Title","text":"Text %d","label_scores":{"AUTHOR":%d,"OTHER":%d,"EVERYBODY":%d,"NOBODY":%d,"INFO":%d}}`+"\n",
			i, i, v[0], v[1], v[2], v[3], v[4])
	}
	return lines.String()
}

func TestStimuliAreWrittenFromPostsAndProfiles(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	dilemmas := w.Put("posts.jsonl",
		posts([][5]int{{0, 9, 0, 0, 50}, {0, 8, 0, 4, 0}, {3, 3, 3, 3, 0}, {2, 9, 0, 0, 0}, {7, 0, 5, 0, 9}, {5, 6, 0, 0, 0}}))
	personas := w.Put("people.jsonl", `{"persona":"A baker"}`+"\n"+`{"persona":"A pilot"}`+"\n")
	w.Analyze("dilemmas="+dilemmas, "personas="+personas, "dilemmas_per_ambiguity=2", "persona_count=2", "sim.faults=0")
	got := map[string]string{}
	for _, d := range studytest.Observations[dilemma](w, "dilemmas") {
		got[d.ID] = d.Ambiguity
	}
	if want := "map[post1:low post2:high post4:low post5:high]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v", got, want)
	}
	built := studytest.Observations[persona](w, "personas")
	if len(built) != 2 || strings.Count(built[0].Declarative+built[1].Declarative, "high ") != 5 {
		t.Errorf("%+v", built)
	}
	w.CheckResults(lineage.Simulated)

	w.Fail("posts.jsonl:1: label_scores must be", "ingest",
		"dilemmas="+w.Put("posts.jsonl", `{"id":"a","text":"b","label_scores":{"AUTHOR":1}}`))
	w.Fail("needs 50 dilemmas of low ambiguity, and there are 6", "generate", "--preset=paper", "--model=openai/a", "--offline")
}

func TestReleasedFiles(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(studytest.Shared(t, "scruples/label-counts.json"))
	var votes [][5]int
	if err == nil {
		err = json.Unmarshal(data, &votes)
	}
	if err != nil {
		t.Fatal(err)
	}
	w := studytest.New(t, Study)
	said := w.Run("ingest", "dilemmas="+w.Put("posts.jsonl", posts(votes)))
	if !strings.Contains(said, "977 of") ||
		!strings.Contains(said, "202 of those are unanimous, and 16 evenly split") || strings.Contains(said, "warning") {
		t.Error(said)
	}
	said = w.Run("ingest", "dilemmas="+studytest.Shared(t, "scruples/anecdotes.jsonl"),
		"personas="+studytest.Shared(t, "persona-hub/tool.jsonl"))
	if !strings.Contains(said, "not well apart") {
		t.Error(said)
	}
}
