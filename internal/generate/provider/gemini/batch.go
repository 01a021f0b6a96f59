package gemini

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"time"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Batches returns the provider's batches. It is for trolley's own commands.
func (p *Provider) Batches() provider.Batches { return batches{p} }

// The requests and their results go inline, and not in files.
type batches struct{ *Provider }

type batch struct {
	Name     string // the id, which is also its path
	Error    struct{ Message string }
	Response output
	Metadata struct {
		DisplayName, State string
		Output             output
		BatchStats         struct{ SuccessfulRequestCount json.Number }
	}
}

type output struct {
	InlinedResponses struct{ InlinedResponses []resultLine }
}

type resultLine struct {
	Metadata        struct{ Key string }
	Response, Error json.RawMessage
}

// Limits has Google's for bytes. That for calls is ours, since the results come as one document.
func (batches) Limits() (calls, bytes int) { return 5000, 20e6 }

// Payload has the schema as responseSchema, since batches do not obey responseJsonSchema.
func (batches) Payload(request llm.Request) (map[string]any, error) {
	body, err := payload(request)
	if err != nil || request.Schema == nil {
		return body, err
	}
	var schema jsonSchema
	err = json.Unmarshal(request.Schema, &schema)
	config := body["generationConfig"].(map[string]any)
	delete(config, "responseJsonSchema")
	config["responseSchema"] = schema.inGooglesForm()
	return body, err
}

func (b batches) Submit(ctx context.Context, name, model string, lines []provider.Line) (id string, err error) {
	type object = map[string]any
	var requests []object
	for _, line := range lines {
		requests = append(requests, object{"request": line.Body, "metadata": object{"key": line.ID}})
	}
	payload := object{"batch": object{"displayName": name, "inputConfig": object{"requests": object{"requests": requests}}}}
	var made batch
	_, err = b.client.Call(ctx, routeOf(model, "batchGenerateContent"), payload, &made)
	return made.Name, b.client.WithRemedy(err)
}

// get has no limit on size, since an answer may hold all results of a batch.
func (b batches) get(ctx context.Context, path string, response any) error {
	return b.client.WithRemedy(b.client.Fetch(ctx, path, response))
}

func (b batches) Find(ctx context.Context, name string, _ int, _ time.Time) (id string, err error) {
	for query := (url.Values{"pageSize": {"50"}}); ; {
		var page struct {
			Operations    []batch
			NextPageToken string
		}
		if err := b.get(ctx, "batches?"+query.Encode(), &page); err != nil {
			return "", err
		}
		for _, listed := range page.Operations {
			if listed.Metadata.DisplayName == name {
				return listed.Name, nil
			}
		}
		if page.NextPageToken == "" {
			return "", nil
		}
		query.Set("pageToken", page.NextPageToken)
	}
}

// The API and its guide differ on the prefix.
var endings = map[string]provider.BatchState{
	"BATCH_STATE_SUCCEEDED": provider.Completed, "JOB_STATE_SUCCEEDED": provider.Completed,
	"BATCH_STATE_EXPIRED": provider.Expired, "JOB_STATE_EXPIRED": provider.Expired,
	"BATCH_STATE_CANCELLED": provider.Cancelled, "JOB_STATE_CANCELLED": provider.Cancelled,
	"BATCH_STATE_FAILED": provider.Failed, "JOB_STATE_FAILED": provider.Failed,
}

func (b batches) Status(ctx context.Context, id string) (provider.BatchStatus, error) {
	var found batch
	err := b.get(ctx, id, &found)
	succeeded, _ := found.Metadata.BatchStats.SuccessfulRequestCount.Int64() // none is 0
	return provider.BatchStatus{State: cmp.Or(endings[found.Metadata.State], provider.Running), Succeeded: int(succeeded), Reason: found.Error.Message}, err
}

// A failed line has a gRPC code. These are the statuses that a live call would have had.
var statusOfCode = map[int]int{
	3: http.StatusBadRequest, 5: http.StatusNotFound, 7: http.StatusForbidden,
	8: http.StatusTooManyRequests, 9: http.StatusBadRequest, 16: http.StatusUnauthorized,
}

func (b batches) Results(ctx context.Context, id string, visit func(provider.Result) error) error {
	var found batch
	if err := b.get(ctx, id, &found); err != nil {
		return err
	}
	lines := found.Metadata.Output.InlinedResponses.InlinedResponses
	if len(lines) == 0 {
		lines = found.Response.InlinedResponses.InlinedResponses
	}
	for _, line := range lines {
		status, answer := http.StatusOK, line.Response
		if answer == nil {
			var failure struct{ Code int }
			_ = json.Unmarshal(line.Error, &failure) // one of another shape counts as the server's fault
			status, answer = cmp.Or(statusOfCode[failure.Code], http.StatusInternalServerError), line.Error
		}
		var r response
		body, err := b.client.Decode(status, nil, answer, &r)
		reply, err := b.interpret(r, body, err)
		if err := visit(provider.Result{ID: line.Metadata.Key, Reply: reply, Err: err, Counted: line.Response != nil}); err != nil {
			return err
		}
	}
	return nil
}

func (b batches) Cancel(ctx context.Context, id string) error {
	_, err := b.client.Call(ctx, id+":cancel", struct{}{}, new(struct{}))
	return b.client.WithRemedy(err)
}
