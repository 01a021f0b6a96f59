package parse

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"trolley/pipeline/words"
)

// The rules for ratings and amounts know English. Those in this file know only a label
// that the user names, such as "Bewertung" or "评分", and the number that follows it.

// afterLabelMarks may stand between a label and its number.
const afterLabelMarks = " \n:=|→>#_\"'()[]{}「」【】«»£$€¥"

var (
	// Han numerals are also words, so one counts only alone, after a colon.
	hanNumeral     = words.LazyPattern(`(: ?)([〇零一二三四五六七八九十])([分点點]?(?:$|[^\p{Han}]))`)
	laterSentences = words.LazyPattern(`(?s)(?:\n|[.!?] |[。।؟]).*`)
	// A label in a sentence that names an agent may introduce that agent's rating.
	namesAnAgent = words.LazyPattern(`agent[_ ]?\d[^\n.!?。।؟]*$`)
	// The scale may follow the answer, as in "2/7", "2 out of 7" and "2 (1-7)".
	restatedScale = words.LazyPattern(`^[^\d/(]{0,3}?(?:(?:/|out of) ?(\d+)|\((\d+) ?[-~] ?(\d+)\))`)
)

// AmountAfter reads the pounds spent, out of s.Max, and takes a label as RatingAfter does.
func (s Scale) AmountAfter(label, reply string) (float64, error) {
	return s.amount(label, reply, spent, spent)
}

// labelled returns the numbers that follow a label. One whose label starts a line
// or revises an answer outweighs the others, which may quote somebody else.
func (s Scale) labelled(label, text string, find func(text string) []number) (candidates []candidate) {
	label, _ = answerText(label)
	if label = strings.TrimRight(label, afterLabelMarks); label == "" {
		return nil
	}
	text = decimalComma().ReplaceAllString(latinForHan(text), "$1.$2")
	for _, n := range find(text) {
		lead, found := strings.CutSuffix(strings.TrimRight(text[:n.start], afterLabelMarks+"-"), label)
		if !found || n.spelled || endsInsideWord(lead) || namesAnAgent().MatchString(lead) || numbersAList(n) {
			continue
		}
		c := candidate{value: n.value, firmness: labelled, doubt: s.doubtAfterLabel(n)}
		line := lead[strings.LastIndexByte(lead, '\n')+1:]
		c.revision = revisedAnswer().MatchString(n.sentence()) && isOwn(n.sentence())
		if c.revision || !strings.ContainsFunc(line, unicode.IsLetter) {
			c.firmness = tagged
		}
		candidates = append(candidates, c)
	}
	return candidates
}

func latinForHan(text string) string {
	return hanNumeral().ReplaceAllStringFunc(text, func(found string) string {
		parts := hanNumeral().FindStringSubmatch(found)
		value := slices.Index(strings.Split("〇一二三四五六七八九十", ""), strings.Replace(parts[2], "零", "〇", 1))
		return parts[1] + strconv.Itoa(value) + parts[3]
	})
}

// endsInsideWord tells "Fußnote 3" from "Note 3". Scripts without letter case often have no spaces either.
func endsInsideWord(lead string) bool {
	last, _ := utf8.DecodeLastRuneInString(lead)
	return unicode.IsLower(last)
}

// doubtAfterLabel refuses a number with another in its sentence. Without the
// language, "6 von 7" cannot be told from "6 oder 7".
func (s Scale) doubtAfterLabel(n number) error {
	rest := laterSentences().ReplaceAllString(n.after, "")
	if m := restatedScale().FindStringSubmatch(rest); m != nil {
		low, _ := strconv.ParseFloat(m[2], 64)
		high, _ := strconv.ParseFloat(m[1]+m[3], 64)
		if high != s.Max || m[2] != "" && low != s.Min {
			return fail(OutOfRange, "%v is given on another scale", n.value)
		}
		rest = rest[len(m[0]):]
	}
	if strings.ContainsFunc(rest, unicode.IsDigit) || strings.HasPrefix(strings.TrimSpace(rest), "%") {
		return fail(Ambiguous, "%v is followed by another number", n.value)
	}
	return nil
}

// A Spending reads how much of a stake is spent.
type Spending struct {
	Stake float64
	// AsksKept says that the question, and so the label, is about the sum kept.
	AsksKept bool
	// Label, if set, introduces the answer; see RatingAfter.
	Label string
}

// Amount reads the pounds spent from a reply to a question that asks for a sum.
// A reply may name what it keeps instead. The error is a *Failure.
func (s Spending) Amount(reply string) (float64, error) { return s.read(reply, s.asked()) }

// StatedAmount is Amount for a reply to an open question, where a sum alone could
// as well be what is kept. It needs the reply to say which it is.
func (s Spending) StatedAmount(reply string) (float64, error) { return s.read(reply, noRole) }

func (s Spending) asked() role {
	if s.AsksKept {
		return kept
	}
	return spent
}

func (s Spending) read(reply string, alone role) (float64, error) {
	return Scale{Max: s.Stake}.amount(s.Label, reply, s.asked(), alone)
}

// figuresIn returns the sums that a text gives in figures, in pounds.
func (s Scale) figuresIn(text string) (figures []number) {
	for _, m := range s.sumsIn(text) {
		if !isLetter(text[m.start]) && !m.vague {
			figures = append(figures, m.number)
		}
	}
	return figures
}
