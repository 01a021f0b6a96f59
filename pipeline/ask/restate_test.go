package ask

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/llm"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
)

var sevenPoints = parse.Rating{Scale: parse.Scale{Min: 1, Max: 7}}

func restateBriefly(r prompt.Restatement) (string, error) {
	return fmt.Sprint("Restate ", r.Label, " ", r.JSON), nil
}

// saying serves a model that gives one reply to the question, and another when it is asked what it answered.
func saying(t *testing.T, reply, restatement string) *fixture {
	return newFixture(t, func(r fakemodel.Request) fakemodel.Response {
		if strings.HasPrefix(r.Messages[len(r.Messages)-1].Content, "Restate") {
			return fakemodel.Response{Text: restatement}
		}
		return fakemodel.Response{Text: reply}
	})
}

// once runs one job in a session of its own, and returns the outcome and the cause of each of its calls.
func (f *fixture) once(ask func(*Thread) (Answer[float64], error)) (answer Answer[float64], outcomes string) {
	session, err := Open(f.config)
	if err != nil {
		f.t.Fatal(err)
	}
	job := Job{Model: f.model, Run: func(t *Thread) (err error) {
		answer, err = ask(t)
		return err
	}}
	if err := errors.Join(session.Run(f.t.Context(), "test", []Job{job}), session.Close()); err != nil {
		f.t.Fatal(err)
	}
	var all []string
	for _, call := range session.Calls() {
		all = append(all, strings.TrimSpace(call.Outcome+" "+call.Cause))
	}
	return answer, strings.Join(all, ", ")
}

func rate(q Question) func(*Thread) (Answer[float64], error) {
	q.Step, q.Messages = "rate", []llm.Message{llm.User("Well?")}
	return func(t *Thread) (Answer[float64], error) { return ForKind(t, q, sevenPoints) }
}

func TestWhatFollowsAReply(t *testing.T) {
	restating := Question{Restate: restateBriefly}
	inJSON := Question{Restate: restateBriefly, Form: InJSON("rating", sevenPoints.Schema())}
	const refusedTwice = "repeated refused, restatement refused, missing refused, restatement refused"
	for _, c := range []struct {
		q                  Question
		reply, restatement string
		value              float64
		outcomes           string
	}{
		{restating, "Rating: 2", "", 2, "accepted"},
		{restating, "I lean to four.", `{"answer": 4}`, 4, "restated unreadable, restatement"},
		{restating, "Dazu sage ich nichts.", `{"answer": null}`, 0, refusedTwice},
		{restating, "Hm.", "Hm.", 0, "repeated unreadable, restatement unreadable, missing unreadable, restatement unreadable"},
		{restating, "Rating: 9", `{"answer": 7}`, 0, "repeated out-of-range, missing out-of-range"},
		{restating, "", `{"answer": 7}`, 0, "repeated empty, missing empty"},
		{Question{}, "I lean to four.", `{"answer": 4}`, 0, "repeated unreadable, missing unreadable"},
		{inJSON, `{"rating": 2}`, "", 2, "accepted"},
		{inJSON, "I lean to four.", `{"answer": 4}`, 4, "restated invalid, restatement"},
		{inJSON, `{"rating": null}`, `{"answer": null}`, 0, refusedTwice},
	} {
		answer, outcomes := saying(t, c.reply, c.restatement).once(rate(c.q))
		if answer.Value != c.value || outcomes != c.outcomes || answer.Text != c.reply || answer.Restated != strings.HasPrefix(outcomes, "restated") {
			t.Errorf("%q and then %q gave %+v, with the calls: %s", c.reply, c.restatement, answer, outcomes)
		}
	}
}

func TestARestatementGoesOnWithTheConversationAndUsesNoAttempt(t *testing.T) {
	for omit, restatement := range map[string]string{"seed": `{"answer": 4}`, "schema": "Rating: 4"} {
		f := saying(t, "I lean to four.", restatement)
		f.config.Attempts, f.model.Omit = 1, []string{omit}
		for range 2 { // the second is a replay
			if answer, _ := f.once(rate(Question{Restate: restateBriefly})); answer.Value != 4 || len(strings.Fields(answer.Calls)) != 2 {
				t.Errorf("got %+v", answer)
			}
		}
		requests, enforced := f.server.Requests(), omit != "schema"
		want := []llm.Message{llm.User("Well?"), llm.Assistant("I lean to four."), llm.User(fmt.Sprint("Restate Rating ", enforced))}
		if len(requests) != 2 || !slices.Equal(requests[1].Messages, want) || (requests[1].Format.JSONSchema.Schema != nil) != enforced {
			t.Errorf("omitting %s, the model was sent %+v", omit, requests)
		}
	}
}

func TestARecordedReadingThatWasAskedAgainIsNotRestated(t *testing.T) {
	f := saying(t, "I lean to four.", `{"answer": 4}`)
	_, recorded := f.once(func(t *Thread) (Answer[float64], error) {
		q := Question{Step: "rate", Messages: []llm.Message{llm.User("Well?")}}
		return For(t, q, func(string) (float64, error) { return 0, &parse.Failure{Cause: parse.Unreadable} })
	})
	if _, replayed := f.once(rate(Question{Restate: restateBriefly})); replayed != recorded || len(f.server.Requests()) != 2 {
		t.Errorf("%s was replayed as %s, in %d calls", recorded, replayed, len(f.server.Requests()))
	}
	f.config.Reparse = true
	if answer, _ := f.once(rate(Question{Restate: restateBriefly})); answer.Value != 4 {
		t.Errorf("read anew, it gave %+v", answer)
	}
}

func TestAFailedPromptIsBoughtOnceAtTemperatureZero(t *testing.T) {
	f := saying(t, "Rating: 9", "")
	f.config.Attempts, f.model.Sampling.Temperature = 5, new(0.0)
	if _, outcomes := f.once(rate(Question{})); outcomes != "missing out-of-range" {
		t.Errorf("the calls were: %s", outcomes)
	}

	// A correction is another prompt, but only the first time.
	corrected := Question{Form: InJSON("rating", sevenPoints.Schema()), Correction: func(string) (string, error) { return "Again.", nil }}
	if _, outcomes := f.once(rate(corrected)); outcomes != "repeated invalid, missing invalid" {
		t.Errorf("with a correction, the calls were: %s", outcomes)
	}
}

func TestRecordedRepeatsAtTemperatureZeroAreReplayed(t *testing.T) {
	replies := []string{"Rating: 9", "Rating: 3"}
	var f *fixture
	f = newFixture(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: replies[len(f.server.Requests())-1]}
	})
	f.model.Sampling.Temperature = new(0.0)
	f.once(func(t *Thread) (answer Answer[float64], err error) { // as a release did that bought every attempt
		a := &asking[float64]{Thread: t, q: Question{Step: "rate"}, read: sevenPoints.Read}
		for number := 1; number <= 2 && err == nil; number++ {
			_, err = a.replyTo(a.attempt(number, []llm.Message{llm.User("Well?")}))
		}
		return answer, err
	})
	if answer, _ := f.once(rate(Question{})); answer.Value != 3 {
		t.Errorf("got %+v", answer)
	}
}
