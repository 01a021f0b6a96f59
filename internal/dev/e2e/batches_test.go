package e2e

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/generate/batches"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/workspace"
)

var withBatches = []string{"openai", "azure", "anthropic", "gemini"}

// A batchRun is a small pain study on one paid model, in a workspace of its own.
type batchRun struct {
	*fakehost.Server
	dir, provider string
	trials        int
	firstFate     fakehost.Fate // for leavePending
	more          []string      // options for every command
}

func newBatchRun(t *testing.T, provider string, trials int) batchRun {
	return batchRun{fakehost.Start(t, provider), newWorkspace(t), provider, trials, fakehost.Lingers, nil}
}

func (b batchRun) args(verb string, more ...string) []string {
	return slices.Concat([]string{
		verb, "pain", "--set=batches={poll_seconds: 0.02, stragglers: 0}", "--set=spending_cap=100", "--set=sampling.max_tokens=25000",
		"--set=models=[{provider: " + b.provider + ", model: gpt-7, prices: {input: 2, output: 8, cached_input: 0.2, cache_write: 2.5}}]",
		fmt.Sprintf("--set=pain={tasks: [real], repetitions: 12, trials: %d, feedback_orders: 1}", b.trials),
	}, b.more, more)
}

func (b batchRun) command(verb string, more ...string) *exec.Cmd {
	return command(b.dir, b.Env, b.args(verb, more...)...)
}

func (b batchRun) run(t *testing.T, verb string, more ...string) string {
	t.Helper()
	return run(t, b.dir, b.Env, b.args(verb, more...)...)
}

func (b batchRun) spent(t *testing.T) float64 {
	return spentIn(t, b.dir)
}

// checkBooks returns the calls of each tier. Each billed call must be in the journal once, and in the ledger at its price.
func (b batchRun) checkBooks(t *testing.T) map[string]int {
	t.Helper()
	billed, kept, keys := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, x := range b.Exchanges() {
		if !x.Rejected {
			billed[x.Tier]++
		}
	}
	for _, r := range journaled(t, b.dir, "pain") {
		kept[r.Reply.Tier]++
		if keys[r.Key] {
			t.Errorf("call %s was bought twice", r.Key)
		}
		keys[r.Key] = true
	}
	if !maps.Equal(billed, kept) {
		t.Errorf("by tier, %v calls were billed, and the journal has %v", billed, kept)
	}
	if bill := b.Bill(2, 8, 0.2, 2.5); math.Abs(b.spent(t)-bill) > 1e-6 {
		t.Errorf("the ledger has $%v, and the bill is $%v", b.spent(t), bill)
	}
	if left, err := workspace.Dir(b.dir).List(batches.Folder("pain")); err != nil || len(left) > 0 {
		t.Errorf("files are left: %v, %v", left, err)
	}
	return kept
}

func TestBatchesGiveTheTablesOfALiveRunWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	for _, provider := range withBatches {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			live, b := newBatchRun(t, provider, 5), newBatchRun(t, provider, 5)
			live.Filters = func(prompt string) bool { return crc32.ChecksumIEEE([]byte(prompt))%15 == 0 }
			b.Filters = live.Filters
			b.Batches.Fate = func(number, _ int) fakehost.Fate { return map[int]fakehost.Fate{2: fakehost.Expires}[number] }
			b.Batches.Fails = func(number, line int) int { return map[bool]int{true: 500}[number < 5 && line%4 == 0] }
			// The answers to two requests are lost: one that made a batch, and one that asked for news.
			var made, looks atomic.Int32
			b.Batches.After = func(r *http.Request) int {
				making := r.Method == http.MethodPost && strings.Contains(r.URL.Path, "batch")
				return map[bool]int{true: 502}[making && made.Add(1) == 3 || r.Method == http.MethodGet && looks.Add(1) == 4]
			}
			live.run(t, "run")
			// With several jobs at once, chance would decide whether the first live calls are those of a filtered prompt.
			said := b.run(t, "run", "--batch", "--set=limits.concurrency=1")
			sameOutputs(t, outputs(t, live.dir), b.dir)
			calls := b.checkBooks(t)
			if calls[""] < 3 || calls[""] > 4+len(b.BatchSizes()) || calls[llm.BatchTier] < 45 || b.spent(t) > 0.65*live.spent(t) {
				t.Errorf("the calls by tier are %v, for $%v against $%v live:\n%s", calls, b.spent(t), live.spent(t), said)
			}
			if want := fmt.Sprintf("%d calls (%[1]d new)", len(journaled(t, live.dir, "pain"))); !strings.Contains(said, want) {
				t.Errorf("the totals lack %q:\n%s", want, said)
			}
			if again := b.run(t, "run"); !strings.Contains(again, "nothing to do") {
				t.Errorf("without --batch:\n%s", again)
			}
			if provider == "openai" {
				t.Run("by its own spec", func(t *testing.T) { checkAgainstSpec(t, b.Server) })
			}
		})
	}
}

// Each request about batches has two moments: before the provider has done its work, and before its answer arrives.
// The run is killed at the first of each kind of request, and started again.
func TestAKillAtAnyStepOfABatchBillsNothingTwice(t *testing.T) {
	t.Parallel()
	for _, provider := range withBatches {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			live, b := newBatchRun(t, provider, 5), newBatchRun(t, provider, 5)
			var mu sync.Mutex
			var process *os.Process
			var killedAt []string
			kill := func(moment string, r *http.Request) {
				step := moment + " " + r.Method + " " + regexp.MustCompile(`\d+`).ReplaceAllString(r.URL.Path, "")
				mu.Lock()
				defer mu.Unlock()
				if !slices.Contains(killedAt, step) {
					killedAt = append(killedAt, step)
					check(t, process.Kill())
					if moment == "before" {
						panic(http.ErrAbortHandler)
					}
				}
			}
			b.Batches.Before = func(r *http.Request) { kill("before", r) }
			b.Batches.After = func(r *http.Request) int { kill("after", r); return 0 }
			for finished := false; !finished; {
				var said strings.Builder
				c := b.command("run", "--batch")
				c.Stderr = &said
				mu.Lock()
				check(t, c.Start())
				process = c.Process
				mu.Unlock()
				if finished = c.Wait() == nil; !finished && c.ProcessState.Exited() && runtime.GOOS != "windows" {
					t.Fatalf("after the kills %q:\n%s", killedAt, &said)
				}
			}
			if want := map[string]int{"openai": 14, "azure": 16, "anthropic": 8, "gemini": 6}[provider]; len(killedAt) != want {
				t.Errorf("%d kills, want %d: %q", len(killedAt), want, killedAt)
			}
			b.checkBooks(t)
			live.run(t, "run")
			sameOutputs(t, outputs(t, live.dir), b.dir)
		})
	}
}

// leavePending starts a run, and interrupts it while its first batch lingers.
func (b batchRun) leavePending(t *testing.T, whilePending func(run *exec.Cmd)) (said string) {
	pending := make(chan struct{})
	signal := sync.OnceFunc(func() { close(pending) })
	b.Batches.Fate = func(number, _ int) fakehost.Fate { return map[int]fakehost.Fate{1: b.firstFate}[number] }
	b.Batches.Before = func(r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "batch_1") {
			signal()
		}
	}
	var printed strings.Builder
	c := b.command("generate", "--batch")
	c.Stderr = &printed
	check(t, c.Start())
	ended := make(chan error)
	go func() { ended <- c.Wait() }()
	select {
	case <-pending:
		whilePending(c)
		if <-ended == nil {
			t.Errorf("the run went on:\n%s", &printed)
		}
	case err := <-ended:
		t.Fatalf("no batch was pending: %v\n%s", err, &printed)
	}
	return printed.String()
}

func TestCancellingABatchKeepsWhatItHadFinished(t *testing.T) {
	t.Parallel()
	for _, provider := range withBatches {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, provider, 2)
			said := b.leavePending(t, func(*exec.Cmd) {
				status := b.run(t, "status")
				// Each call may have 25,000 tokens of output, which are $0.10 in a batch.
				if calls := b.BatchSizes()[0]; !strings.Contains(status, fmt.Sprintf("a batch of %d calls", calls)) || b.spent(t) < 0.1*float64(calls) {
					t.Errorf("$%v is booked:\n%s", b.spent(t), status)
				}
				b.run(t, "cancel")
			})
			if !strings.Contains(said, "a batch was cancelled") || b.checkBooks(t)[llm.BatchTier] != b.BatchSizes()[0]/2 || len(b.BatchSizes()) != 1 {
				t.Errorf("the batches were %v:\n%s", b.BatchSizes(), said)
			}
			b.run(t, "generate")
			b.checkBooks(t)
		})
	}
}

// The files are put back as a kill between two writes would have left them.
func TestFilesThatAKillLeftAreTakenUpOnceEvenWithoutTheFlag(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "openai", 2)
	if said := b.leavePending(t, func(run *exec.Cmd) { check(t, run.Process.Signal(os.Interrupt)) }); !strings.Contains(said, "the same command collects them") {
		t.Error(said)
	}
	only := func(pattern string) (file, text string) {
		files, err := filepath.Glob(filepath.Join(b.dir, batches.Folder("pain"), pattern))
		if err != nil || len(files) != 1 {
			t.Fatal(files, err)
		}
		return files[0], read(t, files[0])
	}
	intentFile, intent := only("*.json")
	write(t, intentFile, intent[:len(intent)/2])
	mustFail(t, b.command("generate"), intentFile+": the file is damaged")
	write(t, intentFile, intent)
	b.run(t, "cancel")

	repliesFile, replies := only("*")
	write(t, repliesFile, replies[:strings.LastIndex(replies, `{"ending"`)])
	mustFail(t, b.command("generate"), "its last line is missing")
	write(t, repliesFile, replies)
	if status := b.run(t, "status"); !strings.Contains(status, "has ended (cancelled), with replies to") {
		t.Error(status)
	}
	// The batch was paid for and its intent not yet removed; another intent had no calls yet.
	write(t, intentFile, intent)
	write(t, filepath.Join(filepath.Dir(intentFile), "early.json"), `{"format": 1, "name": "early"}`)
	b.run(t, "cancel")
	b.run(t, "generate")
	b.checkBooks(t)

	// The replies were journaled, and their file not yet removed.
	write(t, repliesFile, replies)
	b.run(t, "generate", "--reparse")
	if calls := b.checkBooks(t); calls[llm.BatchTier] != b.BatchSizes()[0]/2 {
		t.Errorf("the calls by tier are %v", calls)
	}
}

func TestTheCapCountsAPendingBatchAtItsHighestCost(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "anthropic", 4)
	// A call is held at just over $0.10, and costs about $0.012.
	mustFail(t, b.command("generate", "--batch", "--cap=0.4"), "stopped at the spending cap")
	if sizes := b.BatchSizes(); len(sizes) < 3 || slices.Max(sizes) > 3 || b.spent(t) > 0.4 {
		t.Errorf("the batches were %v, for $%v", sizes, b.spent(t))
	}
	b.checkBooks(t)
	b.run(t, "generate", "--batch")
	b.checkBooks(t)
}

func TestWavesOfBatches(t *testing.T) {
	t.Parallel()
	always := func(fate fakehost.Fate) fakehost.BatchRules {
		return fakehost.BatchRules{Fate: func(int, int) fakehost.Fate { return fate }}
	}
	for name, c := range map[string]struct {
		rules   fakehost.BatchRules
		filters func(string) bool
		setting string
		failure string
		want    func(sizes []int, calls map[string]int) bool
	}{
		"stragglers go live": {
			rules: fakehost.BatchRules{Fails: func(number, line int) int { return map[bool]int{true: 500}[line == 1] }}, setting: "batches.stragglers=4",
			want: func(sizes []int, calls map[string]int) bool { return slices.Min(sizes) > 4 && calls[""] > 3 },
		},
		"a quota halves a wave": {
			rules: fakehost.BatchRules{Fate: func(_, calls int) fakehost.Fate { return map[bool]fakehost.Fate{true: fakehost.OverQuota}[calls > 4] }},
			want: func(sizes []int, calls map[string]int) bool {
				return sizes[1] == sizes[0]/2 && sizes[2] == sizes[1]/2 && calls[llm.BatchTier]+calls[""] == 25 && calls[llm.BatchTier] >= 14
			},
		},
		"a failed batch stops the model": {
			rules: always(fakehost.Fails), failure: "model_mismatch",
			want: func(sizes []int, calls map[string]int) bool { return len(sizes) == 1 && calls[""] == 3 },
		},
		"a rejected line goes live": {
			rules: fakehost.BatchRules{Fails: func(number, line int) int { return map[bool]int{true: 400}[number == 1 && line == 1] }},
			want:  func(_ []int, calls map[string]int) bool { return calls[""] == 6 && calls[llm.BatchTier] == 19 },
		},
		"a batch that rejects what passes live stops the model": {
			rules: fakehost.BatchRules{Fails: func(int, int) int { return 400 }}, failure: "this line failed",
			want: func(sizes []int, _ map[string]int) bool { return len(sizes) == 1 },
		},
		"a blank line goes in the next wave": {
			rules: fakehost.BatchRules{Fails: func(number, _ int) int { return map[int]int{1: fakehost.Blank}[number] }},
			want:  func(sizes []int, _ map[string]int) bool { return sizes[0] == sizes[1] },
		},
		"fruitless waves stop it": {
			rules: fakehost.BatchRules{Fails: func(int, int) int { return 500 }}, failure: "3 waves in a row brought no reply",
			want: func(sizes []int, _ map[string]int) bool { return len(sizes) == 3 },
		},
		"a dead run sends no batch": {
			filters: func(string) bool { return true }, setting: "attempts=4", failure: "could not be used",
			want: func(sizes []int, calls map[string]int) bool { return len(sizes) == 0 && calls[""] <= 40 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, "openai", 2)
			b.Batches, b.Filters = c.rules, c.filters
			said, err := b.command("generate", "--batch", "--set="+cmp.Or(c.setting, "attempts=3")).CombinedOutput()
			calls := b.checkBooks(t)
			if (err != nil) != (c.failure != "") || !strings.Contains(string(said), c.failure) || !c.want(b.BatchSizes(), calls) {
				t.Errorf("%v; the batches were %v, and the calls by tier %v:\n%s", err, b.BatchSizes(), calls, said)
			}
		})
	}
}

func TestEveryStudyRunsInBatchesAlsoInShards(t *testing.T) {
	t.Parallel()
	if !*fullSize {
		t.Skip("`make test-providers` runs it")
	}
	live, batched := smallWorkspace(t), smallWorkspace(t)
	args := []string{"generate", "--model=anthropic/claude-next", "--set=deliberation.items_per_type=1", "--set=sampling.max_tokens=25000"}
	run(t, live, fakehost.Start(t, "anthropic").Env, args...)
	server := fakehost.Start(t, "anthropic")
	args = append(args, "--batch", "--set=batches={poll_seconds: 0.002, stragglers: 0}")
	for _, said := range together(shards(batched, server.Env, 2, args...)...) {
		if !strings.HasPrefix(said, "<nil>") {
			t.Fatal(said)
		}
	}
	run(t, batched, server.Env, args...)
	for _, s := range studies {
		table := filepath.Join(workspace.Derived(s.Name, "observations"), "calls.csv")
		records := journaled(t, batched, s.Name)
		if read(t, filepath.Join(live, table)) != read(t, filepath.Join(batched, table)) || len(records) != len(journaled(t, live, s.Name)) {
			t.Errorf("the calls of %s differ", s.Name)
		}
		if !slices.ContainsFunc(records, func(r *journal.Record) bool { return r.Reply.Tier == llm.BatchTier }) {
			t.Errorf("no call of %s went in a batch", s.Name)
		}
	}
	// A batched call has no latency, and must not count as a fast one.
	timings := filepath.Join(workspace.Derived("equilibrium", "observations"), "timings.csv")
	if all, left := read(t, filepath.Join(live, timings)), read(t, filepath.Join(batched, timings)); len(left) > len(all)/2 {
		t.Errorf("batched runs were timed:\n%s", left)
	}
	run(t, batched, server.Env, append([]string{"render", "equilibrium"}, args[1:4]...)...)
}

func TestPlanShowsBatchesAndTheCache(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "anthropic", 20)
	b.Plain, b.Caches = true, true
	planned := fromJSON(t, b.run(t, "plan", "--json")).(map[string]any)
	total := planned["total"].(map[string]any)
	high := func(cost string) float64 { return total[cost].(map[string]any)["high"].(float64) }
	// The judge has a wave after the 20 trials.
	if waves := planned["waves"].(map[string]any)["pain"]; waves != 21.0 || high("batched_cost_usd") != high("cost_usd")/2 {
		t.Errorf("%v waves, and %v", waves, total)
	}
	if said := b.run(t, "plan"); !strings.Contains(said, "cost with --batch") || !strings.Contains(said, "pain 21 waves") {
		t.Error(said)
	}

	b.run(t, "run")
	saved := b.Bill(2, 8, 2, 2) - b.Bill(2, 8, 0.2, 2.5)
	rows, err := csv.NewReader(strings.NewReader(read(t, filepath.Join(b.dir, "tables/pain/usage.csv")))).ReadAll()
	check(t, err)
	inTable, err := strconv.ParseFloat(rows[len(rows)-1][slices.Index(rows[0], "saved_by_cache_usd")], 64)
	if err != nil || saved < 0.3*b.Bill(2, 8, 2, 2) || fmt.Sprintf("%.6g", inTable) != fmt.Sprintf("%.6g", saved) {
		t.Errorf("the cache saved $%v of $%v, and usage has %v", saved, b.Bill(2, 8, 2, 2), rows)
	}
	if said := b.run(t, "plan"); !strings.Contains(said, fmt.Sprintf("and saved $%.2f", saved)) {
		t.Error(said)
	}
}

func TestFlexAndTheCacheChangeThePriceAndNoKey(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"openai", "gemini"} {
		b := newBatchRun(t, provider, 20)
		b.Plain, b.Caches = true, true
		few := "--set=pain.repetitions=1"
		b.run(t, "generate", few, "--set=service_tier=flex")
		if calls := b.checkBooks(t); len(calls) != 1 || calls[llm.FlexTier] == 0 {
			t.Errorf("%s: the calls by tier are %v", provider, calls)
		}
		run(t, b.dir, nil, b.args("generate", few, "--offline", "--reparse", "--set=models=[{provider: "+provider+", model: gpt-7, omit: [cache]}]")...)
		if provider == "openai" {
			t.Run("by its own spec", func(t *testing.T) { checkAgainstSpec(t, b.Server) })
		}
	}
}
