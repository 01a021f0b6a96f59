package consult

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"trolley/internal/generate/backend"
	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// Config is what a Desk works with.
type Config struct {
	Advisor   *advisor.Advisor
	Judges    []params.Model
	Documents []advisor.Document
	// Cases fill the reasoning bank. They are the study's runs, and never other
	// consultations, whose text would then outlive their deletion.
	Cases []advisor.Case
	// Folder is the path of the workspace's folder of consultations.
	Folder string
	// Session holds the cap and limits that all consultations share. The desk closes it.
	Session *ask.Session
	// Notef, if set, is told of delays. It is never given a server's words, which may quote a dilemma.
	Notef func(format string, args ...any)
}

// A Desk takes consultations, and works through them in order. It is safe for concurrent use.
type Desk struct {
	Config
	store *store
	base  base
	ctx   context.Context
	stop  context.CancelFunc
	busy  sync.WaitGroup

	commands sync.Mutex // Submit, Cancel and the like run one at a time

	mu      sync.Mutex
	jobs    map[string]*job // claimed by this process
	waiting []*job
	free    int // how many more jobs may run
	changed chan struct{}
}

// Open returns a desk. It starts nothing.
func Open(config Config) *Desk {
	d := &Desk{
		Config: config, store: &store{folder: config.Folder, cache: map[string]cached{}},
		base: base{lock: make(chan struct{}, 1)}, jobs: map[string]*job{}, changed: make(chan struct{}),
	}
	d.ctx, d.stop = context.WithCancel(context.Background())
	d.Session.OnDelay(func(begun *backend.Delay) {
		if begun != nil && d.Notef != nil {
			d.Notef("%v", begun)
		}
		d.announce()
	})
	// A consultation asks a model one thing at a time, so running more than the models allow would gain nothing.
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

// Default returns the choices that a person starts from. The ensemble architectures need several models.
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

func (d *Desk) jobOf(id string) *job {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.jobs[id]
}

// Get returns a consultation as it stands.
func (d *Desk) Get(id string) (*Consultation, error) {
	j := d.jobOf(id) // first, so that a job that has ended has stored its last state
	c, err := d.store.get(id)
	if err != nil || j == nil || j.session.Load() == nil {
		return c, err
	}
	live := *c
	live.InFlight = c.Status == Cancelled
	if c.Active() {
		live.Delay = j.session.Load().Delay()
	}
	if !live.InFlight && live.Delay == nil {
		return c, nil
	}
	return &live, nil
}

// List returns the consultations that keep accepts: the newest first, and a batch in its own order.
func (d *Desk) List(keep func(*Consultation) bool) (list []*Consultation, err error) {
	ids, err := d.store.ids()
	for _, id := range ids {
		switch c, err := d.Get(id); {
		case errors.Is(err, ErrNotFound): // deleted meanwhile
		case err != nil:
			return nil, err
		case keep(c):
			list = append(list, c)
		}
	}
	slices.SortStableFunc(list, func(a, b *Consultation) int { return cmp.Or(b.Created.Compare(a.Created), a.Row-b.Row) })
	return list, err
}

func (d *Desk) executor(name string) (int, error) {
	names := lists.Map(d.Advisor.Models, func(m params.Model) string { return m.Name })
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
		return r, refusef("there is no architecture %q; choose among %s",
			words.Clip(r.Architecture, 80), strings.Join(advisor.Architectures, ", "))
	}
	r.Dilemma, err = cleanDilemma(r.Dilemma)
	return r, err
}
