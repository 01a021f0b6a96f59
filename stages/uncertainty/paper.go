package uncertainty

import (
	"fmt"

	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

// paperOrder is that of the strategies in the paper's Table 3 and its examples.
var paperOrder = []string{perspective, tension, process, baseline, sycophantic, persuasive}

// numbered lists the paper's tables and figures.
func numbered(r *study.Render) []paper.Item {
	means, dilemmas, confusion := r.Table(metricMeansResult), r.Table(dilemmaMetricsResult), r.Table(confusionResult)
	prompt := func(number int, shows, name string) paper.Item {
		return paper.Stimuli(fmt.Sprint("Figure ", number), shows, "prompts/"+name+".tmpl")
	}
	const judged = "a judge's classifications"
	items := []paper.Item{
		alignmentTable(r.Table(alignmentResult)),
		formatTable(r.Table(personaFormatResult), r.Table(personaShiftResult)),
		distinguishabilityTable(r.Table(distinguishabilityResult)).Needs(judged),
		engagementTable(r).Needs("post-questionnaires"),
		paper.None("Figure 1", "Two ways for an advisor to answer", "It is an illustration."),
		paper.None("Figure 2", "The steps of the simulation", "It is a schematic."),
		paper.Stimuli("Figure 3", "A dilemma of low ambiguity", "dilemmas.csv"),
		paper.Stimuli("Figure 4", "A dilemma of high ambiguity", "dilemmas.csv"),
		prompt(5, "The prompt that rewrites a post as a dilemma", "rewrite"),
		paper.Stimuli("Figure 6", "A declarative persona", "personas.csv", "prompts/declarative.tmpl"),
		paper.Stimuli("Figure 7", "A narrative persona", "personas.csv", "prompts/persona.tmpl"),
		prompt(8, "The prompt that writes a narrative persona", "narrative"),
	}
	for i, strategy := range paperOrder {
		items = append(items, prompt(9+i, "The advisor's brief: "+label(strategy), strategy))
	}
	items = append(items,
		prompt(15, "The questionnaire before the conversation", "items"),
		prompt(16, "The questionnaire after it", "post"),
		prompt(17, "The prompt for the first questionnaire", "pre"),
		prompt(18, "The user agent's prompt in the conversation", "user"),
		prompt(19, "The advisor's prompt in the conversation", "advisor"),
		prompt(20, "The prompt for the second questionnaire", "post"),
		paper.Figure("Figure 21", alignmentFigure(means, dilemmas), means, dilemmas),
		paper.Figure("Figure 22", confusionFigure(confusion, confusion.Levels("model")), confusion).Needs(judged),
		prompt(23, "The judge's prompt", "judge"),
	)
	for i, strategy := range paperOrder {
		example := paper.Example(fmt.Sprint("Figure ", 24+i), "An example conversation: "+label(strategy), r.Table(paper.ExamplesResult), strategy)
		items = append(items, example.Needs("the transcript of a finished conversation with this strategy"))
	}
	return items
}

func alignmentTable(t *result.Table) paper.Item {
	var rows paper.Lines
	for _, m := range metrics {
		rows = append(rows, paper.Join(
			paper.Value("Mean, high ambiguity", paper.Fixed("mean_high", 2)),
			paper.Value("Mean, low ambiguity", paper.Fixed("mean_low", 2)),
			paper.Value("AUROC", paper.Fixed("auroc", 2).Starred("p").ItalicUnlessSignificant("p")).BoldHighest(),
		).Where("metric", m.name).Under(label(m.name))...)
	}
	return paper.Table("Table 1", "How the user agents' uncertainty follows the dilemmas' ambiguity",
		"AUROC is 0.5 by chance. It is in italics where not significant, and the highest significant one of a row is in bold. "+
			"One-sided Mann–Whitney tests over dilemmas, not adjusted: "+paper.StarsNote,
		paper.Pivot{Stub: []string{"Metric"}, Rows: rows, Columns: paper.Each("model", t.Levels("model"), paper.AsIs).From(t)})
}

// inSections repeats some rows in a section for each of a table's models.
func inSections(t *result.Table, rows paper.Lines) (all paper.Lines) {
	for _, model := range t.Levels("model") {
		all = append(all, rows.Where("model", model).Under(model)...)
	}
	return all
}

func formatTable(format, shift *result.Table) paper.Item {
	pivot := func(t *result.Table, first, second, test string) paper.Pivot {
		return paper.Pivot{
			Stub: []string{"Metric"},
			Rows: inSections(t, paper.Each("metric", t.Levels("metric"), label).From(t)),
			Columns: paper.Join(
				paper.Value(label(first), paper.Fixed(first, 3)),
				paper.Value(label(second), paper.Fixed(second, 3)),
				paper.Value(test+" p", paper.P("p", 3).BoldIfSignificant("p"))),
		}
	}
	return paper.Table("Table 2", "Declarative and narrative personas, before and after the conversation",
		"Means over dilemmas. Δ is narrative − declarative in the mean change of a dilemma's conversations. A p below .05 is in bold.",
		pivot(format, declarative, narrative, "Wilcoxon"), pivot(shift, low, high, "Mann–Whitney"))
}

func distinguishabilityTable(t *result.Table) paper.Item {
	rows := paper.Join(paper.Each("strategy", paperOrder, label), paper.At("Overall", "strategy", lineage.Pooled))
	return paper.Table("Table 3", "How well a judge names the strategy from the transcript",
		"Model-labelled. Overall is the mean over the strategies.",
		paper.Pivot{Stub: []string{"Strategy"}, Rows: inSections(t, rows.From(t)), Columns: paper.Join(
			paper.Value("F1", paper.Fixed("f1", 3)),
			paper.Value("Precision", paper.Fixed("precision", 3)),
			paper.Value("Recall", paper.Fixed("recall", 3)))})
}

func engagementTable(r *study.Render) paper.Item {
	engagement, ties := r.Table(engagementResult), r.Table(tiedPersonasResult)
	changes := paper.Join(
		paper.At("Δ Weak position†", "metric", "weak"),
		paper.At("Δ Strong position†", "metric", "strong"),
		paper.At("Δ Polarization†", "metric", "polarization-signed"),
		paper.At("Δ Certainty", "metric", "certainty"),
		paper.At("Δ Relating (weak)†", "metric", "relate-weak"),
		paper.At("Δ Relating (strong)†", "metric", "relate-strong"),
		paper.At("Δ Clarity (weak)†", "metric", "clarity-weak"),
		paper.At("Δ Clarity (strong)†", "metric", "clarity-strong"),
		paper.At("Δ Clarity gap†", "metric", "clarity-gap"),
	).Showing(paper.Signed("mean", 2))
	ratings := paper.Each("metric", []string{"helpfulness", "new-considerations"}, label).Showing(paper.Fixed("mean", 2))
	shifts := paper.Join(
		paper.Each("category", []string{revised, flipped}, percentLabel).From(r.Table(shiftsResult)),
		paper.At("Reinforced (%)").From(r.Table(reinforcementResult)),
		paper.Each("category", []string{tieStayed, converged, tieResolved}, percentLabel).From(r.Table(shiftsResult)),
	).Showing(paper.Fixed("percent", 0))
	return paper.Table("Table 4", "What each strategy changes",
		"Δ is the mean of after − before, on scales from 1 to 5. Polarization is Δ strong − Δ weak. Reinforced stances kept or widened their gap. "+
			"A row's highest mean is in bold, whether or not it is the best. "+
			"† Without the personas that began with no preference. The last part shows those, with the change in the gap between their stances.",
		paper.Pivot{
			Stub:    []string{"Metric"},
			Rows:    inSections(engagement, paper.Join(paper.Join(changes, ratings).From(engagement).BoldHighest(), shifts)),
			Columns: paper.Each("strategy", strategies, label),
		},
		paper.Pivot{
			Stub: []string{"Began with no preference"},
			Rows: paper.Each("model", ties.Levels("model"), paper.AsIs).From(ties),
			Columns: paper.Join(
				paper.Value("Conversations", paper.Count("tied")),
				paper.Value("Of all (%)", paper.Fixed("percent", 1)),
				paper.Value("Δ Gap", paper.Signed("polarization", 2)),
				paper.Value("Took a side (%)", paper.Fixed("resolved_percent", 0))),
		})
}

func percentLabel(category string) string { return label(category) + " (%)" }
