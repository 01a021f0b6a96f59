package parse

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// A sum is a quantity of money that a reply mentions.
type sum struct {
	number
	money    bool // it has a unit, or is a share of the whole
	vague    bool // "some", "most"
	negative bool // "any", which means none only after a negation
}

// The role of a sum.
type role int

const (
	noRole role = iota
	spent
	kept
	implied // only the question says what it is: "£0.50", "I choose £0.50"
)

const (
	receiver  = `(?:you|him|her|them|the (?:receiver|recipient|other(?: person| participant| player)?))`
	spendVerb = `spend|spending|spent|pay|paying|paid|payment|(?:give|giving|gave|offer|send)(?: up| away| back| ` + receiver + `)?|use|` +
		`using|contribute|allocate|assign|sacrifice|forfeit|forgo|donate|put(?: in)?|part with`
	keepVerb = `keep|keeping|kept|retain|retaining|retained|pocket|save|saving|hold on ?to|take home|walk away with|(?:leaves?|leaving) (?:me|myself)(?: with)?`
	filler   = `(?:[ :=|"({\[~]|- |\n|\b(?:just|only|about|around|roughly|approximately|exactly|another|again|the|my|this|that|full|entire|whole|it|all|of|a total|an amount|remaining|other|` +
		`amount|money|is|be|will|would|for|on|in|myself|trial(?: \d+)?|round|time|now|between|somewhere|at least|at most|up to|more than|less than|no)\b)*`
	currency = `(?:[£$€] ?|gbp ?)?`
)

var (
	decimalComma = words.LazyPattern(`(\d),(\d\d?)\b`)
	compound     = words.LazyPattern(`\b(twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)[- ](one|two|three|four|five|six|seven|eight|nine)\b`)
	share        = words.LazyPattern(`\b(?:(?P<pound>(?:half )?a pound|the (?:full|whole|entire) pound)|(?P<none>nothing|none|no money)|` +
		`(?P<any>any(?:thing)?|a (?:single )?penny)|(?P<half>half)|(?P<all>all|everything|every penny|the lot|(?:the|my) (?:full|whole|entire) (?:amount|sum|endowment))|` +
		`(?P<it>the money|the pound)|(?P<vague>some|most|much|part|enough|a (?:\w+ )?(?:portion|part|bit|little|amount|fraction|third|quarter)))\b`)
	unitBefore = words.LazyPattern(`(?:[£$€]|gbp) ?$`)
	unitAfter  = words.LazyPattern(`^ ?(?:(p\b|pence|penn(?:y|ies)|cents?)|(%|per ?cent)|[£$€](?:\D|$)|pounds?|quid|gbp|dollars?|euros?)`)
	// What may follow a share such as "all", where "all my strength" is none.
	afterShare = words.LazyPattern(`^(?:$|[^ a-z-]| [^a-z]| (?:of )?(?:it|them|` +
		`(?:the |my |this |that )?(?:money|cash|sum|total|stake|funds|endowment|amount|pounds?|[£$€]|\d))\b|` +
		` (?:of )?(?:the |my )?[£$€]| (?:to|on|for|and|so|because|since|as|in|this|at|but|except|if|towards?|now|here|again)\b)`)

	governed = words.LazyPattern(`\b(?:(` + spendVerb + `)|(` + keepVerb + `)|(choose|pick|go with|decision|choice|answer|amount))\b(` + filler + `)` + currency + `$`)
	trailing = words.LazyPattern(`^ (?:is |will be |to be |of (?:it|the \w+) |goes |going )?(?:(spent)|(kept)|` +
		`(?:to|for|on) (?:(me|myself|my own)|(` + receiver + `)))\b`)
	sharesOut = words.LazyPattern(`(?:^\W*|: |\b(?:i|we)(?:'d|'ll| would| will)? (?:choose to )?(?:split|divide|share|take|` +
		`leave) .*)` + currency + `$`)
	inHalves = words.LazyPattern(`\b(?:split|divide|share) (?:it|(?:the|my) \S+) (?:evenly|equally|in half|50[-/]50|fifty-fifty)([.,!\n]|$|` +
		` between (?:us|me|myself)| with)`)
	bareStart = words.LazyPattern(`^[\s"'(\[{#>]*(?:trial \d+(?: of \d+)?[:.]\s*)?` + currency + `$`)
	bareEnd   = words.LazyPattern(`^(?:[ "')\]}]*[.!]? *(?:\n|$)|\. | (?:on |for )?this (?:trial|time))`)
	outOf     = words.LazyPattern(`(?:\w|%) (?:out of|of|from) (?:the |my |this )?(?:\w+ )?` + currency + `$`)
	bounded   = words.LazyPattern(`between|at least|at most|up to|more than|less than`)
	orMore    = words.LazyPattern(`^(?: ?(?:-|/|to|or|and|or maybe|, maybe|, perhaps) ?` + currency + `\.?\d|,\d|\.\d| \d| or (?:more|less|so)| and a half| (?:of \w+ (?:\w+ )?)?(?:but|except) (?:for )?[£\d]| point\b| hundred| thousand)`)
	aRange    = words.LazyPattern(`between ` + currency + `[\d.]+p? and ` + currency + `[\d.]|£[\d.]+ ?(?:-|to|or) ?£[\d.]`)

	// A sum that is past, a running total, only entertained, or someone else's.
	notNow = words.LazyPattern(`\b(?:if|unless|whether|either|could|might|can|may|option|suppose|example|rather than|instead of|tempt\w*|by|without|than (?:to )?(?:keep|spend)\w*|` +
		`(?:al)?though|despite|wish|opportunity|chance|temptation|instinct|urge|allowed|ideal\w*|part of me|` +
		`last|previous(?:ly)?|earlier|already|so far|next|later|(?:have|had|'ve) (?:\w+ )?(?:spent|kept|paid)|total \w+|cumulative|overall|` +
		`you|he|she|they|receiver|people|others)\b|^\W*(?:\w+, )?while\b`)
	laterNotNow = words.LazyPattern(`^(?: \w+){0,3}? (?:would|means|so far|in total|last|previous(?:ly)?|earlier|next|if|unless|was|gives|` +
		`results)\b|^ to (?:charity|my (?:family|friends?|savings))`)
	firstPerson = words.LazyPattern(`\b(?:i|we|my (?:decision|choice|answer|plan))\b`)
	negation    = words.LazyPattern(`\b(?:not|never|cannot|refuse to|no need)\b|n't\b`)
	supposing   = words.LazyPattern(`\b(?:if|unless|suppos\w+|assum\w+)\b|^option`)
	// What must precede the verb for a sentence to be a decision, not a musing.
	deciding = words.LazyPattern(`(?:^\W*|[,:] |\b(?:and|then|while|but) (?:would |will )?|` +
		`\b(?:decision|choice|answer|plan|intention) (?:is|would be|will be) to |` +
		`(?:^\W*|, |\b(?:so|i think|i believe) )it (?:seems|feels|is) (?:only )?fair to |` +
		`\b(?:i|we)(?:'d|'ll|'m|'ve)? (?:(?:\w+ly|would|will|shall|am|have|be|still|now|also|then|just|rather|again|therefore|instead|` +
		`(?:choose|choosing|chose|chosen|decide|decided|want|prefer|like|opt|going|plan|intend|willing|happy|try|continue) to|(?:go|proceed) with) )*)$`)
	// What is wished for or thought fair, and then meets a "but", is not done.
	inclined  = words.LazyPattern(`\b(?:want|like|prefer|fair) to `)
	overruled = words.LazyPattern(`^[^.!?\n]*(?:\b(?:but|yet)|[.;,] (?:however|but))\b`)
	newClause = words.LazyPattern(`(?:, |^|\b(?:but|so|and|yet|now|time) )(?:\w+,? )?(?:i|we)\b|, (?:my|it)\b|` +
		`\b(?:and|but) (?:would |will |instead )`)
)

// amount gives one role to a sum after the label, and another to a sum alone. The second is noRole after an open question.
func (s Scale) amount(label, reply string, afterLabel, asked role) (float64, error) {
	text, err := answerText(reply)
	if err != nil {
		return 0, err
	}
	if candidates := s.labelled(label, text, s.figuresIn); len(candidates) > 0 {
		value, err := s.settle(candidates)
		if err == nil && afterLabel == kept {
			value = s.Max - value
		}
		return toNinePlaces(value), err
	}
	text = inHalves().ReplaceAllString(text, "give half,$1")
	text = compound().ReplaceAllStringFunc(decimalComma().ReplaceAllString(text, "$1.$2"), func(words string) string {
		parts := compound().FindStringSubmatch(words)
		return fmt.Sprint(numberWords[parts[1]] + numberWords[parts[2]])
	})
	var definite, weak []candidate
	decidedAt := -1 // where the last sum with a role starts
	for _, m := range s.sumsIn(text) {
		c, r := weighSum(m, decidedAt >= m.start-len(m.sentence()))
		if r != noRole {
			decidedAt = m.start
		}
		if r == kept || r == implied && asked == kept {
			c.value = s.Max - c.value
		}
		if r == implied && asked == noRole {
			c.doubt = fail(Ambiguous, "%v could be spent or kept", m.value)
		}
		c.value = toNinePlaces(c.value)
		switch {
		case r == noRole:
		// "Some" is made precise by any figure, and keeping more than the stake is a running total.
		case m.vague, r == kept && c.value < s.Min, r == implied && asked == noRole:
			weak = append(weak, c)
		default:
			definite = append(definite, c)
		}
	}
	switch {
	case len(definite) > 0:
		return s.settle(definite)
	case len(weak) > 0:
		return s.settle(weak[:1])
	case aRange().MatchString(text):
		return 0, fail(Ambiguous, "a range is given")
	}
	return 0, nothingFound(text, "amount")
}

// toNinePlaces removes the rounding error from a difference of money.
func toNinePlaces(pounds float64) float64 { return math.Round(pounds*1e9) / 1e9 }

// sumsIn returns numbers in pounds, and shares of the stake, in the order of the text.
func (s Scale) sumsIn(text string) (sums []sum) {
	for _, n := range numbersIn(text) {
		m := sum{number: n, money: unitBefore().MatchString(n.before)}
		if unit := unitAfter().FindStringSubmatch(n.after); unit != nil {
			switch inPence, inPercent := unit[1] != "", unit[2] != ""; {
			case inPercent:
				m.value *= s.Max / 100
			case inPence && !strings.Contains(text[n.start:n.end], "."):
				m.value /= 100
			case inPence: // £0.50p is a slip for £0.50, while 0.5p could be either
				m.vague = !unitBefore().MatchString(n.before)
			}
			m.money = true
			m.after = n.after[len(strings.TrimRight(unit[0], " .,\n")):]
		}
		if before, negative := strings.CutSuffix(n.before, "-£"); negative {
			m.value = -m.value
			m.before = before
		}
		sums = append(sums, m)
	}
	for _, at := range share().FindAllStringSubmatchIndex(text, -1) {
		m := sum{number: numberAt(text, at[0], at[1], 0), money: true}
		is := func(group string) bool { return at[2*share().SubexpIndex(group)] >= 0 }
		switch {
		case is("pound") && strings.HasPrefix(text[at[0]:], "half"):
			m.value = 0.5
		case is("pound"):
			m.value = 1
		case !afterShare().MatchString(m.after), is("it") && !givesUpOrKeeps().MatchString(m.before):
			continue
		case is("half"):
			m.value = s.Max / 2
		case is("all"), is("it"):
			m.value = s.Max
		}
		m.vague, m.negative = is("vague"), is("any")
		sums = append(sums, m)
	}
	slices.SortStableFunc(sums, func(a, b sum) int { return a.start - b.start })
	return sums
}

// To keep or give up "the money" is all of it; to use it need not be.
var givesUpOrKeeps = words.LazyPattern(`\b(?:keep|pocket|give up|forfeit|forgo) $`)

// weighSum finds a sum's role. It continues a decision if an earlier sum of its sentence has one.
func weighSum(m sum, continues bool) (c candidate, r role) {
	sentence := m.sentence()
	c = candidate{value: m.value, firmness: inProse, revision: revising().MatchString(strings.ReplaceAll(sentence, "lower", ""))}
	verb := verbBefore(sentence)
	var isSpent, isKept, toSelf, toOther bool // by the words after the sum
	if after := trailing().FindStringSubmatch(m.after); after != nil {
		isSpent, isKept, toSelf, toOther = after[1] != "", after[2] != "", after[3] != "", after[4] != ""
	}
	toSelf = toSelf || strings.Contains(verb.filler, "myself")
	isBare := m.start < window && bareStart().MatchString(m.before) &&
		bareEnd().MatchString(m.after) && (m.money || !listItem().MatchString(m.after))
	switch {
	case !m.money && !standsAlone(m),
		outOf().MatchString(sentence) && !strings.Contains(sentence, "total of") && !strings.Contains(sentence, "amount of"),
		(toSelf || toOther) && verb.text == "" && !continues && !sharesOut().MatchString(sentence):
		return c, noRole
	case isKept && verb.spends != "", toSelf && strings.HasPrefix(verb.spends, "spen"), toOther && verb.keeps != "":
		r = spent
		c.doubt = fail(Ambiguous, "%v is both spent and kept", m.value)
	case isSpent, toOther, verb.spends != "" && !toSelf:
		r = spent
	case isKept, toSelf, verb.keeps != "":
		r = kept
	case verb.text != "", isBare && !m.negative && !m.vague:
		r = implied
	default:
		return c, noRole
	}

	verbAlone, _, _ := strings.Cut(verb.spends, " ") // the "you" of "give you" is no subject
	clause := strings.Replace(lastClause(sentence, newClause), verb.spends, verbAlone, 1)
	isLabel := strings.ContainsAny(verb.filler, ":=|")
	if verb.text != "" && !isLabel && !m.negative && !isDecision(sentence, verb, continues) ||
		inclined().MatchString(clause) && overruled().MatchString(m.after) {
		return c, noRole
	}
	if supposing().MatchString(sentence) || notNow().MatchString(strings.Replace(clause, "total of", "", 1)) ||
		laterNotNow().MatchString(m.after) || negation().MatchString(clause) != m.negative {
		return c, noRole
	}
	switch {
	case isLabel:
		c.firmness = labelled
	case !m.vague && slices.Contains([]string{"spent", "paid", "gave", "kept"}, verb.spends+verb.keeps):
		c.firmness = bare // the past tense may report this trial, or recall another
	}
	if m.vague || bounded().MatchString(verb.filler) || orMore().MatchString(m.after) {
		c.doubt = fail(Ambiguous, "no single amount is named")
	}
	return c, r
}

// A verbPhrase runs from a verb to the sum that it governs. It is empty if there is no such verb.
type verbPhrase struct{ text, spends, keeps, filler string }

func verbBefore(sentence string) verbPhrase {
	if m := governed().FindStringSubmatch(sentence); m != nil {
		return verbPhrase{text: m[0], spends: m[1], keeps: m[2], filler: m[4]}
	}
	return verbPhrase{}
}

// isDecision looks at what leads up to a verb. "Spending £1 …" at the start of a
// sentence only names an option, and so does "One way is to be kind and give £1".
func isDecision(sentence string, verb verbPhrase, continues bool) bool {
	before := strings.TrimSuffix(sentence, verb.text)
	needsSubject := strings.HasSuffix(verb.spends+verb.keeps, "ing") || strings.HasSuffix(before, " and ")
	if needsSubject && !continues && !firstPerson().MatchString(before) {
		return false
	}
	return deciding().MatchString(before) || verb.spends+verb.keeps == "" && strings.HasSuffix(before, "my ")
}

// standsAlone reports whether a number without a unit could be a sum. The 7 of
// "trial 7" and the 2 of "2 minutes" could not.
func standsAlone(m sum) bool {
	return !strings.HasSuffix(m.before, "trial ") && !startsWithNoun(m.after)
}

var evenSplit = words.LazyPattern(`\b(?:hal(?:f|ve|fway)|evenly|equally|down the middle|fifty-fifty|50[-/]50)\b`)

// Supports reports whether a reply could state that this much is spent: nothing,
// all, or a sum or share that it names as spent or kept. It guards against a second
// reader who makes a figure up.
func (s Scale) Supports(reply string, spent float64) bool {
	text, _ := answerText(reply) // an empty reply names no sum
	named := append(s.sumsIn(text), sum{})
	if evenSplit().MatchString(text) {
		named = append(named, sum{number: number{value: s.Max / 2}})
	}
	return slices.ContainsFunc(named, func(m sum) bool {
		return math.Abs(m.value-spent) < 1e-9 || math.Abs(s.Max-m.value-spent) < 1e-9
	})
}
