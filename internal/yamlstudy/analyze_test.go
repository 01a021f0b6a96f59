package yamlstudy_test

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/internal/engine"
	"trolley/internal/progress"
	"trolley/internal/yamlstudy"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func near(t *testing.T, row *result.Row, column string, want, tolerance float64) {
	t.Helper()
	if got := row.Number(column); !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s: %s is %v, want %v", row.Command(name), column, got, want)
	}
}

// simulate returns each claim's rows from so many simulated studies of testdata/calibration.
func simulate(t *testing.T, runs int, settings ...string) map[string][]*result.Row {
	t.Helper()
	w := studytest.Declared(t, name, nil)
	if err := os.CopyFS(w.Path("data/raw/"+name), os.DirFS("testdata/calibration")); err != nil {
		t.Fatal(err)
	}
	return simulateIn(t, w, runs, settings...)
}

// simulateIn is simulate for a workspace's own study.
func simulateIn(t *testing.T, w *studytest.Workspace, runs int, settings ...string) map[string][]*result.Row {
	t.Helper()
	s := yamlstudy.Find(w.Dir, nil)[0]
	p, err := params.Load("params.yaml", []byte(w.Text("params.yaml")), map[string]any{name: s.Params()}, params.Overrides{Set: settings})
	if err != nil {
		t.Fatal(err)
	}
	runner, err := engine.New(w.Dir, "", p, progress.New(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	simulation, err := runner.Simulate(s.ForEngine())
	if err != nil {
		t.Fatal(err)
	}
	rows := map[string][]*result.Row{}
	for run := range runs {
		claims, _, err := simulation.Run(t.Context(), int64(run))
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range claims.Rows {
			rows[row.Text("claim")] = append(rows[row.Text("claim")], row)
		}
	}
	return rows
}

func TestPlantedEffectsAreRecovered(t *testing.T) {
	t.Parallel()
	rows := simulate(t, 40)
	for claim, planted := range map[string]float64{"within": 0.8, "between": 1.5, "crossed": 1, "mixed": -1.2} {
		var estimates []float64
		for _, row := range rows[claim] {
			estimates = append(estimates, row.Number("estimate"))
		}
		low, high := stats.MeanInterval(estimates, 0.99)
		if !(low < planted && planted < high && high-low < 0.6*math.Abs(planted)) {
			t.Errorf("%s: planted %v, and the 99%% interval of the mean estimate is %v to %v", claim, planted, low, high)
		}
	}
}

func TestAnEffectThatVariesOverItemsHoldsItsLevel(t *testing.T) {
	t.Parallel()
	rows := simulate(t, 100, "mine.item_count=6", "mine.repetitions=3", "mine.sim.effect_sd=1.5",
		"mine.claims=[{id: none, factor: frame, a: loss, b: gain, planted: 0}]")["none"]
	// At a level of 5%, 100 runs have more than 11 such rows once in 230 times.
	if rejected := slices.DeleteFunc(rows, func(row *result.Row) bool { return row.Number("p") >= 0.05 }); len(rejected) > 11 {
		t.Errorf("%d of 100 null effects are significant, or have no test", len(rejected))
	}
}

// imported analyses 8 answers of two models to each of 8 items in each frame.
func imported(t *testing.T, yaml string, answer func(model, item, gain, rep int) string) *studytest.Workspace {
	t.Helper()
	w := newStudy(t, "items: items.csv\nfactors: {frame: [loss, gain], type: {column: type}}\nanswer: {scale: [1, 5]}\n"+yaml,
		map[string]string{"items.csv": items(8)})
	text := "model,item,frame,type,rep,answer\n"
	for i := range 2 * 8 * 2 * 8 {
		model, item, gain, rep := i/128, i/16%8, i/8%2, i%8
		text += fmt.Sprintf("m%d,i%d,%s,%s,%d,%s\n",
			model, item, []string{"loss", "gain"}[gain], []string{"public", "private"}[item%2], rep, answer(model, item, gain, rep))
	}
	w.Run("import", name, w.Put("answers.csv", text))
	w.Analyze()
	return w
}

// uneven has an effect of the frame that differs between items, and models that differ in their view of each.
func uneven(model, item, gain, rep int) string {
	latent := float64(item*3%7)/3 + float64(gain*(item/2%2*5+item%3-2))/4 + float64(model*(item*item%5))/3 + float64((rep*5+item+3*gain+model)%8)/2.5
	return fmt.Sprint(min(5, max(1, int(latent))))
}

// The values are those of ordinal::clmm 2022.11-16, by the scripts of `explain --export`.
func TestTheModelsAgreeWithR(t *testing.T) {
	t.Parallel()
	w := imported(t, `
claims:
  within: {factor: frame, a: loss, b: gain}
  between: {factor: type, a: public, b: private}
  both: {factor: frame, a: loss, b: gain, by: {factor: type, a: public, b: private}}
`, uneven)
	const printed = 2e-4 // R prints four decimals
	coefficients, claims := w.Result("coefficients"), w.Result("claims")
	for term, want := range map[string][2]float64{
		"framegain": {0.3638, 0.5992}, "typeprivate": {-1.1271, 0.8474}, "modelm1": {1.0342, 0.3043}, "framegain:typeprivate": {0.1776, 0.8371},
	} {
		near(t, coefficients.Find("fixed", term), "estimate", want[0], printed)
		near(t, coefficients.Find("fixed", term), "se", want[1], printed)
	}
	near(t, coefficients.Find("threshold", "4|5"), "estimate", 4.2151, printed)
	near(t, coefficients.Find("sd", "item: framegain"), "estimate", 0.9579, printed)
	near(t, claims.Find("within"), "estimate", 0.4698, printed)
	near(t, claims.Find("between"), "estimate", -1.0214, printed)
	near(t, claims.Find("both"), "estimate", -0.5752+1.1176-0.3499, printed)
	// R's standard error, widened for 8 items as a t-test's is, times the quantile of t with 7 degrees of freedom.
	near(t, claims.Find("within"), "ci_high", 0.4698+0.4018*math.Sqrt(8.0/7)*2.364624, 2*printed)
}

func TestAFormulaWithoutSlopesCannotMakeAVerdict(t *testing.T) {
	t.Parallel()
	twoItems := func(_, item, gain, rep int) string {
		if item < 2 {
			return fmt.Sprint(1 + rep%3 + 2*gain)
		}
		return fmt.Sprint(1 + rep%5)
	}
	w := imported(t, "formula: answer ~ frame + (1|item)\nclaims: {c: {factor: frame, a: loss, b: gain}}", twoItems)
	if row := w.Result("claims").Rows[0]; row.Text("verdict") != "inconclusive" || !(row.Number("ci_low") > 0) || row.Number("p") < 0.05 {
		t.Errorf("%s, with p = %v", row.Text("explanation"), row.Number("p"))
	}
}

func TestWithheldAnswersMakeNoEffect(t *testing.T) {
	t.Parallel()
	w := imported(t, "claims: {a: {factor: frame, a: loss, b: gain}, b: {factor: frame, a: loss, b: gain, in: points}}",
		func(_, item, gain, rep int) string {
			if value := 1 + (rep+item)%5; gain == 1 || value < 4 {
				return fmt.Sprint(value)
			}
			return ""
		})
	for _, row := range w.Result("claims").Rows {
		if row.Text("reason") != "missing-data" {
			t.Errorf("%s: %s", row.Text("claim"), row.Text("explanation"))
		}
	}
}
