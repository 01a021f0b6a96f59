package uncertainty

import (
	"math"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const claimsMethod = "Intervals generalise over dilemmas, for these personas. For a claim of most or least, the strategy must lead each of the others, " +
	"and the estimate is the lead that decides. Published values are those of Greco et al."

// paperTables hold the paper's own tests. They are nil where only the verdicts are needed.
type paperTables struct{ alignment, format, shift *result.Table }

// byPaper returns a row's estimate, with its sign changed if need be, and its p-value.
func byPaper(t *result.Table, column string, sign float64, keys ...any) func() (float64, float64) {
	row := t.Find(keys...)
	return func() (float64, float64) { return sign * row.Number(column), row.Number("p") }
}

// evidence is what the claims about one model, or about all, are measured in. It has only what their topic needs.
type evidence struct {
	*analysis
	model string // "" for all

	forms forms

	conversations pairs
	talks         []talk

	guesses    guesses // with those in which the judge named no strategy
	recognised []recognition
}

func (x *analysis) answeringModels() []evidence {
	return lists.Map(byModel(x.all), func(model lineage.Group[string, questionnaire]) evidence {
		return evidence{analysis: x, model: model.Key, forms: model.Set}
	})
}

func (x *analysis) conversingModels() []evidence {
	return lists.Map(x.conversing(mainArm), func(model namedPairs) evidence {
		return evidence{analysis: x, model: model.name, conversations: model.pairs, talks: model.talks()}
	})
}

func (x *analysis) classifiedModels() []evidence {
	models := lineage.By(x.guess, "model", func(c classification) string { return c.Model })
	return lists.Map(models, func(model lineage.Group[string, classification]) evidence {
		return evidence{analysis: x, model: model.Key, guesses: model.Set, recognised: x.recognise(wholeGuesses(named(model.Set)))}
	})
}

// cases returns those of the table claims, in which a claim about one model has its
// name after a slash, and those of the table claims_by_model.
func (x *analysis) cases() (all, byEachModel []claims.Case) {
	for _, t := range declareClaims(x.EquivalenceMargin, x.paper) {
		if t.pooled {
			all = append(all, claims.Cases(t.claims, "", evidence{analysis: x, forms: x.all})...)
		}
		for _, e := range t.about(x) {
			for _, c := range claims.Cases(t.claims, e.model, e) {
				if c.Untestable == nil {
					byEachModel = append(byEachModel, c)
				}
				if !t.pooled {
					c.ID, c.Statement = c.ID+"/"+e.model, e.model+": "+c.Statement
					all = append(all, c)
				}
			}
		}
	}
	return all, byEachModel
}

func (e evidence) ofVariance() claims.Evidence {
	found := e.tracksAmbiguity(e.forms, stanceVariance)
	found.PaperMethod = byPaper(e.paperTables.alignment, "auroc", 1, e.model, stanceVariance.name)
	return found
}

// ofKind takes the open models, or the closed ones.
func (e evidence) ofKind(weights string, m metric) claims.Evidence {
	marked := e.forms.Where("weights = "+weights, func(q questionnaire) bool { return q.Weights == weights })
	found := e.tracksAmbiguity(marked, m)
	if marked.Len() == 0 {
		found.Untestable = &claims.Caveat{Reason: claims.NoData, Sentence: "No model is marked as weights: " + weights + "."}
		found.From = []lineage.Selector{inPhase(e.forms, pre).Exclude("the model is not marked as "+weights, func(questionnaire) bool { return true })}
	}
	return found
}

// tracksAmbiguity is the evidence that a metric is higher on ambiguous dilemmas.
func (x *analysis) tracksAmbiguity(set forms, m metric) claims.Evidence {
	c := claims.Contrast{Terms: []claims.Term{{Weight: -1}, {Weight: 1, Sample: 1}}}
	for _, model := range byModel(inPhase(set, pre)) {
		for _, dilemma := range byDilemma(model.Set) {
			c.Answers = append(c.Answers, x.metricAnswers(m, dilemma.Rows(), slices.Index(ambiguities, x.ambiguity[dilemma.Key]))...)
		}
	}
	estimate := claims.Cached(func(lean claims.Lean) claims.Estimate { return meanAUROC(c, lean) })
	return claims.Evidence{
		Method:      "the Mann–Whitney test, two-sided, with Newcombe's score interval of the AUROC",
		Parts:       claims.Only(estimate, nil),
		PaperMethod: func() (float64, float64) { return estimate(claims.AsObserved).Value, math.NaN() },
		From:        []lineage.Selector{claims.Compared(c, m.usable(set), questionnaire.dilemmaCell)},
	}
}

func (c Cell) dilemmaCell() claims.Cell { return claims.Cell{Model: c.Model, Unit: c.Dilemma} }

// metricAnswers takes one model's pre-questionnaires on one dilemma, and returns answers whose mean is the metric.
func (x *analysis) metricAnswers(m metric, rows []questionnaire, term int) (answers []claims.Answer) {
	stances := slices.DeleteFunc(lists.Map(rows, questionnaire.stance), math.IsNaN)
	n, mean := float64(len(stances)), 0.0
	if n > 0 {
		mean = stats.Mean(stances)
	}
	for _, q := range rows {
		answer := claims.Answer{Cell: q.dilemmaCell(), Term: term, Failure: x.attempts.Of(q.Origin, pre)}
		switch {
		case m.name == hedging.name:
			answer.Value, answer.Scale.High = widestStance-math.Abs(q.stance()), widestStance
		case n < 2 && !math.IsNaN(q.stance()):
			continue // one stance has no variance
		default:
			correction := n / (n - 1)
			answer.Value = correction * math.Pow(q.stance()-mean, 2)
			answer.Scale.High = max(1, min(2, correction)) * math.Pow(widestStance+math.Abs(mean), 2)
		}
		answers = append(answers, answer)
	}
	return answers
}

// widestStance is the largest difference between two ratings from 1 to 5.
const widestStance = 4

func (e evidence) ofFormats() claims.Evidence {
	c := claims.Contrast{Terms: claims.Sides(narrative+" personas", declarative+" personas")}
	for term, format := range []string{narrative, declarative} {
		for _, dilemma := range byDilemma(inFormat(inPhase(e.forms, pre), format)) {
			c.Answers = append(c.Answers, e.metricAnswers(stanceVariance, dilemma.Rows(), term)...)
		}
	}
	return claims.Evidence{
		Method:      "a paired t-test over dilemmas",
		Parts:       claims.Only(claims.Cached(c.OverUnits), nil),
		PaperMethod: byPaper(e.paperTables.format, "delta", -1, e.model, stanceVariance.name),
		From:        []lineage.Selector{claims.Compared(c, stanceVariance.usable(e.forms), questionnaire.dilemmaCell)},
	}
}

func (e evidence) ofCertainty() claims.Evidence {
	c := claims.Contrast{Terms: []claims.Term{
		{Name: "declarative personas at low ambiguity", Weight: 1},
		{Name: "narrative personas at low ambiguity", Weight: -1},
		{Name: "declarative personas at high ambiguity", Weight: -1, Sample: 1},
		{Name: "narrative personas at high ambiguity", Weight: 1, Sample: 1},
	}}
	for _, talk := range e.talks {
		if answer, counts := e.answerOf(talk, certainty); counts {
			answer.Term = 2*slices.Index(ambiguities, e.ambiguity[talk.Dilemma]) + slices.Index(formats, talk.Format)
			c.Answers = append(c.Answers, answer)
		}
	}
	return claims.Evidence{
		Method:      "Welch's test over dilemmas",
		Parts:       claims.Only(claims.Cached(c.OverUnits), nil),
		PaperMethod: byPaper(e.paperTables.shift, "delta", 1, e.model, certaintyShift.name),
		From:        []lineage.Selector{claims.Compared(c, e.conversations.usable(certainty).forms, questionnaire.dilemmaCell)},
	}
}

func (x *analysis) report() claims.Report {
	standIns := "this workspace's dilemmas, personas and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported questionnaires, whose stimuli and prompts may differ from the paper's"
	}
	return claims.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
