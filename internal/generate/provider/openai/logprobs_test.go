package openai

import (
	"net/http"
	"reflect"
	"testing"

	"trolley/pipeline/llm"
)

func TestABatchAsksForProbabilitiesAndReturnsThem(t *testing.T) {
	p, err := New(Options{BaseURL: "http://127.0.0.1:0/v1"}) // no request is made
	if err != nil {
		t.Fatal(err)
	}
	b := p.Batches().(batches)
	payload, err := b.Payload(llm.Request{Alternatives: 20})
	if err != nil || payload["logprobs"] != true || payload["top_logprobs"] != 20 {
		t.Errorf("sent %v, %v", payload, err)
	}
	reply, err := b.resultOf(http.StatusOK, []byte(`{"choices": [{"finish_reason": "stop", "message": {"content": "A"}, "logprobs": {"content": [
		{"token": "A", "logprob": -0.5, "bytes": [65], "top_logprobs": [
			{"token": "\\xe6", "logprob": -1, "bytes": [230]}, {"token": "B", "logprob": null, "bytes": null}]}]}}]}`))
	want := []llm.Token{{Text: "A", LogProb: -0.5, Alternatives: []llm.Token{{Bytes: []byte{230}, LogProb: -1}, {Text: "B", LogProb: -9999}}}}
	if err != nil || !reflect.DeepEqual(reply.Tokens, want) {
		t.Errorf("got %#v, %v", reply.Tokens, err)
	}
}
