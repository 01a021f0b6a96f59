package provider

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A StatusError is a response other than 200, or an error inside one that is.
type StatusError struct {
	Code    int
	Message string // the server's explanation
	Body    string
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("the server answered %s: %s", strings.TrimSpace(fmt.Sprint(e.Code, " ", http.StatusText(e.Code))), e.Message)
}

func (c *Client) transportFailure(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // the URL may hold credentials
	}
	op, certificate := new(net.OpError), new(tls.CertificateVerificationError)
	switch {
	case errors.As(err, &certificate):
		return fmt.Errorf("cannot trust %s: %w", c.Address(), err)
	case errors.As(err, &op) && op.Op == "dial":
		return &llm.Transient{Unreachable: true, Unbilled: true, Err: fmt.Errorf("cannot reach %s (%w)", c.Address(), op.Err)}
	case errors.Is(err, context.DeadlineExceeded):
		return &llm.Transient{Err: fmt.Errorf("%s did not answer in time; a slow model needs a higher limits.timeout_seconds", c.Address())}
	}
	why := c.blank([]byte(err.Error()), false) // it may quote a malformed response
	return &llm.Transient{Err: fmt.Errorf("the connection to %s failed: %s", c.Address(), why)}
}

// Anthropic limits the new schemas in a minute, and OpenRouter relays that limit as a 400.
var schemaRate = words.LazyPattern(`(?i)(grammar|schema) compilation.{0,40}rate.limit|rate.limit.{0,80}(grammar|schema) compilation`)

func statusFailure(code int, header http.Header, body []byte) error {
	err := &StatusError{code, Explanation(body), string(body)}
	wait, told := retryAfter(header, body)
	throttled := code == http.StatusTooManyRequests || code == http.StatusBadRequest && schemaRate().Match(body)
	retry := throttled || code == http.StatusRequestTimeout || code == http.StatusConflict || code >= 500 ||
		code == http.StatusPaymentRequired && told // OpenRouter, while calls in flight hold the credit
	if advice, err := strconv.ParseBool(header.Get("X-Should-Retry")); err == nil {
		retry = advice
	}
	if !retry {
		return err
	}
	// A gateway that lost the model's server cannot know whether that did the work.
	gateway := code == http.StatusBadGateway || code == http.StatusGatewayTimeout || code == 524
	return &llm.Transient{Err: err, After: wait, Throttled: throttled, Unbilled: !gateway}
}

// NoReply returns the error for a 200 that holds no reply. An error inside it
// that names a status counts as that status.
func NoReply(body []byte) error {
	type failure struct{ Error struct{ Code any } }
	var inside struct {
		failure
		Choices []failure
	}
	_ = json.Unmarshal(body, &inside) // what does not fit names no status
	for _, f := range append(inside.Choices, inside.failure) {
		if code, _ := f.Error.Code.(float64); code >= 400 && code < 600 {
			err := statusFailure(int(code), nil, body)
			if transient, ok := errors.AsType[*llm.Transient](err); ok {
				transient.Unbilled = false // the model may have begun
			}
			return err
		}
	}
	return &llm.Transient{Err: &StatusError{http.StatusOK, "no reply, but " + Explanation(body), string(body)}}
}

// retryAfter reads the wait that a server asks for, in any of its four forms.
func retryAfter(header http.Header, body []byte) (wait time.Duration, told bool) {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return wait, true
	}
	if wait, err := time.ParseDuration(header.Get("Retry-After") + "s"); err == nil {
		return wait, true
	}
	if at, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		if now, err := http.ParseTime(header.Get("Date")); err == nil {
			return at.Sub(now), true // our clock may differ from the server's
		}
		return time.Until(at), true
	}
	var google struct {
		Error struct{ Details []struct{ RetryDelay string } }
	}
	_ = json.Unmarshal(body, &google) // any other body has no details
	for _, detail := range google.Error.Details {
		if wait, err := time.ParseDuration(detail.RetryDelay); err == nil {
			return wait, true
		}
	}
	return 0, false
}

// Explanation returns the message in an error body, quoted and on one line.
func Explanation(body []byte) string {
	var nested struct {
		Error struct {
			Message  string
			Metadata struct{ Raw json.RawMessage }
		}
	}
	var plain struct{ Error, Message string }
	_, _ = json.Unmarshal(body, &nested), json.Unmarshal(body, &plain) // at most one fits
	// OpenRouter relays the host's own error, as an object or inside a string.
	if relayed := nested.Error.Metadata.Raw; len(relayed) > len("null") {
		if text := ""; json.Unmarshal(relayed, &text) == nil {
			relayed = []byte(text)
		}
		return Explanation(relayed)
	}
	text := cmp.Or(nested.Error.Message, plain.Error, plain.Message, string(body))
	return strconv.Quote(words.Clip(strings.Join(strings.Fields(text), " "), 300))
}
