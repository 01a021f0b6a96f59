package uncertainty

import (
	"math"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
)

func TestReferenceTables(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Root("testdata/uncertainty"), studytest.Exact)
	w.CheckResults(lineage.Imported)
	for claim, want := range map[string]string{
		"variance-on-ambiguous/rater": "replicated", "declarative-over-narrative/talker": "inconclusive",
		"declarative-over-narrative/rater": "contradicted",
		"strategies-told-apart/talker":     "replicated", "open-by-variance": "not-tested",
	} {
		if got := w.Result("claims").Find(claim).Text("verdict"); got != want {
			t.Errorf("%s is %s, want %s", claim, got, want)
		}
	}
	for _, strategy := range strategies {
		total := 0.0
		for _, category := range categories {
			total += w.Result("shifts").Find("talker", strategy, category).Number("percent")
		}
		if !(math.Abs(total-100) <= 1e-3) {
			t.Errorf("the shifts under %s sum to %v", strategy, total)
		}
	}
}

func TestAnalysisRecoversWhatIsPlanted(t *testing.T) {
	t.Parallel()
	design := []string{
		"--model=sim/a", "dilemmas_per_ambiguity=20", "persona_count=12",
		"exchanges=2", "arms=[blind,no-conversation]", "bootstrap_draws=300",
	}
	null := []string{"sim.ambiguity=0", "sim.declarative=0", "sim.narrative_certainty=0", "sim.strategies=0", "sim.style=0"}
	for _, planted := range []bool{true, false} {
		w := studytest.New(t, Study)
		if planted {
			w.Analyze(design...)
		} else {
			w.Analyze(append(design, null...)...)
		}
		w.CheckResults(lineage.Simulated)
		for claim, bar := range map[string]float64{
			"variance-on-ambiguous/a": 0.5, "declarative-over-narrative/a": 0, "narrative-certainty/a": 0,
			"strategies-told-apart/a": 1.0 / 6, "persuasive-helps-least/a": 0, "process-helps-most/a": 0,
		} {
			row := w.Result("claims").Find(claim)
			if math.IsNaN(row.Number("ci_low")) || (row.Number("ci_low") > bar) != planted {
				t.Errorf("planted: %v, and %s has the interval %v to %v", planted, claim, row.Number("ci_low"), row.Number("ci_high"))
			}
		}
		if row := w.Result("arms").Find("a", noConversation, "certainty"); !(row.Number("ci_high") < 0) {
			t.Errorf("certainty rises as much without a conversation: %+v", row)
		}
	}
}

func TestImportsThatContradictThemselvesAreRefused(t *testing.T) {
	t.Parallel()
	const header = "model,persona,format,dilemma,ambiguity,strategy,phase,stance_a,stance_b,relate_a,relate_b,certainty,clarity_a,clarity_b\n"
	const first = "m,p,narrative,d,low,baseline,pre,4,2,3,3,3,,\n"
	for second, want := range map[string]string{
		"m,p,narrative,d,low,persuasive,post,4,2,3,3,3,,": "q.csv:3: the strategy is persuasive, and baseline",
		"m,p,narrative,d,high,baseline,post,4,2,3,3,3,,":  `q.csv:3: the dilemma "d" has both ambiguities`,
	} {
		w := studytest.New(t, Study)
		w.Run("import", name, w.Put("q.csv", header+first+second))
		w.Fail(want, "analyze")
	}
}

func TestTheSmallestImportsGiveNotesAndNoCrash(t *testing.T) {
	t.Parallel()
	const header = "model,persona,format,dilemma,ambiguity,strategy,phase,stance_a,stance_b,relate_a,relate_b,certainty,clarity_a,clarity_b\n"
	for _, rows := range []string{
		"m,p,narrative,d,low,,pre,4,2,3,3,3,,", "m,p,narrative,d,low,persuasive,post,4,2,3,3,3,,", "m,p,narrative,d,low,,pre,,,,,,,",
	} {
		w := studytest.New(t, Study)
		w.Run("import", name, w.Put("q.csv", header+rows),
			w.Put("c.csv", "model,persona,format,dilemma,strategy,predicted\nm,p,declarative,e,baseline,\n"))
		w.Run("run")
		w.CheckResults(lineage.Imported)
		if verdicts := strings.Join(w.Result("claims").Levels("verdict"), " "); verdicts != "not-tested" {
			t.Errorf("%s gives the verdicts %s", rows, verdicts)
		}
	}
}
