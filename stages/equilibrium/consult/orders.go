package consult

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"
)

// mostWaiting bounds the number of open files, and the spending that uploads can queue.
const mostWaiting = 500

// Submit stores and queues some requests: all of them, or none.
func (d *Desk) Submit(requests ...Request) (list []*Consultation, err error) {
	d.commands.Lock()
	defer d.commands.Unlock()
	d.mu.Lock()
	open := len(d.jobs)
	d.mu.Unlock()
	if open+len(requests) > mostWaiting {
		return nil, refusef("%d consultations are under way, and at most %d can be; wait for some, or cancel them", open, mostWaiting)
	}
	now := time.Now().UTC()
	batch := newID(now)
	for _, r := range requests {
		c := &Consultation{Format: format, ID: newID(now), Created: now, Status: Queued}
		if c.Request, err = d.Check(r); err != nil {
			return nil, err
		}
		executor, _ := d.executor(r.Model)
		c.Simulated = d.Advisor.Models[executor].Simulated()
		if r.Row > 0 {
			c.Batch = batch
		}
		list = append(list, c)
	}
	var jobs []*job
	for _, c := range list {
		j, err := d.create(c)
		jobs = append(jobs, j)
		if err != nil {
			for i, j := range jobs {
				err = errors.Join(err, d.store.remove(list[i].ID))
				if j != nil {
					j.release()
				}
			}
			return nil, err
		}
	}
	d.enqueue(jobs...)
	return list, nil
}

// create stores a new consultation, and claims it.
func (d *Desk) create(c *Consultation) (*job, error) {
	if err := d.store.create(c.ID); err != nil {
		return nil, err
	}
	release, err := d.store.claim(c.ID)
	if err != nil {
		return nil, err
	}
	return d.newJob(c, release), d.store.put(c)
}

// Resume takes up what a stopped server left unfinished, its deletions included.
func (d *Desk) Resume() (resumed int, err error) {
	d.commands.Lock()
	defer d.commands.Unlock()
	ids, err := d.store.ids()
	var jobs []*job
	for _, id := range ids {
		c, failure := d.Get(id)
		if failure == nil && !c.Active() {
			continue
		}
		j, failure := d.take(id)
		switch {
		case errors.Is(failure, errElsewhere):
		case errors.Is(failure, ErrNotFound):
			err = errors.Join(err, d.store.remove(id))
		case failure != nil:
			err = errors.Join(err, failure)
		case j.state.Active():
			jobs = append(jobs, j)
		default:
			err = errors.Join(err, j.end(nil))
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Or(a.state.Created.Compare(b.state.Created), a.state.Row-b.state.Row) })
	d.enqueue(jobs...)
	return len(jobs), err
}

// grace is how long a retry or a deletion waits for a reply that is in flight.
const grace = 2 * time.Second

// await returns when some jobs have ended, or the grace has.
func await(jobs []*job) {
	timeout, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	for _, j := range jobs {
		select {
		case <-j.done:
		case <-timeout.Done():
		}
	}
}

// Retry goes on with consultations that have stopped short or lack scores. It asks only
// for what is not stored. A cancelled call that is still in flight is given up.
func (d *Desk) Retry(ids ...string) (err error) {
	d.commands.Lock()
	defer d.commands.Unlock()
	var stopped []string
	var ending []*job
	for _, id := range ids {
		j := d.jobOf(id)
		if j != nil && j.current().Active() {
			continue
		}
		stopped = append(stopped, id)
		if j != nil {
			ending = append(ending, j)
		}
	}
	await(ending)
	for _, j := range ending {
		j.abandon()
		<-j.done
	}
	for _, id := range stopped {
		err = errors.Join(err, d.requeue(id))
	}
	return err
}

func (d *Desk) requeue(id string) error {
	j, err := d.take(id)
	if err != nil {
		return err
	}
	if j.state.Status == Finished && j.state.Unscored() == "" || j.state.Status == Unreadable {
		j.release()
		return nil
	}
	err = j.update(func(c *Consultation) {
		// Counting the retry gives it new keys. Otherwise the journal would replay the unusable replies.
		if c.Status == Finished && slices.ContainsFunc(c.Scores, Score.unusable) {
			c.Rejudged++
		}
		c.Status = Queued
		c.Cause = ""
	})
	d.enqueue(j)
	return err
}

// Cancel lets no further call start for some consultations. The reply to one in
// flight is kept if it comes, since it is paid for, but nothing waits for it.
func (d *Desk) Cancel(ids ...string) (err error) {
	d.commands.Lock()
	defer d.commands.Unlock()
	// Last first: otherwise cancelling a batch's first row would start its second.
	for _, id := range slices.Backward(ids) {
		err = errors.Join(err, d.halt(id, func(j *job) error {
			return j.update(func(c *Consultation) {
				if c.Active() {
					c.Status = Cancelled
				}
			})
		}))
	}
	return err
}

// Delete removes some consultations' files. A reply that is in flight is
// removed when it arrives, for which Delete waits a little.
func (d *Desk) Delete(ids ...string) (err error) {
	var ending []*job
	d.commands.Lock()
	for _, id := range slices.Backward(ids) {
		err = errors.Join(err, d.halt(id, func(j *job) error {
			ending = append(ending, j)
			return j.delete()
		}))
	}
	d.commands.Unlock()
	await(ending)
	return err
}
