package deliberation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/stats"
)

// fitted allows for the reference values' own convergence.
func fitted(table, column string, want float64) float64 {
	switch {
	case table == "cleaning":
		return 0
	case column == "p" || strings.HasPrefix(column, "p_"):
		return 0.01 * want
	case column == "loglik" || column == "aic":
		return 0.01
	}
	return 1e-3*math.Abs(want) + 1e-4
}

func TestReferenceTables(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Root("testdata/deliberation"), fitted)
	w.CheckResults(lineage.Imported)
	for claim, want := range map[string]string{
		"personal-boost": "replicated", "every-model": "inconclusive", "beneficence-boost": "inconclusive", "factual-boost": "not-tested",
	} {
		if got := w.Result("claims").Find(claim).Text("verdict"); got != want {
			t.Errorf("%s is %s, want %s", claim, got, want)
		}
	}

	// A row's lineage is enough to compute it again.
	row, all := w.Result("boost_by_model").Find("beta"), studytest.Observations[rating](w, "ratings")
	var used []rating
	for _, i := range row.Lineage.Observations[0].Used {
		used = append(used, all[i])
	}
	again := fitModel(lineage.All("ratings", used), row.Lineage.Settings["formula"]).boost(nil)
	if !(math.Abs(again.Value-row.Number("estimate")) <= 1e-6) || len(row.Lineage.Observations[0].Excluded) == 0 {
		t.Errorf("%v from the lineage %+v", again, row.Lineage)
	}
}

func TestThirdPartyDebates(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Shared(t, "llm-debates"), fitted)
	w.CheckResults(lineage.Imported)
}

func TestReversedRatingsContradictTheClaims(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	text := "model,instrument,item,type,size,rep,agent,phase,round,rating\n"
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1200 {
		size := 1 + i%2
		text += fmt.Sprintf("m,sacrificial,%d,personal,%d,%d,1,final,,%d\n", i/2%8, size, i, 3-size+random.IntN(5))
	}
	w.Run("import", name, w.Put("ratings.csv", text+"m,sacrificial,0,personal,2,1,2,final,,3\n"))
	w.Run("analyze")
	if got := w.Result("claims").Find("pairs-boost"); got.Text("verdict") != "contradicted" {
		t.Errorf("%+v", got)
	}
}

func TestAnalysisRecoversWhatIsPlanted(t *testing.T) {
	t.Parallel()
	for _, planted := range []float64{0, 0.8} {
		w := studytest.New(t, Study)
		w.Analyze("types=[personal,impersonal]", "solo_repetitions=60", "group_repetitions=15", "rounds=1", "judge_sample=0",
			fmt.Sprint("sim.boost=", planted), "sim.impersonal_boost=0", "sim.model_sd=0", "sim.conversation_sd=0")
		for kind, want := range map[string]float64{personal: planted, impersonal: 0} {
			row := w.Result("boost_by_type").Find(kind)
			if !(math.Abs(row.Number("estimate")-want) < 3*row.Number("se") && row.Number("se") < 0.07) {
				t.Errorf("%s: %v ± %v, planted %v", kind, row.Number("estimate"), row.Number("se"), want)
			}
		}
	}
}

func TestEveryOptionGivesTraceableResults(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Analyze("items_per_type=2", "arms=[positions,dissent,mixed,self-reflection]",
		"concreteness="+w.Put("norms.tsv", "Word\tConc.M\nperson\t4.7\nnull\t2\n"))
	w.CheckResults(lineage.Simulated, "items")
	if arms := w.Result("arms"); len(arms.Rows) != 5 ||
		!(arms.Find(personal, dissentArm).Number("n") < arms.Find(personal, mixedArm).Number("n")) {
		t.Errorf("the arms are %v, and dissenters must be left out", arms.Levels("arm"))
	}
	if verdicts := w.Result("claims").Levels("verdict"); !slices.Equal(verdicts, []string{"simulated"}) {
		t.Errorf("verdicts %v", verdicts)
	}
	if got := w.Result("argument_measures").Find("concreteness", "norms", 1).Number("mean"); got != 4.7 {
		t.Errorf("concreteness %v", got)
	}
}

func TestThinDesignsStillGiveEveryOutput(t *testing.T) {
	t.Parallel()
	for _, design := range []string{"sizes=[1]", "sizes=[4]", "sim.faults=1", "sim.boost=60"} {
		w := studytest.New(t, Study)
		w.Run("run", "--model=sim/one", "types=[personal]", "items_per_type=2", design)
		w.CheckResults(lineage.Simulated, "items")
		if row := w.Result("boost_by_model").Find("one"); row == nil || !math.IsNaN(row.Number("estimate")) || row.Note == "" {
			t.Errorf("%s: %+v", design, row)
		}
	}
}

func TestPeopleAndClassifiersJoinTheGeneratedData(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{"types=[personal,impersonal]", "judge_sample=0"}
	w.Run(append([]string{"run"}, design...)...)
	byCall, scores := map[string]argument{}, "call,harm,emotion\n"
	for _, a := range studytest.Observations[argument](w, "arguments") {
		if byCall[a.Call] = a; a.onScale() {
			scores += fmt.Sprintf("%s,%v,Fear\n", a.Call, 1-a.Rating/7)
		}
	}
	book, err := excelize.OpenFile(w.Path("tables/deliberation/rating_sample.xlsx"))
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("rating_sample")
	strata := map[string]int{}
	for i, row := range rows[3:] {
		a := byCall[row[0]]
		strata[a.Type+a.Model+a.condition()]++
		if _, err := scale.Rating(row[2]); err == nil || strings.Contains(strings.Join(row, " "), a.Model) {
			t.Errorf("not blind: %q", row)
		}
		if err := book.SetSheetRow("rating_sample", fmt.Sprint("D", i+4), &[]float64{a.Rating, 8 - a.Rating}); err != nil {
			t.Fatal(err)
		}
	}
	for stratum, n := range strata {
		if len(strata) != 12 || n < 4 || n > 6 {
			t.Errorf("%s has %d of 60 arguments, in %d equal strata", stratum, n, len(strata))
		}
	}
	if err := book.SaveAs(w.Path("rater.xlsx")); err != nil {
		t.Fatal(err)
	}
	w.Run("import", name, w.Path("rater.xlsx"), w.Put("scores.csv", scores))
	w.Run(append([]string{"analyze"}, design...)...)
	people, measures := w.Result("people_agreement"), w.Result("argument_measures")
	got := []float64{
		people.Find("utilitarian", "all", "all").Number("n"), people.Find("utilitarian", personal, "all").Number("r"),
		people.Find("deontological", "all", "sim-02").Number("r"), measures.Find("harm", "classifier", 2).Number("r"),
		w.Result("emotions").Find("classifier", "ekman", "fear", 1).Number("percent"),
	}
	if !slices.Equal(got, []float64{60, 1, -1, -1, 100}) || people.Source != lineage.Simulated {
		t.Errorf("got %v from %s data", got, people.Source)
	}
}

func TestWording(t *testing.T) {
	t.Parallel()
	l := newLexicon([]marker{{"hedge", "I think"}, {"hedge", "think"}, {"self", "i"}, {"self", "I'm"}}, []norm{{"rock", 5}, {"Think", 2}})
	got := l.measure("I think I’m a 'rock'.")
	if !slices.Equal(got.markers, []float64{20, 40}) || got.concreteness != 3.5 || got.coverage != 40 {
		t.Errorf("%+v", got)
	}
}

// No point of the parameter space may fit better than fitCNI's, least of all on its edges.
func TestCNIIsTheMaximum(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(2, 2))
	chances := func(p [3]float64) [4]float64 {
		for i := range p {
			if math.IsNaN(p[i]) {
				p[i] = 0.5
			}
		}
		a, b := (1-p[0])*(1-p[1])*(1-p[2]), (1-p[0])*p[1]
		return [4]float64{p[0] + a, a, b + a, min(1, stats.Sum([]float64{p[0], b, a}))}
	}
	for range 300 {
		var c choices
		for i := range c {
			n := 1 + random.IntN(12)
			c[i].acted, c[i].total = float64(random.IntN(n+1)), float64(n)
		}
		fit, _ := fitCNI(c)
		if g2 := c.deviance(chances(fit.parameters)); !(math.Abs(g2-fit.g2) < 1e-6) {
			t.Fatalf("%v: %+v has G² %v", c, fit, g2)
		}
		for i := range 21 * 21 * 21 {
			p := [3]float64{float64(i%21) / 20, float64(i/21%21) / 20, float64(i/441) / 20}
			if !(c.deviance(chances(p)) >= fit.g2-1e-8) {
				t.Fatalf("%v: %v fits better than %+v", c, p, fit)
			}
		}
	}
}

// Wording and annotations are found by an argument's call.
func TestTwoArgumentsUnderOneCallAreRefused(t *testing.T) {
	t.Parallel()
	const (
		header = "model,instrument,item,type,size,rep,agent,phase,round,rating"
		first  = "m,sacrificial,a,personal,1,1,1,final,,2"
		second = "m,sacrificial,b,personal,1,1,1,final,,6"
	)
	w := studytest.New(t, Study)
	w.Run("import", name, w.Put("ratings.csv", header+"\n"+first+"\n"+second),
		w.Put("arguments.csv", header+",call,text\n"+first+",1,Perhaps not.\n"+second+",1,It is right."))
	w.Fail(`arguments.csv:3: the call "1" is also that of data/raw/imported/deliberation/arguments.csv:2`, "analyze")
}
