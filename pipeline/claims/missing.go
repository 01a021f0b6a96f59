package claims

import "math"

// A Lean says what to do with the answers that are in doubt.
type Lean int

// The leans. Contrast.leaning says how far each moves an answer.
const (
	FarLower   Lean = -2
	Lower      Lean = -1 // move them so that the estimate falls
	AsObserved Lean = 0  // leave out the missing ones, and keep the others
	Higher     Lean = 1  // move them so that the estimate rises
	FarHigher  Lean = 2
)

func (l Lean) isFar() bool { return l == FarLower || l == FarHigher }

// Times returns the lean of a term that enters an estimate with this weight.
func (l Lean) Times(weight float64) Lean {
	if weight < 0 {
		return -l
	}
	return l
}

// End returns the end of a scale towards which doubtful answers move.
func (l Lean) End(s Scale) float64 {
	if l < AsObserved {
		return s.Low
	}
	return s.High
}

// A Failure says what went wrong on the way to an answer. Each field is 0 or 1 for a
// single reply, and a share for a value that was made from several.
type Failure struct {
	Lost    float64 // missing, or given only after a refusal
	Retried float64 // given only after a reply that failed in another way
	// Restated is for an answer that the model gave when asked what its reply had answered.
	Restated float64
}

// Missing is the Failure of an answer that has no value.
var Missing = Failure{Lost: 1}

// Any reports whether anything went wrong. A restatement by itself is nothing wrong.
func (f Failure) Any() bool { return f.Lost > 0 || f.Retried > 0 }

// MeanFailure returns the Failure of the mean of some answers.
func MeanFailure(failures []Failure) (mean Failure) {
	for _, f := range failures {
		mean.Lost += f.Lost / float64(len(failures))
		mean.Retried += f.Retried / float64(len(failures))
		mean.Restated += f.Restated / float64(len(failures))
	}
	return mean
}

// ordinaryRetries is the largest share of retried answers that is put down to chance.
const ordinaryRetries = 0.05

// A Doubt holds the shares of one side's retried and restated answers that count as lost.
type Doubt struct{ retried, restated float64 }

// Doubts applies the rule for missing data to the two sides of a comparison.
// Lost answers are always in doubt. So are retried ones, except for the share of
// them, up to 5%, that the other side has too. A side without another has the full 5%.
// Restated answers cost nothing here; only a Contrast knows the units by which to weigh an excess of them.
func Doubts(a, b []Failure) (ofA, ofB Doubt) {
	return Doubt{retried: retriedInDoubt(a, b)}, Doubt{retried: retriedInDoubt(b, a)}
}

func retriedInDoubt(side, other []Failure) float64 {
	retried, excused := MeanFailure(side).Retried, ordinaryRetries
	if len(other) > 0 {
		excused = min(excused, MeanFailure(other).Retried)
	}
	if retried <= excused {
		return 0
	}
	return 1 - excused/retried
}

// Share returns how much of an answer is in doubt.
func (d Doubt) Share(f Failure) float64 {
	return min(1, f.Lost+d.retried*f.Retried+d.restated*f.Restated)
}

// Move returns a value, which may be NaN, with its doubtful share moved to end.
func (d Doubt) Move(value, end float64, f Failure) float64 {
	if math.IsNaN(value) {
		return end
	}
	return value + d.Share(f)*(end-value)
}
