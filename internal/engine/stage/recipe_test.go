package stage

import (
	"encoding/json"
	"os"
	"slices"
	"testing"
	"trolley/pipeline/workspace"
)

func values(pairs ...string) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	for pair := range slices.Chunk(pairs, 2) {
		all[pair[0]] = json.RawMessage(pair[1])
	}
	return all
}

func TestOnlyWhatShapesTheResultsIsADifference(t *testing.T) {
	planned := Recipe{
		Program: "old",
		Params:  values("s.margin", "2", "s.unread", "1", "s.sizes", "[1,\n 2]", "s.models_under_study", `[{"model":"m","prices":{"input":1}}]`),
		Files:   map[string]string{"same.csv": "a", "edited.tmpl": "b", "dropped.csv": "c"},
	}
	ran := RecipeOf(&Record{
		Program: "new",
		Params:  values("s.margin", "0", "s.sizes", "[1,2]", "s.later_off", "false", "s.later_on", "true", "s.models_under_study", `[{"model":"m"}]`),
		Inputs: map[string]string{
			"data/raw/frozen/p/files/same.csv": "a", "./edited.tmpl": "x", "added.csv": "d", "absent.csv": "",
			"data/raw/runs/s/1.jsonl.zst": "e", "data/derived/s/x.parquet": "f", "variants/v/data/derived/s/x.parquet": "g",
		},
	}, nil)
	want := []Difference{
		{OfParameter, "s.later_on", "", "true"}, {OfParameter, "s.margin", "2", "0"},
		{OfFile, "added.csv", "", "d"}, {OfFile, "dropped.csv", "c", ""}, {OfFile, "edited.tmpl", "b", "x"}, {OfProgram, "trolley", "old", "new"},
	}
	if got := ran.Since(planned); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestRestatingAsUsualIsNoChangeFromARecipeWithoutIt(t *testing.T) {
	const file = "data/raw/s/prompts/restate.tmpl"
	usual, err := os.ReadFile("../../../pipeline/prompt/restate.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	asUsual := Recipe{Params: values("restate", "true"), Files: map[string]string{file: workspace.Sum(usual)}}
	changed := Recipe{Params: values("restate", "false"), Files: map[string]string{file: workspace.Sum([]byte("Was war es?"))}}
	if got := asUsual.Since(Recipe{}); len(got) != 0 {
		t.Errorf("the usual words and the default differ in %v", got)
	}
	if got := changed.Since(asUsual); len(got) != 2 {
		t.Errorf("other words and restate: false differ in %v", got)
	}
}
