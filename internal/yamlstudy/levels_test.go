package yamlstudy

import (
	"math/rand/v2"
	"strings"
	"testing"

	"trolley/pipeline/lineage"
	"trolley/pipeline/tabular"
)

func TestAFixedFactorOfManyLevelsIsNotComparedInPairs(t *testing.T) {
	t.Parallel()
	personas := madeUpFactor("persona", numbered("p", mostFixedLevels+1)...)
	personas.Sample = new(false)
	e, random := rated(personas), rand.New(rand.NewPCG(8, 8))
	rows := e.madeUp("m", 6, 1, func(_ int, at tabular.Others) func() float64 { return slipping(random, 3+gain(at), 0.4) })

	if got, want := e.defaultFormula(rows, nil), "answer ~ frame + (frame | item) + (1 | persona)"; got != want {
		t.Errorf("the formula is %s, want %s", got, want)
	}
	contrasts := e.modelTables(lineage.All("answers", rows), "")[1]
	if len(contrasts.Rows) != 1 || contrasts.Rows[0].Text("factor") != "frame" || !strings.Contains(contrasts.Method, "persona has over 50 levels") {
		t.Errorf("there are %d contrasts, by the method %q", len(contrasts.Rows), contrasts.Method)
	}
	expect(t, verdictOn(e, framing, rows), "replicated supported")
}
