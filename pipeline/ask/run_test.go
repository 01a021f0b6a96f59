package ask

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

func TestSlowOrFailingModelsDoNotHoldUpTheOthers(t *testing.T) {
	const each = 30
	var good, bad atomic.Int32
	goodDone := make(chan struct{})
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		switch r.Model {
		case "bad-key":
			bad.Add(1)
			return fakemodel.Response{Status: http.StatusUnauthorized}
		case "no-credit":
			bad.Add(1)
			return fakemodel.Response{Status: http.StatusTooManyRequests, Text: `{"error":{"type":"insufficient_quota"}}`}
		case "slow":
			<-goodDone
		case "good":
			if good.Add(1) == each {
				close(goodDone)
			}
		}
		return fakemodel.Rates(r)
	})
	session, err := Open(f.config)
	if err != nil {
		t.Fatal(err)
	}
	var jobs []Job
	var answers atomic.Int32
	for _, name := range []string{"slow", "bad-key", "no-credit", "good"} {
		model := f.model
		model.Name, model.Model = name, name
		for i := range each {
			jobs = append(jobs, Job{Model: model, At: journal.Coordinates{"rep": fmt.Sprint(i)}, Run: func(t *Thread) error {
				_, err := For(t, Question{Messages: []llm.Message{llm.User("Well?")}}, rating)
				if err == nil {
					answers.Add(1)
				}
				return err
			}})
		}
	}
	said := fmt.Sprint(errors.Join(session.Run(t.Context(), "test", jobs), session.Close()))
	if answers.Load() != 2*each || bad.Load() > 2*3 ||
		strings.Count(said, "set OPENAI_API_KEY") != 1 || strings.Count(said, "add credit") != 1 {
		t.Errorf("%d answers, and %d calls in vain: %s", answers.Load(), bad.Load(), said)
	}
}

func TestRetryAfterHoldsBackAllOfAModelsCalls(t *testing.T) {
	var mu sync.Mutex
	var asked time.Time
	early := 0
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		mu.Lock()
		first := asked.IsZero()
		if first {
			asked = time.Now()
		} else if time.Since(asked) < time.Second {
			early++
		}
		mu.Unlock()
		if first {
			return fakemodel.Response{Instead: func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "1")
				w.WriteHeader(http.StatusTooManyRequests)
			}}
		}
		time.Sleep(50 * time.Millisecond)
		return fakemodel.Rates(r)
	})
	// Without the pause, all 20 would come within the second.
	if _, err := put(f, 20, Question{}, rating); err != nil || early > 8 {
		t.Errorf("%d calls came early: %v", early, err)
	}
}

func TestPaidCallsNeedALedgerAndStopIfTheServerOverruns(t *testing.T) {
	f := newFixture(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "Rating: 1", Reasoning: 5000}
	})
	f.model.Prices, f.model.Sampling.MaxTokens, f.model.Limits.Concurrency = &params.Prices{Input: 1, Output: 1}, 100, 1
	f.config.Cap = new(1.0)
	if _, err := put(f, 5, Question{}, rating); err == nil || len(f.server.Requests()) != 0 {
		t.Errorf("without a workspace: %v", err)
	}
	f.config.Workspace = workspace.Dir(t.TempDir())
	if _, err := put(f, 5, Question{}, rating); err == nil ||
		!strings.Contains(err.Error(), "cannot be held") || len(f.server.Requests()) != 1 {
		t.Errorf("%d calls to a server that ignores max_tokens: %v", len(f.server.Requests()), err)
	}
}

func TestMergedJournalsOfTwoVersionsAreRefused(t *testing.T) {
	var machine atomic.Int32
	f := newFixture(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "Rating: 1", Version: fmt.Sprint("-", machine.Load())}
	})
	merged := t.TempDir()
	for shard := 1; shard <= 2; shard++ {
		machine.Add(1)
		f.config.Recorded, f.config.Shard = t.TempDir(), Shard{shard, 2}
		_, err := put(f, 4, Question{}, rating)
		if _, waits := errors.AsType[*Waiting](err); !waits || os.CopyFS(merged, os.DirFS(f.config.Recorded)) != nil {
			t.Fatal(err)
		}
	}
	f.config.Recorded, f.config.Shard = merged, Shard{}
	if _, err := put(f, 4, Question{}, rating); err == nil || !strings.Contains(err.Error(), `versions "m-1" and "m-2"`) {
		t.Error(err)
	}
	f.model.Versions = []string{"m-2"}
	for range 2 { // the first machine's two calls are asked again, once
		if _, err := put(f, 4, Question{}, rating); err != nil || len(f.server.Requests()) != 6 {
			t.Errorf("%d calls with one version pinned: %v", len(f.server.Requests()), err)
		}
	}
}

func TestSessionsApartShareTheCapButNoJournal(t *testing.T) {
	f := newFixture(t, fakemodel.Rates)
	// A call is booked at $100, and costs about $28.
	f.model.Prices, f.model.Sampling.MaxTokens = &params.Prices{Output: 1e6}, 100
	f.config.Workspace, f.config.Cap, f.config.Recorded = workspace.Dir(t.TempDir()), new(140.0), ""
	parent, err := Open(f.config)
	if err != nil {
		t.Fatal(err)
	}
	defer parent.Close()
	job := Job{Model: f.model, Run: func(t *Thread) error {
		_, err := For(t, Question{Messages: []llm.Message{llm.User("Well?")}}, rating)
		return err
	}}
	for i := range 3 {
		session, err := parent.Apart(t.TempDir(), t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		err = errors.Join(session.Run(t.Context(), "test", []Job{job}), session.Close())
		if stopped := strings.Contains(fmt.Sprint(err), "spending cap"); stopped != (i == 2) || len(f.server.Requests()) != min(i+1, 2) {
			t.Errorf("session %d, after %d calls: %v", i, len(f.server.Requests()), err)
		}
	}
}

func TestMayCallAsksBeforeAnyCall(t *testing.T) {
	f := newFixture(t, fakemodel.Rates)
	refused := errors.New("no")
	f.config.Workspace, f.config.Consent = workspace.Dir(t.TempDir()), func() error { return refused }
	session, err := Open(f.config)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	priced := f.model
	priced.Prices = &params.Prices{Input: 1}
	if free, paid := session.MayCall(f.model), session.MayCall(priced); free != nil || !errors.Is(paid, refused) {
		t.Errorf("a free model: %v; a paid one: %v", free, paid)
	}
	session.Cap = new(1.0)
	if with, without := session.MayCall(priced), session.budget().MayPay(f.model); with != nil ||
		!strings.Contains(fmt.Sprint(without), "without its prices") {
		t.Errorf("under a cap, with prices: %v; without: %v", with, without)
	}
}
