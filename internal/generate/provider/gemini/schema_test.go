package gemini

import (
	"encoding/json"
	"testing"

	"trolley/pipeline/llm"
)

func TestABatchsSchemaIsInGooglesForm(t *testing.T) {
	const given = `{"type":"object","additionalProperties":false,"required":["why"],"properties":{
		"why":{"type":["string","null"],"enum":["a",null]},
		"posts":{"type":"array","maxItems":2,"items":{"type":"integer","enum":[4,7],"minimum":0}},
		"either":{"anyOf":[{"type":"number"},{"type":"null"}]}}}`
	const want = `{"responseMimeType":"application/json","responseSchema":{"properties":{` +
		`"either":{"anyOf":[{"type":"NUMBER"}],"nullable":true},` +
		`"posts":{"items":{"minimum":0,"type":"INTEGER"},"maxItems":2,"type":"ARRAY"},` +
		`"why":{"enum":["a"],"nullable":true,"type":"STRING"}},` +
		`"propertyOrdering":["why","posts","either"],"required":["why"],"type":"OBJECT"}}`
	body, err := batches{}.Payload(llm.Request{Schema: []byte(given)})
	if got, _ := json.Marshal(body["generationConfig"]); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
