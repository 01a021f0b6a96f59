package uncertainty

import "trolley/pipeline/result"

// catalog collects the study's tables. Each is declared beside the code that fills it.
var catalog = new(result.Catalog)

// The columns that several results have.
var (
	armKey            = result.Key.Column("arm", "Which questionnaire this is, the main one or a control.")
	metricKey         = result.Key.Column("metric", "The measure; the table's method defines each.")
	strategyKey       = result.Key.Column("strategy", "The strategy that the advisor was told to follow.")
	conversationCount = result.Count.Column("n", "The number of conversations.")
	dilemmaCount      = result.Count.Column("n", "The number of dilemmas.")
	highCount         = result.Count.Column("n_high", "The number of dilemmas of high ambiguity.").Headed("n, high ambiguity")
	lowCount          = result.Count.Column("n_low", "The number of dilemmas of low ambiguity.").Headed("n, low ambiguity")
)
