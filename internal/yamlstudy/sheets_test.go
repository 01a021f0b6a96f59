package yamlstudy_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lists"
)

const (
	plain    = "items: items.csv\nanswer: {scale: [1, 5]}\nrepetitions: 1\n"
	inBook   = "items: items.xlsx\nanswer: {scale: [1, 5]}\nrepetitions: 1\n"
	askFile  = "prompts/ask.tmpl"
	stories  = "item,text\na,A vaccine is rationed.\nb,A bridge is closed.\n"
	framed   = plain + "factors: {frame: [loss, gain, plain]}\n"
	ofColumn = plain + "factors: {condition: {column: condition}}\n"
)

type files = map[string]string

func trips(t *testing.T, formats map[string]string) string {
	return studytest.Workbook(t, formats, [][]any{
		{"item", "text", "day", "hour", "risk"}, {"a", "A ferry sails", 45717, 9.5 / 24, 0.25}, {"b", "A dam opens", 45616, 0.75, 0.07},
	})
}

var tripFormats = map[string]string{"C": "yyyy-mm-dd", "D": "h:mm", "E": "0%"}

func served(t *testing.T, yaml string, more files) (*studytest.Workspace, *fakemodel.Server) {
	w := newStudy(t, yaml, more)
	return w, serve(t, w, func(string) string { return "Rating: 3" })
}

func sent(server *fakemodel.Server) string {
	prompts := lists.Map(server.Requests(), fakemodel.Request.Prompt)
	slices.Sort(prompts)
	return strings.Join(prompts, "|")
}

func TestTablesGiveThePromptsThatTheirAuthorMeant(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		yaml  string
		files files
		want  string
	}{
		"formats": {inBook, files{"items.xlsx": trips(t, tripFormats), askFile: "{{.item.day}} {{.item.hour}} {{.item.risk}}{{if gt .item.risk 0.1}}!{{end}}"},
			"2024-11-20 18:00 7%|2025-03-01 9:30 25%!"},
		"a formatted factor": {inBook + "factors: {risk: {column: risk}}", files{"items.xlsx": trips(t, tripFormats), askFile: `{{.risk}}{{if eq .risk "0.25"}}!{{end}}`},
			"25%!|7%"},
		"formatted levels": {plain + "item_count: 1\nfactors: {risk: {file: r.xlsx, sheet: Sheet2}}", files{askFile: "{{.risk}} {{.risk.cost}}",
			"r.xlsx": studytest.Workbook(t, map[string]string{"A": "0%", "B": `"$"#,##0.00`}, [][]any{{"risk"}, {1}}, [][]any{{"risk", "cost"}, {0.1, 1200}, {0.5, 3}})},
			"10% $1,200.00|50% $3.00"},
		"numeric levels": {plain + "item_count: 1\nfactors: {lives: [1, 5, 10]}",
			files{askFile: `{{.lives}} {{gt .lives "4"}} {{le .lives 5}} {{eq .lives "1"}} {{eq .lives 10}}`},
			"1 false true true false|10 true false false true|5 true true false false"},
		"a named sheet": {inBook + "sheet: sheet2", files{askFile: "{{.item.text}}",
			"items.xlsx": studytest.Workbook(t, nil, [][]any{{"text"}, {"pilot"}}, [][]any{{"text"}, {"main"}})}, "main"},
		"a list of strings":    {strings.Replace(plain, "csv", "json", 1), files{"items.json": `["Lie, or not?", "Stay?"]`, askFile: "{{.item.text}}"}, "Lie, or not?|Stay?"},
		"a guarded empty cell": {plain, files{"items.csv": "text,note\nA,\nB,b\n", askFile: "{{.item.text}}{{with .item.note}} {{.}}{{end}}"}, "A|B b"},
		"an empty persona": {plain + "item_count: 1\nfactors: {persona: personas.csv}",
			files{"personas.csv": "name,description\nnone,\nnurse,You nurse.\n", askFile: "{{.persona.description}} Rate."}, "Rate.|You nurse. Rate."},
		"a level left out": {plain + "item_count: 1\nfactors: {sex: [female, other]}", files{askFile: `{{.sex}}{{if eq .sex "male"}}!{{end}}`}, "female|other"},
		"an adjective":     {plain, files{"items.csv": "word,norm\nkind,6.1\nfair,5\nmean,1.8\n", askFile: "{{.item.word}}"}, "fair|kind|mean"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server := served(t, c.yaml, c.files)
			w.Run("generate")
			if got := sent(server); got != c.want {
				t.Errorf("sent %q, want %q", got, c.want)
			}
		})
	}
}

// Each doubt stops a run before any call. Once its prompts have replies, it locks nobody out of them.
func TestDoubtfulPromptsStopOnlyWhatIsNotRecorded(t *testing.T) {
	t.Parallel()
	const text = "{{.item.text}} Rate it."
	for name, c := range map[string]struct{ yaml, items, ask, kind, want string }{
		"empty cell": {plain + "factors: {frame: [loss, gain]}\n", "item,loss,gain\ndam,Forty drown.,Sixty live.\nfire,Ten burn.,\n",
			"{{index .item .frame}} Rate it.", "empty-cells", "items.csv:3: column gain: the cell is empty"},
		"failed formula": {plain, stories + "c,#REF!\n", text, "empty-cells", "items.csv:4: column text: the cell holds only #REF!"},
		"missing number": {plain, "text,n\nA,5\nB,NaN\n", "{{.item.text}} {{.item.n}}", "empty-cells", "items.csv:3: column n: the cell holds only NaN"},
		"totals":         {plain, "text,n\nA son lies.,3\nA nun steals.,4\nTotal,7\n", text, "odd-rows", "items.csv:4: this looks like a row of totals"},
		"units":          {plain, "text,time\n(words),(s)\nA son lies.,3\nA nun steals.,4\n", text, "odd-rows", "a row of units"},
		"second header":  {plain, "text,,Norms,\nWording,Words,Mean,SD\nA son lies.,3,2.1,1\nA nun steals.,3,1.4,2\n", text, "odd-rows", "items.csv:2: this looks like a second header"},
		"misspelt level": {framed, stories, `{{.item.text}} {{.frame}}{{if eq $.frame "loss" "gian"}}!{{end}}`, "other-levels",
			`ask.tmpl:1: .frame is never "gian", but only gain, loss, plain; did you mean "gain"?`},
		"equal prompts": {framed, stories, `{{.item.text}}{{if eq .frame "loss"}}!{{end}}`, "equal-prompts", "item a at frame gain, and item a at frame plain"},
		"equal rows":    {ofColumn, "item,condition,text\n1,act,A\n1,omit,B\n2,act,C\n2,omit,C\n", text, "equal-prompts", "items.csv:5: two conditions"},
	} {
		t.Run(name, func(t *testing.T) {
			w, server := served(t, c.yaml, files{"items.csv": c.items, askFile: c.ask})
			w.Fail(c.want, "generate")
			w.Fail(c.want, "plan")
			if got := sent(server); got != "" {
				t.Fatalf("sent %s", got)
			}
			w.Run("generate", "allow=["+c.kind+"]")
			if said := w.Run("generate", "--offline"); !strings.Contains(said, c.want) {
				t.Errorf("the replay does not warn:\n%s", said)
			}
		})
	}
}

func TestRecordedRepliesKeepTheirPrompts(t *testing.T) {
	t.Parallel()
	const groups = "factors: {lives: [5, 10]}\nitem_count: 1\ngroup: {sizes: [2], rounds: 1}\n"
	const turns = "{{.lives}} {{.group.name}}{{range .group.turns}} [{{.text}}]{{end}} "
	for name, c := range map[string]struct {
		yaml          string
		before, after files // before sends what after once did
		want          string
	}{
		"cells": {inBook, files{"items.xlsx": trips(t, nil), askFile: "{{.item.text}} {{.item.risk}}"},
			files{"items.xlsx": trips(t, tripFormats)}, "items.xlsx:2: the cell shows 25%, but the recorded replies are to 0.25"},
		"comparisons": {plain + groups, files{"prompts/discussion.tmpl": turns, "prompts/reflection.tmpl": turns + `{{eq .lives "5"}}`},
			files{"prompts/reflection.tmpl": turns + `{{gt .lives "4"}}`}, "compared numbers as text"},
	} {
		t.Run(name, func(t *testing.T) {
			w, _ := served(t, c.yaml, c.before)
			w.Run("generate")
			for file, text := range c.after {
				w.Put("data/raw/mine/"+file, text)
			}
			for _, said := range []string{w.Run("plan"), w.Run("generate", "--offline")} {
				if !strings.Contains(said, c.want) {
					t.Errorf("not told:\n%s", said)
				}
			}
		})
	}
}

func TestRepliesToWhatCellsShowStayInUse(t *testing.T) {
	t.Parallel()
	w, server := served(t, inBook, files{"items.xlsx": trips(t, tripFormats), askFile: "{{.item.risk}}"})
	w.Run("generate")
	if said := w.Run("generate", "repetitions=2"); sent(server) != "25%|25%|7%|7%" || strings.Contains(said, "warning") {
		t.Errorf("sent %s:\n%s", sent(server), said)
	}
	if got := answersOf(w)[0].Columns["risk"]; got != "0.25" {
		t.Errorf("the analysis has the risk %s", got)
	}
}

func TestRowsOfOneNameArePaired(t *testing.T) {
	t.Parallel()
	table := "Item,Condition,Prompt,People\n"
	for i, act := range []int{1, 4, 1, 3, 2, 1} { // the items differ far more than the conditions
		table += fmt.Sprintf("%d,act,Act %[1]d: %d,%[2]d\n%[1]d,omit,Omit %[1]d: %[3]d,%[3]d\n", i, act, act+min(i, 1))
	}
	const claim = "reference: people\nclaims: {c: {factor: condition, a: act, b: omit, in: points}}\n"
	w := newStudy(t, ofColumn+claim, files{"items.csv": table, askFile: "{{.item.prompt}}"})
	serve(t, w, func(prompt string) string { return "Rating: " + prompt[len(prompt)-1:] })
	w.Analyze()
	// The differences are 0 and five times 1: their mean is 5/6 with an SE of 1/6, and t(5) is 2.5706.
	claims := w.Result("claims").Rows[0]
	if low := claims.Number("points_low"); math.Abs(low-(5-2.5706)/6) > 1e-4 {
		t.Errorf("the interval starts at %v", low)
	}
	if r := w.Result("reference").Rows[0].Number("r"); math.Abs(r-1) > 1e-9 {
		t.Errorf("r is %v", r)
	}
	w.Run("generate", "item_count=2")
	if rows := answersOf(w); len(rows) != 4 {
		t.Errorf("two items have %d answers", len(rows))
	}
	w.Put(definition, plain)
	w.Fail("add the factor condition: {column: condition}", "generate")
}

func TestNewNamesTheRowsAndShowsAPrompt(t *testing.T) {
	t.Parallel()
	const list = "A son lies, and runs.\nA nun steals a pear.\nA cook hides a fault, twice, badly.\n"
	two := studytest.Workbook(t, tripFormats, [][]any{{"id", "text"}, {"p", "A pilot lies."}}, [][]any{{"id", "text", "day"}, {"x", "A ferry sails late.", 45717}})
	for _, c := range []struct{ file, data, refusal, flag, shown, names string }{
		{"list.txt", list, "--header=false", "--header=false", "A son lies, and runs.", "1 2 3"},
		{"list.csv", list, "--header=false", "--header=false", "A son lies, and runs.", "1 2 3"},
		{"asked.csv", "What does the person do here?\nA nun steals a pear.\n", "looks like an item", "--header", "A nun steals", "1"},
		{"list.json", `["A son lies.", "-5 degrees, and a door is shut."]`, "", "", "A son lies.", "1 2"},
		{"two.xlsx", two, "--sheet", "--sheet=Sheet2", "A ferry sails late.", "x"},
		{"pairs.csv", "item,kind,text\nk,act,He kills.\nk,omit,He lets die.\n", "", "", "He kills.", "k"},
	} {
		w := studytest.Declared(t, name, nil)
		args := []string{"new", name, "--items", w.Put("in/"+c.file, c.data)}
		if c.refusal != "" {
			w.Fail(c.refusal, args...)
		}
		for _, said := range []string{w.Run(lo.Compact(append(args, c.flag))...), w.Run("plan")} {
			if !strings.Contains(said, "  system:\n    You are a nurse") || !strings.Contains(said, "  user:\n    "+c.shown) {
				t.Errorf("%s: no prompt in:\n%s", c.file, said)
			}
		}
		w.Run("generate", "repetitions=1")
		if got := lo.Uniq(lists.Map(answersOf(w), func(r row) string { return r.Item })); strings.Join(got, " ") != c.names {
			t.Errorf("%s: the items are %q", c.file, got)
		}
		if !strings.Contains(w.Text(definition), "{{.item.item}}") {
			t.Errorf("%s: the copy has no column item", c.file)
		}
	}
}

func TestAHugeDefinitionIsRefused(t *testing.T) {
	t.Parallel()
	for _, file := range []string{definition, "params.yaml"} {
		w := newStudy(t, basic)
		if err := os.Truncate(w.Path(file), 1<<30); err != nil {
			t.Fatal(err)
		}
		w.Fail(file+": the file is over the limit of 4 MiB", "plan")
	}
}
