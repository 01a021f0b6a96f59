// Package judged is a study that decides its claim by a rule of its own.
package judged

import (
	"math"

	"example.org/lab/stages/framing"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
)

type rating struct {
	Rating float64 `col:"rating,blank"`
	lineage.Origin
}

// Study is the worked example, with a claim.
var Study = withClaim(framing.Study)

func withClaim(s study.Study) study.Study {
	analyze := s.Analyze
	s.Analyze = func(a *study.Analyze) error {
		rows, err := study.Table[rating]{Name: "ratings"}.Get(a)
		if err != nil {
			return err
		}
		a.Add(claims.Table("By eye.", "our own prompts", []claims.Claim{{
			ID: "gains-win", Statement: "Gains seem better", Published: math.NaN(), Estimate: 2, Low: 1, High: 3,
			Verdict: claims.Replicated, Rule: "the interval lies above 0", From: rows,
		}}))
		return analyze(a)
	}
	return s
}
