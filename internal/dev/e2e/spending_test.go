package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/generate/limit"
	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

// priced costs a dollar for 10,000 tokens in, or 2,500 out. Its max_tokens is its own, and so is not raised.
const priced = "--set=models=[{provider: openai, model: fake, sampling: {max_tokens: 2048}, prices: {input: 100, output: 400}}]"

// A till is a server that bills every call that reaches it.
type till struct {
	*fakemodel.Server
	mu                   sync.Mutex
	calls, input, output float64
	onCall               func()
}

func newTill(t *testing.T) *till {
	s := &till{onCall: func() {}}
	s.Server = fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		response := fakemodel.Plausible(r)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls, s.input, s.output = s.calls+1, s.input+float64(len(r.Prompt())), s.output+float64(len(response.Text)+response.Reasoning)
		s.onCall()
		return response
	})
	return s
}

func (s *till) dollars() float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (100*s.input + 400*s.output) / 1e6
}

func spentIn(t *testing.T, dir string) float64 {
	t.Helper()
	spent, err := limit.NewLedger(workspace.Dir(dir), nil).Spent()
	check(t, err)
	return spent
}

type bounds struct{ Low, High float64 }

func (b bounds) holds(x float64) bool { return b.Low <= x && x <= b.High }

type plan struct {
	Total struct {
		Calls  bounds
		Input  bounds `json:"input_tokens"`
		Output bounds `json:"output_tokens"`
		Cost   bounds `json:"cost_usd"`
	}
	Steps int
	Spent float64 `json:"spent_usd"`
}

func planOf(t *testing.T, dir string, args ...string) (p plan) {
	t.Helper()
	out, err := command(dir, nil, slices.Concat([]string{"plan", "--json"}, args)...).Output()
	if err != nil || json.Unmarshal(out, &p) != nil {
		t.Fatalf("plan %v: %v: %s", args, err, out)
	}
	return p
}

func TestPlanAfterASampleHoldsWhatTheRestCosts(t *testing.T) {
	t.Parallel()
	for _, s := range studies {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			dir, server := newWorkspace(t), newTill(t)
			args := []string{s.Name, priced, "--set=forum.chapters=1", "--set=forum.seeds=1"}
			before := planOf(t, dir, args...).Total
			if _, err := os.Stat(filepath.Join(dir, "data/derived")); err == nil || server.dollars() > 0 {
				t.Error("the plan wrote or spent something")
			}
			run(t, dir, at(server.Server), append([]string{"generate", "--yes", "--shard=1/20"}, args...)...)
			calls, input, output, dollars := server.calls, server.input, server.output, server.dollars()
			after := planOf(t, dir, args...).Total
			run(t, dir, at(server.Server), append([]string{"generate", "--yes"}, args...)...)
			calls, input, output, dollars = server.calls-calls, server.input-input, server.output-output, server.dollars()-dollars
			t.Logf("%.0f calls, %.0f tokens in and %.0f out, $%.2f; planned %.0f", calls, input, output, dollars, after)
			if !after.Calls.holds(calls) || !after.Input.holds(input) || !after.Output.holds(output) || !after.Cost.holds(dollars) {
				t.Error("the range does not hold that")
			}
			if after.Output.High/after.Output.Low > before.Output.High/before.Output.Low/2 {
				t.Errorf("the sample hardly narrowed the range from %.0f", before)
			}
			if last := planOf(t, dir, args...); last.Total.Calls.High != 0 || last.Steps != 0 ||
				!(bounds{-1e-6, 1e-6}).holds(last.Spent-server.dollars()) {
				t.Errorf("after a run that cost %v: %+v", server.dollars(), last)
			}
		})
	}
}

func TestPaidRunNeedsACapOrConsent(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), newTill(t)
	mustFail(t, command(dir, at(server.Server), twoSteps("run", priced)...), "calls to make", "--yes")
	mustFail(t, command(dir, at(server.Server), twoSteps("cluster", priced)...), "calls to make", "--yes")
	mustFail(t, command(dir, at(server.Server), twoSteps("run", priced, "--cap=0", "--yes")...), "stopped at the spending cap")
	mustFail(t, command(dir, at(server.Server), twoSteps("run", priced, "--cap=ten")...), "spending_cap must be a number")
	if server.dollars() > 0 {
		t.Fatal("money was spent")
	}
	run(t, dir, at(server.Server), twoSteps("generate", priced, "--yes")...)
	if err := os.RemoveAll(filepath.Join(dir, "data/derived")); err != nil {
		t.Fatal(err)
	}
	run(t, dir, nil, twoSteps("generate", priced)...) // a replay is free
}

// together runs commands at once, and returns what each printed, after its error.
func together(commands ...*exec.Cmd) []string {
	said := make([]string, len(commands))
	var running sync.WaitGroup
	for i, c := range commands {
		running.Go(func() {
			out, err := c.CombinedOutput()
			said[i] = fmt.Sprintf("%v: %s", err, out)
		})
	}
	running.Wait()
	return said
}

func shards(dir string, env []string, n int, args ...string) (commands []*exec.Cmd) {
	for i := range n {
		commands = append(commands, command(dir, env, append(slices.Clip(args), fmt.Sprintf("--shard=%d/%d", i, n))...))
	}
	return commands
}

func TestCapIsNeverPassed(t *testing.T) {
	t.Parallel()
	dir, server := newWorkspace(t), newTill(t)
	env := at(server.Server)
	within := func(low, cap float64) {
		t.Helper()
		if ledger := planOf(t, dir, twoSteps("", priced)[1:]...).Spent; server.dollars() < low ||
			server.dollars() > ledger+1e-6 || ledger > cap {
			t.Fatalf("$%.2f was billed and $%.2f counted, under a cap of $%v", server.dollars(), ledger, cap)
		}
	}
	// A call is booked at up to about $1.60, and costs about $0.35.
	for range 2 {
		mustFail(t, command(dir, env, twoSteps("run", priced, "--cap=10")...), "stopped at the spending cap", "raise spending_cap")
		within(8, 10)
		if err := os.RemoveAll(filepath.Join(dir, "data/derived")); err != nil { // as `make clean` does
			t.Fatal(err)
		}
	}
	for _, said := range together(shards(dir, env, 4, twoSteps("generate", priced, "--cap=30")...)...) {
		if !strings.Contains(said, "stopped at the spending cap") && !strings.Contains(said, "has done its part") {
			t.Error(said)
		}
	}
	within(28, 30)

	killed := command(dir, env, twoSteps("run", priced, "--cap=50")...)
	server.mu.Lock()
	last := server.calls + 10
	server.onCall = func() {
		if server.calls == last {
			_ = killed.Process.Kill()
		}
	}
	err := killed.Start()
	server.mu.Unlock()
	if err != nil || killed.Wait() == nil {
		t.Fatal("the run was not killed", err)
	}
	mustFail(t, command(dir, env, twoSteps("run", priced, "--cap=50")...), "stopped at the spending cap")
	within(35, 50)
	run(t, dir, env, twoSteps("run", priced, "--cap=1000")...)
}

func TestShardsOfEveryStudyMakeEachCallOnce(t *testing.T) {
	t.Parallel()
	whole, sharded := smallWorkspace(t), smallWorkspace(t)
	const one = "--model=sim/one"
	run(t, whole, nil, "generate", one)
	for range planOf(t, sharded, one).Steps {
		for _, said := range together(shards(sharded, nil, 2, "generate", one)...) {
			if !strings.HasPrefix(said, "<nil>") {
				t.Fatal(said)
			}
		}
	}
	if p := planOf(t, sharded, one); p.Steps != 0 {
		t.Errorf("still to do: %+v", p)
	}
	run(t, sharded, nil, "generate", one)
	for _, s := range studies {
		count := func(dir string) (n int) {
			err := journal.Scan(filepath.Join(dir, workspace.Derived(s.Name, "journal")), func(string) {}, func(*journal.Record) error {
				n++
				return nil
			})
			if err != nil {
				t.Fatal(err)
			}
			return n
		}
		calls := workspace.Derived(s.Name, "observations", "calls.parquet")
		a, _ := workspace.Dir(whole).Hash(calls)
		if b, _ := workspace.Dir(sharded).Hash(calls); a == "" || a != b || count(whole) != count(sharded) {
			t.Errorf("%s: %d calls in one process and %d in shards; their tables are %s and %s", s.Name, count(whole), count(sharded), a, b)
		}
	}
}

func TestShardsShareTheRateLimit(t *testing.T) {
	t.Parallel()
	dir, server, began := newWorkspace(t), newTill(t), time.Now()
	const gap = 100 * time.Millisecond
	together(shards(dir, at(server.Server), 3,
		twoSteps("generate", fake, "--set=deliberation.items_per_type=2", "--set=limits.requests_per_minute=600")...)...)
	if took := time.Since(began); server.calls < 50 || took < time.Duration(server.calls-1)*gap {
		t.Errorf("%v calls in %v", server.calls, took)
	}
}

func TestJournalsOfTwoMachinesMerge(t *testing.T) {
	t.Parallel()
	clean, calls := cleanRun(t)
	here, there, server := newWorkspace(t), newWorkspace(t), fakemodel.Start(t, fakemodel.Plausible)
	run(t, here, at(server), twoSteps("generate", fake, "--shard=1/2")...)
	run(t, there, at(server), twoSteps("generate", fake, "--shard=2/2")...)
	mustFail(t, command(here, nil, twoSteps("analyze", fake)...), "no observations yet")
	calls++ // each machine finds out for itself that the model reasons
	runs := workspace.Runs("deliberation")
	if err := os.CopyFS(filepath.Join(here, runs), os.DirFS(filepath.Join(there, runs))); err != nil {
		t.Fatal(err)
	}
	run(t, here, at(server), twoSteps("run", fake)...)
	if sameOutputs(t, clean, here); len(server.Requests()) != calls {
		t.Errorf("%d calls, want %d", len(server.Requests()), calls)
	}
}
