package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// Batches returns the batches of OpenAI or Azure. It is for trolley's own commands.
func (p *Provider) Batches() provider.Batches {
	if p.options.Provider != "azure" {
		return batches{p, p.client}
	}
	// Files and batches belong to the resource, and not to a deployment.
	return batches{p, p.client.At(func(address *url.URL) {
		if resource, _, found := strings.Cut(address.Path, "/deployments/"); found {
			query := address.Query()
			query.Del("api-version")
			address.Path, address.RawQuery = resource+"/v1", query.Encode()
		}
	})}
}

type batches struct {
	*Provider
	client *provider.Client
}

// Azure takes no shorter life for a file than the first, and neither provider a longer one than the second.
const promptsKept, repliesKept = 14 * 24 * time.Hour, 30 * 24 * time.Hour

const chatRoute = "/v1/chat/completions"

type batch struct {
	ID, Status string
	Input      string                  `json:"input_file_id"`
	Output     string                  `json:"output_file_id"`
	Failures   string                  `json:"error_file_id"`
	Counts     struct{ Completed int } `json:"request_counts"`
	Created    any                     `json:"created_at"` // Azure may send a string
	Metadata   map[string]any
	Errors     struct {
		Data []struct{ Code, Message string }
	}
}

// Limits are OpenAI's. Azure takes more calls, but does not state its bytes.
func (batches) Limits() (calls, bytes int) { return 50_000, 200e6 }

func (b batches) Payload(request llm.Request) (map[string]any, error) { return b.payload(request) }

func (b batches) Submit(ctx context.Context, name, _ string, lines []provider.Line) (id string, err error) {
	file, err := b.upload(ctx, name, lines)
	if err != nil {
		return "", b.client.WithRemedy(err)
	}
	endpoint := chatRoute
	if b.options.Provider == "azure" {
		endpoint = strings.TrimPrefix(chatRoute, "/v1")
	}
	var made batch
	_, err = b.client.Call(ctx, "batches", map[string]any{
		"input_file_id": file, "endpoint": endpoint, "completion_window": "24h", "metadata": map[string]string{"trolley": name},
		"output_expires_after": map[string]any{"anchor": "created_at", "seconds": repliesKept.Seconds()},
	}, &made)
	if status, ok := errors.AsType[*provider.StatusError](err); ok && status.Code >= 400 && status.Code < 500 {
		_ = b.Delete(ctx, file) // it expires anyway
	}
	return made.ID, b.client.WithRemedy(err)
}

// Delete implements provider.Uploader.
func (b batches) Delete(ctx context.Context, upload string) error {
	_, err := b.client.Send(ctx, http.MethodDelete, "files/"+upload, "application/json", nil, new(any))
	if status, ok := errors.AsType[*provider.StatusError](err); ok && (status.Code == http.StatusNoContent || status.Code == http.StatusNotFound) {
		return nil
	}
	return err
}

// upload returns the id of a file of requests, once the provider can use it.
func (b batches) upload(ctx context.Context, name string, lines []provider.Line) (id string, err error) {
	var payload bytes.Buffer
	form := multipart.NewWriter(&payload)
	_ = form.WriteField("purpose", "batch") // writing to memory cannot fail
	_ = form.WriteField("expires_after[anchor]", "created_at")
	_ = form.WriteField("expires_after[seconds]", strconv.Itoa(int(promptsKept.Seconds())))
	part, _ := form.CreateFormFile("file", name+".jsonl")
	for _, line := range lines {
		fmt.Fprintf(part, `{"custom_id":%q,"method":"POST","url":%q,"body":%s}`+"\n", line.ID, chatRoute, line.Body)
	}
	_ = form.Close()
	var file struct{ ID, Status string }
	_, err = b.client.Send(ctx, http.MethodPost, "files", form.FormDataContentType(), payload.Bytes(), &file)
	// Azure checks a file after taking it.
	for wait := 50 * time.Millisecond; err == nil && (file.Status == "pending" || file.Status == "running"); wait = min(2*wait, 10*time.Second) {
		time.Sleep(wait)
		_, err = b.client.Call(ctx, "files/"+file.ID, nil, &file)
	}
	return file.ID, err
}

func (b batches) Find(ctx context.Context, name string, _ int, since time.Time) (id string, err error) {
	for query := (url.Values{"limit": {"100"}}); ; {
		var page struct {
			Data []batch // the newest first
			More bool    `json:"has_more"`
		}
		if _, err := b.client.Call(ctx, "batches?"+query.Encode(), nil, &page); err != nil {
			return "", b.client.WithRemedy(err)
		}
		for _, listed := range page.Data {
			if listed.Metadata["trolley"] == name {
				return listed.ID, nil
			}
		}
		if !page.More || len(page.Data) == 0 {
			return "", nil
		}
		oldest := page.Data[len(page.Data)-1]
		if created, isNumber := oldest.Created.(float64); isNumber && int64(created) < since.Unix() {
			return "", nil
		}
		query.Set("after", oldest.ID)
	}
}

func (b batches) get(ctx context.Context, id string) (found batch, err error) {
	_, err = b.client.Call(ctx, "batches/"+id, nil, &found)
	return found, b.client.WithRemedy(err)
}

var endings = map[string]provider.BatchState{
	"completed": provider.Completed, "expired": provider.Expired, "cancelled": provider.Cancelled, "failed": provider.Failed,
}

func (b batches) Status(ctx context.Context, id string) (provider.BatchStatus, error) {
	found, err := b.get(ctx, id)
	status := provider.BatchStatus{State: cmp.Or(endings[strings.ToLower(found.Status)], provider.Running), Succeeded: found.Counts.Completed, Upload: found.Input}
	if failures := found.Errors.Data; status.State == provider.Failed && len(failures) > 0 {
		status.Reason = failures[0].Code + ": " + failures[0].Message
		if failures[0].Code == "token_limit_exceeded" {
			status.State = provider.OverQuota
		}
	}
	return status, err
}

func (b batches) Results(ctx context.Context, id string, visit func(provider.Result) error) error {
	visitLine := func(data json.RawMessage) error {
		var line struct {
			ID       string `json:"custom_id"`
			Error    json.RawMessage
			Response *struct {
				Status int `json:"status_code"`
				Body   json.RawMessage
			}
		}
		if json.Unmarshal(data, &line) != nil {
			return nil // its call goes in a later wave
		}
		if line.Response == nil { // it expired or was cancelled, unless a filter turned it down
			if reply, err := b.resultOf(http.StatusBadRequest, line.Error); err == nil {
				return visit(provider.Result{ID: line.ID, Reply: reply})
			}
			return nil
		}
		status, body := line.Response.Status, line.Response.Body
		if status != http.StatusOK && len(body) <= len("null") {
			body = errorOfLine(line.Error)
		}
		// A line with the status 0 was never made.
		reply, err := b.resultOf(cmp.Or(status, http.StatusServiceUnavailable), body)
		return visit(provider.Result{ID: line.ID, Reply: reply, Err: err, Counted: status <= http.StatusOK})
	}
	found, err := b.get(ctx, id)
	for _, file := range []string{found.Output, found.Failures} {
		if file != "" && err == nil {
			err = b.client.WithRemedy(b.client.EachLine(ctx, "files/"+file+"/content", visitLine))
		}
	}
	return err
}

func (b batches) resultOf(status int, answer json.RawMessage) (llm.Reply, error) {
	var r response
	body, err := b.client.Decode(status, nil, answer, &r)
	return b.interpret(r, body, err)
}

// errorOfLine returns the body that a live call would have had. Azure puts it in the place of the error's message.
func errorOfLine(failure json.RawMessage) json.RawMessage {
	var wrapped struct{ Message json.RawMessage }
	if json.Unmarshal(failure, &wrapped) == nil && bytes.HasPrefix(wrapped.Message, []byte("{")) {
		return wrapped.Message
	}
	return failure
}

func (b batches) Cancel(ctx context.Context, id string) error {
	_, err := b.client.Call(ctx, "batches/"+id+"/cancel", struct{}{}, new(batch))
	return b.client.WithRemedy(err)
}
