package fakehost

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"trolley/pipeline/words"
)

func (s *Server) serveOpenAI(r *http.Request, body []byte) (any, error) {
	path, posting := strings.TrimPrefix(r.URL.Path, "/openai/v1"), r.Method == http.MethodPost
	file := func(id, status string) object {
		return object{"id": id, "object": "file", "bytes": len(s.files[id]), "created_at": 1, "filename": "calls.jsonl", "purpose": "batch", "status": status}
	}
	switch {
	case path == "/files" && posting:
		r.Body = io.NopCloser(bytes.NewReader(body))
		content, _, err := r.FormFile("file")
		if err != nil || r.FormValue("purpose") != "batch" {
			return nil, errors.New("a file for the purpose batch is needed")
		}
		s.uploads++
		id := fmt.Sprint("file-", s.uploads)
		s.files[id], err = io.ReadAll(content)
		return file(id, words.Either(s.provider == "azure", "pending", "processed")), err
	case strings.HasPrefix(path, "/files/file-") && r.Method == http.MethodDelete:
		id := strings.TrimPrefix(path, "/files/")
		delete(s.files, id)
		return object{"id": id, "object": "file", "deleted": true}, nil
	case strings.HasPrefix(path, "/files/file-"):
		return file(strings.TrimPrefix(path, "/files/"), "processed"), nil
	case path == "/batches" && posting:
		return s.createAtOpenAI(body)
	case path == "/batches":
		shown, next := s.page(r.FormValue("after"), s.showOpenAI)
		return object{"object": "list", "data": shown, "has_more": next != ""}, nil
	}
	b, err := s.find(path)
	switch {
	case err != nil:
		return nil, err
	case posting:
		return b.cancel(s.showOpenAI), nil
	case !strings.HasSuffix(path, "/content"):
		return b.look(s.showOpenAI), nil
	}
	var lines strings.Builder
	for _, line := range b.sent() {
		result := object{"id": "batch_req_1", "custom_id": line.id, "response": object{"status_code": line.status, "body": line.response}, "error": nil}
		if unmade(line.status) {
			result["response"], result["error"] = nil, object{"code": "batch_" + b.fate, "message": "It was not made."}
		} else if line.status == Blank {
			result["response"] = object{"status_code": 0, "body": object{}}
		} else if s.provider == "azure" && errored(line.status) {
			result["response"], result["error"] = object{"status_code": line.status}, object{"code": nil, "message": line.response}
		}
		if succeeded(line.status) == strings.Contains(path, ".output") {
			lines.WriteString(encode(result) + "\n")
		}
	}
	return lines.String(), nil
}

func (s *Server) createAtOpenAI(body []byte) (any, error) {
	var request struct {
		File     string `json:"input_file_id"`
		Metadata struct{ Trolley string }
	}
	err := json.Unmarshal(body, &request)
	b := &batch{name: request.Metadata.Trolley, file: request.File}
	for text := range bytes.Lines(s.files[request.File]) {
		var line struct {
			ID          string `json:"custom_id"`
			Method, URL string
			Body        json.RawMessage
		}
		if err = cmp.Or(err, json.Unmarshal(text, &line)); line.Method != "POST" || line.URL != "/v1/chat/completions" {
			err = cmp.Or(err, errors.New("url_mismatch"))
		}
		b.lines = append(b.lines, batchLine{id: line.ID, body: line.Body})
	}
	return s.createAndShow(b, err, s.showOpenAI)
}

func (s *Server) createAndShow(b *batch, malformed error, show func(*batch) object) (any, error) {
	if malformed != nil || len(b.lines) == 0 {
		return nil, cmp.Or(malformed, errors.New("the batch is empty"))
	}
	if err := s.create(b); err != nil {
		return nil, err
	}
	return show(b), nil
}

func (s *Server) showOpenAI(b *batch) object {
	shown := object{
		"id": b.id, "object": "batch", "endpoint": "/v1/chat/completions", "input_file_id": b.file, "completion_window": "24h",
		"status": "in_progress", "created_at": b.created.Unix(), "metadata": object{"trolley": b.name},
		"request_counts": object{"total": len(b.lines), "completed": b.count(succeeded), "failed": b.count(errored)},
	}
	switch {
	case !b.ended:
	case b.fate == Fails, b.fate == OverQuota:
		code := words.Either(b.fate == Fails, "model_mismatch", "token_limit_exceeded")
		shown["status"], shown["errors"] = "failed", object{"object": "list", "data": []object{{"code": code, "message": "It cannot be run."}}}
	default:
		shown["status"] = cmp.Or(string(b.fate), "completed")
		shown["output_file_id"], shown["error_file_id"] = b.id+".output", b.id+".errors"
	}
	if s.provider == "azure" {
		shown["status"] = words.Capital(shown["status"].(string))
		shown["created_at"] = b.created.Format(time.RFC3339)
	}
	return shown
}

func (s *Server) serveAnthropic(r *http.Request, body []byte) (any, error) {
	path, posting := strings.TrimPrefix(r.URL.Path, "/v1/messages/batches"), r.Method == http.MethodPost
	if path == "" && posting {
		var request struct {
			Requests []struct {
				ID     string `json:"custom_id"`
				Params json.RawMessage
			}
		}
		err, b := json.Unmarshal(body, &request), new(batch)
		for _, line := range request.Requests {
			b.lines = append(b.lines, batchLine{id: line.ID, body: line.Params})
		}
		return s.createAndShow(b, err, showAnthropic)
	} else if path == "" {
		shown, next := s.page(r.FormValue("after_id"), showAnthropic)
		return object{"data": shown, "has_more": next != ""}, nil
	}
	b, err := s.find(path)
	switch {
	case err != nil:
		return nil, err
	case posting:
		return b.cancel(showAnthropic), nil
	case !strings.HasSuffix(path, "/results"):
		return b.look(showAnthropic), nil
	case !b.ended:
		return nil, errors.New("the batch has not ended")
	}
	var lines strings.Builder
	for _, line := range b.sent() {
		result := object{"type": unmadeAtAnthropic(b)}
		switch {
		case succeeded(line.status):
			result = object{"type": "succeeded", "message": line.response}
		case line.status >= http.StatusInternalServerError:
			result = object{"type": "errored", "error": object{"type": "error", "error": object{"type": "overloaded_error", "message": "Overloaded"}}}
		case errored(line.status):
			result = object{"type": "errored", "error": line.response}
		}
		lines.WriteString(encode(object{"custom_id": line.id, "result": result}) + "\n")
	}
	return lines.String(), nil
}

func unmadeAtAnthropic(b *batch) string {
	return words.Either(b.fate == cancelled, "canceled", "expired") //nolint:misspell // the API's own
}

func showAnthropic(b *batch) object {
	counts := object{"succeeded": b.count(succeeded), "errored": b.count(errored), unmadeAtAnthropic(b): b.count(unmade)}
	if !b.ended {
		counts["processing"] = len(b.lines)
	}
	return object{"id": b.id, "created_at": b.created, "processing_status": words.Either(b.ended, "ended", "in_progress"), "request_counts": counts}
}

func (s *Server) serveGemini(r *http.Request, body []byte) (any, error) {
	path := strings.TrimPrefix(r.URL.Path, "/v1beta")
	if strings.HasSuffix(path, ":batchGenerateContent") {
		type line struct {
			Request  json.RawMessage
			Metadata struct{ Key string }
		}
		var request struct {
			Batch struct {
				DisplayName string
				InputConfig struct{ Requests struct{ Requests []line } }
			}
		}
		err := json.Unmarshal(body, &request)
		if len(body) > 20e6 {
			err = errors.New("the request is too large")
		}
		b := &batch{name: request.Batch.DisplayName, route: path}
		for _, line := range request.Batch.InputConfig.Requests.Requests {
			b.lines = append(b.lines, batchLine{id: line.Metadata.Key, body: line.Request})
		}
		return s.createAndShow(b, err, showGemini)
	} else if path == "/batches" {
		shown, next := s.page(r.FormValue("pageToken"), showGemini)
		return object{"operations": shown, "nextPageToken": next}, nil
	}
	b, err := s.find(path)
	switch {
	case err != nil:
		return nil, err
	case r.Method == http.MethodPost:
		b.cancel(showGemini)
		return object{}, nil
	}
	return b.look(showGemini), nil
}

func showGemini(b *batch) object {
	metadata := object{"displayName": b.name, "state": "BATCH_STATE_RUNNING", "batchStats": object{"successfulRequestCount": fmt.Sprint(b.count(succeeded))}}
	var results []object
	for _, line := range b.sent() {
		if key := (object{"key": line.id}); succeeded(line.status) {
			results = append(results, object{"metadata": key, "response": line.response})
		} else if errored(line.status) {
			code := map[int]int{http.StatusBadRequest: 3, http.StatusInternalServerError: 13}[line.status]
			results = append(results, object{"metadata": key, "error": object{"code": code, "message": "this line failed"}})
		}
	}
	if b.ended {
		metadata["state"] = "BATCH_STATE_" + strings.ToUpper(cmp.Or(string(b.fate), "succeeded"))
		metadata["output"] = object{"inlinedResponses": object{"inlinedResponses": results}}
	}
	return object{"name": "batches/" + b.id, "done": b.ended, "metadata": metadata}
}
