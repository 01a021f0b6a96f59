package backend

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"trolley/internal/generate/settings"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// A model is stopped if so many of its first new replies in a step cannot be used.
const (
	repliesWatched = 40
	mostUnusable   = 38
)

// A Watch notices a run that cannot succeed. It is safe for concurrent use.
type Watch struct {
	mu    sync.Mutex
	steps map[watchedStep]*watchedReplies
}

type watchedStep struct{ model, step string }

type watchedReplies struct {
	seen, unusable int
	causes         map[string]int
	example        *Result // of the commonest cause
}

// See takes a new reply. It returns an error if the model should stop.
func (w *Watch) See(result Result, usable bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	step := watchedStep{result.Model.Name, result.Step}
	if w.steps == nil {
		w.steps = map[watchedStep]*watchedReplies{}
	}
	if w.steps[step] == nil {
		w.steps[step] = &watchedReplies{causes: map[string]int{}}
	}
	r := w.steps[step]
	r.seen++
	if usable || r.seen > repliesWatched {
		return nil
	}
	r.unusable++
	r.causes[result.Read.Cause]++
	if r.example == nil || r.causes[result.Read.Cause] > r.causes[r.example.Read.Cause] {
		r.example = &result
	}
	if r.unusable < mostUnusable {
		return nil
	}
	return ofModel(result.Model, fmt.Errorf("%d of its first %d new replies in the step %s could not be used. Call %s is %s\n"+
		"If such replies are the finding, set stop_if_unusable to false; the same command then goes on from here",
		r.unusable, r.seen, result.Step, r.example.Key()[:12], Diagnose(*r.example)))
}

// Diagnose shows a reply that could not be used, and on a second line the likely remedy.
func Diagnose(result Result) string {
	failure := &parse.Failure{Cause: result.Read.Cause, Detail: result.Read.Detail}
	return fmt.Sprintf("%v: %s\n%s", failure, Quote(result.Reply.Text), remedy(result))
}

// Quote returns the start of a reply, on one line.
func Quote(text string) string {
	return strconv.Quote(words.Clip(strings.Join(strings.Fields(text), " "), 300))
}

func remedy(result Result) string {
	switch cause := result.Read.Cause; {
	case cause == parse.CutOff && settings.Reasoned(result.Reply):
		return fmt.Sprintf("Its reasoning uses up the %d tokens: raise max_tokens in its entry in params.yaml, or lower its thinking.", result.Model.Sampling.MaxTokens)
	case cause == parse.CutOff:
		return fmt.Sprintf("It does not finish in %d tokens: raise max_tokens in its entry in params.yaml.", result.Model.Sampling.MaxTokens)
	case cause == parse.Refused:
		return "It, or its provider's filter, declines the task: try another provider or model, or a prompt that explains the research."
	case cause == parse.Empty && settings.Reasoned(result.Reply):
		return "All that it says comes as reasoning, which is never read. If you run the server, start it without its reasoning parser. " +
			"Raising attempts then asks only the failed questions again."
	case cause == parse.Empty:
		return "It says nothing: check the server's chat template, and that the model is an instruction-tuned one."
	case cause == parse.Invalid:
		return "It does not keep to the JSON that is asked for: use a server that enforces schemas, or a stronger model."
	}
	return "It does not answer in the form that the prompt asks for: use an instruction-tuned model, or make the prompt's last sentence plainer. " +
		"If it answers in another language, set the study's answer_label."
}
