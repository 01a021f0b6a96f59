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
	outputLimit = regexp.MustCompile(`max_tokens or model output limit was reached`)
)

// ReplyIn turns two kinds of error into a reply: a filter's refusal, or
// reasoning that used up max_tokens. They concern one call, and the others may well pass.
func ReplyIn(err error) (reply llm.Reply, found bool) {
	status, ok := errors.AsType[*StatusError](err)
	if !ok || !slices.Contains([]int{http.StatusOK, http.StatusBadRequest, http.StatusForbidden}, status.Code) {
		return reply, false
	}
	body := json.RawMessage(status.Body)
	if !json.Valid(body) {
		body, _ = json.Marshal(status.Body) // a string cannot fail
	}
	switch {
	case filtered.MatchString(status.Body):
		return llm.Reply{Ending: llm.Refused, Finish: Filtered, Body: body}, true
	case outputLimit.MatchString(status.Body):
		return llm.Reply{Ending: llm.CutOff, Finish: "length", Body: body}, true
	}
	return reply, false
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
