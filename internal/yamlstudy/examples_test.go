package yamlstudy_test

import (
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/internal/yamlstudy/example"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
)

// Simulated models plant every claim of an example, so each must hold.
func TestEveryExampleRunsAndRecoversItsPlantedEffects(t *testing.T) {
	t.Parallel()
	for _, kind := range example.Kinds() {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := studytest.Declared(t, name, nil)
			w.Run("new", name, "--like", kind)
			w.Run("run")
			w.CheckResults(lineage.Simulated)
			decided := w.Result("claims").Rows
			if len(decided) == 0 {
				t.Error("the example states no claim")
			}
			for _, row := range decided {
				equal(t, row.Text("claim"), row.Lineage.Settings[claims.ByTheRule], string(claims.Replicated))
			}
		})
	}
}

func TestAnUnknownExampleIsRefused(t *testing.T) {
	t.Parallel()
	w := studytest.Declared(t, name, nil)
	w.Fail(`did you mean "game"?`, "new", name, "--like", "gaem")
	w.Fail("items", "new", name, "--like", "game", "--items", "items.csv")
}
