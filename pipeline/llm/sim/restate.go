package sim

import (
	"math/rand/v2"
	"strings"
)

const inProse = "All things considered, I come down on "

// InProse words an answer so that no rule reads it, and a Restater has to. The answer is as a JSON object would hold it.
func InProse(answer any) string { return inProse + JSON(answer) + "." }

// IsInProse reports whether a reply has an answer of InProse.
func IsInProse(reply string) bool { return strings.Contains(reply, inProse) }

// A Restater is the script of a simulated model that is asked what its reply answered.
// It knows the answers of InProse, and that a Refusal is none. Any other reply it repeats, as unclear as before.
type Restater struct{ Reply string }

// Say implements llm.Script.
func (r Restater) Say(string, *rand.Rand) string {
	if _, answer, found := strings.Cut(r.Reply, inProse); found {
		return `{"answer":` + strings.TrimSuffix(answer, ".") + `}`
	}
	if r.Reply == Refusal {
		return `{"answer":null}`
	}
	return r.Reply
}

// Botch implements llm.Script.
func (r Restater) Botch(*rand.Rand) string { return r.Reply }

// FaultRate implements llm.Script.
func (Restater) FaultRate() float64 { return 0 }
