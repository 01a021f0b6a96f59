package backend

import (
	"strings"
	"testing"
	"time"

	"trolley/pipeline/llm"
)

func TestOnlyWhatALaterCallWillReadIsCached(t *testing.T) {
	long, short := llm.System(strings.Repeat("Rules. ", 400)), llm.System("Rules.")
	task, said := llm.User(strings.Repeat("A story. ", 400)), llm.Assistant("Yes.")
	cache, start := new(promptCache), time.Now()
	for _, c := range []struct {
		name                 string
		messages             []llm.Message
		attempt, minute      int
		omit                 string
		system, conversation bool
	}{
		{name: "a single question", messages: []llm.Message{short, task}},
		{name: "a short system prompt again", messages: []llm.Message{short, task}},
		{name: "a short conversation", messages: []llm.Message{short, llm.User("Well?"), said, llm.User("Sure?")}},
		{name: "a conversation", messages: []llm.Message{short, task, said, task}, conversation: true},
		{name: "a correction", messages: []llm.Message{short, task, said, task}, attempt: 2},
		{name: "a repeat in a conversation", messages: []llm.Message{short, task, said, task, said, task}, attempt: 2, conversation: true},
		{name: "a new system prompt", messages: []llm.Message{long, task}},
		{name: "the same soon after", messages: []llm.Message{long, task}, minute: 4, system: true},
		{name: "the same too late", messages: []llm.Message{long, task}, minute: 10},
		{name: "omitted", messages: []llm.Message{long, task, said, task}, minute: 10, omit: "cache"},
	} {
		call := &Call{Messages: c.messages}
		call.Attempt, call.Request.Messages, call.Model.Omit = c.attempt, c.messages, []string{c.omit}
		want := llm.Billing{SteersCache: c.omit == "", CacheSystem: c.system, CacheConversation: c.conversation}
		if got := cache.billing(call, start.Add(time.Duration(c.minute)*time.Minute)); got != want {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}
