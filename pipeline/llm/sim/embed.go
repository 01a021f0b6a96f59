package sim

import (
	"context"
	"hash/fnv"
	"strings"
	"unicode"

	"trolley/pipeline/llm"
)

// With so few dimensions unrelated words collide, and any two texts are somewhat
// alike, as they are to a real model.
const dimensions = 96

// Embed implements llm.Embedder. A vector counts a text's longer words by their
// hashes, so texts that share words lie close.
func (Provider) Embed(_ context.Context, request llm.Request) (llm.Reply, error) {
	vectors, used := make([][]float64, len(request.Embed)), 0
	for i, text := range request.Embed {
		used += tokens(text)
		vectors[i] = make([]float64, dimensions)
		vectors[i][0] = 1 // no vector is zero
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
			if len(word) > 3 {
				sum := fnv.New32a()
				sum.Write([]byte(word))
				vectors[i][sum.Sum32()%dimensions]++
			}
		}
	}
	return llm.Vectors(vectors, len(request.Embed), used, Version)
}
