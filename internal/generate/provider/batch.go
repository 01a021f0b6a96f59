package provider

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"trolley/pipeline/llm"
)

// HasBatches reports whether trolley can use a provider's batches.
func HasBatches(provider string) bool { return hosts[provider].Batches }

// HasFlex reports whether a provider has a slower tier of ordinary calls.
func HasFlex(provider string) bool { return hosts[provider].Flex }

// Discounted is the share of the price that a batch or the flex tier costs, at every provider that has them.
const Discounted = 0.5

// Batches is one provider's interface for batches. A batch has a name, which
// we choose before sending it, and an id, which the provider gives it.
type Batches interface {
	// Limits returns the most calls in a batch, and the most bytes in their bodies and wrapping.
	Limits() (calls, bytes int)
	// Payload returns what a live call would send.
	Payload(request llm.Request) (map[string]any, error)
	Submit(ctx context.Context, name, model string, lines []Line) (id string, err error)
	// Find returns the id of a batch that may have been submitted, or "" if it was not.
	// It returns ErrCannotTell while that cannot be known yet.
	Find(ctx context.Context, name string, calls int, since time.Time) (id string, err error)
	Status(ctx context.Context, id string) (BatchStatus, error)
	// Results visits each result of a batch that has ended, in any order. A call that was never made may have no result.
	Results(ctx context.Context, id string, visit func(Result) error) error
	Cancel(ctx context.Context, id string) error
}

// An Uploader is a Batches that sends the calls as a file, which outlasts the batch.
type Uploader interface {
	Delete(ctx context.Context, upload string) error
}

// A Line is one call in a batch.
type Line struct {
	ID   string // at most 32 letters and digits
	Body json.RawMessage
}

// A Result is a Line's reply, or the error that a live call would have had in its place.
type Result struct {
	ID    string
	Reply llm.Reply
	Err   error
	// Counted says that BatchStatus.Succeeded may include the line.
	Counted bool
}

// A BatchStatus says how far a batch is.
type BatchStatus struct {
	State     BatchState
	Succeeded int    // calls, as the provider counts them
	Reason    string // why it failed
	Upload    string // the id of its file of calls, at an Uploader
}

// A BatchState is Running, or the way in which a batch has ended.
type BatchState string

// The states.
const (
	Running   BatchState = "running"
	Completed BatchState = "completed"
	Expired   BatchState = "expired"
	Cancelled BatchState = "cancelled"
	Failed    BatchState = "failed"
	OverQuota BatchState = "over the account's quota of queued tokens"
)

// ErrCannotTell is Find's error while a batch that may be ours is still running.
var ErrCannotTell = errors.New("a batch that may be the one is still running")

// IsOverQuota reports whether a batch was turned down at submission because the account has too much queued.
func IsOverQuota(err error) bool {
	transient, passing := errors.AsType[*llm.Transient](err)
	status, answered := errors.AsType[*StatusError](err)
	return passing && transient.Throttled || answered && strings.Contains(status.Body, "token_limit_exceeded")
}
