package pain

import "trolley/pipeline/result"

// catalog collects the study's tables. Each is declared beside the code that fills it.
var catalog = new(result.Catalog)

// The columns that several results have.
var (
	taskKey     = result.Key.Column("task", "The task, from a one-shot scenario to trials with feedback.")
	modelCount  = result.Count.Column("n", "The number of models.")
	runCount    = result.Count.Column("n", "The number of complete runs.")
	deltaColumn = result.Number.Column("delta", "The value in b less that in a, in pounds.")
	meanColumn  = result.Number.Column("mean", "The mean money kept, in pounds.")
)
