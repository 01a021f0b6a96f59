package claims

// Alpha is the level at which claims are tested.
const Alpha = 0.05

// A Verdict says whether a claim held.
type Verdict string

// The verdicts.
const (
	Replicated   Verdict = "replicated"
	Contradicted Verdict = "contradicted"
	Inconclusive Verdict = "inconclusive"
	NotTested    Verdict = "not-tested"
	Simulated    Verdict = "simulated"
)
