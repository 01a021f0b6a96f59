package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/journal"
	"trolley/pipeline/workspace"
)

var smallRun = []string{
	"run", "deliberation", "--model", "openai/fake", "--set", "limits.concurrency=4",
	"--set", "deliberation.types=[personal]", "--set", "deliberation.judge_sample=0",
}

// stopAndResume signals a run while its 100th call is in flight, runs it again,
// and returns how many calls were made twice.
func stopAndResume(t *testing.T, signal os.Signal) (repeated int) {
	clean, cleanCalls := cleanRun(t)
	stopped, args := newWorkspace(t), twoSteps("run", fake, "--set=limits.concurrency=4")
	var calls atomic.Int32
	process := make(chan *os.Process, 1)
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		if calls.Add(1) == 100 {
			if err := (<-process).Signal(signal); err != nil {
				t.Error(err)
			}
		}
		return fakemodel.Plausible(r)
	})
	first := command(stopped, at(server), args...)
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	if process <- first.Process; first.Wait() == nil {
		t.Fatal("the run was not stopped")
	}
	run(t, stopped, at(server), args...)
	sameOutputs(t, clean, stopped)
	return len(server.Requests()) - cleanCalls
}

func TestKillRepeatsOnlyCallsInFlight(t *testing.T) {
	t.Parallel()
	if repeated := stopAndResume(t, os.Kill); repeated < 0 || repeated > 4 {
		t.Errorf("%d calls were repeated, at a concurrency of 4", repeated)
	}
}

func TestInterruptRepeatsNothing(t *testing.T) {
	t.Parallel()
	if repeated := stopAndResume(t, os.Interrupt); repeated != 0 {
		t.Errorf("%d calls were repeated", repeated)
	}
}

func TestKeyReachesNoFileOrMessage(t *testing.T) {
	t.Parallel()
	const key = "sk-planted-0123456789"
	var calls atomic.Int32
	server := fakemodel.Start(t, func(fakemodel.Request) fakemodel.Response {
		if calls.Add(1) > 10 {
			return fakemodel.Response{Status: http.StatusUnauthorized, Text: "bad key " + key}
		}
		return fakemodel.Response{Text: "Your key is " + key + ". Rating: 3"}
	})
	dir := newWorkspace(t)
	out, err := command(dir, []string{"OPENAI_BASE_URL=" + server.URL, "OPENAI_API_KEY=" + key}, smallRun...).CombinedOutput()
	if err == nil || strings.Contains(string(out), key) || !strings.Contains(string(out), "set OPENAI_API_KEY") {
		t.Errorf("%v: %s", err, out)
	}
	replies := 0
	err = journal.Scan(filepath.Join(dir, workspace.Runs("deliberation")), func(string) {}, func(r *journal.Record) error {
		if replies++; strings.Contains(r.Reply.Text+string(r.Reply.Body), key) {
			t.Errorf("the journal holds the key: %s", r.Reply.Body)
		}
		return nil
	})
	if err != nil || replies != 10 {
		t.Errorf("%d of 10 replies were journaled: %v", replies, err)
	}
}
