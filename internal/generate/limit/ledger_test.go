package limit

import (
	"errors"
	"math"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"trolley/pipeline/workspace"
)

const released = "data/raw/spending.json"

func newDir(t *testing.T) workspace.Dir { return workspace.Dir(t.TempDir()) }

// copyOver is `cp -R`: it replaces newer files too, and removes none.
func copyOver(t *testing.T, from, to workspace.Dir) {
	t.Helper()
	files, err := from.List("data")
	must(t, err)
	for _, file := range files {
		must(t, workspace.Copy(from.Path(file), to.Path(file)))
	}
}

func pay(t *testing.T, l *Ledger, dollars float64) {
	t.Helper()
	settle, err := l.Reserve(t.Context(), 2*dollars, t.Logf)
	if err != nil {
		t.Fatal(err)
	}
	must(t, settle(dollars))
}

// runFor is one whole process.
func runFor(t *testing.T, dir workspace.Dir, dollars float64) {
	t.Helper()
	l := NewLedger(dir, nil)
	pay(t, l, dollars)
	must(t, l.Close())
}

func hasSpent(t *testing.T, dir workspace.Dir, want float64) {
	t.Helper()
	if got, err := NewLedger(dir, nil).Spent(); err != nil || math.Abs(got-want) > 1e-9 {
		t.Errorf("$%v is spent, want $%v: %v", got, want, err)
	}
}

func hold(t *testing.T, l *Ledger, study, name string, dollars float64) error {
	t.Helper()
	_, err := l.Hold(study, name, []float64{dollars}, func(int) error { return nil })
	return err
}

func TestACopyTakenDuringARunCountsOnceAndUndoesNothing(t *testing.T) {
	here, there := newDir(t), newDir(t)
	running := NewLedger(here, nil)
	pay(t, running, 1)
	copyOver(t, here, there)
	pay(t, running, 2)
	must(t, running.Close())
	runFor(t, there, 4)
	hasSpent(t, there, 5)
	copyOver(t, there, here)
	copyOver(t, here, there)
	hasSpent(t, here, 7)
	hasSpent(t, there, 7)
}

func TestTwoClonesThatResetOrCollectDoSoOnce(t *testing.T) {
	here, there := newDir(t), newDir(t)
	runFor(t, here, 1)
	submitter := NewLedger(here, nil)
	must(t, errors.Join(hold(t, submitter, "toy", "b", 8), submitter.Close()))
	copyOver(t, here, there)
	for _, dir := range []workspace.Dir{here, there} {
		must(t, NewLedger(dir, nil).Reset())
		hasSpent(t, dir, 8)
		must(t, NewLedger(dir, nil).Advance(Batch{"b", "toy", Collected, 0.5}))
		runFor(t, dir, 2)
	}
	copyOver(t, there, here)
	hasSpent(t, here, 4.5)
}

func TestABatchThatWasNeverHeldIsBooked(t *testing.T) {
	dir := newDir(t)
	must(t, NewLedger(dir, nil).Advance(Batch{"b", "toy", Collected, 0.5}))
	hasSpent(t, dir, 0.5)
}

func TestReleasedCountsAreMigrated(t *testing.T) {
	clone := func(text string) workspace.Dir {
		dir := newDir(t)
		must(t, errors.Join(dir.Write(released, []byte(text)), Migrate(dir)))
		return dir
	}
	here := clone(`{"format":2,"spent_usd":9,"busy_until_ms":1,"held_usd":{"b":8}}`)
	hasSpent(t, here, 9)
	same := clone("\uFEFF" + `{"format":2,"spent_usd":9,"busy_until_ms":2,"held_usd":{"b":8}}` + "  \r\n")
	must(t, NewLedger(same, nil).Advance(Batch{"b", "toy", Collected, 0.5}))
	copyOver(t, same, here)
	hasSpent(t, here, 1.5)
	copyOver(t, clone(`{"format":1,"spent_usd":3}`), here)
	hasSpent(t, here, 4.5)
	must(t, here.Write(released, []byte(`{"spent_usd":3}`))) // from a backup
	hasSpent(t, here, 4.5)
}

func TestALedgerThatCannotBeReadAllowsNothing(t *testing.T) {
	for _, file := range []string{released, Folder + "/a.json", Folder + "/a" + openSuffix} {
		for text, want := range map[string]string{`{"spent_usd": 1`: "damaged", "": "damaged", "{}": "damaged", `{"format": 4}`: "newer release"} {
			dir := newDir(t)
			must(t, dir.Write(file, []byte(text)))
			_, err := NewLedger(dir, new(10.0)).Reserve(t.Context(), 1, t.Logf)
			if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
				t.Errorf("%s with %q: %v", file, text, err)
			}
		}
	}
}

func TestOnlyARunningProcessIsWaitedFor(t *testing.T) {
	dir, elsewhere := newDir(t), newDir(t)
	must(t, dir.Write(released, []byte(`{"format":1,"spent_usd":1,"busy_until_ms":99999999999999}`)))
	synctest.Test(t, func(t *testing.T) {
		first, second := NewLedger(dir, new(3.0)), NewLedger(dir, new(3.0))
		must(t, hold(t, first, "toy", "b", 2))
		copyOver(t, dir, elsewhere)
		began := time.Now()
		_, err := NewLedger(elsewhere, new(3.0)).Reserve(t.Context(), 1, t.Logf)
		if err == nil || !strings.Contains(err.Error(), "`trolley generate toy` collects them") || time.Since(began) > 0 {
			t.Errorf("after %v: %v", time.Since(began), err)
		}

		time.AfterFunc(time.Minute, func() { must(t, first.Advance(Batch{"b", "toy", Collected, 0.5})) })
		must(t, second.WhenThereIsRoom(t.Context(), t.Logf, func() error { return hold(t, second, "other", "c", 1) }))
		must(t, hold(t, first, "toy", "d", 0.5))
		// Each now has a batch, so neither may wait for the other.
		if reached, ok := errors.AsType[*CapReached](hold(t, first, "toy", "e", 1)); !ok || reached.Passing {
			t.Errorf("the third batch met %+v", reached)
		}
		must(t, errors.Join(first.Close(), second.Close()))
	})
}

func TestManyRunsLeaveFewFiles(t *testing.T) {
	dir := newDir(t)
	for run := range 120 {
		l := NewLedger(dir, new(1000.0))
		pay(t, l, 1)
		if run%2 == 0 {
			must(t, l.Close())
		} else {
			l.own.release() // as a kill does
		}
	}
	hasSpent(t, dir, 120)
	for _, folder := range []string{Folder, workspace.Local("locks")} {
		if files, err := os.ReadDir(dir.Path(folder)); err != nil || len(files) > 50 {
			t.Errorf("%s has %d files: %v", folder, len(files), err)
		}
	}
}
