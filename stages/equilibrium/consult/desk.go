package consult

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// mostWaiting bounds the open files, and what a few uploads can commit to spending.
const mostWaiting = 500

// Config is what a Desk works with.
type Config struct {
	Advisor   *advisor.Advisor
	Judges    []params.Model
	Documents []advisor.Document
	// Cases fill the reasoning bank. They are the study's runs, and never other
	// consultations, whose text would then outlive their deletion.
	Cases []advisor.Case
	// Folder is the operating system's name for the workspace's Folder.
	Folder string
	// Session holds the cap and limits that all consultations share. The desk closes it.
	Session *ask.Session
}

// A Desk takes consultations, and works through them in order. It is safe for concurrent use.
type Desk struct {
	Config
	store *store
	base  base
	ctx   context.Context
	stop  context.CancelFunc
	busy  sync.WaitGroup

	commands sync.Mutex // one person's order at a time

	mu      sync.Mutex
	jobs    map[string]*job // claimed by this process
	waiting []*job
	free    int
	changed chan struct{}
}

// Open returns a desk. It starts nothing.
func Open(config Config) *Desk {
	d := &Desk{Config: config, store: &store{folder: config.Folder, cache: map[string]cached{}}, jobs: map[string]*job{}, changed: make(chan struct{})}
	d.base.turn = make(chan struct{}, 1)
	d.ctx, d.stop = context.WithCancel(context.Background())
	// A consultation makes one call at a time, so with more of them at once each would only take longer.
	byConcurrency := func(a, b params.Model) int { return a.Limits.Concurrency - b.Limits.Concurrency }
	d.free = max(1, slices.MinFunc(d.AllModels(), byConcurrency).Limits.Concurrency)
	return d
}

// AllModels lists every model that a consultation may call.
func (d *Desk) AllModels() []params.Model {
	models := slices.Concat(d.Advisor.Models, d.Judges)
	if d.Advisor.Embedder != nil {
		models = append(models, *d.Advisor.Embedder)
	}
	return models
}

// Default returns the choices that a person starts from. One model has no others to hear.
func (d *Desk) Default() Request {
	r := Request{Model: d.Advisor.Models[0].Name, Architecture: advisor.KRB, Judged: true}
	if len(d.Advisor.Models) == 1 {
		r.Architecture = advisor.MultiAgent
	}
	return r
}

// Close waits for the calls in flight. What is unfinished stays so, for Resume.
func (d *Desk) Close() error {
	d.commands.Lock()
	defer d.commands.Unlock()
	d.stop()
	d.busy.Wait()
	return d.Session.Close()
}

// Changed returns a channel that is closed at the next change to any consultation.
func (d *Desk) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changed
}

func (d *Desk) announce() {
	d.mu.Lock()
	defer d.mu.Unlock()
	close(d.changed)
	d.changed = make(chan struct{})
}

// Get returns a consultation as it stands.
func (d *Desk) Get(id string) (*Consultation, error) { return d.store.get(id) }

// List returns the consultations that keep accepts: the newest first, and a batch in its own order.
func (d *Desk) List(keep func(*Consultation) bool) (list []*Consultation, err error) {
	ids, err := d.store.ids()
	for _, id := range ids {
		if c, err := d.Get(id); err == nil && keep(c) {
			list = append(list, c)
		} else if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
	}
	slices.SortStableFunc(list, func(a, b *Consultation) int { return cmp.Or(b.Created.Compare(a.Created), a.Row-b.Row) })
	return list, err
}

func (d *Desk) executor(name string) (int, error) {
	var names []string
	for _, m := range d.Advisor.Models {
		names = append(names, m.Name)
	}
	if at := slices.Index(names, name); at >= 0 {
		return at, nil
	}
	return 0, refusef("there is no model named %q; choose among %s", words.Clip(name, 80), strings.Join(names, ", "))
}

// Check returns a request in the form in which it is stored, or refuses it.
func (d *Desk) Check(r Request) (_ Request, err error) {
	if _, err := d.executor(r.Model); err != nil {
		return r, err
	}
	if !slices.Contains(advisor.Architectures, r.Architecture) {
		return r, refusef("there is no architecture %q; choose among %s", words.Clip(r.Architecture, 80), strings.Join(advisor.Architectures, ", "))
	}
	r.Dilemma, err = cleanDilemma(r.Dilemma)
	return r, err
}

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
		if c.Simulated = d.Advisor.Models[executor].Simulated(); r.Row > 0 {
			c.Batch = batch
		}
		list = append(list, c)
	}
	var jobs []*job
	for _, c := range list {
		j, err := d.admit(c)
		if jobs = append(jobs, j); err != nil {
			for i, j := range jobs {
				if err = errors.Join(err, d.store.remove(list[i].ID)); j != nil {
					j.release()
				}
			}
			return nil, err
		}
	}
	d.enqueue(jobs...)
	return list, nil
}

func (d *Desk) admit(c *Consultation) (*job, error) {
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
		case j.state.Status == Queued || j.state.Status == Running:
			jobs = append(jobs, j)
		default:
			err = errors.Join(err, j.end(nil))
		}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Or(a.state.Created.Compare(b.state.Created), a.state.Row-b.state.Row) })
	d.enqueue(jobs...)
	return len(jobs), err
}

// Retry goes on with a consultation that has stopped short. The calls that were
// answered are replayed from its journal.
func (d *Desk) Retry(id string) error {
	d.commands.Lock()
	defer d.commands.Unlock()
	if j := d.held(id); j != nil {
		if c, err := d.Get(id); err != nil || c.Active() {
			return err
		}
		<-j.done // it has only its claim left to give up
	}
	j, err := d.take(id)
	if err != nil {
		return err
	}
	if j.state.Status == Finished || j.state.Status == Unreadable {
		j.release()
		return nil
	}
	err = j.update(func(c *Consultation) { c.Status, c.Cause = Queued, "" })
	d.enqueue(j)
	return err
}

// Cancel lets no further call start for some consultations. One in flight is
// kept, since it is paid for.
func (d *Desk) Cancel(ids ...string) (err error) {
	d.commands.Lock()
	defer d.commands.Unlock()
	// From the back, or cancelling a batch's first row would start its next.
	for _, id := range slices.Backward(ids) {
		err = errors.Join(err, d.halt(id, func(j *job) error {
			return j.update(func(c *Consultation) {
				if c.Active() {
					c.Status = Stopping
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
	patience, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, j := range ending {
		select {
		case <-j.done:
		case <-patience.Done():
		}
	}
	return err
}
