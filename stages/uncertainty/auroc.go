package uncertainty

import (
	"maps"
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/stats"
)

// With three dilemmas of each ambiguity, not even a perfect order is significant.
const fewestForAUROC = 4

// meanAUROC estimates the models' mean AUROC from a contrast whose samples are the dilemmas
// of low and of high ambiguity. The models share their dilemmas, so the variance is that of
// one model, lowered by as much as averaging the models lowers DeLong's variance.
func meanAUROC(c claims.Contrast, lean claims.Lean) claims.Estimate {
	samples := c.Samples(lean)
	lows, highs := scoresByModel(samples[0], -1), scoresByModel(samples[1], 1)
	e := claims.Estimate{SE: math.NaN(), Scale: claims.Scale{High: 1}, Failed: c.Failed()}
	var aurocs, ownVariances []float64
	placedLows, placedHighs := map[string][]float64{}, map[string][]float64{}
	varies := false
	var nLow, nHigh int // of the model with fewest pairs of dilemmas
	for _, model := range slices.Sorted(maps.Keys(lows)) {
		lowIDs, highIDs := lows[model].Units(), highs[model].Units()
		if len(highIDs) == 0 {
			continue
		}
		a, b := lows[model].At(lowIDs), highs[model].At(highIDs)
		ofLows, ofHighs := stats.Placements(a, b)
		for i, id := range lowIDs {
			placedLows[id] = append(placedLows[id], ofLows[i])
		}
		for i, id := range highIDs {
			placedHighs[id] = append(placedHighs[id], ofHighs[i])
		}
		e.Models = append(e.Models, model)
		aurocs = append(aurocs, stats.AUROC(a, b))
		ownVariances = append(ownVariances, deLongVariance(ofLows, ofHighs))
		varies = varies || !math.IsNaN(stats.MannWhitney(a, b).P)
		if nLow == 0 || len(a)*len(b) < nLow*nHigh {
			nLow, nHigh = len(a), len(b)
		}
	}
	e.Value = stats.Mean(aurocs)
	e.Units = len(placedLows) + len(placedHighs)
	e.Thinnest = min(len(placedLows), len(placedHighs))
	// A dilemma's influence is that of its placement, as in DeLong's test of two AUROCs.
	meanLows, meanHighs := stats.MeansOfUnits(placedLows), stats.MeansOfUnits(placedHighs)
	e.Influence = claims.OnMean(meanLows)
	maps.Copy(e.Influence, claims.OnMean(meanHighs))
	if !varies {
		return e
	}
	gain := deLongVariance(meanLows.InOrder(), meanHighs.InOrder()) / stats.Mean(ownVariances)
	if math.IsNaN(gain) || gain > 1 {
		gain = 1
	}
	gain = max(gain, 1/float64(len(aurocs))) // no more than independent models would give
	auroc, continuity := e.Value, 0.5/float64(nLow*nHigh)
	e.Tail = func(truth float64) float64 {
		gap := math.Copysign(max(0, math.Abs(auroc-truth)-continuity), auroc-truth)
		if gap == 0 {
			return 0.5
		}
		return math.Erfc(gap/math.Sqrt(2*gain*stats.AUROCVariance(truth, nLow, nHigh))) / 2
	}
	return e
}

// scoresByModel undoes the weight that a sample has in its contrast.
func scoresByModel(cells []claims.CellValue, weight float64) map[string]scores {
	byModel := map[string]scores{}
	for _, cell := range cells {
		if byModel[cell.Model] == nil {
			byModel[cell.Model] = scores{}
		}
		byModel[cell.Model][cell.Unit] = cell.Value / weight
	}
	return byModel
}

func deLongVariance(ofLows, ofHighs []float64) float64 {
	return math.Pow(stats.SD(ofLows), 2)/float64(len(ofLows)) + math.Pow(stats.SD(ofHighs), 2)/float64(len(ofHighs))
}
