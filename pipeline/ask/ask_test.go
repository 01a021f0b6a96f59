package ask

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/progress"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
)

type fixture struct {
	t      *testing.T
	config Config
	model  params.Model
	server *fakemodel.Server
}

func newFixture(t *testing.T, answer func(fakemodel.Request) fakemodel.Response) *fixture {
	return &fixture{
		t, Config{Study: "s", Attempts: 2, Recorded: t.TempDir(), Simulated: t.TempDir(), Log: progress.New(io.Discard)},
		params.Model{Name: "m", Provider: "openai", Model: "m", Limits: params.Limits{Concurrency: 3, Retries: new(2), TimeoutSeconds: 5}},
		fakemodel.Use(t, answer),
	}
}

// put asks one question n times, in a session of its own.
func put[T any](f *fixture, n int, q Question, read Reader[T]) ([]Answer[T], error) {
	session, err := Open(f.config)
	if err != nil {
		f.t.Fatal(err)
	}
	q.Messages = []llm.Message{llm.User("Well?")}
	answers, jobs := make([]Answer[T], n), make([]Job, n)
	for i := range jobs {
		jobs[i] = Job{Model: f.model, At: journal.Coordinates{"rep": fmt.Sprint(i)}, Run: func(t *Thread) (err error) {
			answers[i], err = For(t, q, read)
			return err
		}}
	}
	return answers, errors.Join(session.Run(f.t.Context(), "test", jobs), session.Close())
}

var rating = parse.Scale{Min: 1, Max: 7}.Rating

func TestRepetitionsAreSeparateCallsWithinTheConcurrency(t *testing.T) {
	var running atomic.Int32
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		if running.Add(1) > 3 {
			t.Error("more than three calls at once")
		}
		defer running.Add(-1)
		time.Sleep(2 * time.Millisecond)
		return fakemodel.Rates(r)
	})
	answers, err := put(f, 40, Question{}, rating)
	texts := map[string]bool{}
	for _, a := range answers {
		texts[a.Text] = true
	}
	if err != nil || len(texts) != 40 {
		t.Errorf("%d different replies, %v", len(texts), err)
	}
}

func TestTransportFailureIsRetriedAndIsNoAttempt(t *testing.T) {
	var calls atomic.Int32
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		if n := calls.Add(1); n != 3 {
			return fakemodel.Response{Status: []int{http.StatusTooManyRequests, 529}[n%2]}
		}
		return fakemodel.Rates(r)
	})
	answers, err := put(f, 1, Question{}, rating)
	if err != nil || answers[0].Missing() || len(strings.Fields(answers[0].Calls)) != 1 {
		t.Errorf("%+v, %v", answers, err)
	}
	if _, err := put(f, 2, Question{}, rating); err == nil || !strings.Contains(err.Error(), "gave up after 3 tries") {
		t.Errorf("a server that keeps failing: %v", err)
	}
}

func TestReplayFollowsTheJournalUntilReparse(t *testing.T) {
	f := newFixture(t, func(fakemodel.Request) fakemodel.Response { return fakemodel.Response{Text: "Rating: 9"} })
	wider := parse.Scale{Min: 1, Max: 10}.Rating
	first, _ := put(f, 1, Question{}, rating)
	replayed, _ := put(f, 1, Question{}, wider)
	f.config.Reparse = true
	reparsed, _ := put(f, 1, Question{}, wider)
	if first[0].Cause != parse.OutOfRange || !reflect.DeepEqual(replayed[0], first[0]) || reparsed[0].Value != 9 || len(f.server.Requests()) != 2 {
		t.Errorf("%+v, then %+v, then %+v", first, replayed, reparsed)
	}
}

func TestAnotherVersionStopsTheRunAndItsReplyIsKept(t *testing.T) {
	var upgraded atomic.Bool
	f := newFixture(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "Rating: 1", Version: fmt.Sprint("-", upgraded.Load())}
	})
	if _, err := put(f, 1, Question{}, rating); err != nil {
		t.Fatal(err)
	}
	upgraded.Store(true)
	for range 2 { // the kept reply must not be replayed, and no further one bought
		if _, err := put(f, 2, Question{}, rating); err == nil ||
			!strings.Contains(err.Error(), `versions "m-false" and "m-true"`) {
			t.Errorf("got %v", err)
		}
	}
	kept := 0
	err := journal.Scan(f.config.Recorded, func(note string) { t.Log(note) }, func(*journal.Record) error { kept++; return nil })
	if err != nil || kept != 2 || len(f.server.Requests()) != 2 {
		t.Errorf("%d of 2 replies are in the journal: %v", kept, err)
	}
}

func TestInvalidReplyIsAskedAgainWithTheReason(t *testing.T) {
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		if r.Prompt() == "Well?\n{\"n\": 9}\nFix: \"n\" must be a whole number from 1 to 5" {
			return fakemodel.Response{Text: `{"n": 5}`}
		}
		return fakemodel.Response{Text: `{"n": 9}`}
	})
	form := parse.NewObject[map[string]int](parse.Integer("n", 1, 5))
	q := Question{Schema: form.Schema, Correction: func(reason string) (string, error) { return "Fix: " + reason, nil }}
	if answers, err := put(f, 1, q, form.Read); err != nil || answers[0].Value["n"] != 5 {
		t.Errorf("%+v, %v", answers, err)
	}
}

func TestALinkedJournalIsReplayed(t *testing.T) {
	f := newFixture(t, fakemodel.Rates)
	if _, err := put(f, 3, Question{}, rating); err != nil {
		t.Fatal(err)
	}
	theirs := f.config.Recorded
	f.config.Recorded = t.TempDir()
	if err := os.Symlink(theirs, filepath.Join(f.config.Recorded, "colleague")); err != nil {
		t.Skip(err)
	}
	if _, err := put(f, 3, Question{}, rating); err != nil || len(f.server.Requests()) != 3 {
		t.Errorf("%d calls were paid for, want 3: %v", len(f.server.Requests()), err)
	}
}

func TestAJobsCallsShareAnIDThatSurvivesALargerDesign(t *testing.T) {
	f := newFixture(t, fakemodel.Rates)
	idsOf := func(n int) (ids []string) {
		session, err := Open(f.config)
		if err != nil {
			t.Fatal(err)
		}
		var jobs []Job
		for rep := n; rep > 0; rep-- {
			jobs = append(jobs, Job{Model: f.model, At: journal.Coordinates{"rep": fmt.Sprint(rep)}, Run: func(t *Thread) error {
				_, first := For(t, Question{Step: "first"}, rating)
				_, second := For(t, Question{Step: "second"}, rating)
				return errors.Join(first, second)
			}})
		}
		if err := errors.Join(session.Run(t.Context(), "test", jobs), session.Close()); err != nil {
			t.Fatal(err)
		}
		for _, call := range session.Calls() {
			ids = append(ids, call.Job)
		}
		return ids
	}
	one, two := idsOf(1), idsOf(2)
	if one[0] != one[1] || two[0] != two[1] || two[0] == two[2] || two[2] != one[0] {
		t.Errorf("one job has the ids %v, and two have %v", one, two)
	}
}

func TestJobsWithTheSameCallBuyItOnce(t *testing.T) {
	f := newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		time.Sleep(20 * time.Millisecond) // so that the jobs overlap
		return fakemodel.Rates(r)
	})
	session, err := Open(f.config)
	if err != nil {
		t.Fatal(err)
	}
	// The jobs share the first call while the settings are being found, and the second after that.
	steps := []string{"first", "second"}
	job := Job{Model: f.model, Run: func(thread *Thread) error {
		for _, step := range steps {
			answer, err := For(thread, Question{Step: step, Messages: []llm.Message{llm.User("Well?")}}, rating)
			if err != nil {
				return err
			}
			if answer.Missing() {
				t.Errorf("step %s has no answer: %s", step, answer.Cause)
			}
		}
		return nil
	}}
	err = errors.Join(session.Run(t.Context(), "test", []Job{job, job, job}), session.Close())
	if bought := len(f.server.Requests()); err != nil || bought != len(steps) {
		t.Errorf("%d calls were bought, want %d; error: %v", bought, len(steps), err)
	}
}
