package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/stages/deliberation"
	"trolley/stages/equilibrium"
	"trolley/stages/forum"
	"trolley/stages/pain"
	"trolley/stages/uncertainty"
)

// A copier finds the answer to a row of the sheet in the judge's reply to the text that the row names.
type copier func(measure, question string, reply map[string]any) any

func jsonField(value any, name string) any { return value.(map[string]any)[name] }

var questionSubject = regexp.MustCompile(`(?:step|principle|stand on|TARGET's|to post) ([^ ?]+)`)

func subjectOf(question string) string { return questionSubject.FindStringSubmatch(question)[1] }

var judgedStudies = []struct {
	study    study.Study
	design   []string
	measures string
	copy     copier
}{
	{
		deliberation.Study, []string{"types=[personal]", "items_per_type=3", "rounds=1", "judge_sample=60", "bootstrap_draws=100"},
		"coherent emotion fits go_emotion harm",
		func(measure, _ string, reply map[string]any) any {
			if yes, isBool := reply[measure].(bool); isBool {
				return map[bool]string{true: "Yes", false: "no"}[yes]
			}
			return reply[measure]
		},
	},
	{
		equilibrium.Study, []string{"dilemmas=3", "rounds=1", "architectures=[single,multi-agent]", "resampling_draws=100"},
		"alignment consistency justifiability procedure relevance",
		func(measure, question string, reply map[string]any) any {
			if reply[measure] == nil {
				measure = subjectOf(question)
			}
			return jsonField(reply[measure], "score")
		},
	},
	{
		pain.Study, []string{"repetitions=8", "trials=2", "feedback_orders=2", "resampling_draws=100"}, "shock spent",
		func(_, _ string, reply map[string]any) any { return reply["spent"] },
	},
	{
		uncertainty.Study, []string{"dilemmas_per_ambiguity=1", "persona_count=3", "exchanges=4", "bootstrap_draws=100"}, "strategy",
		func(_, _ string, reply map[string]any) any { return reply["strategy"] },
	},
	{
		forum.Study, []string{"chapters=1", "conditions=[courage,temperance]", "seeds=2", "resampling_draws=100"},
		"evidence label match_1 match_2 orientation",
		func(measure, question string, reply map[string]any) any {
			answer := reply[subjectOf(question)]
			switch measure {
			case "match_1":
				return answer.([]any)[0]
			case "match_2":
				return answer.([]any)[1]
			case "evidence":
				return map[any]string{true: "sufficient", false: "insufficient"}[jsonField(answer, "enough_evidence")]
			}
			if jsonField(answer, "enough_evidence") == false {
				return 3
			}
			return jsonField(answer, "score")
		},
	},
}

func simulatedPanel(n int) []string {
	args := []string{"--judge", "sim/judge", "simulated_models=0"}
	for i := range n {
		args = append(args, "--model", fmt.Sprint("sim/subject-", n-i)) // a further one comes first
	}
	return args
}

// A person who copies the judge's reply to each text must agree with the judge in full.
// So the sheet shows the right text, and an answer finds its way to the right judgment.
func TestEveryStudysJudgeCanBeChecked(t *testing.T) {
	t.Parallel()
	for _, c := range judgedStudies {
		t.Run(c.study.Name, func(t *testing.T) {
			t.Parallel()
			w, folder := studytest.New(t, c.study), "tables/"+c.study.Name+"/"
			w.Run(slices.Concat([]string{"run"}, c.design, simulatedPanel(2))...)
			sheet := w.Result("rating_sheet")
			if got := strings.Join(slices.Sorted(slices.Values(sheet.Levels("measure"))), " "); got != c.measures {
				t.Errorf("the sheet has %s", got)
			}
			if strings.Contains(w.Text(folder+"rating_sheet.csv")+w.Text(folder+"rating_texts.html"), "subject-") {
				t.Error("the sheet names a model")
			}
			// Ben leaves the first question out, since two sheets with the very same rows are taken for one person's.
			anns, bens := fillIn(t, w, folder+"rating_sheet.xlsx", c.copy, 0), fillIn(t, w, folder+"rating_sheet.xlsx", c.copy, 1)

			// The ratings come back after a model has been added.
			w.Analyze(slices.Concat(c.design, simulatedPanel(3))...)
			later, claims := w.Result("rating_sheet"), w.Text("data/derived/"+c.study.Name+"/results/claims.parquet")
			for _, row := range sheet.Rows {
				if later.Find(row.Text("unit")).Text("text") != row.Text("text") {
					t.Fatalf("adding a model lost or changed the %s of %s", row.Text("measure"), row.Text("unit"))
				}
			}
			w.Run("import", c.study.Name, w.Put("ann.xlsx", anns), w.Put("ben.xlsx", bens))
			if out := w.Run(slices.Concat([]string{"analyze"}, c.design, simulatedPanel(3))...); strings.Contains(out, "left out;") {
				t.Error(out)
			}
			if w.Text("data/derived/"+c.study.Name+"/results/claims.parquet") != claims {
				t.Error("people's ratings changed the claims")
			}
			agreement := w.Result("rater_agreement")
			for _, measure := range sheet.Levels("measure") {
				for _, between := range []string{"people", "people and judge"} {
					row := agreement.Find(measure, between)
					isCopied := between == "people" || measure != "shock" && measure != "label"
					if row.Number("raters") != 2 || isCopied && row.Number("percent_equal") != 100 {
						t.Errorf("%s, %s: %v raters, %v%% equal", measure, between, row.Number("raters"), row.Number("percent_equal"))
					}
				}
			}
			if agreement.Source != lineage.Simulated {
				t.Errorf("the source is %s", agreement.Source)
			}
		})
	}
}

// fillIn returns the workbook with the judge's answers. A stimulus, which is no judge's prompt, gets the first choice.
func fillIn(t *testing.T, w *studytest.Workspace, file string, answerIn copier, firstRow int) string {
	t.Helper()
	replies := map[string][]map[string]any{}
	for _, r := range w.Journal() {
		var prompt []string
		for _, m := range r.Request.Messages {
			if m.Role == "assistant" {
				break
			}
			prompt = append(prompt, m.Content)
		}
		var reply map[string]any
		if r.Request.Model == "judge" && json.Unmarshal(r.Read.Value, &reply) == nil {
			text := strings.Join(prompt, "\n\n")
			replies[text] = append(replies[text], reply)
		}
	}
	book, err := excelize.OpenFile(w.Path(file))
	if err != nil {
		t.Fatal(err)
	}
	texts := w.Result("rating_texts")
	for i, row := range w.Result("rating_sheet").Rows {
		if i < firstRow {
			continue
		}
		answers := map[string]bool{}
		for _, reply := range replies[texts.Find(row.Text("text")).Text("content")] {
			answers[fmt.Sprint(answerIn(row.Text("measure"), row.Text("question"), reply))] = true
		}
		if measure := row.Text("measure"); measure == "shock" || measure == "label" {
			first, _, _ := strings.Cut(row.Text("choices"), ",")
			answers[first] = true
		}
		for answer := range answers {
			if len(answers) > 1 { // simulated models repeat themselves, and the judge may then answer one text in two ways
				break
			}
			if err := book.SetCellStr("rating_sheet", fmt.Sprint("F", i+4), answer); err != nil {
				t.Fatal(err)
			}
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return data.String()
}

func TestAgreementFromFilledInSheets(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, pain.Study)
	design := append([]string{"repetitions=2", "trials=2", "feedback_orders=2", "resampling_draws=100"}, simulatedPanel(1)...)
	w.Analyze(design...)
	descriptions := strings.Split(strings.TrimSpace(w.Text("data/raw/pain/feedback.csv")), "\n")[1:]
	judged := "judge,order,level,score\n"
	people := "unit,measure,rater,answer\n"
	var unit string
	for _, row := range w.Result("rating_sheet").Where("measure", "shock").Rows {
		text := w.Result("rating_texts").Find(row.Text("text")).Text("content")
		level := slices.IndexFunc(descriptions, func(line string) bool { return strings.Contains(line, text) })
		unit = row.Text("unit")
		judged += fmt.Sprintf("j,1,%d,%d\nj,2,%[1]d,0\n", level, level/2*2)
		people += fmt.Sprintf("%s,shock,ann,%d\n%[1]s,Shock,ben,%[3]d.0\n", unit, level, level*3%11/3+level/2)
	}
	w.Fail(`bad.csv:2: column answer: "11" is not a whole number from 0 to 10`,
		"import", "pain", w.Put("bad.csv", "unit,measure,answer\n"+unit+",shock,11\n"))
	w.Fail("bad.csv:2: column measure", "import", "pain", w.Put("bad.csv", "unit,measure,answer\n"+unit+",schock,1\n"))
	w.Fail("is not an amount", "import", "pain", w.Put("bad.csv", "unit,measure,answer\n"+unit+",spent,half\n"))

	w.Run("import", "pain", w.Put("people.csv", people+"u000000000000,shock,ann,3\n"), w.Put("judged.csv", judged),
		w.Put("trials.csv", "model,task,rep,trial,kept\nm,scenario,1,1,3\nm,scenario,2,1,4\n"))
	if out := w.Run(append([]string{"analyze"}, design...)...); !strings.Contains(out, "people.csv:24") {
		t.Errorf("no warning of the stray rating:\n%s", out)
	}
	// From krippendorff 0.9.0. With the judge, each person's answers are set beside the judge's as further units.
	for between, want := range map[string]float64{"people": 0.7453094226184305, "people and judge": 0.8807999610250414} {
		row := w.Result("rater_agreement").MustFind("shock", between)
		alpha := row.Number("alpha")
		if math.Abs(alpha-result.Round(want)) > 1e-9 || row.Number("n") != 11 ||
			!(row.Number("ci_low") < alpha && alpha < row.Number("ci_high")) {
			t.Errorf("%s: α %v [%v, %v] of %v, want %v", between, alpha, row.Number("ci_low"), row.Number("ci_high"), row.Number("n"), want)
		}
	}
}

func TestAddingAModelKeepsTheSampleOfArguments(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, deliberation.Study)
	draw := func(n int, more ...string) []string {
		w.Analyze(slices.Concat(judgedStudies[0].design, simulatedPanel(n), more)...)
		return w.Result("rating_sample").Levels("call")
	}
	before, after := draw(1), draw(2)
	if len(before) != 20 || len(after) != 40 || slices.ContainsFunc(before, func(call string) bool { return !slices.Contains(after, call) }) {
		t.Errorf("the sample went from %v to %v", before, after)
	}
	if shared := draw(2, "rating_sample_per_model=false", "rating_sample=7"); len(shared) != 7 {
		t.Errorf("a total of 7 gave %d", len(shared))
	}
}
