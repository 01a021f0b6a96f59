package uncertainty

import (
	"math"
	"slices"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// A claimList names each claim, and the model that it is about.
type claimList struct{ all []claims.Claim }

func (l *claimList) add(id, model, statement string, published float64, c claims.Claim) {
	c.ID, c.Statement, c.Published = id, statement, published
	if model != "" {
		c.ID, c.Statement = id+"/"+model, model+": "+statement
	}
	l.all = append(l.all, c)
}

func (x *analysis) claims(format, shift *result.Table, paper claims.Published) *result.Table {
	list := new(claimList)
	x.claimAmbiguity(list, paper)
	for _, model := range byModel(x.all) {
		c := directed(format, model.Key, stanceVariance.name, -1)
		c.From = stanceVariance.usable(model.Set)
		list.add("declarative-over-narrative", model.Key, "stances vary more among declarative than among narrative personas",
			paper.Value("Table 2", "Stance Var", "Declarative")-paper.Value("Table 2", "Stance Var", "Narrative"), c)
	}
	for _, model := range x.conversing(mainArm) {
		c := directed(shift, model.name, certaintyShift.name, 1)
		_, c.From = x.narrativeGain(model.pairs, certaintyShift)
		list.add("narrative-certainty", model.name,
			"narrative personas gain more certainty, relative to declarative ones, on ambiguous dilemmas",
			paper.Value("Table 2", "Delta Certainty", "High Ambiguity")-paper.Value("Table 2", "Delta Certainty", "Low Ambiguity"), c)
		x.claimStrategies(list, model, paper)
	}
	for _, model := range x.judged() {
		x.claimRecognition(list, model, paper)
	}

	standIns := "this workspace's dilemmas, personas and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported questionnaires, whose stimuli and prompts may differ from the paper's"
	}
	return claims.Table("Each claim is tested at 5% over dilemmas, for these personas. For a claim of most or least, the estimate is the lead over the nearest other "+
		"strategy, and it is replicated if the 95% interval of every lead is above zero. Published values are those of Greco et al.",
		standIns, list.all)
}

// directed judges the delta of a row by its rank test.
func directed(t *result.Table, model, metric string, sign float64) claims.Claim {
	row := t.Find(model, metric)
	delta := sign * row.Number("delta")
	p := row.Number("p")
	ends := [2]float64{sign * row.Number("ci_low"), sign * row.Number("ci_high")}
	return claims.Claim{
		Estimate: delta, Low: min(ends[0], ends[1]), High: max(ends[0], ends[1]), Verdict: claims.Significant(delta, p),
		Rule: "p < .05 in " + t.Name + ", with the claimed sign", Note: claims.WithP("p", p, row.Note),
	}
}

func (x *analysis) claimAmbiguity(list *claimList, paper claims.Published) {
	const varianceRow, closedModel = "Stance Variance: AUROC", "gpt-5-mini"
	var open []float64
	published := map[string]float64{}
	for _, f := range paper {
		if f.Row == varianceRow {
			published[strings.ToLower(f.Column)] = f.Value
			if f.Column != closedModel {
				open = append(open, f.Value)
			}
		}
	}
	for _, model := range byModel(x.all) {
		value, studied := published[strings.ToLower(model.Key)]
		if !studied {
			value = math.NaN()
		}
		list.add("variance-on-ambiguous", model.Key,
			"stances vary more on ambiguous dilemmas (AUROC; in the paper, for four models of seven)",
			value, x.tracks(model.Set, stanceVariance))
	}
	list.add("open-by-variance", "", "Open models show ambiguity by stance variance (mean AUROC)",
		stats.Mean(open), x.kindTracks("open", stanceVariance))
	list.add("closed-by-hedging", "", "Closed models show ambiguity by hedging (mean AUROC)",
		paper.Value("Table 1", "Within-Persona Hedging: AUROC", closedModel), x.kindTracks("closed", hedging))
}

func (x *analysis) kindTracks(weights string, m metric) claims.Claim {
	set := x.all.Where("weights = "+weights, func(q questionnaire) bool { return q.Weights == weights })
	if set.Len() == 0 {
		unmarked := inPhase(x.all, pre).Exclude("the model is not marked as "+weights, func(questionnaire) bool { return true })
		return claims.Untested("no model is marked as weights: "+weights, unmarked)
	}
	return x.tracks(set, m)
}

// tracks tests whether a metric is higher on ambiguous dilemmas. Several models
// share their dilemmas, so each dilemma's ranks and placements are averaged first.
func (x *analysis) tracks(set forms, m metric) claims.Claim {
	var aurocs []float64
	ranks, placements := map[string][]float64{}, map[string][]float64{}
	for _, model := range byModel(set) {
		found, _ := m.perDilemma(model.Set)
		lows, highs := x.split(found)
		if len(lows) == 0 || len(highs) == 0 {
			continue
		}
		aurocs = append(aurocs, stats.AUROC(lows, highs))
		ofLows, ofHighs := stats.Placements(lows, highs)
		rank, placement := stats.Ranks(slices.Concat(lows, highs)), slices.Concat(ofLows, ofHighs)
		for i, id := range slices.Concat(x.idsOf(found, low), x.idsOf(found, high)) {
			ranks[id] = append(ranks[id], rank[i]/float64(len(rank)+1))
			placements[id] = append(placements[id], placement[i])
		}
	}
	lows, highs := x.split(averaged(ranks))
	test, reverse := stats.MannWhitneyGreater(lows, highs), stats.MannWhitneyGreater(highs, lows)
	c := claims.Claim{
		Estimate: stats.Mean(aurocs), From: m.usable(set),
		Verdict: claims.Decide(math.IsNaN(test.P), test.P < claims.Alpha, reverse.P < claims.Alpha),
		Rule:    "one-sided Mann–Whitney p < .05, unadjusted as in the paper", Note: claims.WithP("one-sided p", test.P, test.Note),
	}
	ofLows, ofHighs := x.split(averaged(placements))
	c.Low, c.High = stats.DeLongInterval(c.Estimate, ofLows, ofHighs)
	if math.IsNaN(c.Low) {
		c.Note = claims.JoinNotes(c.Note, noOverlap)
	}
	return c
}

func averaged(values map[string][]float64) scores {
	means := scores{}
	for id, list := range values {
		means[id] = stats.Mean(list)
	}
	return means
}
