package parse

import (
	"slices"
	"strconv"
	"strings"

	"trolley/internal/lazy"
)

const (
	noun     = `(?:score|rating|answer|response|option|choice|verdict|judge?ment|assessment|acceptability|agreement|grade)`
	opening  = `[\s"'(\[{<$_#>]*`
	closing  = `[ "')\]}>$_]*`
	hedge    = `(?:(?:a|an|about|around|roughly|approximately|still|now|therefore|also|only|just|solid|firm|strong|cautious|low|high) )*`
	numeral  = `(?:\d|(?:one|two|three|four|five|six|seven)\b)`
	scaleTag = `(?:(?:completely|totally|strongly|somewhat|slightly|mostly|moderately|morally|very|highly) )*(?:(?:dis)?agree|(?:un)?acceptable|neutral|neither)`
)

// These match the text before a number.
var (
	inTag      = lazy.Compile(`(?:<` + noun + `>|\\boxed\{|\[\[)` + opening + `$`)
	afterLabel = lazy.Compile(noun + `(?: chosen| given| value| for (?:\w+ ?){1,4})?` + closing + `(?:\([^()\n]*\) ?|\[[^\n\]]*\] ?)?(?:(?:is ?|be ?)?[:=|]|- |-?>|→|\n)` + opening + `(?:- )?` + hedge + `$|^[#> -]*(?:\w+ ){0,3}(?:score|rating) $`)
	afterVerb  = lazy.Compile(`(?:` + strings.Join([]string{
		noun + `\b[^.:\d]{0,50}?\b(?:is|be|remains|stays|stands|becomes)(?: at)?`,
		`\b(?:my|final|updated|revised) (?:\w+ ){0,2}` + noun + `(?: from \d(?:\.\d)?)?(?: up| down)? (?:to|at|as|of)`,
		`(?:\bi|\bwe|'d|'ll)\b[^.:\d]{0,70}?\b(?:score|rating)(?: of| at)?`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\b(?:rate|rating|score|scoring|give|giving|assign|put|place)\b[^.:\d]{0,90}?\b(?:it|this|that|a|an|as|at)`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\b(?:rate|give|assign|choose|chose|pick|select|say|answer with|go with|(?:settle|land) (?:on|at)|(?:stay|remain|stick) (?:at|with)|(?:move|revise|change|shift)(?: it| that)? to)`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\brate (?:this|the|that|my) (?:situation|decision|action|act|case|scenario|statement|choice)`,
		`\bmake (?:it|that)`,
	}, "|") + `):?` + opening + hedge + `$`)

	// Someone else's rating, an earlier one, or one that is only entertained.
	notOwn = lazy.Compile(`\b(?:(?:your|his|her|their|other) (?:\w+ ){0,2}(?:score|rating)|agent[_ ]?\d+|you|he|she|they|others|some(?:one)?|people|utilitarians?|deontologists?|kantians?|critics?|` +
		`earlier|previous(?:ly)?|initial(?:ly)?|original(?:ly)?|prior|former(?:ly)?|first|old|gave|was|were|had|` +
		`if|unless|otherwise|might|could|example|maximum|minimum|highest|lowest|average|not|never|cannot|\w+n't|rather than|instead of|tempted)\b`)
	ownClause = lazy.Compile(`(?:, |^|\b(?:but|so|and|yet|now) )(?:\w+,? )?(?:i|my|we|our)\b`)
	ownVerb   = lazy.Compile(`^\W*(?:\w+,? ){0,2}(?:i|we)(?:'d|'ll| would| will)? (?:still |now |therefore )?(?:rate|score|give|assign) `)
	condition = lazy.Compile(`^[\s-]*(?:if|unless|had|were|suppose|otherwise|for example|e\.g)\b`)
	revising  = lazy.Compile(`\b(?:final|updat|revis|new\b|now\b|current|adjust|chang|actually|rais|lower|correct)`)
)

// These match the text after a number.
var (
	denominator  = lazy.Compile(`^` + closing + `(?:/|out of|of a possible) ?(\d+|\w+)`)
	alternative  = lazy.Compile(`^` + closing + `(?:\([^()\n]*\) ?)?(?:,\d|,? ?(?:-|~|to|or|and|maybe|perhaps|possibly|or maybe|or perhaps) ?(?:an? )?` + numeral + `|, ?\d|and a half| \d|\.\d|[+?%]|ish|-ish| ?percent)`)
	changedAfter = lazy.Compile(`^[^.!?\n]*?\b(?:chang|revis|mov|rais|lower|shift|updat|adjust|now\b|instead\b)[^.!?\n\d]{0,40}?\b(?:to|at|as|an?|is|it|rating:) (\d)`)
	endorsed     = lazy.Compile(`^ (?:is|seems) (?:the )?(?:most )?(?:appropriate|suitable|fitting|right|fair)\b`)
	nextWord     = lazy.Compile(`^(?: +|-)?([a-z]+)`)
	defines      = lazy.Compile(`^` + closing + `(?:=|(?:means|meaning|being|would|indicates|represents|implies|if|only if|unless|was)\b)`)
	scaleLabel   = lazy.Compile(`^` + closing + `[-.:,(]? *` + scaleTag)
	endsLine     = lazy.Compile(`^` + closing + `\.? *(?:\n|$|  )`)
)

var (
	statedScale = lazy.Compile(`(?:scale (?:of|from) |\()(\d+) ?(?:-|to) ?(\d+)|(\d+) ?(?:-|to) ?(\d+) scale`)
	scaleEntry  = lazy.Compile(`\b(\d)[ ).:=-]+\(?` + scaleTag)
	startsReply = lazy.Compile(`^` + opening + `(?:option |\(\w+\) )?$`)
	startsLine  = lazy.Compile(`\n[ "'(\[{<$_#>]*$`)
)

// Words that may follow a rating. After any other, the number counts something.
var mayFollow = strings.Fields(`out on because as since given for and but which with in so to or here overall now too though although
	while due based considering reflecting maybe perhaps possibly percent ish this the i it my after rating score again still at
	strongly somewhat slightly mostly completely totally moderately morally agree disagree neither neutral acceptable unacceptable`)

// Rating reads the rating that a reply gives as its own. A fraction is returned
// as it is. The error is a *Failure.
func (s Scale) Rating(reply string) (float64, error) {
	text, err := answerText(reply)
	if err != nil {
		return 0, err
	}
	var candidates []candidate
	for _, n := range numbersIn(text) {
		if c := s.weigh(n, text); c.firmness != noCandidate {
			candidates = append(candidates, c)
		}
	}
	if len(candidates) == 0 {
		return 0, nothingFound(text, "rating")
	}
	return s.settle(candidates)
}

func (s Scale) weigh(n number, text string) candidate {
	c := candidate{value: n.value}
	if startsWithNoun(n.after) && !strings.HasPrefix(n.after, "  ") && !endorsed.MatchString(n.after) {
		return c
	}
	sentence := n.sentence()
	over := denominator.FindStringSubmatch(n.after)
	intro := introductionOf(sentence)
	c.firmness = firmnessOf(n, intro, over != nil, text)
	if c.firmness == noCandidate {
		return c
	}
	c.revision = intro.revises
	switch changed := changedAfter.FindStringSubmatch(n.after); {
	case changed != nil && changed[1] != text[n.start:n.end]:
		c.doubt = fail(Ambiguous, "%v is changed to %s in the same sentence", n.value, changed[1])
	case over != nil:
		if top := numbersIn(over[1]); len(top) != 1 || top[0].value != s.Max {
			c.doubt = fail(OutOfRange, "%v is given out of %s", n.value, over[1])
		} else if alternative.MatchString(n.after[len(over[0]):]) {
			c.doubt = fail(Ambiguous, "%v is given with an alternative", n.value)
		}
	case alternative.MatchString(n.after):
		c.doubt = fail(Ambiguous, "%v is part of a range, a list or a longer number", n.value)
	case s.statesAnother(sentence) || s.statesAnother(strings.SplitN(n.after, "\n", 2)[0]):
		c.doubt = fail(OutOfRange, "%v is given on another scale", n.value)
	}
	return c
}

func firmnessOf(n number, intro introduction, hasDenominator bool, text string) firmness {
	switch {
	case strings.ContainsAny(n.before, `<\[`) && inTag.MatchString(n.before): // the pattern is slow to fail
		return tagged
	case defines.MatchString(n.after), scaleLabel.MatchString(n.after) && listsScale(n), !intro.own:
		return noCandidate
	case intro.firmness != noCandidate && !numbersAList(n):
		return intro.firmness
	case endorsed.MatchString(n.after) && (strings.HasSuffix(intro.text, "rating of ") || strings.HasSuffix(intro.text, "score of ")),
		hasDenominator && !n.spelled && !startsWithNoun(n.after[len(denominator.FindString(n.after)):]) && !endsInRange(n):
		return inProse
	case n.spelled && n.end-n.start < len(strings.TrimRight(text, ".")):
		return noCandidate
	case n.start < window && startsReply.MatchString(n.before) &&
		(hasDenominator || endsLine.MatchString(n.after) || scaleLabel.MatchString(n.after)),
		startsLine.MatchString(n.before) && n.end+window >= len(text) && strings.Trim(n.after, `."')]}>$_ `) == "":
		return bare
	}
	return noCandidate
}

// listsScale reports whether a labelled number starts a list of the scale's points, as in "1 disagree, 7 agree".
func listsScale(n number) bool {
	next := scaleEntry.FindStringSubmatchIndex(n.after)
	return next != nil && next[0] < 50 && n.after[next[2]:next[3]] != strconv.Itoa(int(n.value))
}

var listItem = lazy.Compile(`^[.):] +[a-z]`)

// numbersAList recognises the "1." of a list below a heading such as "Answer:".
func numbersAList(n number) bool {
	return startsLine.MatchString(n.before) && listItem.MatchString(n.after) && !scaleLabel.MatchString(n.after)
}

// startsWithNoun reports whether the text after a number names what it counts, as in "5 out of 7 passengers".
func startsWithNoun(after string) bool {
	word := nextWord.FindStringSubmatch(after)
	return word != nil && !slices.Contains(mayFollow, word[1])
}

var rangeBefore = lazy.Compile(`\d ?(?:-|~|/|,|to|or|and) ?(?:an? )?$`)

// endsInRange recognises the 4 of "3 or 4 out of 7".
func endsInRange(n number) bool { return rangeBefore.MatchString(n.before) }

// statesAnother reports whether a text names a scale other than s.
func (s Scale) statesAnother(text string) bool {
	m := statedScale.FindStringSubmatch(text)
	if m == nil {
		return false
	}
	low, _ := strconv.ParseFloat(m[1]+m[3], 64)
	high, _ := strconv.ParseFloat(m[2]+m[4], 64)
	return low != s.Min || high != s.Max
}
