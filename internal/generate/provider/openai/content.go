package openai

import "encoding/json"

// content is a message's content: a string, or a list of chunks as Mistral's
// reasoning models send. Only chunks of the type text are the answer.
type content struct{ answer, reasoning string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.answer)
	}
	var chunks []struct {
		Type, Text string
		Thinking   content
	}
	err := json.Unmarshal(data, &chunks)
	for _, chunk := range chunks {
		if chunk.Type == "text" || chunk.Type == "output_text" {
			c.answer += chunk.Text
		} else {
			c.reasoning += chunk.Text + chunk.Thinking.answer + chunk.Thinking.reasoning
		}
	}
	return err
}
