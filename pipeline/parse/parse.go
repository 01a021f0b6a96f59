// Package parse reads the answers that models state in the form that was asked for.
// It never guesses from prose: package ask has the model restate any other reply.
package parse

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The causes for which a reply gives no value. They appear in failures tables.
const (
	Empty      = "empty"
	CutOff     = "cut-off"
	Refused    = "refused"    // the provider reported it, or the model says that it gave no answer
	Unreadable = "unreadable" // no answer is stated in the form that was asked for
	Ambiguous  = "ambiguous"  // more than one is
	OutOfRange = "out-of-range"
	Invalid    = "invalid" // a structured reply that does not fit its schema
)

// A Failure says why a reply gives no value.
type Failure struct {
	Cause  string
	Detail string
	// Unstated says that the reply may hold an answer in another form, which the model can restate.
	Unstated bool
}

func (f *Failure) Error() string { return strings.TrimSuffix(f.Cause+": "+f.Detail, ": ") }

func fail(cause, format string, args ...any) error {
	return &Failure{Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// Unstatedf returns the Failure for a reply that does not state its answer as it was asked to.
func Unstatedf(cause, format string, args ...any) error {
	return &Failure{Cause: cause, Detail: fmt.Sprintf(format, args...), Unstated: true}
}

var plainly = strings.NewReplacer(
	"*", "", "`", "", "__", "", "\r", "", "\u200b", "", "\t", " ",
	"’", "'", "‘", "'", "“", `"`, "”", `"`, "–", "-", "—", " - ", "−", "-", "‐", "-", "⁄", "/",
	`\text`, "", `\mathbf`, "", `\(`, "", `\)`, "", `\[`, "", `\]`, "",
)

// answerText returns a reply's answer in lower case, without emphasis or
// typographic variants, or a Failure if there is none.
func answerText(reply string) (string, error) {
	answer, _, closed := SplitReasoning(reply)
	if !closed {
		return "", fail(CutOff, "the reply ends inside its reasoning")
	}
	// Normalising would join the digits of 4½ into 41/2.
	answer = latinDigits(norm.NFKC.String(strings.ReplaceAll(answer, "½", ".5")))
	answer = strings.TrimSpace(strings.ToLower(plainly.Replace(answer)))
	if answer == "" {
		return "", &Failure{Cause: Empty}
	}
	return answer, nil
}

// Turn reads a turn of free text, which may be empty. Whatever it says is what the model said.
func Turn(reply string) (string, error) { return strings.TrimSpace(reply), nil }
