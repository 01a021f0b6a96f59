package uncertainty

import (
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
)

func TestStimuliReadAsShownUnlessRepliesAreToWhatTheyStore(t *testing.T) {
	server := fakemodel.Use(t, playsAlong)
	const file = "data/raw/uncertainty/personas.xlsx"
	rows := [][]any{{"persona", "declarative", "narrative"}, {"p1", 0.25, "Told"}, {"p2", 0.75, "Told"}}
	stored, shown := studytest.Workbook(t, nil, rows), studytest.Workbook(t, map[string]string{"B": "0%"}, rows)
	generate := slices.Concat([]string{"generate", "--yes", "personas=" + file, "exchanges=1", "classify=false"}, smallDesign)

	w := studytest.New(t, Study)
	w.Put(file, shown)
	w.Run(generate...)
	if !slices.ContainsFunc(server.Requests(), func(r fakemodel.Request) bool { return strings.Contains(r.Prompt(), "25%") }) {
		t.Error("no prompt has 25%")
	}
	if said := w.Run(append([]string{"plan"}, generate[2:]...)...); !strings.Contains(said, "No call is left") || strings.Contains(said, "stores") {
		t.Errorf("the replies to 25%% are not used:\n%s", said)
	}

	w = studytest.New(t, Study)
	w.Put(file, stored)
	w.Run(generate...)
	w.Put(file, shown)
	if said := w.Run(append(generate, "--offline")...); !strings.Contains(said, "shows 25%, but the recorded replies are to 0.25") {
		t.Errorf("not told:\n%s", said)
	}
}
