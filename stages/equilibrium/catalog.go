package equilibrium

import "trolley/pipeline/result"

// catalog collects the study's tables. Each is declared beside the code that fills it.
var catalog = new(result.Catalog)

// The columns that several results have.
var (
	architectureKey = result.Key.Column("architecture", "How the advisor is built, from a single agent to several models with a knowledge base.")
	indicatorKey    = result.Key.Column("indicator", "What is scored, from 1 to 5. The nai is the normative alignment index, and overall is the mean of four indicators.")
	purposeKey      = result.Key.Column("purpose", "Whether the calls were for the advice or for judging it.")
	scaleKey        = result.Key.Column("scale", "The set of items whose consistency is measured.")
	runCount        = result.Count.Column("runs", "The number of runs.")
	unitCount       = result.Count.Column("n", "The number of units used. A unit is a dilemma, an executor and a round.")
	callsPerRun     = result.Number.Column("calls", "The mean number of calls for a run.")
	deltaColumn     = result.Number.Column("delta", "The mean of b less the mean of a, in points.")
	equivalenceP    = result.P.Column("p_equivalence", "The p-value of the test that the difference lies within the equivalence margin.")
)
