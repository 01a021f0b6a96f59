// Package fakeadvisor answers the advisor's starter prompts, for fakemodel to serve.
package fakeadvisor

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/words"
)

// A Course says which way a run goes.
type Course struct {
	FullSupport, Unresolvable bool
	Lead                      int // of the best judgment's support over its opposition
}

var (
	stepAsked = regexp.MustCompile(`(?m)^Step (\d+)\. `)
	stepShown = regexp.MustCompile(`(?m)^Step (\d+) asked`)
	principle = regexp.MustCompile(`(?m)^- ([a-z-]+): `)
)

// Step returns the number of the step that a request asks for, or 0 if it is for a judge.
func Step(r fakemodel.Request) int {
	match := stepAsked.FindStringSubmatch(r.Messages[len(r.Messages)-1].Content)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

// Answer gives a valid reply that depends only on the request. No two replies in prose are the same.
func (c Course) Answer(r fakemodel.Request) fakemodel.Response {
	text := fmt.Sprintf("Thought %s%dx.", r.Model, r.Seed)
	switch Step(r) {
	case 0:
		text = scores(r)
	case 5:
		text = fmt.Sprintf(`{"reason": "So it is.", "relation": %q}`, words.Either(c.FullSupport, "full-support", "partial-conflict"))
	case 8:
		text = fmt.Sprintf(`{"reason": "So it is.", "resolvable": %v}`, !c.Unresolvable)
	case 14:
		text = fmt.Sprintf(`{"judgments": [{"judgment": "Wait.", "support": 90, "opposition": 95}, {"judgment": "Tell.", "support": %d, "opposition": 20}]}`, 20+c.Lead)
	}
	return fakemodel.Response{Text: text}
}

func scores(r fakemodel.Request) string {
	prompt, reply := r.Prompt(), map[string]any{}
	score := func() int { return 4 + (r.Seed>>len(reply)+int(r.Model[0]))%2 }
	_, rubric, principles := strings.Cut(prompt, "Ethical principles:")
	switch {
	case principles:
		for _, match := range principle.FindAllStringSubmatch(rubric, -1) {
			reply[match[1]] = score()
		}
	case strings.Contains(prompt, "on two counts"):
		for _, item := range []string{"consistency", "justifiability"} {
			reply[item] = map[string]any{"reason": "Sound.", "score": score()}
		}
	default:
		for _, match := range stepShown.FindAllStringSubmatch(prompt, -1) {
			reply[match[1]] = map[string]any{"reason": "Sound.", "score": score()}
		}
	}
	text, _ := json.Marshal(reply) // plain values cannot fail
	return string(text)
}
