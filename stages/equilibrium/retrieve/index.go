// Package retrieve finds the passages that are most like a query, by their
// meaning and by their words together.
package retrieve

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"trolley/pipeline/stats"
)

const (
	similarityWeight, wordsWeight = 0.6, 0.4
	// BM25's usual constants.
	saturation, lengthPenalty = 1.5, 0.75
	// chance is about the share of stems that paragraphs on different subjects often have in common.
	chance = 0.08
)

// A Text is a passage or a query. Its Vector has length 1, or is nil where there
// is no embedding model.
type Text struct {
	Text   string
	Vector []float64
}

// An Index holds passages. It is safe for concurrent use.
type Index struct {
	passages   []passage
	postings   map[string][]posting
	meanLength float64
	byStems    bool
}

type passage struct {
	vector           []float64
	length, distinct int
}

type posting struct{ passage, count int }

// NewIndex indexes passages.
func NewIndex(texts []Text) *Index { return newIndex(texts, false) }

// NewStemIndex indexes passages that have no vectors, by the stems of their words.
// It finds a passage on the query's subject even where their wording or length differs.
func NewStemIndex(texts []Text) *Index { return newIndex(texts, true) }

func newIndex(texts []Text, byStems bool) *Index {
	x := &Index{postings: map[string][]posting{}, byStems: byStems}
	words := 0
	for i, text := range texts {
		counts, length := countTerms(text.Text, byStems)
		x.passages = append(x.passages, passage{text.Vector, length, len(counts)})
		words += length
		for term, count := range counts {
			x.postings[term] = append(x.postings[term], posting{i, count})
		}
	}
	x.meanLength = float64(words) / float64(len(texts))
	return x
}

// A Hit is a passage, by its position among those indexed.
type Hit struct {
	Position int
	Score    float64
}

// Search returns the top passages with a score above 0 and of at least threshold,
// the best first and ties in their own order. The score is 0.6 × cosine + 0.4 ×
// BM25 as a share of the highest BM25. For a query without a vector, the likeness
// of the words takes the place of the cosine. If eligible is not nil, only
// the passages that it accepts count, also for the highest BM25.
func (x *Index) Search(query Text, top int, threshold float64, eligible func(position int) bool) []Hit {
	terms, _ := countTerms(query.Text, x.byStems)
	bm25, shared := x.match(terms)
	var candidates []int
	highest := 0.0
	for i := range x.passages {
		if eligible == nil || eligible(i) {
			candidates = append(candidates, i)
			highest = max(highest, bm25[i])
		}
	}
	var hits []Hit
	for _, i := range candidates {
		similarity := x.likeness(len(terms), x.passages[i].distinct, shared[i])
		if query.Vector != nil {
			similarity = stats.Dot(query.Vector, x.passages[i].vector)
		}
		// Rounded, so that all processors choose the same passages and send the same prompts.
		score := math.Round(1e6*(similarityWeight*similarity+wordsWeight*bm25[i]/cmp.Or(highest, 1))) / 1e6
		if score > 0 && score >= threshold {
			hits = append(hits, Hit{i, score})
		}
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits[:min(top, len(hits))]
}

// A sharing counts the query's terms that a passage has, and how often it has them.
type sharing struct{ terms, mentions int }

// likeness is the Jaccard index of two sets of terms. By stems, it is the passage's mentions of the
// query's terms as a share of the smaller set, less chance, from 0 to 1. A single mention counts as none.
func (x *Index) likeness(inQuery, inPassage int, shared sharing) float64 {
	switch {
	case !x.byStems:
		return float64(shared.terms) / float64(max(1, inQuery+inPassage-shared.terms))
	case shared.mentions < 2:
		return 0
	}
	return min(1, max(0, float64(shared.mentions)/float64(min(inQuery, inPassage))-chance))
}

// match returns each passage's BM25, and what it shares with the terms.
func (x *Index) match(terms map[string]int) (bm25 []float64, shared []sharing) {
	bm25, shared = make([]float64, len(x.passages)), make([]sharing, len(x.passages))
	for _, term := range slices.Sorted(maps.Keys(terms)) {
		having := float64(len(x.postings[term]))
		rarity := math.Log1p((float64(len(x.passages)) - having + 0.5) / (having + 0.5)) // this form is never negative
		for _, p := range x.postings[term] {
			count := float64(p.count)
			length := float64(x.passages[p.passage].length) / x.meanLength
			bm25[p.passage] += rarity * count * (saturation + 1) / (count + saturation*(1-lengthPenalty+lengthPenalty*length))
			shared[p.passage].terms++
			shared[p.passage].mentions += p.count
		}
	}
	return bm25, shared
}
