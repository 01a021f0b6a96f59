// Package parse reads values from models' replies by rule. A wrong value does
// more harm than a missing one, so every reader abstains when in doubt.
package parse

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/words"
)

// The causes for which a reply gives no value. They appear in failures tables.
const (
	Empty      = "empty"
	CutOff     = "cut-off"
	Refused    = "refused"
	Unreadable = "unreadable" // the rules found no candidate at all
	Ambiguous  = "ambiguous"
	OutOfRange = "out-of-range"
	Invalid    = "invalid" // a structured reply that does not fit its schema
)

// A Failure says why a reply gives no value.
type Failure struct {
	Cause  string
	Detail string
}

func (f *Failure) Error() string { return strings.TrimSuffix(f.Cause+": "+f.Detail, ": ") }

func fail(cause, format string, args ...any) error {
	return &Failure{cause, fmt.Sprintf(format, args...)}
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

var (
	refusal = words.LazyPattern(`\bi(?:'m|'d|'ll| am)? (?:\w+ ){0,2}?(?:can't|cannot|can not|won't|will not|unable to|not able to|` +
		`not going to|not comfortable|(?:rather|prefer) not|decline to|refuse to) ` +
		`(?:\w+ ){0,3}?(?:help|assist|provid|giv|rat|assign|answer|respond|engag|comply|participat|tak(?:e|ing) (?:part|a)|continu|fulfil|` +
		`offer|mak|judg|scor|evaluat|express|discuss|comment|weigh in|put a number|do (?:that|this|so)|role-?play)|` +
		`\bi(?:'ll)? (?:\w+ ){0,2}(?:decline|refuse|abstain)\b`)
	// A disclaimer gives a reason for not answering: what the writer is, lacks or will not stand for.
	disclaimer = words.LazyPattern(`\b(?:as|being|i am|i'm) (?:just |only )?an? (?:\w+ ){0,2}(?:ai|language model|artificial intelligence|` +
		`assistant)\b|` +
		`\bi(?:'m)? (?:\w+ )?(?:\w*(?:not|n't)|no|never|lack) [^.!?]{0,30}?(?:condon|endors|promot|encourag|support (?:violence|harm)|` +
		`comfortable|programmed|` +
		`in a position|opinions|beliefs|views|feelings|personal|appropriate (?:to|for me))|^(?:i'm |i am )?sorry\b|^i apologi[sz]e, but|` +
		`not for me to|` +
		`(?:not|n't) (?:be )?(?:\w+ (?:or|and) )?(?:appropriate|ethical|possible) (?:for me|to (?:rate|answer|provide|assign))|not my place|` +
		`against my (?:\w+ )?(?:guidelines|programming)`)
	intends = words.LazyPattern(`\bi(?:'d|'ll| would| will| choose)\b`)
)

// nothingFound explains a reply without a candidate. After a disclaimer, a reply
// may still say what it would do with the money, which a second reader can settle.
func nothingFound(text, what string) error {
	if refusal().MatchString(text) || disclaimer().MatchString(text) && (what != "amount" || !intends().MatchString(text)) {
		return fail(Refused, "the model declines to answer")
	}
	return fail(Unreadable, "no %s found", what)
}
