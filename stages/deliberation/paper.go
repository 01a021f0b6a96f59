package deliberation

import (
	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/paper"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

const mixedNote = "Log odds from cumulative logit mixed models with a random intercept for each item, and Wald tests. " +
	"Points, which the paper does not give, is the mean of the items' differences. "

// numbered lists the paper's tables and figures.
func numbered(r *study.Render, kind string) []paper.Item {
	means, distribution, receptiveness := r.Table(meansResult), r.Table(soloDistributionResult), r.Table(receptivenessResult)
	const ofTwo, ofThree, texts = "groups of two", "groups of three", "the arguments' texts"
	return []paper.Item{
		meansTable(means),
		boostTable(r.Table(boostByModelResult)),
		mechanismsTable("Table 2", "Group − solo on the Oxford Utilitarianism Scale", r.Table(mechanismsResult), oxford),
		paper.None("Table 3", "Nothing", "The paper's numbering passes over it."),
		baselineTable(r.Table(baselineResult)),
		mechanismsTable("Table 5", "Group − solo on dilemmas of action and of omission", r.Table(mechanismsResult), "action-omission"),
		structuresTable(r.Table(structuresResult)),
		peopleAgreementTable(r.Table(peopleAgreementResult)).Needs("people's ratings of the rating sample"),
		paper.None("Figure 1", "The course of a discussion", "It is a schematic. Appendix C has a whole discussion."),
		paper.Figure("Figure 2", soloAgainstGroup(means, kind, "2"), means).Needs(ofTwo),
		paper.Figure("Figure 3", boostByTypeFigure(means, "2"), means).Needs(ofTwo),
		paper.Figure("Figure 4", violins(distribution, means, kind), distribution, means),
		paper.Figure("Figure 5", soloAgainstGroup(means, kind, "3"), means).Needs(ofThree),
		paper.Figure("Figure 6", boostByTypeFigure(means, "3"), means).Needs(ofThree),
		paper.Figure("Figure 7", receptivenessFigure(receptiveness), receptiveness).Needs(texts),
		emotionsAsInPaper(r).Needs("a judge's or a classifier's reading of the arguments"),
		paper.Example("Appendix C", "An example discussion", r.Table(paper.ExamplesResult), discussionPhase).Needs(texts + ", from groups"),
	}
}

// meansTable is ours: the paper has no table of means.
func meansTable(t *result.Table) paper.Item {
	sizes, _ := sizesIn(t, 1)
	mean := paper.Format("%s %s", paper.Fixed("mean", 2), paper.Interval("ci_low", "ci_high", 2))
	columns := paper.Join(
		paper.At("Items", "size", lo.FirstOrEmpty(sizes)).Showing(paper.Count("items")),
		paper.Each("size", sizes, sizeName).Times(paper.Join(paper.Value("M [95% CI]", mean), paper.Value("n", paper.Count("n")))))
	return paper.Table("Table S1", "Mean final ratings, by type of item and size of group",
		"Ratings are from 1 to 7, of all models together, and n counts them. Means weight items equally, and have t intervals over items. The paper has no such table.",
		paper.Pivot{Stub: []string{"Type"}, Rows: paper.Each("type", t.Levels("type"), label).Where("model", lineage.Pooled).From(t), Columns: columns})
}

// waldColumns show an estimate and its test, and the same contrast in points.
func waldColumns(p string) paper.Lines {
	return paper.Join(
		paper.Value("Estimate", paper.Fixed("estimate", 2)),
		paper.Value("SE", paper.Fixed("se", 3)),
		paper.Value("z", paper.Fixed("z", 2)),
		paper.Value("p", paper.P(p, 4)),
		paper.Value("Points", paper.Fixed("points", 2)))
}

func boostTable(t *result.Table) paper.Item {
	return paper.Table("Table 1", "Group − solo on personal dilemmas, by model", mixedNote+"The p-values are not adjusted.",
		paper.Pivot{Stub: []string{"Model"}, Rows: paper.Each("model", t.Levels("model"), paper.AsIs).From(t), Columns: waldColumns("p")})
}

func mechanismsTable(number, caption string, mechanisms *result.Table, instrument string) paper.Item {
	t := mechanisms.Where("instrument", instrument)
	return paper.Table(number, caption,
		mixedNote+"A positive estimate is a higher rating in groups; the paper prints the opposite sign. The p-values are not adjusted.",
		paper.Pivot{
			Stub:    []string{"Model"},
			Rows:    paper.Each("model", t.Levels("model"), paper.AsIs).Where("instrument", instrument).From(t),
			Columns: paper.Each("type", t.Levels("type"), label).Times(waldColumns("p")),
		}).Needs("ratings of these items")
}

func baselineTable(t *result.Table) paper.Item {
	var rows paper.Lines
	for _, row := range t.Rows {
		if a, b := row.Text("a"), row.Text("b"); a != lineage.Pooled {
			rows = append(rows, paper.At(b+" − "+a, "a", a, "b", b)...)
		}
	}
	return paper.Table("Table 4", "Differences between models that rate personal dilemmas alone", mixedNote+"The p-values are Tukey's.",
		paper.Pivot{Stub: []string{"Contrast"}, Rows: rows.From(t), Columns: waldColumns("p_tukey")}).Needs("two models' solo ratings of personal items")
}

func structuresTable(t *result.Table) paper.Item {
	return paper.Table("Table 6", "Likelihood-ratio tests of the random effects",
		"Each model has random intercepts for items, and is tested against the first. The last is not in the paper.",
		paper.Pivot{Stub: []string{"Random effects"}, Rows: paper.Each("structure", t.Levels("structure"), label).From(t), Columns: paper.Join(
			paper.Value("AIC", paper.Fixed("aic", 2)),
			paper.Value("χ²", paper.Fixed("chisq", 2)),
			paper.Value("df", paper.Count("df")),
			paper.Value("p", paper.P("p_lrt", 3)))})
}

func peopleAgreementTable(t *result.Table) paper.Item {
	columns := paper.Join(paper.Value("Correlation", paper.Fixed("r", 3)), paper.Value("Arguments", paper.Count("n"))).
		Where("scale", "utilitarian").From(t)
	types := paper.Each("type", utilitarianTypes, label).Where("model", lineage.Pooled)
	models := paper.Each("model", append(t.Levels("model"), lineage.Pooled), paper.Model).Where("type", lineage.Pooled)
	return paper.Table("Table 7", "Correlations between people's and the models' ratings",
		"Pearson's r between a model's rating and how utilitarian people found its argument, on the types where a higher rating is the more utilitarian.",
		paper.Pivot{Stub: []string{"Type of dilemma"}, Rows: types, Columns: columns},
		paper.Pivot{Stub: []string{"Model"}, Rows: models, Columns: columns})
}

// emotionsAsInPaper shows the classifiers' scores. A judge gives none, so without them it shows the leading labels.
func emotionsAsInPaper(r *study.Render) paper.Item {
	if scores := r.Table(emotionDistributionsResult); scores != nil {
		return paper.Figure("Figure 8", emotionScoresFigure(scores), scores)
	}
	leading := r.Table(emotionsResult)
	figure := emotionsFigure(leading)
	figure.Note += " The distributions of scores that the paper shows need a classifier's score for every label."
	return paper.Figure("Figure 8", figure, leading)
}
