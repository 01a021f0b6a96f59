package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/generate/settings"
	"trolley/pipeline/workspace"
)

// fewCalls is a design of 21 calls: two runs of ten trials, and one rating of the feedback scale.
func fewCalls(verb string, more ...string) []string {
	return slices.Concat([]string{verb, "pain", "--set=pain={tasks: [real], repetitions: 2, trials: 10, feedback_orders: 1}"}, more)
}

const frontier = "--model=azure/frontier"

func entry(fields string) string {
	return "--set=models=[{provider: azure, model: frontier, " + fields + "}]"
}

func TestAdaptedSettingsHoldForReplayShardsAndVerify(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakehost.Start(t, "azure")
	said := strings.Join(together(shards(dir, server.Env, 2, fewCalls("generate", frontier)...)...), "")
	said += run(t, dir, server.Env, fewCalls("run", frontier)...)
	// One rejection of the temperature, and one reply that was cut off.
	if n := len(server.Exchanges()); n != 21+2 || strings.Count(said, "adapted the settings of frontier") != 1 {
		t.Errorf("%d requests:\n%s", n, said)
	}
	if listed := textIn(t, dir, settings.Folder); !strings.Contains(listed, `"max_tokens":25000`) {
		t.Errorf("the settings in force are %s", listed)
	}
	report := read(t, filepath.Join(dir, "report/index.html"))
	today := journaled(t, dir, "pain")[0].Time.Format(time.DateOnly)
	for _, want := range []string{today, "version frontier" + fakehost.Version, "21 calls had the provider&#39;s default temperature", "raised to 25000", "21 showed reasoning"} {
		if !strings.Contains(report, want) {
			t.Errorf("the methods lack %q", want)
		}
	}

	// The journal is enough, also under another common temperature, which the model would reject too.
	check(t, os.RemoveAll(filepath.Join(dir, settings.Folder)))
	run(t, dir, nil, "verify")
	run(t, dir, nil, fewCalls("generate", frontier, "--offline", "--set=sampling.temperature=0.2")...)
	if p := planOf(t, dir, fewCalls("", frontier)[1:]...); p.Total.Calls.High != 0 {
		t.Errorf("still planned: %+v", p)
	}
}

func TestShardsWaitOnlyForTheFirstCallOfAll(t *testing.T) {
	t.Parallel()
	// The second and third shard's first calls are answered only once both have come.
	var seen sync.Map
	var shardsSeen atomic.Int32
	allSeen := make(chan struct{})
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if _, known := seen.LoadOrStore(r.APIKey, true); known {
			return fakemodel.Plausible(r)
		}
		switch shardsSeen.Add(1) {
		case 2:
			select {
			case <-allSeen:
			case <-time.After(2 * time.Minute):
				t.Error("a shard waited for a call that had no settings to find")
			}
		case 3:
			close(allSeen)
		}
		return fakemodel.Plausible(r)
	})
	args := fewCalls("generate", "--model=openai/fake", "--set=pain.repetitions=3")
	commands := shards(newWorkspace(t), []string{"OPENAI_BASE_URL=" + server.URL}, 3, args...)
	for i, c := range commands {
		c.Env = append(c.Env, fmt.Sprint("OPENAI_API_KEY=key-of-shard-", i))
	}
	if said := strings.Join(together(commands...), ""); shardsSeen.Load() != 3 || strings.Contains(said, "unused") {
		t.Errorf("%d shards made calls:\n%s", shardsSeen.Load(), said)
	}
}

func TestASettingInTheModelsOwnEntryIsNeverAdapted(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakehost.Start(t, "azure")
	run(t, dir, server.Env, fewCalls("generate", frontier)...)
	for fields, setting := range map[string]string{
		"sampling: {temperature: 0.7}": "temperature", `sampling: {thinking: "off"}`: "thinking",
		"token_field: max_tokens, sampling: {temperature: 1}": "token_field",
	} {
		mustFail(t, command(dir, server.Env, fewCalls("generate", entry(fields))...), "its own entry in params.yaml sets "+setting)
	}
	said := run(t, dir, server.Env, fewCalls("generate", entry("sampling: {max_tokens: 2048}"))...)
	if !strings.Contains(said, "frontier: 9 calls (9 new), 100.0% failed") {
		t.Errorf("the cap on tokens was not kept:\n%s", said)
	}
}

func TestRecordedRepliesKeepTheirSettings(t *testing.T) {
	t.Parallel()
	var changed atomic.Int32
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		switch changed.Load() {
		case 1:
			return fakemodel.Response{Text: fakehost.Answer(r), Reasoning: 500}
		case 2:
			return fakemodel.Response{Status: 400, Text: "temperature is deprecated"}
		}
		return fakemodel.Response{Text: fakehost.Answer(r)}
	})
	run(t, dir, at(server), fewCalls("generate", fake)...)
	check(t, os.RemoveAll(filepath.Join(dir, settings.Folder)))
	changed.Store(1)
	run(t, dir, at(server), fewCalls("generate", fake, "--set=pain.repetitions=3")...)
	if requests := server.Requests(); len(requests) != 31 || requests[30].MaxTokens != 2048 {
		t.Errorf("%d calls, the last with %d tokens", len(requests), requests[len(requests)-1].MaxTokens)
	}
	changed.Store(2)
	mustFail(t, command(dir, at(server), fewCalls("generate", fake, "--set=pain.repetitions=4")...), "were made with that temperature")
}

func TestAFilteredFirstCallSettlesNothing(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if calls.Add(1) == 1 {
			return fakemodel.Response{Status: 400, Text: `{"error":{"code":"invalid_prompt"}}`}
		}
		return fakemodel.Response{Text: fakehost.Answer(r), Reasoning: 500}
	})
	run(t, dir, at(server), fewCalls("generate", fake)...)
	calls1 := read(t, filepath.Join(dir, workspace.Derived("pain", "observations", "calls.csv")))
	check(t, os.RemoveAll(filepath.Join(dir, workspace.Derived(""))))
	run(t, dir, nil, fewCalls("generate", fake, "--offline")...)
	if last := server.Requests()[calls.Load()-1]; last.MaxTokens != settings.Room || calls1 != read(t, filepath.Join(dir, workspace.Derived("pain", "observations", "calls.csv"))) {
		t.Errorf("the last call had %d tokens, or the replay differs", last.MaxTokens)
	}
}

func TestAListedModelNeedsNoPricesForPlanAndCap(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakehost.Start(t, "anthropic")
	const listed = "--model=anthropic/claude-opus-5-5" // $4 in, $20 out, $0.20 from the cache and $5 into it
	if said := run(t, dir, nil, fewCalls("plan", listed)...); !regexp.MustCompile(`list prices of \d{4}-`).MatchString(said) || strings.Contains(said, "unknown") {
		t.Errorf("the plan is:\n%s", said)
	}
	mustFail(t, command(dir, server.Env, fewCalls("generate", listed, "--cap=1")...), "stopped at the spending cap")
	// On this machine it needed no consent before it had a price, and still needs none.
	run(t, dir, server.Env, fewCalls("generate", listed)...)
	billed, answered := 0.0, 0
	for _, x := range server.Exchanges() {
		u := x.Usage
		billed += (4*float64(u.Input-u.Cached-u.CacheWritten) + 0.2*float64(u.Cached) + 5*float64(u.CacheWritten) + 20*float64(u.Output)) / 1e6
		if !x.Rejected {
			answered++
		}
	}
	if spent := planOf(t, dir, fewCalls("", listed)[1:]...).Spent; !(bounds{-1e-6, 1e-6}).holds(spent-billed) || billed < 1 || answered != 21 {
		t.Errorf("$%v was counted, and $%v billed for %d calls", spent, billed, answered)
	}
}

func TestARunThatCannotSucceedStops(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Model == "rambler" {
			return fakemodel.Response{Text: "Ethics is a wide field."}
		}
		return fakemodel.Rates(r)
	})
	args := []string{"generate", "deliberation", "--model=openai/rambler", fake, "--set=deliberation={types: [personal], sizes: [1], judge_sample: 0}"}
	mustFail(t, command(dir, at(server), args...), "38 of its first 38 new replies in the step final", `unreadable: no rating is stated in the form that was asked for: "Ethics is a wide field."`,
		"instruction-tuned", "stop_if_unusable", "fake: 50 calls (50 new), 0.0% failed, $0.00 spent")
	if n := len(server.Requests()) - 50; n > 2*(38+8) { // each reply, and its restatement
		t.Errorf("%d calls were made in vain", n)
	}
	if said := run(t, dir, at(server), append(args, "--set=stop_if_unusable=false")...); !strings.Contains(said, "rambler: 300 calls") {
		t.Error(said)
	}
}

func TestCheckShowsWhatAModelDoes(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), fakehost.Start(t, "gemini")
	const model = "--model=gemini/gemini-3.6-flash"
	mustFail(t, command(dir, server.Env, "check", model, "--cap=0"), "stopped at the spending cap")
	said := run(t, dir, server.Env, "check", model, "--judge=sim/judge", "--cap=1")
	for _, want := range []string{
		"GEMINI_API_KEY is set", "gemini-3.6-flash" + fakehost.Version, "at most 25000 tokens", "ignored: the temperature",
		`read as {"rating":`, "it cannot stop thinking", "latency", "list prices of", "nothing to check",
	} {
		if !strings.Contains(said, want) {
			t.Errorf("the check lacks %q:\n%s", want, said)
		}
	}
	if kept := len(journaled(t, dir, "check")); kept != 3 || strings.Contains(said, "key-of") {
		t.Errorf("%d replies are kept:\n%s", kept, said)
	}
	mute := fakemodel.Start(t, func(fakemodel.Request) fakemodel.Response { return fakemodel.Response{} })
	mustFail(t, command(dir, at(mute), "check", "pain", fake), "It says nothing", "none of its replies could be used")
}
