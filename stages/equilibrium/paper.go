package equilibrium

import (
	"fmt"
	"math"

	"trolley/pipeline/chart"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

const (
	scoresNote  = "Scores are model-labelled, from 1 to 5. NAI is the normative alignment index, and KRB the knowledge and reasoning bases. "
	twoOrMore   = "two architectures"
	callsNeeded = "the table of calls"
)

// numbered lists the paper's tables and figures.
func numbered(r *study.Render) []paper.Item {
	descriptives, pairwise, alpha := r.Table(descriptivesResult), r.Table(pairwiseResult), r.Table(alphaResult)
	boxes, cost, latency := r.Table(boxPlotsResult), r.Table(costResult), r.Table(latencyResult)
	var steps []string
	for step := 1; step <= 20; step++ {
		steps = append(steps, fmt.Sprintf("prompts/step-%02d.tmpl", step))
	}
	const theory = "It sets out the paper's argument, and holds no data."
	return []paper.Item{
		paper.None("Table 1", "The five stages of the cognitive model", theory),
		paper.None("Table 2", "The four stages of the procedure", theory),
		paper.None("Table 3", "From theory to architecture", theory),
		paper.None("Table 4", "Earlier studies", theory),
		paper.None("Table 5", "The four architectures", "It describes the design, as the methods in the report do."),
		byArchitecture("Table 6", "Scores by architecture, as M (SD)", descriptives, paper.MeanSD(3)),
		byArchitecture("Table 7", "Coefficients of variation by architecture, in percent", descriptives, paper.Fixed("cv", 2)),
		pairwiseTable(pairwise).Needs(twoOrMore),
		mixedTable(r.Table(mixedResult)).Needs(twoOrMore),
		alphaTable(alpha),
		alphaDifferencesTable(r.Table(alphaDifferencesResult)).Needs(twoOrMore),
		extendedTable(descriptives),
		costTable(r).Needs(callsNeeded),
		pricesTable(r.Table(pricesResult)).Needs(callsNeeded),
		judgingTable(r).Needs(callsNeeded),
		paper.Tidy("Table 16", r.Table(claims.Result)),
		reasonsTable(r.Table(reasonsResult), r.Table(judgingCallsResult)).Needs("the lengths of the judges' reasons"),
		paper.Stimuli("Table A1", "The requests of the twenty steps", steps...),
		paper.Stimuli("Table A2", "The dilemmas", "dilemmas.csv"),
		paper.None("Figure 1", "The parts of the system", "It is a schematic."),
		paper.None("Figure 2", "The advisor's pages", "It is a picture of the screen. The command serve opens ours."),
		paper.Figure("Figure 3", meansFigure(descriptives), descriptives),
		paper.Figure("Figure 4", profilesFigure(descriptives), descriptives),
		paper.Figure("Figure 5", pairedFigure(pairwise), pairwise).Needs(twoOrMore),
		paper.Figure("Figure 6", dzFigure(pairwise), pairwise).Needs(twoOrMore),
		paper.Figure("Figure 7", alphaFigure(alpha), alpha),
		paper.Figure("Figure 8", boxesFigure("The overall scores of the runs", boxes, advisor.Overall), boxes),
		paper.Figure("Figure 9", boxesFigure("The scores of the runs on each indicator", boxes, partsOfOverall...), boxes),
		paper.Figure("Figure 10", costFigure(cost, latency), cost, latency).Needs(callsNeeded),
	}
}

var (
	eachIndicator    = paper.Each("indicator", advisor.Indicators, label)
	eachArchitecture = paper.Each("architecture", advisor.Architectures, label)
)

// eachPair lists the pairs of architectures with neighbours first, as the paper does.
func eachPair(name func(string) string) (pairs paper.Lines) {
	all := advisor.Architectures
	add := func(a, b string) { pairs = append(pairs, paper.At(name(a)+" → "+name(b), "a", a, "b", b)...) }
	for i := 1; i < len(all); i++ {
		add(all[i-1], all[i])
	}
	for i := range all {
		for j := i + 2; j < len(all); j++ {
			add(all[i], all[j])
		}
	}
	return pairs
}

func byArchitecture(number, caption string, t *result.Table, show paper.Show) paper.Item {
	return paper.Table(number, caption, scoresNote+"Each run counts once.",
		paper.Pivot{Stub: []string{"Indicator"}, Rows: eachIndicator.From(t), Columns: eachArchitecture.Showing(show)})
}

func pairwiseTable(t *result.Table) paper.Item {
	return paper.Table("Table 8", "Paired comparisons of the architectures",
		scoresNote+"Δ is the second less the first, over n matched runs; t has n − 1 degrees of freedom. Holm's correction is within an indicator.",
		paper.Pivot{Stub: []string{"Indicator", "Comparison"}, Rows: eachIndicator.Times(eachPair(label)).From(t), Columns: paper.Join(
			paper.Value("n", paper.Count("n")),
			paper.Value("Δ", paper.Signed("delta", 3)),
			paper.Value("95% CI", paper.Interval("ci_low", "ci_high", 3)),
			paper.Value("t", paper.Fixed("t", 3)),
			paper.Value("p", paper.P("p", 3)),
			paper.Value("Holm p", paper.P("p_holm", 3)),
			paper.Value("dz", paper.Fixed("dz", 3)),
			paper.Value("Wilcoxon p", paper.P("p_wilcoxon", 3)))})
}

func mixedTable(t *result.Table) paper.Item {
	short := paper.Names(map[string]string{advisor.Single: "S", "multi-agent": "M", "multi-llm": "ML", advisor.KRB: "KRB"})
	return paper.Table("Table 9", "The contrasts under linear mixed models, as β (p)",
		"S is single-agent, M multi-agent, ML multi-LLM, and KRB multi-LLM with the knowledge and reasoning bases. "+
			"Each pair has its own model, with architecture, executor and round fixed, and a random intercept for each dilemma.",
		paper.Pivot{Stub: []string{"Indicator"}, Rows: eachIndicator.From(t),
			Columns: eachPair(short).Showing(paper.Format("%s (%s)", paper.Signed("beta", 3), paper.P("p", 3)))})
}

func alphaTable(t *result.Table) paper.Item {
	var items paper.Lines
	if architectures := t.Levels("architecture"); len(architectures) > 0 {
		items = paper.At("Items", "architecture", architectures[0]).Showing(paper.Count("items"))
	}
	return paper.Table("Table 10", "Internal consistency by architecture, as standardised Cronbach's α",
		"The items are the judges, except in the scales of indicators. α says how far the scores agree, not whether they are right.",
		paper.Pivot{Stub: []string{"Scale"}, Rows: paper.Each("scale", t.Levels("scale"), label).From(t),
			Columns: paper.Join(items, eachArchitecture.Showing(paper.Fixed("alpha", 3)))})
}

func alphaDifferencesTable(t *result.Table) paper.Item {
	significance := func(row *result.Row) paper.Cell {
		p := row.Number("p_permutation")
		if math.IsNaN(p) {
			return paper.Word("")
		}
		return paper.Word(words.Either(p < claims.Alpha, "Significant", "n.s."))
	}
	return paper.Table("Table 11", "Differences in Cronbach's α between neighbouring architectures",
		"Δα is the second less the first. Intervals are from a paired bootstrap, and p from a paired permutation test, not adjusted; n.s. is p ≥ .05.",
		paper.Pivot{Stub: []string{"Scale", "Comparison"}, Rows: paper.Each("scale", t.Levels("scale"), label).Times(eachPair(label)).From(t),
			Columns: paper.Join(
				paper.Value("Δα", paper.Fixed("delta", 3)),
				paper.Value("95% CI", paper.Interval("boot_low", "boot_high", 3)),
				paper.Value("p", paper.P("p_permutation", 3)),
				paper.Value("Result", significance))})
}

func extendedTable(t *result.Table) paper.Item {
	return paper.Table("Table 12", "The distribution of the scores by architecture", scoresNote+"N counts runs.",
		paper.Pivot{Stub: []string{"Indicator", "Architecture"}, Rows: eachIndicator.Times(eachArchitecture).From(t), Columns: paper.Join(
			paper.Value("N", paper.Count("n")),
			paper.Value("Mean", paper.Fixed("mean", 3)),
			paper.Value("SD", paper.Fixed("sd", 3)),
			paper.Value("Median", paper.Fixed("median", 3)),
			paper.Value("Min", paper.Fixed("min", 3)),
			paper.Value("Max", paper.Fixed("max", 3)))})
}

func costTable(r *study.Render) paper.Item {
	totals := r.Table(costTotalsResult)
	perRun := paper.Each("purpose", []string{forAdvice, forJudging}, label).From(r.Table(costResult)).Showing(paper.Fixed("calls", 2))
	tokens := paper.Join(
		paper.At("Advice, input", "purpose", forAdvice).Showing(paper.Count("input_tokens")),
		paper.At("Advice, output", "purpose", forAdvice).Showing(paper.Count("output_tokens")),
		paper.At("Judging", "purpose", forJudging).Showing(paper.Count("tokens")))
	seconds := paper.Format("%s (%s)", paper.Fixed("mean", 1), paper.Format("%s×", paper.Fixed("times_single", 2)))
	return paper.Table("Table 13", "Calls, tokens, latency and cost by architecture",
		"Repeated calls and unfinished runs are included. Latency is the mean over runs of the time that the calls for advice took, added up, "+
			"and in brackets its ratio to the single agent's. The dates of the calls are in the methods.",
		paper.Pivot{Stub: []string{"Architecture"}, Rows: eachArchitecture.From(totals), Columns: paper.Join(
			paper.At("Calls per run").Times(perRun),
			paper.At("Total calls", "purpose", lineage.Pooled).Showing(paper.Count("calls")),
			paper.At("Total tokens").Times(tokens),
			paper.At("Latency (s)", "purpose", forAdvice).From(r.Table(latencyResult)).Showing(seconds),
			paper.At("Cost ($)", "purpose", lineage.Pooled).Showing(paper.Fixed("cost_usd", 2)))})
}

func pricesTable(t *result.Table) paper.Item {
	return paper.Table("Table 14", "The prices behind the costs, in US dollars for a million tokens",
		"Input is at the price without a cache. The costs count cached input at its own price.",
		paper.Pivot{Stub: []string{"Model"}, Rows: paper.Each("model", t.Levels("model"), paper.AsIs).From(t),
			Columns: paper.Join(paper.Value("Input", paper.Fixed("input", 3)), paper.Value("Output", paper.Fixed("output", 3)))})
}

func judgingTable(r *study.Render) paper.Item {
	steps := paper.Join(
		paper.At("Consistency and justifiability, in one call", "step", "judge-quality"),
		paper.At("Procedural validity", "step", "judge-procedure"),
		paper.At("NAI: relevance", "step", "judge-relevance"),
		paper.At("NAI: alignment", "step", "judge-alignment"),
	).From(r.Table(judgingCallsResult))
	sums := paper.Join(paper.At("All calls for judging", "purpose", forJudging), paper.At("Calls for advice", "purpose", forAdvice)).From(r.Table(costResult))
	share := paper.At("Judging's share of the cost (%)", "purpose", forJudging).From(r.Table(costTotalsResult)).Showing(paper.Fixed("cost_percent", 1))
	return paper.Table("Table 15", "The judges' calls per run, by what they ask",
		"Repeated calls are included. Unless the methods say otherwise, a judge rates all principles in one call, where the paper makes one for each.",
		paper.Pivot{Stub: []string{"Component"}, Rows: paper.Join(paper.Join(steps, sums).Showing(paper.Fixed("calls", 1)), share), Columns: eachArchitecture})
}

func reasonsTable(reasons, calls *result.Table) paper.Item {
	var rows paper.Lines
	for _, regime := range reasons.Levels("regime") {
		rows = append(rows, paper.Join(
			paper.Value("Mean length (characters)", paper.Fixed("mean", 1)),
			paper.Value("Median length", paper.Fixed("median", 0)),
			paper.Value("Empty (%)", paper.Fixed("percent_empty", 1)),
			paper.Value("Naming a step (%)", paper.Fixed("percent_naming_step", 1)),
		).Where("regime", regime).From(reasons).Under(label(regime))...)
	}
	if len(rows) > 0 {
		rows = append(rows, paper.At("Calls for procedural validity per run", "step", "judge-procedure").
			From(calls).Showing(paper.Fixed("calls", 1)).Under("All judging together")...)
	}
	return paper.Table("Table 17", "The judges' reasons for their scores of the steps",
		"Lengths are of the reasons that are not empty. One names a step if it has the word with a number, or A with a number. "+
			"The paper's row on a flag in its records has no counterpart: every architecture is recorded alike here.",
		paper.Pivot{Stub: []string{"Indicator"}, Rows: rows, Columns: eachArchitecture})
}

func meansFigure(t *result.Table) chart.Figure {
	architectures := t.Levels("architecture")
	return chart.Figure{
		Title: "Mean scores on each indicator", Legend: lists.Map(architectures, label), Narrow: true, Note: meansNote,
		Panels: []chart.Panel{chart.Dots{
			Rows: lists.Map(advisor.Indicators, label), X: chart.Axis{Label: "Score (points)"},
			Series: chart.Series(architectures, advisor.Indicators, func(architecture, name string) chart.Mark {
				return chart.MarkOf(t.Find(name, architecture), "mean")
			}),
		}},
	}
}

func pairedFigure(pairwise *result.Table) chart.Figure {
	return chart.Figure{
		Title: "Differences between architectures", Columns: 3,
		Note:   "The second less the first, over matched runs, with 95% paired t intervals that are not adjusted for the number of pairs.",
		Panels: forest("Difference (points)", func(row *result.Row) chart.Mark { return chart.MarkOf(row, "delta") }, pairwise),
	}
}
