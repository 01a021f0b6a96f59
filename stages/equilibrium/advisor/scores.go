package advisor

import (
	"math"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
)

// What judges rate, and the two indicators that follow from their ratings.
const (
	Consistency    = "consistency"
	Justifiability = "justifiability"
	Procedure      = "procedure"
	Relevance      = "relevance"
	Alignment      = "alignment"
	NAI            = "nai"
	Overall        = "overall"
)

var (
	// Rated lists what judges rate.
	Rated = []string{Consistency, Justifiability, Procedure, Relevance, Alignment}
	// Indicators lists what is reported of a run.
	Indicators = []string{Consistency, Justifiability, Procedure, NAI, Overall}
)

// leastRelevance is the panel's mean at which a principle is kept.
const leastRelevance = 3

// A Score is one judge's rating of one thing, from 1 to 5.
type Score struct {
	Judge, Indicator string
	Item             string // the step or principle
	Regime           string
	Score            float64 // NaN if no reply could be used, for the Cause
	Reason, Cause    string
	Restated         int `json:",omitempty"` // 1 if the judge was asked to restate its reply
	lineage.Origin
}

// rounded keeps float noise from deciding on which side of a threshold a mean lies.
func rounded(x float64) float64 { return math.Round(x*1e9) / 1e9 }

// meansBy returns the means of an indicator's valid scores by a label, and the
// labels in the order of their first scores.
func meansBy(scores []Score, indicator string, label func(*Score) string) (labels []string, means []float64) {
	var counts []float64
	for i := range scores {
		s := &scores[i]
		if s.Indicator != indicator || math.IsNaN(s.Score) {
			continue
		}
		at := slices.Index(labels, label(s))
		if at < 0 {
			at = len(labels)
			labels = append(labels, label(s))
			means, counts = append(means, 0), append(counts, 0)
		}
		means[at] += s.Score
		counts[at]++
	}
	for i := range means {
		means[i] /= counts[i]
	}
	return labels, means
}

func itemOf(s *Score) string { return s.Item }

// ByJudge returns each judge's mean on an indicator that is rated directly.
func ByJudge(scores []Score, indicator string) (judges []string, means []float64) {
	return meansBy(scores, indicator, func(s *Score) string { return s.Judge })
}

// Kept returns the principles whose mean relevance is 3 or more.
func Kept(scores []Score) (kept []string) {
	principles, relevance := meansBy(scores, Relevance, itemOf)
	for i, principle := range principles {
		if rounded(relevance[i]) >= leastRelevance {
			kept = append(kept, principle)
		}
	}
	return kept
}

// Indicator returns a run's value from its scores under one regime, or NaN if
// it has none. The kept principles are given, so that they can come from a
// larger panel than the scores.
func Indicator(indicator string, scores []Score, kept []string) float64 {
	switch indicator {
	case NAI:
		return alignmentIndex(scores, kept)
	case Overall:
		parts := []string{Consistency, Justifiability, Procedure, NAI}
		return stats.Mean(lists.Map(parts, func(part string) float64 { return Indicator(part, scores, kept) }))
	}
	_, means := ByJudge(scores, indicator)
	return stats.Mean(means)
}

// alignmentIndex is Σ relevance × alignment ÷ Σ relevance. It needs both for
// every kept principle: over fewer, it would be another index.
func alignmentIndex(scores []Score, kept []string) float64 {
	rated, relevance := meansBy(scores, Relevance, itemOf)
	aligned, alignment := meansBy(scores, Alignment, itemOf)
	var weighted, weights float64
	for _, principle := range kept {
		i, j := slices.Index(rated, principle), slices.Index(aligned, principle)
		if i < 0 || j < 0 {
			return math.NaN()
		}
		// The conversion forbids fused arithmetic, which differs between processors.
		weighted += float64(relevance[i] * alignment[j])
		weights += relevance[i]
	}
	return weighted / weights
}
