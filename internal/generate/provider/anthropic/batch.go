package anthropic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Batches returns the provider's batches. It is for trolley's own commands.
func (p *Provider) Batches() provider.Batches { return batches{p} }

// A batch cannot be given a name here, so each line's custom_id is NAME_ID.
type batches struct{ *Provider }

const batchRoute = "v1/messages/batches"

type batch struct {
	ID      string
	Status  string                                                          `json:"processing_status"`
	Created time.Time                                                       `json:"created_at"`
	Counts  struct{ Processing, Succeeded, Errored, Canceled, Expired int } `json:"request_counts"` //nolint:misspell // the API's own
}

func (b batch) calls() int {
	c := b.Counts
	return c.Processing + c.Succeeded + c.Errored + c.Canceled + c.Expired //nolint:misspell // the API's own
}

func (batches) Limits() (calls, bytes int) { return 100_000, 256e6 }

func (b batches) Payload(request llm.Request) (map[string]any, error) { return b.payload(request) }

func (b batches) Submit(ctx context.Context, name, _ string, lines []provider.Line) (id string, err error) {
	var requests []any
	for _, line := range lines {
		requests = append(requests, map[string]any{"custom_id": name + "_" + line.ID, "params": line.Body})
	}
	var made batch
	_, err = b.client.Call(ctx, batchRoute, map[string]any{"requests": requests}, &made)
	return made.ID, b.client.WithRemedy(err)
}

// Find looks among the batches of the right size and age. Only its results show which one is ours.
func (b batches) Find(ctx context.Context, name string, calls int, since time.Time) (id string, err error) {
	var undecided error
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Data []batch // the newest first
			More bool    `json:"has_more"`
		}
		if _, err := b.client.Call(ctx, batchRoute+"?"+query.Encode(), nil, &page); err != nil {
			return "", b.client.WithRemedy(err)
		}
		for _, listed := range page.Data {
			switch {
			case listed.Created.Before(since):
				return "", undecided
			case listed.calls() != calls:
			case listed.Status != "ended":
				undecided = provider.ErrCannotTell
			default:
				if found, err := b.nameOf(ctx, listed.ID); err != nil {
					return "", err
				} else if found == name {
					return listed.ID, nil
				}
			}
			query.Set("after_id", listed.ID)
		}
		if !page.More || len(page.Data) == 0 {
			return "", undecided
		}
	}
}

type resultLine struct {
	ID     string `json:"custom_id"`
	Result struct {
		Type           string
		Message, Error json.RawMessage
	}
}

func (b batches) eachLine(ctx context.Context, id string, visit func(resultLine) error) error {
	return b.client.WithRemedy(b.client.EachLine(ctx, batchRoute+"/"+id+"/results", func(data json.RawMessage) error {
		var line resultLine
		if json.Unmarshal(data, &line) != nil {
			return nil // its call goes in a later wave
		}
		return visit(line)
	}))
}

// nameOf reads no more than the first of a batch's results.
func (b batches) nameOf(ctx context.Context, id string) (name string, err error) {
	enough := errors.New("the name is read")
	err = b.eachLine(ctx, id, func(line resultLine) error {
		name, _, _ = strings.Cut(line.ID, "_")
		return enough
	})
	if errors.Is(err, enough) {
		return name, nil
	}
	return "", err
}

func (b batches) Status(ctx context.Context, id string) (provider.BatchStatus, error) {
	var found batch
	_, err := b.client.Call(ctx, batchRoute+"/"+id, nil, &found)
	status := provider.BatchStatus{State: provider.Completed, Succeeded: found.Counts.Succeeded}
	switch {
	case found.Status != "ended":
		status.State = provider.Running
	case found.Counts.Canceled > 0: //nolint:misspell // the API's own
		status.State = provider.Cancelled
	case found.Counts.Expired > 0:
		status.State = provider.Expired
	}
	return status, b.client.WithRemedy(err)
}

// A failed line has only the type of its error. These are the statuses that a live call would have had.
var statusOfError = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized, "billing_error": http.StatusPaymentRequired,
	"permission_error": http.StatusForbidden, "not_found_error": http.StatusNotFound, "rate_limit_error": http.StatusTooManyRequests,
}

func (b batches) Results(ctx context.Context, id string, visit func(provider.Result) error) error {
	return b.eachLine(ctx, id, func(line resultLine) error {
		status, answer := http.StatusOK, line.Result.Message
		if line.Result.Type == "errored" {
			var failure struct{ Error struct{ Type string } }
			_ = json.Unmarshal(line.Result.Error, &failure) // one of another shape counts as the server's fault
			status, answer = cmp.Or(statusOfError[failure.Error.Type], http.StatusInternalServerError), line.Result.Error
		} else if answer == nil { // it expired or was cancelled
			return nil
		}
		var r response
		body, err := b.client.Decode(status, nil, answer, &r)
		reply, err := b.interpret(r, body, err)
		_, lineID, _ := strings.Cut(line.ID, "_")
		return visit(provider.Result{ID: lineID, Reply: reply, Err: err, Counted: status == http.StatusOK})
	})
}

func (b batches) Cancel(ctx context.Context, id string) error {
	_, err := b.client.Call(ctx, batchRoute+"/"+id+"/cancel", struct{}{}, new(batch))
	return b.client.WithRemedy(err)
}
