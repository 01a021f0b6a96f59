package fakehost

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

// BatchRules say what goes wrong with batches. Each may be nil. Batches and lines count from 1.
type BatchRules struct {
	// Fate is that of a whole batch.
	Fate func(number, calls int) Fate
	// Fails returns the status with which a line fails unbilled, or Blank, or 0.
	Fails func(number, line int) int
	// Withholds says which lines are billed and counted, and never sent.
	Withholds func(number, line int) bool
	// Spoils says which lines have a reply of no use.
	Spoils func(number, line int) bool
	// Before and After run around the work on each request about batches. After may return a status to answer with in its place.
	Before func(r *http.Request)
	After  func(r *http.Request) int
}

// Blank is a line with the status 0 and an empty body.
const Blank = -1

// A Fate is how a batch ends.
type Fate string

// The fates. Half of an expired or cancelled batch is finished and billed, but none of an expired one at Gemini.
const (
	Completes Fate = ""
	Expires   Fate = "expired"
	Fails     Fate = "failed"
	OverQuota Fate = "over quota"
	Lingers   Fate = "lingers" // until it is cancelled
	Hangs     Fate = "hangs"   // even if it is cancelled
	cancelled Fate = "cancelled"
)

// Traffic is a request about batches, with its answer.
type Traffic struct {
	Method, Path string
	Request      []byte
	Response     string
}

type batch struct {
	id, name, file string
	route          string // of its calls
	created        time.Time
	fate           Fate
	lines          []batchLine
	ended          bool
}

type batchLine struct {
	id       string
	body     json.RawMessage
	status   int // 0 if the call was never made
	response json.RawMessage
	withheld bool
}

// Traffic returns that so far.
func (s *Server) Traffic() []Traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.traffic)
}

// Uploads returns how many files of prompts the server still has.
func (s *Server) Uploads() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.files)
}

// BatchSizes returns the calls in each batch that was made, or turned down for the quota.
func (s *Server) BatchSizes() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return lists.Map(s.batches, func(b *batch) int { return len(b.lines) })
}

func (s *Server) serveBatches(r *http.Request, body []byte) (status int, response string) {
	if s.Batches.Before != nil {
		s.Batches.Before(r)
	}
	serve := map[string]func(*http.Request, []byte) (any, error){
		"openai": s.serveOpenAI, "azure": s.serveOpenAI, "anthropic": s.serveAnthropic, "gemini": s.serveGemini,
	}[s.provider]
	s.mu.Lock()
	value, err := serve(r, body)
	response, isText := value.(string)
	if !isText {
		response = encode(value)
	}
	s.traffic = append(s.traffic, Traffic{r.Method, r.URL.Path, body, response})
	s.mu.Unlock()
	if errors.Is(err, errQueueFull) && s.provider == "gemini" {
		return http.StatusTooManyRequests, `{"error":{"code":429,"message":"Resource has been exhausted (e.g. check quota).","status":"RESOURCE_EXHAUSTED"}}`
	} else if errors.Is(err, errQueueFull) {
		return http.StatusBadRequest, failure("token_limit_exceeded", err.Error())
	} else if err != nil {
		return http.StatusBadRequest, failure("", err.Error())
	}
	if s.Batches.After != nil {
		if status := s.Batches.After(r); status != 0 {
			return status, failure("", "the answer was lost")
		}
	}
	return http.StatusOK, response
}

var errQueueFull = errors.New("the enqueued tokens are over the limit")

// create bills a batch at once, so that one which is never collected shows as a loss.
func (s *Server) create(b *batch) error {
	ids := map[string]bool{}
	for _, line := range b.lines {
		if ids[line.id] || line.id == "" || len(line.id) > 64 {
			return fmt.Errorf("the id %q is repeated, empty or too long", line.id)
		}
		ids[line.id] = true
	}
	s.batches = append(s.batches, b)
	number := len(s.batches)
	b.id, b.created = fmt.Sprint("batch_", number), time.Now()
	if s.Batches.Fate != nil {
		b.fate = s.Batches.Fate(number, len(b.lines))
	}
	if b.fate == OverQuota && s.provider != "openai" { // which takes the batch, and lets it fail
		b.id = ""
		return errQueueFull
	}
	finished := map[Fate]int{Completes: len(b.lines), Expires: len(b.lines) / 2, Lingers: len(b.lines) / 2, Hangs: len(b.lines) / 2}[b.fate]
	if b.fate == Expires && s.provider == "gemini" {
		finished = 0
	}
	rand.New(rand.NewPCG(uint64(number), 0)).Shuffle(len(b.lines), func(i, j int) { b.lines[i], b.lines[j] = b.lines[j], b.lines[i] })
	for i := range finished {
		line, response := &b.lines[i], failure("", "this line failed")
		if s.Batches.Fails != nil {
			line.status = s.Batches.Fails(number, i+1)
		}
		if line.status == 0 {
			line.withheld = s.Batches.Withholds != nil && s.Batches.Withholds(number, i+1)
			line.status, response = s.answer(b.route, line.body, llm.BatchTier, s.Batches.Spoils != nil && s.Batches.Spoils(number, i+1))
		}
		line.response = json.RawMessage(response)
	}
	return nil
}

// find returns the batch that a path names.
func (s *Server) find(path string) (*batch, error) {
	for _, part := range strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == ':' || r == '.' }) {
		if at := slices.IndexFunc(s.batches, func(b *batch) bool { return b.id == part }); at >= 0 {
			return s.batches[at], nil
		}
	}
	return nil, fmt.Errorf("%s names no batch", path)
}

// look shows a batch as it is, and lets it end afterwards. So each is first seen running.
func (b *batch) look(show func(*batch) object) object {
	shown := show(b)
	b.ended = b.fate != Lingers && b.fate != Hangs
	return shown
}

func (b *batch) cancel(show func(*batch) object) object {
	if b.fate == Lingers {
		b.fate = cancelled
	}
	return show(b)
}

func (b *batch) count(matches func(status int) bool) int {
	return lo.CountBy(b.lines, func(line batchLine) bool { return b.ended && matches(line.status) })
}

// sent returns the lines that the results have.
func (b *batch) sent() []batchLine {
	return lists.Filter(b.lines, func(line batchLine) bool { return !line.withheld })
}

func succeeded(status int) bool { return status == http.StatusOK }
func errored(status int) bool   { return status > http.StatusOK }
func unmade(status int) bool    { return status == 0 }

// page lists two batches, the newest first, after the one with an id. It returns the id to go on from, if there are more.
func (s *Server) page(after string, show func(*batch) object) (shown []object, next string) {
	rest := lists.Filter(s.batches, func(b *batch) bool { return b.id != "" })
	slices.Reverse(rest)
	rest = rest[slices.IndexFunc(rest, func(b *batch) bool { return b.id == after })+1:]
	if len(rest) > 2 {
		rest, next = rest[:2], rest[1].id
	}
	shown = []object{}
	for _, b := range rest {
		shown = append(shown, b.look(show))
	}
	return shown, next
}
