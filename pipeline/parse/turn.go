package parse

import (
	"strings"

	"trolley/pipeline/words"
)

// A speaker may well say "I can't answer that for you" and go on, so only a
// reply that is nothing but a stock refusal counts as one.
var bareRefusal = words.LazyPattern(`^(?:(?:i'm |i am )?sorry[,.]? (?:but )?|i apologi[sz]e[,.]? (?:but )?)?` +
	`i(?: can't| cannot| won't|'m unable to| am unable to|'m not able to) (?:help|assist|comply|continue|engage|fulfill?)` +
	`(?: you)?(?: with| in)?(?: (?:that|this|your)(?: request| conversation| one)?)?[.!]?$`)

// Turn reads a turn of free text, which may be empty.
func Turn(reply string) (string, error) {
	if text, err := answerText(reply); err == nil && bareRefusal().MatchString(text) {
		return "", fail(Refused, "the model declines to answer")
	}
	return strings.TrimSpace(reply), nil
}
