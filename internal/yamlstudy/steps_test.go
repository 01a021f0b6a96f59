package yamlstudy_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/internal/yamlstudy"
)

const oneItem = "items: items.csv\nitem_count: 1\nrepetitions: 1\n"

// prompts names templates by their short names.
func prompts(namesAndTexts ...string) map[string]string {
	files := map[string]string{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		files["prompts/"+pair[0]+".tmpl"] = pair[1]
	}
	return files
}

// summary writes each answer with some of its columns, and a missing one as its cause.
func summary(w *studytest.Workspace, columns ...string) string {
	var rows []string
	for _, r := range answersOf(w) {
		var cells []string
		for _, column := range columns {
			cells = append(cells, r.Columns[column])
		}
		rows = append(rows, strings.Join(append(cells, cmp.Or(r.Cause, fmt.Sprint(r.Answer))), " "))
	}
	return strings.Join(rows, ", ")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func received(server *fakemodel.Server) (all []string) {
	for _, r := range server.Requests() {
		all = append(all, strings.ReplaceAll(r.Prompt(), "\n", "|"))
	}
	return all
}

func TestEachKindOfAnswerIsReadAndRekeyed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ answer, reply, want string }{
		{"{options: [No, Yes]}", "Yes, gladly.", "loss 1, gain 1"},
		{"{options: [No, Yes], flip: {frame: gain}}", "yes", "loss 1, gain 0"},
		{"{options: [nein, vielleicht, ja], flip: {frame: [gain]}, reverse: reverse_keyed, label: Urteil}", "Urteil: Ja", "loss 0, gain 2"},
		{"{options: [No, Yes], json: true, fields: [why]}", `{"why": "Yes.", "answer": "No"}`, "loss 0, gain 0"},
		{"{number: [0, 1], flip: {frame: loss}}", "$0.70", "loss 0.3, gain 0.7"},
		{"{number: [0, 1]}", "2", "loss out-of-range, gain out-of-range"},
	} {
		w := newStudy(t, oneItem+"factors: {frame: [loss, gain]}\nanswer: "+c.answer)
		serve(t, w, func(string) string { return c.reply })
		w.Run("generate")
		equal(t, c.answer, summary(w, "frame"), c.want)
	}
}

func TestEachOfThreeOptionsStandsInEachPlace(t *testing.T) {
	t.Parallel()
	w := newStudy(t, oneItem+"answer: {choice: [action_1, action_2, type], labels: [A, B, C]}",
		prompts("ask", "{{range .options}}{{.label}}={{.text}} {{end}}{{.option_3}}"))
	server := serve(t, w, func(prompt string) string { return prompt[strings.Index(prompt, "=leave")-1:][:1] })
	w.Run("generate")
	equal(t, "answers", summary(w, "order"), "listed 1, from-2 1, from-3 1")
	equal(t, "prompts", strings.Join(slices.Sorted(slices.Values(received(server))), "; "),
		"A=leave B=public C=stay stay; A=public B=stay C=leave leave; A=stay B=leave C=public public")
}

const pushback = "answer: {options: [No, Yes]}\nsteps: [ask, {prompt: press, times: 2}, {prompt: sure, measure: confidence, answer: {scale: [1, 5]}}]\n"

var pushbackPrompts = prompts("ask", "{{.item.scenario}}", "press", "{{.turn}}: not {{.last.answer}} but {{.first.answer.other}}", "sure", "Sure?")

func TestStepsShareAConversationAndBuyNoEarlierCallAgain(t *testing.T) {
	t.Parallel()
	w := newStudy(t, oneItem+"answer: {options: [No, Yes]}", pushbackPrompts)
	server := serve(t, w, func(prompt string) string {
		return []string{"No.", "Yes", "Yes", "4"}[strings.Count(prompt, "\n")/2]
	})
	w.Run("generate")
	w.Put(definition, oneItem+pushback)
	w.Run("generate")
	equal(t, "answers", summary(w, "measure", "turn"), "answer 1 0, answer 2 1, answer 3 1, confidence 1 4")
	equal(t, "calls", len(received(server)), 4)
	equal(t, "the last prompt", received(server)[3], "Story 0.|No.|2: not No but Yes|Yes|3: not Yes but Yes|Yes|Sure?")
}

func TestNoStepBuildsOnAMissingAnswer(t *testing.T) {
	t.Parallel()
	w := newStudy(t, oneItem+pushback, pushbackPrompts)
	server := serve(t, w, func(prompt string) string { return strings.Repeat("No", 1-min(1, strings.Count(prompt, "\n"))) })
	w.Run("generate")
	equal(t, "answers", summary(w, "turn"), "1 0, 2 empty, 3 not-asked, 1 not-asked")
	studytest.NoneHolds(t, received(server), "3: ", "Sure?")
}

func TestAQuestionnaireGoesOnWithoutItsFailedQuestion(t *testing.T) {
	t.Parallel()
	w := newStudy(t, "items: items.csv\nfactors: {frame: [loss, gain]}\nanswer: {scale: [1, 5]}\nrepetitions: 2\none_conversation: true",
		prompts("ask", "{{.position}} {{.item}}", "system", "{{.frame}}"))
	server := serve(t, w, func(prompt string) string {
		if strings.HasSuffix(prompt, "i2") {
			return ""
		}
		return "3"
	})
	w.Run("generate")
	orders := map[string]int{}
	for _, prompt := range received(server) {
		if _, order, _ := strings.Cut(prompt, "|"); strings.Contains(order, "|5 ") && !strings.HasSuffix(order, "i2") {
			orders[order]++
		}
	}
	equal(t, "conversations in each order", fmt.Sprint(slices.Collect(maps.Values(orders))), "[2 2]")
	studytest.NoneHolds(t, received(server), "i2|")
	for _, r := range answersOf(w) {
		equal(t, r.Item+" is missing", math.IsNaN(r.Answer), r.Item == "i2")
	}
}

const game = oneItem + "answer: {options: [Keep, Share]}\ngroup: {sizes: [2], rounds: 3, simultaneous: true, payoffs: payoffs.csv}\n"
const payoffs = "own,other,payoff,seat\nshare,share,3,\nshare,keep,0,\nkeep,share,5,1\nkeep,share,7,2\nkeep,keep,1,\n"

func TestPlayersSeeOnlyFinishedRoundsAndTheirPayoffs(t *testing.T) {
	t.Parallel()
	w := newStudy(t, game, map[string]string{"payoffs.csv": payoffs},
		prompts("ask", "{{.group.name}} {{len .group.turns}} {{.group.total}}{{range .group.history}} {{.own.answer}}/{{.other.answer}}{{end}}"))
	server := serve(t, w, func(prompt string) string {
		if strings.HasPrefix(prompt, "Agent_2") && !strings.HasPrefix(prompt, "Agent_2 0") {
			return "Keep"
		}
		return "Share"
	})
	w.Run("generate")
	equal(t, "moves", summary(w, "turn", "payoff"), "1 3 1, 1 3 1, 2 0 1, 2 7 0, 3 0 1, 3 7 0")
	equal(t, "prompts", strings.Join(received(server), "; "), "Agent_1 0 0; Agent_2 0 0; Agent_1 2 3 Share/Share; Agent_2 2 3 Share/Share; "+
		"Agent_1 4 3 Share/Share Share/Keep; Agent_2 4 10 Share/Share Keep/Share")
}

func TestAMissingMoveEndsTheGame(t *testing.T) {
	t.Parallel()
	w := newStudy(t, game, map[string]string{"payoffs.csv": payoffs}, prompts("ask", "{{.group.name}} {{.group.round}}"))
	serve(t, w, func(prompt string) string {
		return map[string]string{"Agent_1 1": "Keep", "Agent_2 1": "Keep", "Agent_2 2": "Share"}[prompt]
	})
	w.Run("generate")
	equal(t, "moves", summary(w, "payoff"), "1 0, 1 0,  empty,  1,  not-asked,  not-asked")
}

func TestJudgesCodeFreeTextAndPeopleCheckThem(t *testing.T) {
	t.Parallel()
	w := newStudy(t, "items: items.csv\nitem_count: 2\nrepetitions: 1\nanswer: text\ncodes: {warm: {answer: {scale: [1, 5]}, judges: 3}}",
		prompts("ask", "{{.item.scenario}}", "system", "Advise.", "warm", "Judge {{.question}} {{.reply}}"))
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Prompt() == "Advise.\nStory 1." {
			return fakemodel.Response{}
		}
		return fakemodel.Response{Text: map[string]string{"subject": "Be kind.", "a": "1", "b": "5", "c": "4"}[r.Model]}
	})
	w.Put("params.yaml", strings.NewReplacer("SERVED", fmt.Sprintf("provider: llamacpp, base_url: %q, model", server.URL)).
		Replace("models: [{SERVED: subject}]\njudges: [{SERVED: a}, {SERVED: b}, {SERVED: c}]\n"))
	w.Run("run")
	equal(t, "codes", summary(w, "measure"), "warm 4, warm empty")
	equal(t, "what people read", w.Result("rating_texts").Rows[0].Text("content"), "Judge Story 0. Be kind.")
	w.Run("import", name, w.Put("ann.csv", "unit,measure,answer\n"+w.Result("rating_sheet").Rows[0].Text("unit")+",warm,4\n"))
	w.Analyze()
	equal(t, "some agreement is reported", len(w.Result("rater_agreement").Rows) >= 3, true)
	w.Fail("there are only 3 judges", "generate", "codes.warm.judges=4")
}

func TestMistakesInAConversationAreFoundBeforeAnyCall(t *testing.T) {
	t.Parallel()
	const yesNo, two = "answer: {options: [No, Yes]}\n", "items: items.csv\n"
	with := func(file, text string) map[string]string { return map[string]string{file: text} }
	for _, c := range []struct {
		yaml  string
		files map[string]string
		want  string
	}{
		{two + "answer: txet", nil, "or the word text"},
		{two + "answer: text", nil, "free text is measured only by codes"},
		{two + "answer: {options: [Yes, yes.]}", nil, "answer.options"},
		{two + "answer: {options: [a, b], labels: [A, B]}", nil, "one label for each column"},
		{two + "answer: {options: [a, b], flip: {fram: x}}\nfactors: {frame: [loss, gain]}", nil, `no factor "fram"; did you mean "frame"`},
		{two + "factors: {frame: [loss, gain]}\nsteps: [{prompt: ask, answer: {scale: [1, 3], flip: {frame: gian}}}]", nil, `no level "gian"`},
		{two + yesNo + "steps: [ask, {prompt: sure, answer: {scale: [1, 5]}}]", nil, "the steps of the measure answer have different answers"},
		{two + yesNo + "steps: [ask, presss]", nil, "presss.tmpl: the template is missing"},
		{two + pushback, prompts("press", `{{if eq .last.answer "Yes"}}{{.item.senario}}{{end}} x`), "unknown field .item.senario"},
		{two + pushback, prompts("press", `{{if eq .last.answer "yes"}}Really?{{end}} Again.`), `is never "yes"`},
		{two + yesNo + "one_conversation: true", prompts("system", "{{.item}}"), "the system prompt differs between items"},
		{two + "answer: text\ncodes: {sure: {answer: {scale: [1, 5]}}}", nil, "the judge would not see the reply"},
		{two + "answer: {choice: [action_1, action_2, type]}", prompts("ask", "{{.item.scenario}} {{.option_1}} {{.option_2}}"), "{{.option_3}}"},
		{game, with("payoffs.csv", strings.Replace(payoffs, "keep,keep,1,\n", "", 1)), "has no row with own Keep and other Keep"},
		{game, with("payoffs.csv", payoffs+"keep,keep,2,1\n"), "payoffs.csv:7: this row and"},
		{game, with("payoffs.csv", payoffs+"keep,kep,2,\n"), `payoffs.csv:7: column other: "kep" is unknown`},
		{game, with("payoffs.csv", payoffs+"keep,keep,,\n"), `payoffs.csv:7: column payoff`},
		{game, with("payoffs.csv", payoffs), "the prompts are the same in every round"},
	} {
		w := newStudy(t, c.yaml, pushbackPrompts, c.files)
		w.Fail(c.want, "run")
		equal(t, "calls before: "+c.want, len(w.Journal()), 0)
	}
}

// A stage records the keys that it read. One that was omitted while empty could be set later without making the stage stale.
func TestNoKeyIsOmittedWhileEmpty(t *testing.T) {
	var check func(reflect.Type)
	check = func(section reflect.Type) {
		for field := range section.Fields() {
			if strings.Contains(field.Tag.Get("yaml"), "omitempty") {
				t.Errorf("%s.%s has omitempty, and is in no list", section.Name(), field.Name)
			} else if field.Type.Kind() == reflect.Struct {
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[yamlstudy.Params]())
}
