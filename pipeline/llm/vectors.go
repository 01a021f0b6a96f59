package llm

import (
	"encoding/json"
	"fmt"

	"github.com/samber/lo"
)

// Vectors returns the reply to a request for the embeddings of so many texts.
// The server's body is not kept: it would only repeat the vectors.
func Vectors(vectors [][]float64, texts, tokens int, version string) (Reply, error) {
	fits := func(v []float64) bool { return len(v) > 0 && len(v) == len(vectors[0]) }
	if texts == 0 || len(vectors) != texts || !lo.EveryBy(vectors, fits) {
		return Reply{}, &Transient{Err: fmt.Errorf("the server did not send one embedding, all of one length, for each of %d texts", texts)}
	}
	text, err := json.Marshal(vectors)
	return Reply{Text: string(text), Ending: Complete, Finish: "stop", Usage: Usage{Input: tokens}, Version: version}, err
}
