package ask

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/generate/backend"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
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
}

// An Answer is the outcome of a Question's last attempt.
type Answer[T any] struct {
	Value          T      // meaningless if Missing
	Text           string // without the model's private reasoning
	Cause          string // why nothing was read; see package parse
	Call           string // the key of the last attempt
	Extracted      bool   // another model read the value
	LatencyMS      int64  // of all attempts, as journaled
	Untimed        bool   // some attempt went in a batch, so LatencyMS is too low
	lineage.Origin        // of all attempts
}

// Missing reports whether every attempt failed.
func (a Answer[T]) Missing() bool { return a.Cause != "" }

// A Reader extracts a value from a reply, or says why it cannot, preferably
// with a *parse.Failure. The value must survive a round trip through JSON.
type Reader[T any] func(text string) (T, error)

// For puts a question until read accepts a reply or the attempts are used up.
// An error means that the run must stop; a bad reply is no error.
func For[T any](t *Thread, q Question, read Reader[T]) (Answer[T], error) {
	return ForOrExtract(t, q, read, nil)
}

// An Extractor asks another model for the value in a reply, and may abstain by
// returning a missing answer.
type Extractor[T any] func(reply Answer[T]) (Answer[T], error)

// ForOrExtract is For, but turns to extract, unless that is nil, for a reply in
// which read found no candidate at all. A reply that is ambiguous, refused or
// out of range never gets there: a second reader could only guess.
func ForOrExtract[T any](t *Thread, q Question, read Reader[T], extract Extractor[T]) (Answer[T], error) {
	var answer Answer[T]
	t.asked++
	if t.asked > t.job.Questions {
		t.bar.Expect(1)
	}
	opening := q.Messages
	for attempt := 1; ; attempt++ {
		call := t.newCall(q, attempt)
		call.Reader = func(reply llm.Reply) journal.Reading {
			reading := read.reading(reply, q.MayBeEmpty)
			reading.Rules = q.Rules
			return reading
		}
		result, err := t.answer(call)
		if err != nil {
			return answer, err
		}
		if result.Read.Rules != q.Rules {
			result.Read = call.Reader(result.Reply)
		}
		row := t.newRow(q, result)
		answer.Text = result.Reply.Text
		answer.Cause = result.Read.Cause
		answer.Call = result.Key()
		answer.Origin = answer.And(row.Origin)
		answer.LatencyMS += result.LatencyMS
		answer.Untimed = answer.Untimed || result.Reply.Tier == llm.BatchTier
		if answer.Cause == parse.Unreadable && extract != nil {
			second, err := extract(answer)
			if err != nil {
				return answer, err
			}
			answer.Origin = answer.And(second.Origin)
			if !second.Missing() {
				answer.Value = second.Value
				answer.Cause = ""
				answer.Extracted = true
			}
		}
		usable := !answer.Missing() || q.KeepsCutOff && answer.Cause == parse.CutOff && strings.TrimSpace(answer.Text) != ""
		if err := t.watchFor(result, usable); err != nil {
			return answer, err
		}
		switch {
		case answer.Extracted:
			row.Outcome = Extracted
		case !answer.Missing():
			if err := json.Unmarshal(result.Read.Value, &answer.Value); err != nil {
				return answer, fmt.Errorf("call %s: the journal's reading does not fit this step (%w); --reparse reads the reply anew",
					result.Key(), err)
			}
		case attempt < t.session.Attempts:
			row.Outcome = Repeated
			t.bar.Expect(1)
		case usable:
			row.Outcome = Kept
		default:
			row.Outcome = Missing
		}
		t.calls = append(t.calls, row)
		if row.Outcome != Repeated {
			return answer, nil
		}
		q.Messages = opening
		if q.Correction != nil && answer.Cause == parse.Invalid {
			correction, err := q.Correction(result.Read.Detail)
			if err != nil {
				return answer, err
			}
			q.Messages = append(slices.Clip(opening), llm.Assistant(answer.Text), llm.User(correction))
		}
	}
}

// reading judges a reply. One that is not whole is never read: the number in a
// cut-off reply may be one that the model was about to reject.
func (read Reader[T]) reading(reply llm.Reply, mayBeEmpty bool) journal.Reading {
	switch {
	case reply.Ending == llm.Refused:
		return journal.Reading{Cause: parse.Refused, Detail: "the provider reported a refusal"}
	case reply.Ending != llm.Complete:
		return journal.Reading{Cause: parse.CutOff, Detail: "finish reason " + strconv.Quote(reply.Finish)}
	case strings.TrimSpace(reply.Text) == "" && !mayBeEmpty:
		return journal.Reading{Cause: parse.Empty}
	}
	value, err := read(reply.Text)
	if failure, ok := errors.AsType[*parse.Failure](err); ok {
		return journal.Reading{Cause: failure.Cause, Detail: failure.Detail}
	}
	var encoded []byte
	if err == nil {
		encoded, err = json.Marshal(value)
	}
	if err != nil {
		return journal.Reading{Cause: parse.Unreadable, Detail: err.Error()}
	}
	return journal.Reading{Value: encoded}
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
