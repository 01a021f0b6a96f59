package claims

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A Decision is a verdict, with the estimate and the interval that gave it.
type Decision struct {
	Verdict  Verdict
	Reason   Reason
	Sentence string

	Part             string   // of several, the one that decided
	Estimate         Estimate // in the claim's Unit
	Low, High, Level float64
	P, AdjustedP     float64
	Family           string

	Fit      *Fitted // nil unless the claim is InLogOdds
	Smallest float64 // the smallest effect of interest, in the published unit; NaN if there is none
	Size     Size
	NoSize   string // why there is none, although there are two values
}

// IsFirm reports whether the claim is replicated or contradicted.
func (d Decision) IsFirm() bool {
	return d.Verdict == Replicated || d.Verdict == Contradicted
}

// Decide judges a claim. smallestShare is the smallest effect of interest, as a share of the published one.
func Decide(c Case, smallestShare float64) Decision {
	if c.Untestable != nil {
		return undecided(None(), NotTested, c.Untestable.Reason, c.Untestable.Sentence)
	}
	r := rules{Definition: c.Definition, smallest: c.smallest(smallestShare), alpha: c.Stand.alpha()}
	d := r.judgeAll(c.Parts, c.AnyPart)
	if d.Verdict == Contradicted && c.WeakerReading != nil {
		d = r.confirm(d, *c.WeakerReading)
	}
	if d.Verdict == Replicated && c.Qualify != nil {
		if caveat := c.Qualify(d.Estimate); caveat != nil {
			d.Reason, d.Sentence = caveat.Reason, caveat.Sentence
			if caveat.Blocks {
				d.Verdict = Inconclusive
			}
		}
	}
	if c.Insensitive != nil && r.showsAbsence(d) {
		d.Verdict, d.Reason, d.Sentence = Inconclusive, c.Insensitive.Reason, c.Insensitive.Sentence
	}
	if c.Grows && c.Stand.Early && d.Verdict == Contradicted {
		d.Verdict, d.Reason = Inconclusive, NotBought
		d.Sentence += " But the effect may grow in the part of the design that was not bought."
	}
	d.Smallest = r.smallest
	d.Size, d.NoSize = c.sizeOf(d)
	return d
}

// smallest is NaN unless the paper's figure lies on the claimed side of the null.
func (c Case) smallest(share float64) float64 {
	h := c.Hypothesis
	isDirected := h.kind == above || h.kind == below
	if effect := c.cited().Value() - h.bound; isDirected && share*h.direction()*effect > 0 {
		return h.bound + share*effect
	}
	return math.NaN()
}

// rules are what the judgment of each of a claim's estimates depends on.
type rules struct {
	Definition
	smallest, alpha float64
}

// showsAbsence reports whether a verdict says that there is no difference to speak of.
func (r rules) showsAbsence(d Decision) bool {
	return d.Reason == TooSmall || d.Verdict == Replicated && !r.Hypothesis.claimsEffect()
}

func undecided(e Estimate, verdict Verdict, reason Reason, sentence string) Decision {
	nan := math.NaN()
	return Decision{
		Verdict: verdict, Reason: reason, Sentence: sentence, Estimate: e,
		Low: nan, High: nan, Level: nan, P: nan, AdjustedP: nan, Smallest: nan,
	}
}

// judgeAll is an intersection–union test. Every part must hold, so replicating needs no correction.
// One part is enough to contradict, so that side has Bonferroni's. With anyPart the strongest
// part decides, and the parts' families must correct for that.
func (r rules) judgeAll(parts []Part, anyPart bool) Decision {
	if len(parts) == 0 {
		return r.judge(trial{Estimate: None()})
	}
	var decisions []Decision
	var models []string
	for _, part := range parts {
		d := r.judgePart(part, len(parts))
		d.Part = part.Name
		decisions = append(decisions, d)
		models = union(models, d.Estimate.Models)
	}
	bySupport := func(a, b Decision) int {
		return cmp.Or(cmp.Compare(precedence(a), precedence(b)), cmp.Compare(r.strength(a), r.strength(b)))
	}
	d := slices.MinFunc(decisions, bySupport)
	if anyPart {
		d = slices.MaxFunc(decisions, bySupport)
	}
	d.Estimate.Models = models
	return d
}

// precedence is lowest for the part that settles a claim which needs them all.
func precedence(d Decision) int {
	switch {
	case d.Verdict == Contradicted:
		return 0
	case d.Verdict == NotTested:
		return 1
	case math.IsNaN(d.P):
		return 2
	case d.Verdict == Inconclusive:
		return 3
	}
	return 4
}

// strength is lowest for the part that speaks least for a claim.
func (r rules) strength(d Decision) float64 {
	h := r.Hypothesis.facing(d.Estimate.Value)
	if h.claimsEffect() && h.direction()*(d.Estimate.Value-h.bound) < 0 {
		return d.P - 2
	}
	return -d.P
}

// judgePart lets a verdict stand only if the doubtful answers cannot overturn it.
func (r rules) judgePart(part Part, parts int) Decision {
	observed := trial{Estimate: part.Estimate(AsObserved), family: part.Family, parts: parts}
	if r.InLogOdds && observed.Units > 0 {
		observed.fit = new(assess(part.Fit(), observed.Estimate))
	}
	r.Hypothesis = r.Hypothesis.facing(observed.Value)
	d := r.judge(observed)
	d.Fit = observed.fit
	if !d.IsFirm() || observed.Failed == 0 {
		return d
	}
	for _, lean := range r.leansAgainst(d) {
		moved := observed
		moved.Estimate = part.Estimate(lean)
		if worst := r.judge(moved); worst.Verdict != d.Verdict {
			d.Verdict, d.Reason = Inconclusive, MissingData
			d.Sentence = fmt.Sprintf("The answers that failed (%d) could overturn the result: at their least favourable, %s.",
				observed.Failed, worst.interval(r.Unit))
			break
		}
	}
	return d
}

// leansAgainst returns the ways in which doubtful answers could undo a firm verdict. What failed
// answers hide need not show on the other side, so the absence of a difference must survive the far leans.
func (r rules) leansAgainst(d Decision) []Lean {
	h := r.Hypothesis
	switch {
	case r.showsAbsence(d) && h.kind == within:
		return []Lean{FarLower, FarHigher}
	case r.showsAbsence(d):
		return []Lean{FarHigher.Times(h.direction())}
	case h.kind == within:
		return []Lean{Lower.Times(d.Estimate.Value)}
	case d.Reason == Opposite:
		return []Lean{Higher.Times(h.direction())}
	}
	return []Lean{Lower.Times(h.direction())}
}

// confirm keeps a contradiction only if the weaker reading is contradicted too.
func (r rules) confirm(d Decision, weaker Reading) Decision {
	other := r.judgeAll(weaker.Parts, false)
	switch {
	case other.Verdict == Contradicted:
		other.Sentence = fmt.Sprintf("Even %s, %s", weaker.Name, lowerFirst(other.Sentence))
		return other
	case other.Reason == MissingData:
		d.Reason, d.Sentence = MissingData, other.Sentence
	default:
		d.Reason = WeakerReading
		d.Sentence = fmt.Sprintf("The claim would be contradicted, but not %s, where %s.", weaker.Name, other.interval(r.Unit))
	}
	d.Verdict = Inconclusive
	return d
}
