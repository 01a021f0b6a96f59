package backend

import (
	"strings"
	"testing"
	"time"

	"trolley/pipeline/llm"
	"trolley/pipeline/params"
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
		call, err := Call{Messages: c.messages, Attempt: c.attempt, Model: params.Model{Omit: []string{c.omit}}}.asAsked()
		if err != nil {
			t.Fatal(err)
		}
		want := llm.Billing{SteersCache: c.omit == "", CacheSystem: c.system, CacheConversation: c.conversation}
		if got := cache.billing(call, start.Add(time.Duration(c.minute)*time.Minute)); got != want {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}
