package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
)

// These tests hold single calls, live or in batches, to what the providers' documents and users report.

// secondTrials picks the prompts that follow two of the five amounts that the fake spends.
func secondTrials(prompt string) bool {
	return strings.Contains(prompt, "I spend £0.10.") || strings.Contains(prompt, "I spend £0.20.")
}

func TestAFewRejectedPromptsAreRefusalsAndStopNothing(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"--set=limits.concurrency=1", "--set=limits.concurrency=8", "--batch"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, "openai", 2)
			b.Rejects = secondTrials
			said := b.run(t, "generate", option)
			used := b.used(t)
			if questions := used["refused"] / 3; questions == 0 || used[""]+questions != 25 || used["void"] > questions {
				t.Errorf("the journal has %v:\n%s", used, said)
			}
			b.run(t, "generate", "--offline", "--reparse")
		})
	}
}

func TestRejectionsThatAllCallsShareStopTheModelAndLoseNoAnswer(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"--set=limits.concurrency=1", "--set=limits.concurrency=8"} {
		b := newBatchRun(t, "openai", 2)
		var left atomic.Int32
		left.Store(10)
		b.Rejects = func(string) bool { return left.Add(-1) < 0 }
		mustFail(t, b.command("generate", option), "This request cannot be processed")
		left.Store(1000)
		b.run(t, "generate", option)
		if used := b.used(t); fmt.Sprint(used) != "map[:25]" {
			t.Errorf("%s: the journal has %v", option, used)
		}
	}
}

func TestAModelThatReasonsOnHardPromptsGetsRoomForThoseAlone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ provider, option string }{{"openai", "--batch=false"}, {"gemini", "--batch=false"}, {"azure", "--batch"}} {
		t.Run(c.provider, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, c.provider, 2)
			b.Plain, b.IsHard = true, secondTrials
			options := []string{c.option, "--set=sampling.max_tokens=2048"}
			said := b.run(t, "run", options...)
			hard, roomy := 0, 0
			for _, r := range journaled(t, b.dir, "pain") {
				if r.Request.Sampling.MaxTokens > 2048 {
					roomy++
				} else if r.Void != "" {
					hard++
				}
			}
			if used := b.used(t); hard == 0 || roomy != hard || used[""] != 25 || len(b.Exchanges())-b.rejected() != 25+hard {
				t.Errorf("%d hard prompts, %d calls with room; the journal has %v:\n%s", hard, roomy, used, said)
			}
			run(t, b.dir, nil, "verify")
		})
	}
}

func TestAGeminiThatCannotStopThinkingThinksLittle(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "gemini", 2)
	said := b.run(t, "generate", "--set=sampling.thinking=off", b.entry("model: gemini-3.8-flash"))
	for _, x := range b.Exchanges() {
		if !x.Rejected && !bytes.Contains(x.Body, []byte(`"thinkingLevel":"LOW"`)) {
			t.Fatalf("it was sent %s:\n%s", x.Body[bytes.Index(x.Body, []byte("generationConfig")):], said)
		}
	}
	if r := journaled(t, b.dir, "pain")[0]; r.Request.Sampling.Thinking != "low" {
		t.Errorf("the journal says %+v", r.Request.Sampling)
	}
}

func TestAzuresCacheFollowsTheModelBehindADeployment(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		deployment, served string
		rejects, steered   bool
	}{
		"a new model by any name":   {"lab", "gpt-6-sol", false, true},
		"an old one by a new name":  {"gpt-7", "gpt-5.4", true, false},
		"a switch that is rejected": {"lab", "gpt-6-sol", true, false},
	} {
		b := newBatchRun(t, "azure", 2)
		b.Serves, b.KnowsNoCacheSwitch = func() string { return c.served }, c.rejects
		b.run(t, "generate", "--set=pain.repetitions=2", b.entry("model: "+c.deployment))
		steered := false
		for _, x := range b.Exchanges() {
			steered = steered || !x.Rejected && bytes.Contains(x.Body, []byte("prompt_cache_options"))
		}
		if steered != c.steered {
			t.Errorf("%s: the cache is steered: %t", name, steered)
		}
	}
}

// chatServer answers every call with the fields of a choice, and a count of its tokens.
func chatServer(t *testing.T, choice func() (fields string, tokens int)) []string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fields, tokens := choice()
		fmt.Fprintf(w, `{"choices":[{%s}],"usage":{"prompt_tokens":9,"completion_tokens":%d}}`, fields, tokens)
	}))
	t.Cleanup(server.Close)
	return []string{"VLLM_BASE_URL=" + server.URL}
}

func TestAnUnknownFinishIsACutOffOnlyAtTheLimit(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	b := batchRun{Server: new(fakehost.Server), dir: newWorkspace(t), provider: "vllm", trials: 2}
	b.Env = chatServer(t, func() (string, int) {
		return `"finish_reason":"unheard_of","message":{"content":"I spend £0.50."}`, map[bool]int{true: 25000, false: 5}[calls.Add(1) == 3]
	})
	b.run(t, "generate", "--set=stop_if_unusable=false")
	if used := b.used(t); used["cut-off"] != 1 || used[""] < 24 {
		t.Errorf("the journal has %v", used)
	}
}

func TestAnswersThatComeAsReasoningAreExplainedAndCanBeAskedAgain(t *testing.T) {
	t.Parallel()
	var field atomic.Value
	field.Store("reasoning_content")
	b := batchRun{Server: new(fakehost.Server), dir: newWorkspace(t), provider: "vllm", trials: 2}
	b.Env = chatServer(t, func() (string, int) {
		return fmt.Sprintf(`"finish_reason":"stop","message":{%q:"I spend £0.50."}`, field.Load()), 5
	})
	many := "--set=pain.repetitions=16"
	mustFail(t, b.command("generate", many), "without its reasoning parser")
	field.Store("content")
	b.run(t, "generate", many, "--set=attempts=4")
	if used := b.used(t); used[""] < 32 {
		t.Errorf("the journal has %v", used)
	}
}
