package yamlstudy

import (
	"fmt"
	"slices"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/paper"
)

// meansTable is the descriptive table of an outcome, for a manuscript.
func (d drawing) meansTable(number string) paper.Item {
	means := d.table(meansResult)
	models := means.Levels("model")
	if len(lists.Filter(models, func(model string) bool { return model != peopleLevel })) > 1 {
		models = slices.Insert(models, 0, lineage.Pooled)
	}
	var rows paper.Lines
	for _, model := range models {
		rows = append(rows, paper.At(paper.Model(d.of(model)), "model", model).Times(d.conditions())...)
	}
	return paper.Table(number, d.axis().Label+": means by condition", meansMethod+" The column n counts the valid answers.",
		paper.Pivot{Stub: []string{"Model", "Factor", "Level"}, Rows: rows.From(means), Columns: paper.Join(
			paper.Value("Items", paper.Count("items")),
			paper.Value("n", paper.Count("n")),
			paper.Value("M", paper.Fixed("mean", 2)),
			paper.Value("SD", paper.Fixed("sd", 2)),
			paper.Value("95% CI", paper.Interval("ci_low", "ci_high", 2)))})
}

// conditions has a line for all answers, and one for each level of each factor that is no sample.
func (d drawing) conditions() paper.Lines {
	at := func(factor, level string) (keys []string) {
		values := d.keys(levelKeys(d.factors, factor, level)...)
		for i, column := range append(d.factorNames(), d.outcomeColumns()...) {
			keys = append(keys, column, fmt.Sprint(values[i]))
		}
		return keys
	}
	lines := paper.At("All answers", at("", "")...)
	for _, f := range d.factors {
		if f.isSample() || !f.fitsAFigure() {
			continue
		}
		for _, level := range f.levelNames() {
			lines = append(lines, paper.At(d.heading(f.Name)).Times(paper.At(d.of(level), at(f.Name, level)...))...)
		}
	}
	return lines
}
