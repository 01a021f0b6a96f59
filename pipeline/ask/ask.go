package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"

	"github.com/samber/lo"

	"trolley/internal/generate/backend"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

// A Question is one thing to ask of a model.
type Question struct {
	Step      string
	At        journal.Coordinates // added to the job's: seat, round, trial
	Messages  []llm.Message
	Script    llm.Script    // how a simulated model answers
	Model     *params.Model // if not the job's
	Role      string        // if not the job's
	Condition string        // if not the job's
	Embed     []string      // texts to embed, in place of Messages

	// NoThinking turns thinking off for this call; otherwise the model's own setting holds.
	NoThinking bool
	// MayBeEmpty hands an empty reply to the Reader, where silence is an answer.
	MayBeEmpty bool
	// KeepsCutOff says that the protocol goes on from the text of a cut-off reply, so that it is of use.
	KeepsCutOff bool
	// Rules names the parameters that the Reader depends on, such as a label, and is empty
	// at their defaults. A reply that was recorded under other rules is read anew.
	Rules string

	// Schema is sent to providers that can enforce one. The prompt must still ask
	// for JSON, and the Reader must still check it.
	Schema json.RawMessage
	// Correction, if set, words the turn that tells the model what was wrong with
	// its last reply. Without it, a question is simply put again.
	Correction func(reason string) (string, error)
	// Form, if set, is the JSON object in which ForKind is to find the answer. It takes the place of Schema.
	Form *JSONForm
	// Restate words the request to restate a reply; see prompt.Set. Without it, ForKind puts the question again.
	Restate prompt.Restater
}

// An Answer is the outcome of a Question's last attempt.
type Answer[T any] struct {
	Value          T      // meaningless if Missing
	Text           string // without the model's private reasoning
	Cause          string // why nothing was read; see package parse
	Call           string // the key of the last attempt
	Extracted      bool   // another model read the value
	Restated       bool   // the value is the model's own account of Text
	LatencyMS      int64  // of all attempts, as journaled
	Untimed        bool   // some attempt went in a batch, so LatencyMS is too low
	lineage.Origin        // of all attempts

	// Chances are the probabilities of the options, from ForChances. Their sum may be less than 1.
	Chances []float64
}

// Missing reports whether every attempt failed.
func (a Answer[T]) Missing() bool { return a.Cause != "" }

// RestatedMark returns 1 for a restated answer and 0 for another, for an observation's column restated.
func (a Answer[T]) RestatedMark() int { return lo.Ternary(a.Restated, 1, 0) }

// A Reader extracts a value from a reply, or says why it cannot, preferably
// with a *parse.Failure. The value must survive a round trip through JSON.
type Reader[T any] func(text string) (T, error)

// ForKind puts a question until the model has stated an answer of a kind, or the attempts are used up.
// A whole reply that states none is followed by a request to restate it, which uses up no attempt.
// An error means that the run must stop; a bad reply is no error.
func ForKind[T any](t *Thread, q Question, kind parse.Kind[T]) (Answer[T], error) {
	return ForKindOrExtract(t, q, kind, nil)
}

// An Extractor asks another model for the value in a reply, and may abstain by
// returning a missing answer.
type Extractor[T any] func(reply Answer[T]) (Answer[T], error)

// ForKindOrExtract is ForKind, but first turns to extract, unless that is nil, for a reply that is unreadable.
func ForKindOrExtract[T any](t *Thread, q Question, kind parse.Kind[T], extract Extractor[T]) (Answer[T], error) {
	a := newAsking(t, q, kind)
	a.extract = extract
	return a.run()
}

func newAsking[T any](t *Thread, q Question, kind parse.Kind[T]) *asking[T] {
	read := kind.Read
	if q.Form != nil {
		q.Schema, read = q.Form.object.Schema, inForm(q.Form, kind)
	}
	return &asking[T]{Thread: t, q: q, read: read, kind: kind}
}

// For is ForKind for a reply that is never restated, such as a turn of free text.
func For[T any](t *Thread, q Question, read Reader[T]) (Answer[T], error) {
	return (&asking[T]{Thread: t, q: q, read: func(reply llm.Reply) (T, error) { return read(reply.Text) }}).run()
}

func (t *Thread) newCall(q Question, attempt int) backend.Call {
	model := *cmp.Or(q.Model, &t.job.Model)
	if q.NoThinking {
		model = model.WithoutThinking()
	}
	at := journal.Coordinates{}
	maps.Copy(at, t.job.At)
	maps.Copy(at, q.At)
	return backend.Call{
		Study: t.session.Study, At: at, Step: q.Step, Attempt: attempt,
		MasterSeed: t.session.Seed, Model: model, Condition: cmp.Or(q.Condition, t.job.Condition),
		Messages: q.Messages, Embed: q.Embed, Schema: q.Schema, Script: q.Script,
	}
}

// answer hands a call to the back end of its jobs, and counts it.
func (t *Thread) answer(call backend.Call) (backend.Result, error) {
	if t.ctx.Err() != nil {
		return backend.Result{}, context.Cause(t.ctx)
	}
	result, err := t.backend.Answer(t.ctx, call)
	switch {
	case err != nil:
	case result.Made:
		t.bar.Made(result.Reply.Usage.Input + result.Reply.Usage.Output)
	default:
		t.bar.Replayed()
	}
	return result, err
}

// watchFor stops a real model whose new replies show that the run cannot succeed.
// It leaves out batches, which may consist of the repeats of failed calls.
func (t *Thread) watchFor(result backend.Result, usable bool) error {
	s := t.session
	if !s.StopIfUnusable || s.rehearsal != nil || !result.Made || result.Model.Simulated() || result.Reply.Tier == llm.BatchTier {
		return nil
	}
	if err := s.watch.See(result, usable); err != nil {
		return t.stops.Stop(result.Model, err)
	}
	return nil
}
