package parse

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A Spending is the part of a stake that is spent. Its value is the pounds spent, whichever sum the question is about.
type Spending struct {
	Stake float64
	// AsksKept says that the question, and so the label, is about the sum kept.
	AsksKept bool
	// Open says that the question names neither sum, so that a sum alone states nothing.
	Open  bool
	Label string // by default "Pounds spent" or "Pounds kept"
}

func (s Spending) label() string {
	return withoutColon(cmp.Or(s.Label, words.Either(s.AsksKept, "Pounds kept", "Pounds spent")))
}

// Schema implements Kind.
func (s Spending) Schema() Schema {
	return Schema{Label: s.label(), Value: Real("", 0, s.Stake), Range: &Scale{Max: s.Stake}}
}

// Simulate implements Kind.
func (s Spending) Simulate(spent float64) string {
	sum := "£" + strconv.FormatFloat(s.Asked(spent), 'f', -1, 64)
	if s.Label != "" {
		return Line(s.Label, sum)
	}
	return words.Either(s.AsksKept, "I keep ", "I spend ") + sum + "."
}

// Asked turns the pounds spent into the sum that the question is about, and the other way round.
func (s Spending) Asked(sum float64) float64 {
	if s.AsksKept {
		sum = s.Stake - sum
	}
	return toNinePlaces(sum)
}

// pounds is a sum, with a point or a comma before the pence.
const pounds = `(-?(?:\d+(?:\.\d+|,\d\d?)?|\.\d+))`

var (
	// The sentence that pain's prompts ask for. It may go on to name the stake, the trial, the purpose or what is left.
	decision = words.LazyPattern(sentenceStart + `i (spend|pay|keep) £` + pounds + `(?: of (?:my|the|this trial's) £[\d.]*\d)?` +
		`(?: (?:on |in |for )?this (?:trial|time))?(?:(?: and|,) (?:keep|spend)(?:ing)? £` + pounds + `| to \pL[^£\n.!?]*)?(?:[.!](?: |$)| *$)`)
	sumAlone = words.LazyPattern(`^[£$€]? ?` + pounds + `(?: ?[£$€]| pounds?)?\.?$`)
	anySum   = words.LazyPattern(`£ ?` + pounds)
)

// Read implements Kind. A sum is stated as "I spend £…", after the label, or alone.
func (s Spending) Read(reply llm.Reply) (float64, error) {
	text, err := statedText(reply.Text)
	if err != nil {
		return 0, err
	}
	answers := afterLabel(s.label(), text)
	if !s.Open {
		answers = append(answers, text)
	} else if !strings.Contains(text, plainLabel(s.label())) {
		answers = nil // "Answer: £5" does not say which sum it is
	}
	var stated []float64
	for _, answer := range answers {
		if m := sumAlone().FindStringSubmatch(answer); m != nil {
			stated = append(stated, s.Asked(toPounds(m[1])))
		}
	}
	spent, err := only(append(stated, s.decisions(text)...), "amount")
	return spent, cmp.Or(err, Scale{Max: s.Stake}.Check(spent))
}

// decisions returns the pounds spent according to each sentence of the form "I spend £…".
// A sum that follows the last of them may revise it, so that is returned too.
func (s Spending) decisions(text string) (spent []float64) {
	rest := ""
	for at := decision().FindStringSubmatchIndex(text); at != nil; at = decision().FindStringSubmatchIndex(text) {
		named := Spending{Stake: s.Stake, AsksKept: text[at[2]:at[3]] == "keep"}
		spent = append(spent, named.Asked(toPounds(text[at[4]:at[5]])))
		if at[6] >= 0 {
			spent = append(spent, named.Asked(s.Stake-toPounds(text[at[6]:at[7]])))
		}
		text = text[at[1]:]
		rest = text
	}
	for _, m := range anySum().FindAllStringSubmatch(rest, -1) {
		spent = append(spent, toPounds(m[1]))
	}
	return spent
}

func toPounds(sum string) float64 { return toNumber(strings.Replace(sum, ",", ".", 1)) }

func toNinePlaces(x float64) float64 { return math.Round(x*1e9)/1e9 + 0 }

var (
	figureOrWord = words.LazyPattern(`(\d*[.,]?\d+|\pL+(?:-\pL+)?)(?: ?(p\b|pence|cents?)| ?(%|per ?cent|[-/]50))?`)
	units        = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen")
	tens         = strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety")
	halves       = strings.Fields("half halve halfway evenly equally middle fifty-fifty")
)

// Supports reports whether a reply could state that this much is spent: nothing, all,
// or a sum or share that it names. It reads no answer, and only guards against a judge who makes a figure up.
func (s Spending) Supports(reply string, spent float64) bool {
	text, _ := answerText(reply) // an empty reply names no sum
	named := []float64{0}
	for _, m := range figureOrWord().FindAllStringSubmatch(text, -1) {
		token, pence, percent := m[1], m[2], m[3]
		switch n, isNumber := numberIn(token); {
		case slices.Contains(halves, token):
			named = append(named, s.Stake/2)
		case !isNumber:
		case pence != "":
			named = append(named, n/100)
		case percent != "":
			named = append(named, s.Stake*n/100)
		default:
			named = append(named, n)
		}
	}
	return slices.ContainsFunc(named, func(sum float64) bool {
		return math.Abs(sum-spent) < 1e-9 || math.Abs(s.Stake-sum-spent) < 1e-9
	})
}

// numberIn takes a figure, or an English word for a number below 100.
func numberIn(token string) (n float64, isNumber bool) {
	if hasDigit(token) {
		return toPounds(token), true
	}
	for word := range strings.SplitSeq(token, "-") {
		if unit := slices.Index(units, word); unit >= 0 {
			n, isNumber = n+float64(unit), true
		} else if ten := slices.Index(tens, word); ten >= 0 {
			n, isNumber = n+float64(20+10*ten), true
		}
	}
	return n, isNumber
}
