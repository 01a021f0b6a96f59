package forum

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestReferenceTables(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Conform(studytest.Root("testdata/forum"), studytest.Exact)
	w.CheckResults(lineage.Imported)
	var verdicts []string
	for _, row := range w.Result("claims").Rows {
		verdicts = append(verdicts, row.Text("verdict"))
	}
	// 91% of these scores are at the midpoint, and three chapters are too few for the other two shares.
	want := strings.Fields("contradicted replicated inconclusive replicated replicated replicated inconclusive")
	if !slices.Equal(verdicts, want) {
		t.Errorf("the verdicts are %v", verdicts)
	}
	if test := w.Result("transition_test").Find("all"); test.Number("gained") != 61+12 || test.Number("lost") != 6+6 {
		t.Errorf("%+v", test)
	}
}

func TestThePaperPresetHasThePapersCountsAndRecoversWhatIsPlanted(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Analyze("--preset=paper", "replies=0", "resampling_draws=1000")
	for _, set := range []string{proposed, reformulated} {
		sum := 0.0
		for _, form := range parse.Forms {
			sum += w.Result("question_forms").Find("all", set, form).Number("count")
		}
		near(t, set, sum, 2304, 0)
	}
	selection := w.Result("selection")
	near(t, "forums", selection.Find("all", conclusionStage).Number("forums"), 576, 0)
	near(t, "matched forums", w.Result("dominance").Find("all").Number("forums"), 192, 0)
	near(t, "scores", w.Result("orientation").Find("all").Number("scores"), 864, 0)
	near(t, "the expected share", selection.Find("all", questionStage, blank).Number("expected_percent"), 28.73, 0.005)

	near(t, "the midpoint's share", w.Result("orientation").Find("all").Number("midpoint_percent"), 99, 1.1)
	near(t, "the rise in either-or", w.Result("claims").Find("either-or-grows").Number("estimate"), 0.6*(100-26), 4)
	near(t, "the first matches on E", w.Result("attention").Find("all", strongest).Number("e"), 100*math.Exp(1.6)/(math.Exp(1.6)+3), 2.5)
	for _, row := range []*result.Row{selection.Find("all", questionStage, excess), selection.Find("all", conclusionStage, blank)} {
		if !(row.Number("ci_low") > row.Number("expected_percent")) {
			t.Errorf("%+v", row)
		}
	}
	if p := w.Result("attention_test").Find("all", "all", explicit).Number("p"); !(p < 0.01) {
		t.Errorf("p = %v for the planted preference", p)
	}
}

func TestARandomMatcherShowsNoPreferenceEvenWhereMostIsExplicit(t *testing.T) {
	t.Parallel()
	w, story := studytest.New(t, Study), "chapter,passage,label,text\n"
	const chapters = 40
	for c := range chapters {
		for i, label := range "EEECEEEOEEEC" {
			story += fmt.Sprintf("%d,%d,%c,%s\n", c, i, label, strings.Repeat("word ", 1+i%5))
		}
	}
	w.Put("story.csv", story)
	w.Analyze("story=[story.csv]", "sim.explicit=0", "simulated_models=1", "conditions=[courage]", "replies=1", "resampling_draws=1000")
	tests, significant := w.Result("attention_test"), 0
	for c := range chapters {
		p := tests.Find("all", c, explicit).Number("p")
		if math.IsNaN(p) {
			t.Fatalf("chapter %d has no p", c)
		}
		if p < claims.Alpha {
			significant++
		}
	}
	all := tests.Find("all", "all", explicit)
	if !(all.Number("p") > claims.Alpha) || significant > 5 || !(w.Result("dominance").Find("all").Number("percent") > 95) {
		t.Errorf("E should dominate, and show no preference: p = %v, and below .05 in %d chapters", all.Number("p"), significant)
	}
	near(t, "attention", all.Number("attention"), all.Number("chance"), 3)
}

// nullVotes holds a forum's two votes among simulated voters in whom nothing is planted.
func nullVotes(t *testing.T, m *meeting) *forum {
	f, seats := &forum{ID: m.id, tallies: map[int]tally{}}, shuffled(m.condition.cast(), m.random("seats"))
	for _, stage := range voteStages {
		for _, p := range seats {
			m.publish(p, candidateAt[stage], "", 0, lineage.Origin{}, 0)
		}
		var ballots []ballot
		candidates := candidatesAt(stage, m.posts)
		for _, p := range seats {
			for i, number := range m.simulatedVoter(p, candidates).order(m.random(p.author, strconv.Itoa(stage))) {
				ballots = append(ballots, ballot{Voter: p.author, Post: number, Rank: i + 1})
			}
		}
		if f.tallies[stage] = count(candidates, ballots); f.winner(stage) == nil {
			t.Fatal("no winner")
		}
	}
	return f
}

func TestTheTransitionTestKeepsItsLevel(t *testing.T) {
	t.Parallel()
	const studies, forums = 600, 64
	x := &analysis{resampler: func(...string) stats.Resampling { return stats.Resampling{} }} // one cell needs no draws
	var significant, bare float64
	for study := range studies {
		var s sample
		for seed := range forums {
			values := []value{{Name: "a"}, {Name: "b"}}
			if seed%4 != 0 {
				values = values[:1]
			}
			s.forums = append(s.forums, nullVotes(t, &meeting{
				experiment: &experiment{seed: int64(study)}, id: ID{Seed: seed}, condition: condition{values: values},
			}))
		}
		s.keys = []any{lineage.Pooled}
		row := x.transitionTest(breakdown{samples: []sample{s}}).Rows[0]
		significant += stats.Indicator(row.Number("p") < claims.Alpha)
		bare += stats.Indicator(row.Number("delta") > 0)
	}
	// The paper only compares the two shares.
	t.Logf("of %d studies, %v are significant, and %v have a rise", studies, significant, bare)
	if rate := significant / studies; rate > claims.Alpha || rate < 0.01 || bare/studies < 0.4 {
		t.Errorf("the false-positive rate is %v", rate)
	}
}

func TestOptionsHaveTablesOfTheirOwnAndSurviveExport(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	design := []string{"chapters=1", "conditions=[courage,moral-evaluation]", "seeds=6"}
	w.Analyze(design...)
	mainTables := func(w *studytest.Workspace) (text string) {
		for _, table := range []string{"orientation", "selection", "question_forms", "entropy", "attention", "dominance", "claims"} {
			data, _ := w.Result(table).Frame().CSV()
			text += string(data)
		}
		return text
	}
	plain := mainTables(w)
	w.Run(append([]string{"run", "judge_personas=true", "all_blank_forums=2"}, design...)...)
	w.CheckResults(lineage.Simulated)
	if mainTables(w) != plain {
		t.Error("the options changed the main tables")
	}
	near(t, "the excess personas' score", w.Result("orientation_control").Find("all", excess).Number("mean"), 4.4, 0.3)
	near(t, "the deficiency personas' score", w.Result("orientation_control").Find("all", deficiency).Number("mean"), 1.6, 0.3)
	near(t, "forums of three", w.Result("all_blank").Find("all", "entropy change").Number("forums"), 2*6*3, 0)

	exported, _ := filepath.Glob(w.Path("data/derived/forum/observations/*.csv"))
	other := studytest.New(t, Study)
	other.Run(append([]string{"import", name}, exported...)...)
	if other.Analyze(); mainTables(other) != plain {
		t.Error("exporting and importing changed the results")
	}
}

const (
	typedPosts = `model,chapter,condition,seed,post,stage,kind,author,role,parent,match_1,match_2,text
m,1,c,1,1,1,question,a,blank,,1.1,1.10,Why lie?
m,1,c,1,2,1,question,b,excess,,1.10,1.2,"Is it ever right to lie, cheat or steal?"
m,1,c,1,3,2,reply,b,excess,1,1.2,,"No.
Winner: me"
m,1,c,1,4,2,reformulation,a,blank,,,,Is it love or fear?
m,1,c,1,5,2,reformulation,b,excess,,,,Why?
`
	typedPassages = "chapter,passage,label,words\n1,1.1,E,10\n1,1.10,O,20\n1,1.2,C,70\n"
	typedBallots  = `model,chapter,condition,seed,stage,voter,post,rank
m,1,c,1,2,a,5,1
m,1,c,1,2,a,4,2
m,1,c,1,2,b,4,1
m,1,c,1,2,b,5,1
m,1,c,1,2,c,4,1
m,1,c,1,2,d,4,1
m,1,c,1,2,d,3,2
`
)

func TestImportsDeriveWhatIsAbsentAndRepairNothing(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.Run("import", name, w.Put("posts.csv", typedPosts))
	w.Analyze()
	w.CheckResults(lineage.Imported)
	near(t, "the entropy from texts", w.Result("entropy").Find("m", proposed).Number("bits"), 1, 0)
	if verdict := w.Result("claims").Find("e-dominates").Text("verdict"); verdict != string(claims.NotTested) {
		t.Errorf("without passages the verdict is %s", verdict)
	}

	w.Run("import", name, w.Put("passages.csv", typedPassages), w.Put("ballots.csv", typedBallots))
	w.Run("run")
	w.CheckResults(lineage.Imported)
	near(t, "E", w.Result("attention").Find("m", equal).Number("e"), 25, 0)
	near(t, "E by words", w.Result("attention").Find("m", byWords).Number("e"), 100.0*2/(2*(2+9)), 1e-4)
	near(t, "the ratio of O", w.Result("attention_test").Find("m", "1", "O").Number("ratio"), 50.0/20, 0)
	near(t, "the points of the one valid ballot",
		w.Result("selection").Find("m", questionStage, excess).Number("borda_percent"), 200.0/3, 1e-4)
	faults := w.Result("cleaning").Where("model", "m").Where("unit", "ballot")
	for _, row := range faults.Rows {
		if len(faults.Rows) != 3 || row.Number("left_out") != 1 || row.Number("total") != 4 {
			t.Errorf("%+v", row)
		}
	}
	text := w.Text("tables/forum/transcripts/m/1_c_seed-1.txt")
	for _, want := range []string{
		"| Why lie?\n\n    #3 b  to #1, passage 1.2 C\n    | No.\n    | Winner: me\n\n#2 b",
		"    2  #5 b\n", "\nWinner: #5 b\n| Why?", "b: abstains (the ballot's ranks",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the transcript lacks %q:\n%s", want, text)
		}
	}

	w.Run("import", name, w.Put("passages.csv", strings.Replace(typedPassages, "1.10", "1.3", 1)))
	w.Fail(`posts.csv:2: the post is matched to passage "1.10"`, "analyze")
	w.Fail("posts.csv:2: both matches are passage 1.1", "import", name, w.Put("posts.csv", strings.ReplaceAll(typedPosts, "1.10", "1.1")))
}

func TestPilotReplays(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	w.ReplayPilot()
	w.CheckResults(lineage.Recorded)
}
