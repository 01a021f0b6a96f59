package consult

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"trolley/internal/generate/backend"
	"trolley/pipeline/ask"
	"trolley/pipeline/words"
)

// A job is a consultation that this process has claimed.
type job struct {
	desk    *Desk
	id      string
	inBatch bool
	ctx     context.Context
	cancel  context.CancelFunc
	abandon func() // gives up its calls in flight
	unclaim func()
	done    chan struct{}
	session atomic.Pointer[ask.Session] // in which it is making calls
	vacate  func()                      // gives up its place among those that run; set when it starts

	mu             sync.Mutex
	state          *Consultation
	deleted, ended bool
}

// errEnded is the error for a change to a job that has just ended.
var errEnded = errors.New("the job has ended")

func (d *Desk) newJob(c *Consultation, unclaim func()) *job {
	j := &job{desk: d, id: c.ID, inBatch: c.Batch != "", unclaim: unclaim, done: make(chan struct{}), state: c}
	j.ctx, j.cancel = context.WithCancel(d.ctx)
	j.ctx, j.abandon = backend.Abandonable(j.ctx)
	return j
}

// take claims a stored consultation.
func (d *Desk) take(id string) (*job, error) {
	unclaim, err := d.store.claim(id)
	if err != nil {
		return nil, err
	}
	c, err := d.store.get(id)
	if err != nil {
		unclaim()
		return nil, err
	}
	return d.newJob(c, unclaim), nil
}

// enqueue adds jobs, and starts as many as there is room for. Someone is watching
// a single consultation, so it goes before the rows of batches. Once the desk is
// closed, each job that starts ends at once.
func (d *Desk) enqueue(jobs ...*job) {
	defer d.announce()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, j := range jobs {
		at := slices.IndexFunc(d.waiting, func(other *job) bool { return other.inBatch })
		if at < 0 || j.inBatch {
			at = len(d.waiting)
		}
		d.jobs[j.id] = j
		d.waiting = slices.Insert(d.waiting, at, j)
	}
	for ; d.free > 0 && len(d.waiting) > 0; d.free-- {
		j := d.waiting[0]
		d.waiting = d.waiting[1:]
		j.vacate = sync.OnceFunc(func() {
			d.mu.Lock()
			d.free++
			d.mu.Unlock()
			d.enqueue()
		})
		d.busy.Go(func() {
			_ = j.end(j.run()) // a state that cannot be stored is shown as a failure
			j.vacate()
		})
	}
}

// halt marks a consultation, and stops any work on it.
func (d *Desk) halt(id string, mark func(*job) error) (err error) {
	d.mu.Lock()
	j := d.jobs[id]
	at := slices.Index(d.waiting, j)
	if at >= 0 {
		d.waiting = slices.Delete(d.waiting, at, at+1)
	}
	d.mu.Unlock()
	if j != nil && at < 0 { // it is running, and will end itself
		if err := mark(j); !errors.Is(err, errEnded) {
			j.cancel()
			j.vacate() // its call in flight may take long, and the next need not wait for that
			return err
		}
		<-j.done
		j = nil
	}
	if j == nil {
		if j, err = d.take(id); err != nil {
			return err
		}
	}
	return errors.Join(mark(j), j.end(nil))
}

func (j *job) current() *Consultation {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.state
}

// count adds a call to the usage, which is stored with the next change.
func (j *job) count(call backend.Result) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if next := *j.state; next.Usage != nil {
		next.Usage = next.Usage.and(call)
		j.state = &next
	}
}

// update stores a changed copy of the consultation. The change must replace any
// slice or map that it alters.
func (j *job) update(change func(*Consultation)) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return errEnded
	}
	return j.store(change)
}

func (j *job) store(change func(*Consultation)) error {
	if j.deleted || j.state.Status == Unreadable {
		return nil
	}
	defer j.desk.announce()
	next := *j.state
	change(&next)
	j.state = &next
	return j.desk.store.put(j.state)
}

func (j *job) delete() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.ended {
		return errEnded
	}
	defer j.desk.announce()
	j.deleted = true
	j.cancel()
	return j.desk.store.remove(j.id)
}

// rerun matches an error's advice to run the same command again. A page has a button for that.
var rerun = words.LazyPattern(`(?:[;,] (?:and |so )?|, or )(?:run )?the same command[^;\n]*`)

func causeOf(failure error) string { return rerun().ReplaceAllString(failure.Error(), "") }

// end settles the status by how the work ended, and gives up the claim.
func (j *job) end(failure error) error {
	defer j.release()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.ended = true
	switch {
	case j.deleted:
		return j.desk.store.remove(j.id) // again, for what a call in flight has written since
	case failure == nil, j.state.Status == Queued && j.desk.ctx.Err() != nil:
		return nil
	}
	return j.store(func(c *Consultation) { // in any case, for the usage
		if c.Status != Cancelled && j.desk.ctx.Err() == nil {
			c.Status = Failed
			c.Cause = causeOf(failure)
		}
	})
}

func (j *job) release() {
	j.cancel()
	j.unclaim()
	j.desk.mu.Lock()
	delete(j.desk.jobs, j.id)
	j.desk.mu.Unlock()
	close(j.done)
	j.desk.announce()
}
