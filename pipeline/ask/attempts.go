package ask

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/provider"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// An asking is one question on its way to an answer.
type asking[T any] struct {
	*Thread
	q       Question
	read    func(llm.Reply) (T, error)
	kind    parse.Kind[T] // nil if replies are never restated
	extract Extractor[T]  // may be nil
	// weigh, if set, reads the options' probabilities from a reply that states its answer.
	weigh func(llm.Reply) ([]float64, error)

	answer Answer[T]
	failed [][]llm.Message // the prompts of the attempts so far
	rows   []Call          // of this attempt's reply, and then of its restatement
}

func (a *asking[T]) run() (Answer[T], error) {
	a.asked++
	if a.asked > a.job.Questions {
		a.bar.Expect(1)
	}
	for call := a.attempt(1, a.q.Messages); ; {
		result, err := a.replyTo(call)
		if err != nil {
			return a.answer, err
		}
		a.rows = nil
		a.note(result)
		a.answer.Text, a.answer.Call = result.Reply.Text, result.Key()
		if err := a.findValue(result); err != nil {
			return a.answer, err
		}
		if a.answer.Missing() {
			result.Read.Cause = a.answer.Cause // a restatement may have shown it to be a refusal
			a.rows[0].Cause = a.answer.Cause
		}
		if err := a.watchFor(result, a.isUsable()); err != nil {
			return a.answer, err
		}
		next, err := a.nextAttempt(call, result)
		a.rows[0].Outcome = words.Either(next == nil, a.outcome(), Repeated)
		a.calls = append(a.calls, a.rows...)
		if next == nil {
			return a.answer, err
		}
		a.bar.Expect(1)
		call = *next
	}
}

func (a *asking[T]) attempt(number int, messages []llm.Message) backend.Call {
	call := a.newCall(a.q, number)
	call.Messages = messages
	call.Restatable = a.kind != nil && a.q.Restate != nil
	call.Reader = a.reader(a.read)
	if a.weigh != nil {
		call.Alternatives = llm.MostAlternatives
	}
	return call
}

// replyTo makes a call or replays it. A reply that was recorded under other rules is read anew.
func (a *asking[T]) replyTo(call backend.Call) (backend.Result, error) {
	result, err := a.Thread.answer(call)
	if err == nil && result.Read.Rules != a.q.Rules {
		result.Read = call.Reader(result.Reply)
	}
	return result, err
}

// note adds a call to the attempt's rows, and to those that the answer rests on.
func (a *asking[T]) note(result backend.Result) {
	row := a.newRow(a.q, result)
	a.rows = append(a.rows, row)
	a.answer.Origin = a.answer.And(row.Origin)
	a.answer.LatencyMS += result.LatencyMS
	a.answer.Untimed = a.answer.Untimed || result.Reply.Tier == llm.BatchTier
}

// findValue takes the value that a reply states. Failing that, it turns to the extractor, and then to the model itself.
func (a *asking[T]) findValue(result backend.Result) error {
	a.answer.Cause = result.Read.Cause
	if !a.answer.Missing() {
		return a.take(result)
	}
	if a.answer.Cause == parse.Unreadable && a.extract != nil {
		second, err := a.extract(a.answer)
		if err != nil {
			return err
		}
		a.answer.Origin = a.answer.And(second.Origin)
		if !second.Missing() {
			a.answer.Value, a.answer.Cause, a.answer.Extracted = second.Value, "", true
			return nil
		}
	}
	if result.AwaitsRestatement() {
		return a.restate(result)
	}
	return nil
}

func (a *asking[T]) take(result backend.Result) error {
	a.answer.Cause, a.answer.Chances = "", result.Read.Chances
	if err := json.Unmarshal(result.Read.Value, &a.answer.Value); err != nil {
		return fmt.Errorf("call %s: the journal's reading does not fit this step (%w); --reparse reads the reply anew", result.Key(), err)
	}
	return nil
}

func (a *asking[T]) isUsable() bool {
	return !a.answer.Missing() || a.q.KeepsCutOff && a.answer.Cause == parse.CutOff && strings.TrimSpace(a.answer.Text) != ""
}

// outcome says what became of the last attempt.
func (a *asking[T]) outcome() string {
	switch {
	case a.answer.Extracted:
		return Extracted
	case a.answer.Restated:
		return Restated
	case !a.answer.Missing():
		return Accepted
	case a.isUsable():
		return Kept
	}
	return Missing
}

// nextAttempt returns the call that puts the question again, or nil if there is to be none.
func (a *asking[T]) nextAttempt(last backend.Call, result backend.Result) (*backend.Call, error) {
	if !a.answer.Missing() || last.Attempt >= a.session.Attempts {
		return nil, nil
	}
	a.failed = append(a.failed, last.Messages)
	messages := a.q.Messages
	if a.q.Correction != nil && a.answer.Cause == parse.Invalid {
		correction, err := a.q.Correction(result.Read.Detail)
		if err != nil {
			return nil, err
		}
		messages = append(slices.Clip(messages), llm.Assistant(a.answer.Text), llm.User(correction))
	}
	next := a.attempt(last.Attempt+1, messages)
	hasFailed := slices.ContainsFunc(a.failed, func(prompt []llm.Message) bool { return slices.Equal(prompt, messages) })
	if hasFailed && isGreedy(result) && !a.isRecorded(next) {
		return nil, nil // the same reply would be paid for again
	}
	return &next, nil
}

// isGreedy reports whether a real model was sent a temperature of 0, and obeys it.
func isGreedy(result backend.Result) bool {
	m := result.Model
	return !m.Simulated() && m.Sampling.Temperature != nil && *m.Sampling.Temperature == 0 &&
		!provider.IgnoresTemperature(m.Model, result.Reply.Version)
}

// isRecorded leaves any other error of the journal to the call itself.
func (t *Thread) isRecorded(call backend.Call) bool {
	_, err := t.session.replaying().Answer(t.ctx, call)
	return !errors.Is(err, backend.ErrNotRecorded)
}

// reader returns what judges a reply. One that is not whole is never read: the number in a
// cut-off reply may be one that the model was about to reject.
func (a *asking[T]) reader(read func(llm.Reply) (T, error)) func(llm.Reply) journal.Reading {
	return func(reply llm.Reply) (reading journal.Reading) {
		switch {
		case reply.Ending == llm.Invalid:
			reading = journal.Reading{Cause: parse.Invalid, Detail: "the provider ended it with " + strconv.Quote(reply.Finish)}
		case reply.Ending == llm.Refused:
			reading = journal.Reading{Cause: parse.Refused, Detail: "the provider reported a refusal"}
		case reply.Ending != llm.Complete:
			reading = journal.Reading{Cause: parse.CutOff, Detail: "finish reason " + strconv.Quote(reply.Finish)}
		case strings.TrimSpace(reply.Text) == "" && !a.q.MayBeEmpty:
			reading = journal.Reading{Cause: parse.Empty}
		default:
			reading = readingOf(read(reply))
		}
		if a.weigh != nil && reading.Cause == "" {
			var err error
			if reading.Chances, err = a.weigh(reply); err != nil {
				reading = readingOf(0, err)
			}
		}
		reading.Rules = a.q.Rules
		return reading
	}
}

func readingOf[T any](value T, err error) journal.Reading {
	if failure, ok := errors.AsType[*parse.Failure](err); ok {
		return journal.Reading{Cause: failure.Cause, Detail: failure.Detail, Unstated: failure.Unstated}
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
