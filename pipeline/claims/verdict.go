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

// Worded returns a verdict as a reader is told it, in lower case. Tables keep the code.
// A claim with no published value has nothing to replicate, so it is "supported".
func Worded(verdict Verdict, hasPublished bool) string {
	switch {
	case verdict == Replicated && !hasPublished:
		return "supported"
	case verdict == NotTested:
		return "not tested"
	}
	return string(verdict)
}
