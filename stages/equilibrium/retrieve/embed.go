package retrieve

import (
	"encoding/json"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"trolley/pipeline/ask"
	"trolley/pipeline/parse"
	"trolley/pipeline/stats"
)

// Embed asks the question's model, through the journal, for a vector of length 1
// for each of q.Embed. The answer's value is the number of their dimensions.
// Retrieval cannot do without them, so a missing answer is an error.
func Embed(t *ask.Thread, q ask.Question) ([][]float64, ask.Answer[int], error) {
	answer, err := ask.For(t, q, func(text string) (int, error) {
		vectors, err := decode(text)
		if err != nil {
			return 0, err
		}
		return len(vectors[0]), nil
	})
	if err != nil {
		return nil, answer, err
	}
	vectors, err := decode(answer.Text)
	if err != nil {
		return nil, answer, fmt.Errorf("call %s gave no usable embeddings (%w); name another embedding model", answer.Call, err)
	}
	return vectors, answer, nil
}

func decode(text string) (vectors [][]float64, err error) {
	if json.Unmarshal([]byte(text), &vectors) != nil || len(vectors) == 0 {
		return nil, parse.Invalidf("the reply is not a list of vectors")
	}
	for _, v := range vectors {
		if !normalise(v) {
			return nil, parse.Invalidf("a vector is zero")
		}
	}
	return vectors, nil
}

func normalise(v []float64) bool {
	length := math.Sqrt(stats.Dot(v, v))
	if length == 0 {
		return false
	}
	for i := range v {
		v[i] /= length
	}
	return true
}

// Centre returns the mean direction of some vectors. It stands for a text that
// was embedded in chunks, so that no model has to cut it short.
func Centre(vectors [][]float64) []float64 {
	centre := make([]float64, len(vectors[0]))
	for _, v := range vectors {
		floats.Add(centre, v)
	}
	normalise(centre)
	return centre
}
