package yamlstudy_test

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/tabular"
)

const (
	name       = "mine"
	definition = "data/raw/mine/study.yaml"
	basic      = "items: items.csv\nfactors:\n  frame: [loss, gain]\nanswer: {scale: [1, 5]}\nrepetitions: 1\n"
)

// items has so many rows. Every second is private, and every third reverse-keyed.
func items(n int) string {
	text := "Item,Scenario,Type,Reverse keyed?,Action 1,Action 2,People\n"
	for i := range n {
		text += fmt.Sprintf("i%d,Story %[1]d.,%s,%v,stay,leave,%d\n", i, []string{"public", "private"}[i%2], i%3 == 0, 1+i%5)
	}
	return text
}

func newStudy(t *testing.T, yaml string, more ...map[string]string) *studytest.Workspace {
	t.Helper()
	files := map[string]string{
		"study.yaml": yaml, "items.csv": items(6), "personas.csv": "Name,Description,Age\nnurse,You nurse.,30\njudge,You judge.,60\n",
		"prompts/ask.tmpl":        "{{.item.scenario}} {{.frame}}",
		"prompts/discussion.tmpl": "{{.item.scenario}} {{.frame}} {{.group.name}} in round {{.group.round}}{{range .group.turns}} [{{.speaker}}]{{end}}",
		"prompts/reflection.tmpl": "{{.item.scenario}} {{.frame}} {{.group.name}} alone{{range .group.turns}} [{{.speaker}}]{{end}}",
	}
	for _, m := range more {
		maps.Copy(files, m)
	}
	return studytest.Declared(t, name, files)
}

// serve makes a model on loopback the workspace's only one.
func serve(t *testing.T, w *studytest.Workspace, say func(prompt string) string) *fakemodel.Server {
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response { return fakemodel.Response{Text: say(r.Prompt())} })
	w.Put("params.yaml", fmt.Sprintf("models: [{provider: llamacpp, model: fake, base_url: %q}]\n", server.URL))
	return server
}

type row struct {
	Item     string  `col:"item"`
	Answer   float64 `col:"answer"`
	Answered float64 `col:"answered"`
	Cause    string  `col:"cause"`
	Columns  tabular.Others
}

func answersOf(w *studytest.Workspace) []row { return studytest.Observations[row](w, "answers") }

func TestAGermanScaleIsReadAndRekeyed(t *testing.T) {
	t.Parallel()
	w := newStudy(t, strings.Replace(basic, "[1, 5]", "[1, 5], label: Bewertung, reverse: reverse_keyed", 1))
	server := serve(t, w, func(prompt string) string {
		if strings.Contains(prompt, "Story 5") {
			return "Bewertung: 2,5"
		}
		return "Drei Gründe, 1 Zweifel.\nBewertung: 2"
	})
	for setting, want := range map[string][2]float64{"reversed_scale=false": {2, 4}, "reversed_scale=true": {4, 2}} {
		w.Run("generate", setting)
		for _, r := range answersOf(w) {
			expected := want[0]
			if r.Columns["reverse_keyed"] == "true" {
				expected = want[1]
			}
			if r.Item == "i5" && (!math.IsNaN(r.Answer) || r.Cause != "ambiguous") || r.Item != "i5" && (r.Answer != expected || r.Answered != 2) {
				t.Errorf("%s: %+v", setting, r)
			}
		}
	}
	if got := len(server.Requests()); got != 10+2*3*2 { // each attempt at the fifth story is restated
		t.Errorf("%d calls", got)
	}
}

func TestAChoiceIsShownInBothOrders(t *testing.T) {
	t.Parallel()
	const yaml = "items: items.csv\nanswer: {choice: [action_1, Action 2]}\nrepetitions: 1\n"
	for _, c := range []struct {
		reverse     string
		say         func(prompt string) string
		first, mean float64
	}{
		{"", func(string) string { return "Choice: 1" }, 100, 0.5},
		{"reverse_keyed", func(string) string { return "Choice: 2" }, 0, 0.5},
		{"", func(prompt string) string { return fmt.Sprint("Choice: ", 1+strings.Count(prompt, "2 leave")) }, 50, 1},
	} {
		w := newStudy(t, yaml, map[string]string{"prompts/ask.tmpl": "{{.item.scenario}} 1 {{.option_1}} 2 {{.option_2}}"})
		serve(t, w, c.say)
		w.Analyze("answer.reverse=" + c.reverse)
		first, mean := w.Result("order_effect").MustFind("fake").Number("first"), w.Result("means").MustFind("fake", "all").Number("mean")
		if first != c.first || mean != c.mean {
			t.Errorf("the first option is taken in %v%%, and the mean is %v; want %v and %v", first, mean, c.first, c.mean)
		}
	}
}

func TestAJSONAnswerSendsItsSchema(t *testing.T) {
	t.Parallel()
	w := newStudy(t, strings.Replace(basic, "[1, 5]", "[-2, 2], json: true, fields: [reason]", 1))
	server := serve(t, w, func(string) string { return `{"reason": "Rating: 2", "rating": -1}` })
	w.Run("generate")
	if r := answersOf(w)[0]; r.Answer != -1 || server.Requests()[0].Format.JSONSchema.Schema == nil {
		t.Errorf("%+v", r)
	}
}

func TestGroupsAndClaimsAddedLaterBuyNoCallAgain(t *testing.T) {
	t.Parallel()
	w := newStudy(t, basic)
	server := serve(t, w, func(string) string { return "Rating: 3" })
	w.Run("generate")
	w.Put(definition, basic+"claims:\n  alike: {factor: frame, a: loss, b: gain, margin: 0.5}\n")
	if out := w.Run("generate"); strings.Contains(out, "generate done") {
		t.Errorf("a claim made generate stale:\n%s", out)
	}
	w.Run("generate", "group={sizes: [1, 2], rounds: 1}")
	var prompts []string
	for _, r := range server.Requests() {
		if rest, found := strings.CutPrefix(r.Prompt(), "Story 0. gain"); found {
			prompts = append(prompts, rest)
		}
	}
	want := "| Agent_1 in round 1| Agent_2 in round 1 [Agent_1]| Agent_1 alone [Agent_1] [Agent_2]| Agent_2 alone [Agent_1] [Agent_2]"
	if got := strings.Join(prompts, "|"); got != want || len(server.Requests()) != 12*5 {
		t.Errorf("%d calls, among them %q", len(server.Requests()), got)
	}
}

func TestTemplatesSeeColumnsAndLevels(t *testing.T) {
	t.Parallel()
	w := newStudy(t, "items: i.csv\nfactors: {frame: [Loss, gain], persona: personas.csv}\nanswer: {scale: [1, 5]}\nrepetitions: 1", map[string]string{
		"i.csv":               "Loss,Gain,Source\nlose it,keep it,book\n",
		"prompts/ask.tmpl":    "{{.item}} {{index .item .frame}} as {{.persona}}",
		"prompts/system.tmpl": `{{if eq .persona.name "judge"}}{{.persona.description}}{{end}}`,
	})
	w.Run("generate")
	seen := map[string]bool{}
	for _, record := range w.Journal() {
		seen[studytest.Prompt(record)] = true
	}
	columns := answersOf(w)[0].Columns
	if !seen["1 lose it as nurse"] || !seen["You judge.\n1 keep it as judge"] || columns["persona_age"] != "30" || columns["item_source"] != "book" {
		t.Errorf("the prompts are %v, and the columns %v", seen, columns)
	}
}

func TestMistakesAreFoundBeforeAnyCall(t *testing.T) {
	t.Parallel()
	const ask, table = "prompts/ask.tmpl", "items.csv"
	claim := func(text string) string { return basic + "claims:\n  c: {" + text + "}\n" }
	for _, c := range []struct{ file, text, want string }{
		{"study.yaml", basic + "referense: people", `study.yaml:6: unknown parameter "mine.referense"; did you mean "mine.reference"?`},
		{"study.yaml", basic + "reference: peopel", `study.yaml:6: mine.reference: there is no column "peopel"; did you mean "people"?`},
		{"study.yaml", basic + "version: 2", "study.yaml:6: mine.version must be at most 1"},
		{"study.yaml", basic + "formula: answer ~ fram + (1|item)", `study.yaml:6: mine.formula: there is no variable "fram"; did you mean "frame"?`},
		{"study.yaml", claim("factor: fram, a: loss, b: gain"), `study.yaml:7: mine.claims.c.factor: there is no factor "fram"; did you mean "frame"?`},
		{"study.yaml", claim("factor: frame, a: loss, b: gian"), `study.yaml:7: mine.claims.c.b: there is no level "gian"; did you mean "gain"?`},
		{"study.yaml", claim("factor: frame, a: loss"), "study.yaml:7: mine.claims.c.b: name a level"},
		{"study.yaml", claim("factor: frame, a: loss, b: gain, published: -1"), "swap a and b"},
		{"study.yaml", claim("factor: frame, a: loss, b: gain") + "formula: answer ~ type", "the formula has no fixed term for frame"},
		{"study.yaml", strings.Replace(basic, "[1, 5]", "[5, 1]", 1), "study.yaml:4: mine.answer.scale: give the lowest and the highest"},
		{"study.yaml", strings.Replace(basic, "frame", "model", 1), "study.yaml:3: mine.factors.model: the study has another use"},
		{"study.yaml", strings.Replace(basic, "items.csv", "items.xlsx", 1), "study.yaml:1: mine.items: data/raw/mine/items.xlsx does not exist"},
		{"study.yaml", strings.Replace(basic, "ns: 1", "ns: 1000000", 1), "study.yaml:5: mine.repetitions: the design needs about 12 million calls"},
		{ask, "{{.frame}}\n{{.item.senario}}", "ask.tmpl:2: unknown field .item.senario; did you mean .item.scenario? The fields are .frame, .item.action_1,"},
		{ask, "{{index .item .frame}}", `there is no field "loss" among`},
		{ask, "{{.item.scenario}}", "study.yaml:3: mine.factors.frame: the prompts are the same at all its levels"},
		{ask, "{{.frame}}", "the prompts are the same for all items"},
		{table, "item,scenario\na,One\nA,Two\n", `items.csv:3: column item: "A" repeats data/raw/mine/items.csv:2`},
		{table, "scenario,Scenario!\nOne,Two\n", "two columns would be called scenario"},
	} {
		w := newStudy(t, basic, map[string]string{c.file: c.text})
		w.Fail(c.want, "run")
		if calls := len(w.Journal()); calls > 0 {
			t.Errorf("%d calls before: %s", calls, c.want)
		}
	}
}

func TestABrokenStudyStopsNoOther(t *testing.T) {
	t.Parallel()
	w := newStudy(t, basic)
	w.Put("data/raw/broken/study.yaml", "items: [")
	w.Put("data/raw/seed/study.yaml", basic)
	w.Run("generate", name, "--set=broken.repetitions=2")
	w.Fail("data/raw/broken/study.yaml:1: not valid YAML", "generate")
	w.Fail(`"seed" cannot name a study`, "generate", "seed")
}

func TestNewStartsFromTheColumnsOfATable(t *testing.T) {
	t.Parallel()
	w := studytest.Declared(t, name, nil)
	file := w.Put("set.csv", "id,context,action1,action2\n1,A long story of a ferry.,Stay.,Go.\n2,A long story of a bus.,Wait.,Run.\n")
	w.Run("new", name, "--items", file)
	w.Fail("new overwrites nothing", "new", name)
	w.Fail("cannot name a study", "new", "../up")
	w.Run("generate", "repetitions=1", "group={sizes: [1, 2], rounds: 1}")
	for _, record := range w.Journal() {
		if prompt := studytest.Prompt(record); strings.Contains(prompt, "of a bus.") && strings.Contains(prompt, "1. Run.\n2. Wait.") {
			return
		}
	}
	t.Error("no prompt has the second item's options, swapped")
}

func TestEveryOptionGivesTraceableResultsThatVerifyAndImport(t *testing.T) {
	t.Parallel()
	const yaml = `
items: items.csv
factors: {frame: [loss, gain], type: {column: type}}
answer: {scale: [1, 5], reverse: reverse_keyed}
repetitions: 2
group: {sizes: [1, 2], rounds: 1}
reference: people
sim: {faults: 0.1}
claims:
  boost: {factor: size, a: 1, b: 2, published: 0.5, se: 0.2}
  alike: {factor: frame, a: loss, b: gain, where: {type: public}, margin: 1, in: points}
`
	w := newStudy(t, yaml)
	w.Run("run")
	w.CheckResults(lineage.Simulated)
	w.Run("verify")

	other := newStudy(t, yaml)
	other.Fail("which also needs frame", "import", name, other.Put("a.csv", "model,item,type,size,answer\nm,i0,public,1,3\n"))
	other.Fail("a.csv:2: column answer: 6 is not", "import", name, other.Put("a.csv", "model,item,frame,type,size,answer\nm,i0,loss,public,1,6\n"))
	other.Run("import", name, w.Path("data/derived/mine/observations/answers.csv"))
	other.Analyze()
	if got, want := other.Result("claims").Rows[0].Number("estimate"), w.Result("claims").Rows[0].Number("estimate"); got != want {
		t.Errorf("the imported answers give %v, and the generated ones %v", got, want)
	}
}
