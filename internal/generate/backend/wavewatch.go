package backend

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"trolley/internal/generate/batches"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
)

// A batch has gone wrong in a step if it has at least so many replies there, and no more than one in so many can be used.
const fewestJudged, usableOneIn = 10, 10

// A waveWatch notices a batch whose replies are of no use, although the step's live ones were.
// Such replies stay out of the journal until the pass is over, and all of the batch has been read.
// It looks only at first attempts, since a batch of repeats may well fail again.
type waveWatch struct {
	mu    sync.Mutex
	steps map[batchStep]*batchReplies
}

type batchStep struct {
	batch *batches.Collected
	step  string
}

type batchReplies struct {
	usable map[string]bool      // by key, since every pass replays the same calls
	held   map[string]heldReply // by the id of its line
	sound  bool
	stop   error
}

// A heldReply is one that cannot be used, and is not yet in the journal.
type heldReply struct {
	Result
	live Live
}

func (w *waveWatch) of(batch *batches.Collected, step string) *batchReplies {
	if w.steps == nil {
		w.steps = map[batchStep]*batchReplies{}
	}
	id := batchStep{batch, step}
	if w.steps[id] == nil {
		w.steps[id] = &batchReplies{usable: map[string]bool{}, held: map[string]heldReply{}, sound: batch.Answered < fewestJudged}
	}
	return w.steps[id]
}

// see counts a reply of a batch that is in the journal.
func (w *waveWatch) see(batch *batches.Collected, result Result) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if result.Attempt == 1 && result.clearsBatch() {
		r := w.of(batch, result.Step)
		r.usable[result.Key()] = true
		r.sound = r.sound || usableOneIn*len(r.usable) > batch.Answered
	}
}

// hold returns an error for a new reply that is not to be journaled yet: ErrBatched, or the reason to stop its model.
func (w *waveWatch) hold(line *batches.Reply, reply heldReply) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.of(line.Batch, reply.Step)
	switch {
	case reply.Attempt > 1 || reply.clearsBatch() || r.sound:
		return nil
	case r.stop != nil:
		return r.stop
	}
	r.held[line.ID] = reply
	return ErrBatched
}

// judge decides on the replies that a pass has held, and reports whether there were any.
// A batch that has gone wrong stops the run that waited for it. A later run asks its failed calls again.
func (w *Waves) judge() (someHeld bool, err error) {
	for id, r := range w.watch.steps {
		if len(r.held) == 0 {
			continue
		}
		someHeld = true
		all := len(r.held) + len(r.usable)
		example := lists.SortedByKey(r.held)[0]
		finding := fmt.Sprintf("%d of a batch's %d replies in the step %s could not be used", len(r.held), all, id.step)
		switch {
		case all < fewestJudged || usableOneIn*len(r.usable) > all:
			r.sound = true
		case w.awaited[id.batch.Name]:
			r.stop = ofModel(example.Model, fmt.Errorf("%s. One is %s\nThe same command asks only those again; %s. "+
				"If such replies are the finding, set stop_if_unusable to false, and they are used as they are",
				finding, Diagnose(example.Result), withoutBatches(example.Model)))
			w.Stop(example.Model, r.stop)
		default:
			w.desk.Notef("model %s: %s, and are asked again", example.Model.Name, finding)
			err = errors.Join(err, w.void(id.batch, r.held))
		}
		clear(r.held)
	}
	return someHeld, err
}

// void journals replies as never to be used, so that their calls are new again.
func (w *Waves) void(batch *batches.Collected, held map[string]heldReply) error {
	for id, reply := range held {
		reply.Void = "nearly all replies of its batch were of no use, so it was asked again"
		_, err := reply.live.keep(reply.Result, Terms{})
		if _, stopped := errors.AsType[*ModelStopped](err); err != nil && !stopped {
			return err
		}
		batch.Drop(id)
	}
	return nil
}

// clearsBatch also holds for a text that ran past its limit, which some protocols go on from.
func (r Result) clearsBatch() bool {
	return r.isUsable() || r.Read.Cause == parse.CutOff && strings.TrimSpace(r.Reply.Text) != ""
}

// isUsable also holds for a reply that is to be restated, which shows nothing yet. The restatements are a step of their own.
func (r Result) isUsable() bool { return r.Read.Cause == "" || r.AwaitsRestatement() }
