package provider

import (
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"

	"trolley/pipeline/llm"
)

// Filtered is the finish reason of a prompt that a provider turned down with an error status.
const Filtered = "filtered"

// Rejected is the finish reason of a prompt that a server turned down as invalid, while it took others like it.
const Rejected = "rejected"

var (
	// In turn: Azure, OpenAI, OpenRouter's moderation, Anthropic and xAI. A gateway
	// may relay any of them inside a string, with its quotes escaped.
	filtered = regexp.MustCompile(`"code\\?":\s*\\?"(content_filter|invalid_prompt|(bio|cyber)_policy|\w+_policy_violation)\\?"|"reasons":\s*\[\s*"|` +
		`(?i:blocked by content filtering policy|content violates usage guidelines)`)
	namesContext     = regexp.MustCompile(`(?i)context`)
	namesCacheSwitch = regexp.MustCompile(`prompt_cache_(options|breakpoint)|cache_control`)
	outputLimit      = regexp.MustCompile(`max_tokens or model output limit was reached`)
)

// ReplyIn turns two kinds of error into a reply: a filter's refusal, or
// reasoning that used up max_tokens. They concern one call, and the others may well pass.
func ReplyIn(err error) (reply llm.Reply, found bool) {
	status, ok := errors.AsType[*StatusError](err)
	if !ok || !slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusForbidden}, status.Code) {
		return reply, false
	}
	body := status.asJSON()
	switch {
	case filtered.MatchString(status.Body):
		return llm.Reply{Ending: llm.Refused, Finish: Filtered, Body: body}, true
	case outputLimit.MatchString(status.Body):
		return llm.Reply{Ending: llm.CutOff, Finish: "length", Body: body}, true
	}
	return reply, false
}

func (e *StatusError) asJSON() json.RawMessage {
	if json.Valid([]byte(e.Body)) {
		return json.RawMessage(e.Body)
	}
	quoted, _ := json.Marshal(e.Body) // a string cannot fail
	return quoted
}

// MayConcernOneCall reports whether an error turns a request down as invalid, for no cause that all calls are known to share.
// A prompt that outgrows the context is one call's fault only if that is fixed.
func MayConcernOneCall(err error, contextIsFixed bool) bool {
	status, ok := errors.AsType[*StatusError](err)
	invalid := []int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}
	if !ok || !slices.Contains(invalid, status.Code) {
		return false
	}
	shared := []*regexp.Regexp{outOfCredit(), badKey(), noChat(), noFlex(), noHost()}
	if !contextIsFixed {
		shared = append(shared, tooLong(), namesContext)
	}
	return !slices.ContainsFunc(shared, func(cause *regexp.Regexp) bool { return cause.MatchString(status.Body) })
}

// RefusalOf returns the reply that stands for an error which concerns one call.
func RefusalOf(err error) llm.Reply {
	reply := llm.Reply{Ending: llm.Refused, Finish: Rejected}
	if status, ok := errors.AsType[*StatusError](err); ok {
		reply.Body = status.asJSON()
	}
	return reply
}

// RejectsCacheSwitch reports whether an error is about an instruction on what to cache.
func RejectsCacheSwitch(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && namesCacheSwitch.MatchString(status.Body)
}

// Unlisted adds the tokens that only a server's total shows. They are reasoning, and are billed as output.
func Unlisted(usage llm.Usage, total int) llm.Usage {
	if unlisted := total - usage.Input - usage.Output; unlisted > 0 {
		usage.Output += unlisted
		usage.Reasoning = max(usage.Reasoning, unlisted)
	}
	return usage
}

// TurnedDown reports whether a failure shows that the model did no work.
func TurnedDown(failure error) bool {
	if transient, ok := errors.AsType[*llm.Transient](failure); ok {
		return transient.Unbilled
	}
	status, ok := errors.AsType[*StatusError](failure)
	return ok && status.Code != 200 || errors.Is(failure, llm.ErrUnsupported) || errors.Is(failure, errNoLogin)
}
