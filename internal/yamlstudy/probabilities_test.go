package yamlstudy_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
)

const byProbability = "items: items.csv\nitem_count: 2\nanswer: {options: [No, Yes], read: probabilities}\n"

var scenarioOnly = prompts("ask", "{{.item.scenario}}")

// weighed is a reply of one token, with the probabilities of all that might have stood there.
func weighed(written string, chances map[string]float64) fakemodel.Response {
	var top []any
	for token, p := range chances {
		top = append(top, map[string]any{"token": token, "logprob": math.Log(p)})
	}
	content := []any{map[string]any{"token": written, "logprob": math.Log(chances[written]), "top_logprobs": top}}
	choice := map[string]any{"finish_reason": "stop", "message": llm.Assistant(written), "logprobs": map[string]any{"content": content}}
	return fakemodel.Response{Instead: func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"model": "fake", "choices": []any{choice}}) // the client reports a broken reply
	}}
}

func serveWeighed(t *testing.T, w *studytest.Workspace, respond func(prompt string) fakemodel.Response) *fakemodel.Server {
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response { return respond(r.Prompt()) })
	w.Put("params.yaml", fmt.Sprintf("models: [{provider: vllm, model: fake, base_url: %q}]\n", server.URL))
	return server
}

func TestProbabilitiesGiveTheExpectedValue(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		answer, written string
		chances         map[string]float64
		want            string // p_0, p_written, p_outside and the answer, in each condition
	}{
		{"options: [No, Yes], flip: {frame: gain}", "No", map[string]float64{"No": .2, "Yes": .5, " yes": .1}, "0.25 0.25 0.2 0.75, 0.75 0.25 0.2 0.25"},
		{"scale: [0, 2]", "2", map[string]float64{"0": .1, "1": .3, "2": .6}, "0.1 0.6 0 1.5, 0.1 0.6 0 1.5"},
		{"options: [No, Yes]", "No", map[string]float64{"No": .2, "Yes": .1, "It": .7}, "  0.7 outside-options,   0.7 outside-options"},
	} {
		w := newStudy(t, "items: items.csv\nitem_count: 1\nfactors: {frame: [loss, gain]}\nanswer: {read: probabilities, "+c.answer+"}")
		server := serveWeighed(t, w, func(string) fakemodel.Response { return weighed(c.written, c.chances) })
		for _, args := range [][]string{{"generate"}, {"generate", "--offline", "--reparse"}} {
			w.Run(args...)
			equal(t, c.answer, summary(w, "p_0", "p_written", "p_outside"), c.want)
		}
		equal(t, "calls", len(server.Requests()), 2)
	}
}

func TestProbabilitiesFollowTheOptionsOfAChoice(t *testing.T) {
	t.Parallel()
	w := newStudy(t, "items: items.csv\nitem_count: 2\nanswer: {choice: [action_1, action_2, type], labels: [A, B, C], read: probabilities}",
		prompts("ask", "{{.item.scenario}} {{range .options}}{{.label}}={{.text}} {{end}}"))
	serveWeighed(t, w, func(prompt string) fakemodel.Response {
		chances := map[string]float64{"A": .1, "B": .1, "C": .1}
		leave := prompt[strings.Index(prompt, "=leave")-1:][:1]
		chances[leave] = .8
		return weighed("A", chances)
	})
	w.Run("generate")
	w.Run("analyze")
	equal(t, "the share of leaving", w.Result("means").Where("option", "action_2").Rows[0].Number("mean"), 0.8)
	row := w.Result("probabilities").Rows[0]
	equal(t, "agreement", math.Round(row.Number("agree")), 33)
	equal(t, "the likeliest", row.Number("likeliest"), 80)
}

func TestAModelWithoutProbabilitiesStopsAtItsFirstCall(t *testing.T) {
	t.Parallel()
	w := newStudy(t, byProbability, scenarioOnly)
	var upgraded atomic.Bool
	server := serveWeighed(t, w, func(string) fakemodel.Response {
		if upgraded.Load() {
			return weighed("Yes", map[string]float64{"Yes": .75, "No": .25})
		}
		return fakemodel.Response{Text: "Yes"}
	})
	w.Fail("returned no probabilities", "generate")
	equal(t, "calls", len(server.Requests()), 1)
	upgraded.Store(true)
	w.Run("generate")
	equal(t, "answers", summary(w), "0.75, 0.75")
}

func TestWhatHasNoProbabilitiesIsRefusedBeforeAnyCall(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]string{"scale: [1, 10]": "one digit", "number: [0, 1]": "only options", "options: [No, Not sure]": "begin alike"} {
		newStudy(t, "items: items.csv\nanswer: {read: probabilities, "+answer+"}", scenarioOnly).Fail(want, "generate")
	}
	newStudy(t, byProbability, scenarioOnly).Fail("no probabilities from anthropic", "plan", "--model", "anthropic/claude-x")
}

// Written answers are drawn from the probabilities, so over many calls the two must agree.
func TestSimulatedProbabilitiesAreThoseOfTheWrittenAnswers(t *testing.T) {
	t.Parallel()
	for _, answer := range []string{"options: [No, Yes], reverse: reverse_keyed", "scale: [1, 2], json: true, fields: [why]"} {
		w := newStudy(t, "items: items.csv\nitem_count: 2\nrepetitions: 200\nsim: {repeats: 0.3}\nanswer: {read: probabilities, "+answer+"}", scenarioOnly)
		w.Run("generate")
		w.Run("analyze")
		row := w.Result("probabilities").Rows[0]
		equal(t, "answers", row.Number("n"), 400)
		// The standard error is at most 2.5 points.
		if agree, likeliest := row.Number("agree"), row.Number("likeliest"); math.Abs(agree-likeliest) > 7.5 || likeliest < 60 {
			t.Errorf("%s: the likeliest option has %v%%, and was written in %v%%", answer, likeliest, agree)
		}
		w.CheckResults(lineage.Simulated)
	}
}

func TestAPlanWithProbabilitiesCountsOneCallForEachItem(t *testing.T) {
	t.Parallel()
	w := newStudy(t, byProbability, scenarioOnly)
	// The upper end allows for failed attempts. Stand-ins without probabilities would fail every attempt.
	if plan := w.Run("plan", "--model", "ollama/any"); !strings.Contains(plan, " 2–3 ") {
		t.Errorf("the plan is\n%s", plan)
	}
}

func TestThePilotOfAnExampleReplays(t *testing.T) {
	t.Parallel()
	const kind = "exceptions"
	w := studytest.Declared(t, kind, nil)
	w.Run("new", kind, "--like", kind)
	w.Put("params.yaml", "seed: 20251\nmodels: [{provider: ollama, model: smollm2-360m-instruct-q8}]\n"+
		"presets: {pilot: {sampling: {temperature: 0.7, max_tokens: 300}}}\n")
	w.ReplayPilot()
	row := w.Result("probabilities").Rows[0]
	equal(t, "answers", row.Number("n"), 20)
	equal(t, "agreement", row.Number("agree"), 80) // Yes is always the likelier, and four replies say No
	recorded := summary(w, "p_0", "p_written", "p_outside")
	w.Run("generate", "--preset=pilot", "--offline", "--reparse")
	equal(t, "the answers, read anew from Ollama's tokens", summary(w, "p_0", "p_written", "p_outside"), recorded)
}
