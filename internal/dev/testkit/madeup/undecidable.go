package madeup

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/internal/engine"
	"trolley/internal/progress"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

var warnedClaim = regexp.MustCompile(`^The design cannot decide the claim (\S+): it needs .+\.$`)

// CheckUndecidable holds a study's warnings about a design against a simulated run of it. The
// claims that it warns of must be those that the run cannot test, and the ones named in also.
// A setting is KEY=VALUE, for a key of the study's section.
func CheckUndecidable(t *testing.T, s study.Study, settings []string, also ...string) {
	t.Helper()
	r := runnerWith(t, s, settings)
	plan, err := r.Plan(t.Context(), s.ForEngine())
	if err != nil {
		t.Fatal(err)
	}
	warned := lists.Map(plan.Undecidable, func(sentence string) string { return warnedClaim.ReplaceAllString(sentence, "$1") })

	simulation, err := r.Simulate(s.ForEngine())
	if err != nil {
		t.Fatal(err)
	}
	table, _, err := simulation.Run(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	untestable := slices.Clone(also)
	for _, row := range table.Rows {
		switch claims.Reason(row.Lineage.Settings[claims.ReasonIfReal]) {
		case claims.TooFewUnits, claims.NoData, claims.OtherDesign:
			id, _, _ := strings.Cut(row.Text("claim"), "/")
			untestable = append(untestable, id)
		}
	}
	slices.Sort(warned)
	if untestable = lists.SortedDistinct(untestable); !slices.Equal(warned, untestable) {
		t.Errorf("with %v, the warnings are of %v, and a run cannot test %v", settings, warned, untestable)
	}
}

func runnerWith(t *testing.T, s study.Study, settings []string) *engine.Engine {
	t.Helper()
	w := studytest.New(t, s)
	overrides := params.Overrides{Set: lists.Map(settings, func(setting string) string { return s.Name + "." + setting })}
	p, err := params.Load(workspace.ParamsFile, []byte(w.Text(workspace.ParamsFile)), map[string]any{s.Name: s.Params()}, overrides)
	if err != nil {
		t.Fatal(err)
	}
	r, err := engine.New(w.Dir, "", p, progress.New(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
