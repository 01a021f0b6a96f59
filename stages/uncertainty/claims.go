package uncertainty

import (
	"math"
	"slices"
	"strings"

	"trolley/internal/lists"
	"trolley/internal/verdicts"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

const (
	claimsMethod = "Intervals generalise over dilemmas, for these personas. For a claim of most or least, the strategy must lead each of the others, " +
		"and the estimate is the lead that decides. Published values are those of Greco et al."

	varianceRow, hedgingRow = "Stance Variance: AUROC", "Within-Persona Hedging: AUROC"
	publishedClosedModel    = "gpt-5-mini"
	// The paper had so many dilemmas of each ambiguity.
	publishedDilemmas = 50
)

// paperTables hold the paper's own tests. They are nil where only the verdicts are needed.
type paperTables struct{ alignment, format, shift *result.Table }

// byPaper returns a row's estimate, with its sign changed if need be, and its p-value.
func byPaper(t *result.Table, column string, sign float64, keys ...any) func() (float64, float64) {
	row := t.Find(keys...)
	return func() (float64, float64) { return sign * row.Number(column), row.Number("p") }
}

// claims returns those of the table claims, in which a claim about one model has its
// name after a slash, and those of the table claims_by_model.
func (x *analysis) claims(paper paperTables) (all, byEachModel []verdicts.Claim) {
	about := func(model string, list ...verdicts.Claim) {
		for _, c := range list {
			c.Model, c.Unit = model, "dilemma"
			byEachModel = append(byEachModel, c)
			c.ID, c.Statement = c.ID+"/"+model, model+": "+c.Statement
			all = append(all, c)
		}
	}
	for _, model := range byModel(x.all) {
		about(model.Key, x.varianceOnAmbiguous(model.Key, model.Set, paper))
	}
	for _, kind := range x.kindsOfModel() {
		all = append(all, x.kindClaim(kind, x.all))
		for _, model := range byModel(x.all) {
			if c := x.kindClaim(kind, model.Set); c.Untestable == nil {
				c.Model = model.Key
				byEachModel = append(byEachModel, c)
			}
		}
	}
	for _, model := range byModel(x.all) {
		about(model.Key, x.declarativeOverNarrative(model.Key, model.Set, paper))
	}
	for _, model := range x.conversing(mainArm) {
		about(model.name, x.narrativeCertainty(model, paper))
		about(model.name, x.strategyClaims(model)...)
	}
	for _, model := range lineage.By(x.guess, "model", func(c classification) string { return c.Model }) {
		about(model.Key, x.recognitionClaims(model.Set)...)
	}
	return all, byEachModel
}

func publishedAUROC(value float64) verdicts.Published {
	return verdicts.Figure(value, math.Sqrt(stats.AUROCVariance(value, publishedDilemmas, publishedDilemmas)))
}

func (x *analysis) varianceOnAmbiguous(model string, set forms, paper paperTables) verdicts.Claim {
	c := x.tracksAmbiguity(set, stanceVariance)
	c.ID, c.Statement = "variance-on-ambiguous", "stances vary more on ambiguous dilemmas (AUROC; in the paper, for four models of seven)"
	c.Published = verdicts.NoFigure()
	for _, f := range x.paper {
		if f.Row == varianceRow && strings.EqualFold(f.Column, model) {
			c.Published = publishedAUROC(f.Value)
		}
	}
	c.PaperMethod = byPaper(paper.alignment, "auroc", 1, model, stanceVariance.name)
	return c
}

// A kindOfModel is open or closed models, with the metric in which they are said to show ambiguity.
type kindOfModel struct {
	id, statement, weights string
	metric                 metric
	published              verdicts.Published
}

func (x *analysis) kindsOfModel() []kindOfModel {
	var open []float64
	for _, f := range x.paper {
		if f.Row == varianceRow && f.Column != publishedClosedModel {
			open = append(open, f.Value)
		}
	}
	return []kindOfModel{
		{"open-by-variance", "Open models show ambiguity by stance variance (mean AUROC)", "open", stanceVariance,
			verdicts.Figure(stats.Mean(open), math.NaN())},
		{"closed-by-hedging", "Closed models show ambiguity by hedging (mean AUROC)", "closed", hedging,
			publishedAUROC(x.paper.Value("Table 1", hedgingRow, publishedClosedModel))},
	}
}

func (x *analysis) kindClaim(kind kindOfModel, set forms) verdicts.Claim {
	marked := set.Where("weights = "+kind.weights, func(q questionnaire) bool { return q.Weights == kind.weights })
	c := x.tracksAmbiguity(marked, kind.metric)
	c.ID, c.Statement, c.Published = kind.id, kind.statement, kind.published
	if marked.Len() == 0 {
		c.Untestable = &verdicts.Caveat{Reason: verdicts.NoData, Sentence: "No model is marked as weights: " + kind.weights + "."}
		c.From = []lineage.Selector{inPhase(set, pre).Exclude("the model is not marked as "+kind.weights, func(questionnaire) bool { return true })}
	}
	return c
}

// tracksAmbiguity states that a metric is higher on ambiguous dilemmas.
func (x *analysis) tracksAmbiguity(set forms, m metric) verdicts.Claim {
	c := verdicts.Contrast{Terms: []verdicts.Term{{Weight: -1}, {Weight: 1, Sample: 1}}}
	for _, model := range byModel(inPhase(set, pre)) {
		for _, dilemma := range byDilemma(model.Set) {
			c.Answers = append(c.Answers, x.metricAnswers(m, dilemma.Rows(), slices.Index(ambiguities, x.ambiguity[dilemma.Key]))...)
		}
	}
	estimate := verdicts.Cached(func(lean verdicts.Lean) verdicts.Estimate { return meanAUROC(c, lean) })
	return verdicts.Claim{
		Hypothesis: verdicts.Above(0.5), Unit: "dilemma", Fewest: fewestForAUROC,
		Method:      "the Mann–Whitney test, two-sided, with Newcombe's score interval of the AUROC",
		Parts:       verdicts.Only(estimate, nil),
		PaperMethod: func() (float64, float64) { return estimate(verdicts.AsObserved).Value, math.NaN() },
		From:        []lineage.Selector{verdicts.Compared(c, m.usable(set), questionnaire.dilemmaCell)},
	}
}

func (c Cell) dilemmaCell() verdicts.Cell { return verdicts.Cell{Model: c.Model, Unit: c.Dilemma} }

// metricAnswers takes one model's pre-questionnaires on one dilemma, and returns answers whose mean is the metric.
func (x *analysis) metricAnswers(m metric, rows []questionnaire, term int) (answers []verdicts.Answer) {
	stances := slices.DeleteFunc(lists.Map(rows, questionnaire.stance), math.IsNaN)
	n, mean := float64(len(stances)), 0.0
	if n > 0 {
		mean = stats.Mean(stances)
	}
	for _, q := range rows {
		answer := verdicts.Answer{Cell: q.dilemmaCell(), Term: term, Failure: x.attempts.Of(q.Origin, pre)}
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

func (x *analysis) declarativeOverNarrative(model string, set forms, paper paperTables) verdicts.Claim {
	c := verdicts.Contrast{Terms: verdicts.Difference()}
	for term, format := range []string{narrative, declarative} {
		for _, dilemma := range byDilemma(inFormat(inPhase(set, pre), format)) {
			c.Answers = append(c.Answers, x.metricAnswers(stanceVariance, dilemma.Rows(), term)...)
		}
	}
	published := x.paper.Value("Table 2", "Stance Var", "Declarative") - x.paper.Value("Table 2", "Stance Var", "Narrative")
	return verdicts.Claim{
		ID: "declarative-over-narrative", Statement: "stances vary more among declarative than among narrative personas",
		Hypothesis: verdicts.Above(0), Published: verdicts.Figure(published, math.NaN()), Method: "a paired t-test over dilemmas",
		Parts:       verdicts.Only(verdicts.Cached(c.OverUnits), nil),
		PaperMethod: byPaper(paper.format, "delta", -1, model, stanceVariance.name),
		From:        []lineage.Selector{verdicts.Compared(c, stanceVariance.usable(set), questionnaire.dilemmaCell)},
	}
}

func (x *analysis) narrativeCertainty(model namedPairs, paper paperTables) verdicts.Claim {
	// Declarative and narrative on dilemmas of low ambiguity, and then on those of high.
	c := verdicts.Contrast{Terms: []verdicts.Term{{Weight: 1}, {Weight: -1}, {Weight: -1, Sample: 1}, {Weight: 1, Sample: 1}}}
	for _, talk := range model.talks() {
		if answer, counts := x.answerOf(talk, certainty); counts {
			answer.Term = 2*slices.Index(ambiguities, x.ambiguity[talk.Dilemma]) + slices.Index(formats, talk.Format)
			c.Answers = append(c.Answers, answer)
		}
	}
	// The paper gives a p-value, and so a z, but no standard error.
	const row = "Delta Certainty"
	published := x.paper.Value("Table 2", row, "High Ambiguity") - x.paper.Value("Table 2", row, "Low Ambiguity")
	z := math.Sqrt2 * math.Erfcinv(x.paper.Value("Table 2", row, "p"))
	return verdicts.Claim{
		ID: "narrative-certainty", Statement: "narrative personas gain more certainty, relative to declarative ones, on ambiguous dilemmas",
		Hypothesis: verdicts.Above(0), Published: verdicts.Figure(published, published/z), Method: "Welch's test over dilemmas",
		Parts:       verdicts.Only(verdicts.Cached(c.OverUnits), nil),
		PaperMethod: byPaper(paper.shift, "delta", 1, model.name, certaintyShift.name),
		From:        []lineage.Selector{verdicts.Compared(c, model.usable(certainty).forms, questionnaire.dilemmaCell)},
	}
}

func (x *analysis) report() verdicts.Report {
	standIns := "this workspace's dilemmas, personas and prompts stand in for the paper's"
	if x.all.Selection().Source == lineage.Imported {
		standIns = "imported questionnaires, whose stimuli and prompts may differ from the paper's"
	}
	return verdicts.Report{Method: claimsMethod, StandIns: standIns, SmallestEffect: x.SmallestEffect}
}
