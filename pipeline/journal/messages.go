package journal

import (
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
)

// Messages returns the messages of some calls, by key. It leaves out a call that is in none of the journals.
func Messages(calls []string, journals ...string) (map[string][]llm.Message, error) {
	wanted := lists.Members(calls)
	found, err := Select(func(key string) bool { return wanted[key] }, journals...)
	if err != nil {
		return nil, err
	}
	defer found.Close()
	messages := map[string][]llm.Message{}
	for _, key := range found.Keys() {
		record, _, err := found.Record(key)
		if err != nil {
			return nil, err
		}
		messages[key] = record.Request.Messages
	}
	return messages, nil
}
