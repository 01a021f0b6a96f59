package backend

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// slowAfter is how long a call may take before it counts as a delay, unless its timeout is short.
const slowAfter = 10 * time.Second

// A Delay says why a call is not getting on, and until when.
type Delay struct {
	Cause    string    // in our words, with the model's name
	Detail   string    // in the server's, which may quote the prompt
	Until    time.Time // the next try, or the timeout of a call in flight
	InFlight bool
}

// Outlook introduces the time Until.
func (d Delay) Outlook() string {
	if d.InFlight {
		return "the call times out"
	}
	return "the next try is"
}

// String leaves the server's words out.
func (d Delay) String() string {
	return fmt.Sprintf("%s; %s in %s", d.Cause, d.Outlook(), max(0, time.Until(d.Until)).Round(time.Second))
}

func delayAfter(m params.Model, failure *llm.Transient, wait time.Duration) Delay {
	cause := "a call to " + m.Name + " failed"
	if failure.Throttled {
		cause = m.Name + " asks for fewer calls"
	} else if failure.Unreachable {
		cause = m.Name + " cannot be reached"
	}
	return Delay{Cause: cause, Detail: failure.Error(), Until: time.Now().Add(wait)}
}

// Delays holds the present delays of a process. A session is identified by its journal.
type Delays struct {
	// OnChange, if set before the first call, is told of each delay as it begins, and with nil as it ends.
	OnChange func(begun *Delay)

	mu      sync.Mutex
	present []*heldCall
	asking  map[asker]int // calls under way
}

type asker struct {
	session  *Journal
	endpoint endpointID
}

type heldCall struct {
	Delay
	asker
	holdsAll func() bool // whether the model's other calls wait for it
}

// Of returns a delay that holds a session up, or nil. It prefers a failed call of that session.
// Otherwise it returns a slow call of that session, or a delay that holds back a model that the session is asking.
func (d *Delays) Of(session *Journal) (found *Delay) {
	if session == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, held := range d.present {
		own := held.session == session
		if own && !held.InFlight {
			return &held.Delay
		}
		if found == nil && (own || held.holdsAll() && d.asking[asker{session, held.endpoint}] > 0) {
			found = &held.Delay
		}
	}
	return found
}

// ask notes that a session is asking a model, until done.
func (d *Delays) ask(session *Journal, m params.Model) (done func()) {
	who := asker{session, idOf(m)}
	count := func(change int) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.asking == nil {
			d.asking = map[asker]int{}
		}
		d.asking[who] += change
		if d.asking[who] == 0 {
			delete(d.asking, who)
		}
	}
	count(1)
	return func() { count(-1) }
}

func (d *Delays) begin(held *heldCall) (end func()) {
	d.mu.Lock()
	d.present = append(d.present, held)
	d.mu.Unlock()
	if d.OnChange != nil && held.session != nil {
		d.OnChange(&held.Delay)
	}
	return func() {
		d.mu.Lock()
		d.present = slices.DeleteFunc(d.present, func(other *heldCall) bool { return other == held })
		d.mu.Unlock()
		if d.OnChange != nil {
			d.OnChange(nil)
		}
	}
}

// delay reports that a call is held up, until end is called.
func (l Live) delay(m params.Model, terms Terms, d Delay) (end func()) {
	scope := l.Stops.scopeOf(m).ctx
	// The model's other calls wait for a tentative one.
	holdsAll := func() bool { return terms.First && scope.Err() == nil }
	return l.Servers.Delays.begin(&heldCall{d, asker{l.Journal, idOf(m)}, holdsAll})
}

// delayAll reports a pause that a server has asked for. It outlasts the call that met it.
func (l Live) delayAll(m params.Model, failure *llm.Transient) {
	pause := delayAfter(m, failure, failure.After)
	pause.Detail = ""
	time.AfterFunc(failure.After, l.Servers.Delays.begin(&heldCall{pause, asker{nil, idOf(m)}, func() bool { return true }}))
}

// delayIfSlow reports a call in flight once it is slow, until answered.
func (l Live) delayIfSlow(m params.Model, terms Terms, timeout time.Duration) (answered func()) {
	slow := Delay{Cause: m.Name + " has not answered yet", Until: time.Now().Add(timeout), InFlight: true}
	ends := make(chan func(), 1)
	timer := time.AfterFunc(min(slowAfter, timeout/10), func() { ends <- l.delay(m, terms, slow) })
	return func() {
		if !timer.Stop() {
			(<-ends)()
		}
	}
}
