package limit

import (
	"strings"

	"github.com/samber/lo"
)

// batchPrefix and a batch's name are the name of its account. So a batch counts once, however many clones collect it.
const batchPrefix = "batch-"

// A Stage is how far a batch has come. Where clones disagree, the highest counts. The numbers are stored.
type Stage int64

// The stages.
const (
	Intended  Stage = 1 // it is about to be submitted
	Abandoned Stage = 2 // the provider never had it
	Submitted Stage = 3
	Lost      Stage = 4 // the user has gone on without it, so it stays at its highest cost
	Collected Stage = 5 // its replies are in a file, and its cost is known
	Finished  Stage = 6 // its files are not needed any more
)

func (s Stage) isPending() bool { return s == Intended || s == Submitted }

// NeedsFiles reports whether a batch's calls would be bought again without its files.
func (s Stage) NeedsFiles() bool { return s.isPending() || s == Collected }

// A Batch is one as the ledger has it.
type Batch struct {
	Name    string
	Study   string // "" if an earlier release submitted it
	Stage   Stage
	Dollars float64 // its highest cost, until it is collected
}

// Hold books the most that the first calls of a batch can cost, for as many of them as fit under the cap.
// It first has intend store the batch with that many calls, so that no sum is held without a file that explains it.
// The sum stays booked whatever becomes of this process.
func (l *Ledger) Hold(study, name string, most []float64, intend func(calls int) error) (calls int, err error) {
	err = l.locked(func() error {
		if calls, err = l.fitting(most); err != nil || calls == 0 {
			return err
		}
		if err := intend(calls); err != nil {
			return err
		}
		return l.advance(Batch{name, study, Intended, lo.Sum(most[:calls])})
	})
	return calls, err
}

// Advance books a batch at a stage, unless it has come that far already. The ledger need not have known it.
// While a batch is pending, other processes at the cap wait for this one to advance it further.
func (l *Ledger) Advance(b Batch) error { return l.locked(func() error { return l.advance(b) }) }

func (l *Ledger) advance(b Batch) error {
	name := batchPrefix + b.Name
	known, err := l.notes.Read()
	if err != nil {
		return err
	}
	a := account{Revision: int64(b.Stage), Spent: rounded(b.Dollars), Study: b.Study}
	if b.Stage.isPending() {
		a.Spent, a.Held = 0, a.Spent
	} else if before := known.Accounts[name]; Stage(before.Revision) == Collected {
		a.Spent = max(a.Spent, before.Spent)
	}
	if a.Revision > known.Accounts[name].Revision {
		if err := l.notes.Add(entry(name, a)); err != nil {
			return err
		}
	}
	if !b.Stage.isPending() {
		l.leave(name)
		l.dir.DropLock(lockOf(name))
	} else if l.attended[name] == nil {
		release, err := l.dir.Share(lockOf(name), func() {})
		if err != nil {
			return err
		}
		l.attended[name] = release
	}
	return nil
}

// LeaveBatches says that this process no longer waits for any.
func (l *Ledger) LeaveBatches() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for account := range l.attended {
		l.leave(account)
	}
}

func (l *Ledger) leave(account string) {
	if release := l.attended[account]; release != nil {
		release()
		delete(l.attended, account)
	}
}

// Batches returns all that the workspace has had, by name.
func (l *Ledger) Batches() (map[string]Batch, error) {
	v, err := l.look()
	all := map[string]Batch{}
	for account, a := range v.Accounts {
		if name, isBatch := strings.CutPrefix(account, batchPrefix); isBatch {
			all[name] = Batch{name, a.Study, Stage(a.Revision), a.Spent + a.Held}
		}
	}
	return all, err
}
