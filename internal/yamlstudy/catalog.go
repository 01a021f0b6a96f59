package yamlstudy

import (
	"slices"

	"trolley/pipeline/result"
	"trolley/pipeline/study"
)

// Catalog collects the study's tables. Each is declared beside the code that fills it.
var Catalog = new(result.Catalog)

// The columns that several results have.
var (
	factorKey   = result.Key.Column("factor", "The factor.")
	answerCount = result.Count.Column("n", "The number of answers.")
	itemCount   = result.Count.Column("items", "The number of items.")
)

// These tables have columns that users name.
func init() {
	const stimuli, usersColumn = "The items, or a factor's levels, as they were read.", "A column of the user's own file."
	Catalog.Add(result.Spec{Kind: result.Stimuli, Name: string(itemsSource), About: stimuli, Columns: study.ColumnsOf[item](), Others: usersColumn})
	Catalog.Add(result.Spec{Kind: result.Stimuli, Name: string(levelsSource("*")), About: stimuli, Columns: study.ColumnsOf[level](), Others: usersColumn})
	Catalog.Add(result.Spec{
		Kind: result.Stimuli, Name: string(payoffsSource), About: "The payoffs of a game, as they were read.",
		Columns: study.ColumnsOf[payoff](), Others: "The seat, item or level that the row is kept to. It is empty for all.",
	})
	source := result.Text.Column("source", "Whether the row is recorded from a real model, imported, or simulated.")
	Catalog.Add(result.Spec{
		Kind: result.Observations, Name: answersTable.Name, About: "One row for each measure and turn of each model.",
		Columns: slices.Concat(source, study.ColumnsOf[answer]()),
		Others:  "A factor of the design, or a column of the items or of a factor's levels, as study.yaml declares them; or the measure, a move's payoff, or a probability.",
	})
}
