package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/generate/batches"
	"trolley/pipeline/llm"
)

// These tests hold batches to what the providers' documents and users report.

// oneAtATime settles which calls go live, and so the size of each wave.
const oneAtATime = "--set=limits.concurrency=1"

// entry returns the option that gives the run's model some more fields.
func (b batchRun) entry(fields string) string {
	return "--set=models=[{provider: " + b.provider + ", prices: {input: 2, output: 8, cached_input: 0.2, cache_write: 2.5}, " + fields + "}]"
}

// used counts the journal's records by cause, and the void ones as "void".
func (b batchRun) used(t *testing.T) map[string]int {
	causes := map[string]int{}
	for _, r := range journaled(t, b.dir, "pain") {
		if r.Void != "" {
			causes["void"]++
		} else {
			causes[r.Read.Cause]++
		}
	}
	return causes
}

func (b batchRun) interruptWhilePending(t *testing.T, fate fakehost.Fate) {
	b.firstFate = fate
	b.leavePending(t, func(run *exec.Cmd) { check(t, run.Process.Signal(os.Interrupt)) })
}

func TestAFinishedBatchThatLacksLinesEnds(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"openai", "anthropic", "gemini"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, provider, 2)
			b.Batches.Withholds = func(number, line int) bool { return number == 1 && line <= 2 }
			if provider == "gemini" { // lines that have failed must not hide those that are lacking
				b.Batches.Fails = func(number, line int) int { return map[bool]int{true: 500}[number == 1 && line > 9] }
			}
			said := b.run(t, "generate", "--batch")
			if used := b.used(t); used[""] != 25 || !strings.Contains(said, "counts 2 more that it did not send") || b.spent(t) < b.Bill(2, 8, 0.2, 2.5) {
				t.Errorf("the journal has %v, for $%v:\n%s", used, b.spent(t), said)
			}
		})
	}
}

func TestEveryWaitForABatchEndsAndCancelLetsTheRunGoOn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		status  int // of every answer about the batch
		old     bool
		failure string
	}{
		"it never ends":        {old: true, failure: "longer than any should take"},
		"the provider is down": {status: http.StatusServiceUnavailable, failure: "run `trolley cancel pain`"},
		"the provider lost it": {status: http.StatusNotFound, failure: "run `trolley cancel pain`"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, "anthropic", 2)
			var status atomic.Int32
			b.Batches.After = func(*http.Request) int { return int(status.Load()) }
			b.interruptWhilePending(t, map[bool]fakehost.Fate{true: fakehost.Hangs, false: fakehost.Lingers}[c.old])
			status.Store(int32(c.status))
			if c.old {
				intents, _ := filepath.Glob(filepath.Join(b.dir, batches.Folder("pain"), "*.json"))
				write(t, intents[0], regexp.MustCompile(`"created": "\d+`).ReplaceAllString(read(t, intents[0]), `"created": "2020`))
			}
			quick := "--set=batches.poll_seconds=0.002"
			mustFail(t, b.command("generate", quick), c.failure)
			if said := b.run(t, "cancel", quick); !strings.Contains(said, "it is set aside") {
				t.Error(said)
			}
			b.run(t, "generate", quick)
			if used := b.used(t); used[""] != 25 || b.spent(t) < b.Bill(2, 8, 0.2, 2.5) {
				t.Errorf("the journal has %v, for $%v", used, b.spent(t))
			}
		})
	}
}

func TestABatchThatWasSetAsideIsStillCollected(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "openai", 2)
	var status atomic.Int32
	b.Batches.After = func(r *http.Request) int {
		return map[bool]int{true: int(status.Load())}[strings.HasSuffix(r.URL.Path, "/content")]
	}
	b.interruptWhilePending(t, fakehost.Lingers)
	status.Store(http.StatusInternalServerError)
	b.run(t, "cancel")
	if said := b.run(t, "status"); !strings.Contains(said, "set aside") {
		t.Error(said)
	}
	status.Store(0)
	b.run(t, "generate")
	if calls := b.checkBooks(t); calls[llm.BatchTier] != b.BatchSizes()[0]/2 {
		t.Errorf("the calls by tier are %v", calls)
	}
}

func TestAQuotaThatPassesCostsOneSmallWave(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"openai", "azure", "gemini"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, provider, 4)
			b.Batches.Fate = func(number, _ int) fakehost.Fate {
				return map[bool]fakehost.Fate{true: fakehost.OverQuota}[number <= 3]
			}
			said := b.run(t, "generate", "--batch", oneAtATime)
			if sizes := b.BatchSizes(); len(sizes) > 8 || !slices.Equal(sizes[:5], []int{12, 6, 3, 1, 11}) {
				t.Errorf("the batches were %v:\n%s", sizes, said)
			}
			if b.checkBooks(t); b.Uploads() > 0 {
				t.Errorf("%d files of prompts stay with the provider", b.Uploads())
			}
			for _, x := range b.Traffic() {
				if x.Method == http.MethodPost && strings.HasSuffix(x.Path, "/files") && !strings.Contains(string(x.Request), "expires_after[seconds]") {
					t.Error("a file of prompts never expires")
				}
			}
		})
	}
}

func TestAWaveOfUselessRepliesStopsAndIsAskedAgainAlone(t *testing.T) {
	t.Parallel()
	for option, want := range map[string]string{
		"--batch":                      "map[:25 void:10]",
		"--set=batch=false":            "map[:25 void:10]",
		"--set=stop_if_unusable=false": "map[:25 empty:10]",
	} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			b := newBatchRun(t, "openai", 2)
			b.Batches.Spoils = func(number, line int) bool { return number == 1 && line > 1 }
			mustFail(t, b.command("generate", "--batch", oneAtATime), "10 of a batch's 11 replies")
			if sizes := b.BatchSizes(); len(sizes) > 1 {
				t.Errorf("the batches were %v", sizes)
			}
			b.run(t, "generate", option)
			if got := fmt.Sprint(b.used(t)); got != want || len(b.Exchanges())-b.rejected() != 35 {
				t.Errorf("the journal has %s, want %s", got, want)
			}
			b.run(t, "generate", "--offline", "--reparse")
		})
	}
}

func (b batchRun) rejected() (n int) {
	for _, x := range b.Exchanges() {
		if x.Rejected {
			n++
		}
	}
	return n
}

func TestGeminisBatchesObeyTheSchema(t *testing.T) {
	t.Parallel()
	server, dir := fakehost.Start(t, "gemini"), smallWorkspace(t)
	run(t, dir, server.Env, "generate", "deliberation", "--model=gemini/gemini-9", "--batch", "--set=deliberation.items_per_type=2",
		"--set=sampling.max_tokens=25000", "--set=batches={poll_seconds: 0.002, stragglers: 0}")
	structured := 0
	for _, r := range journaled(t, dir, "deliberation") {
		if r.Read.Cause != "" {
			t.Fatalf("a reply is %s", r.Read.Cause)
		} else if r.Reply.Tier == llm.BatchTier && r.Request.Schema != nil {
			structured++
		}
	}
	if structured == 0 {
		t.Error("no call with a schema went in a batch")
	}
}

func TestAzuresBatchesGoToTheResource(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "azure", 2)
	b.run(t, "generate", "--batch", b.entry(`model: gpt-7, base_url: "`+b.URL+`/openai/deployments/gpt-7?api-version=2024-10-21"`))
	if calls := b.checkBooks(t); calls[llm.BatchTier] == 0 {
		t.Errorf("the calls by tier are %v", calls)
	}
}

func TestAMovedAliasShowsBeforeTheNextWaveIsBought(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "openai", 4)
	var moved atomic.Bool
	b.Serves = func() string { return fmt.Sprint("gpt-7-moved-", moved.Load()) }
	b.Batches.After = func(r *http.Request) int {
		moved.CompareAndSwap(false, strings.HasSuffix(r.URL.Path, "/content"))
		return 0
	}
	mustFail(t, b.command("generate", "--batch"), "which are not mixed unasked")
	if b.checkBooks(t); len(b.BatchSizes()) != 1 {
		t.Errorf("the batches were %v", b.BatchSizes())
	}
}
