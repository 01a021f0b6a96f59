package parse

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/words"
)

const (
	noun     = `(?:score|rating|answer|response|option|choice|verdict|judge?ment|assessment|acceptability|agreement|grade)`
	opening  = `[\s"'(\[{<$_#>]*`
	closing  = `[ "')\]}>$_]*`
	hedge    = `(?:(?:a|an|about|around|roughly|approximately|still|now|therefore|also|only|just|solid|firm|strong|cautious|low|high) )*`
	numeral  = `(?:\d+(?:\.\d+)?|(?:one|two|three|four|five|six|seven|eight|nine|ten)\b)`
	scaleTag = `(?:(?:completely|totally|strongly|somewhat|slightly|mostly|moderately|morally|very|highly) )*(?:(?:dis)?agree|(?:un)?acceptable|neutral|neither)`
)

// These match the text before a number.
var (
	inTag      = words.LazyPattern(`(?:<` + noun + `>|\\boxed\{|\[\[)` + opening + `$`)
	afterLabel = words.LazyPattern(noun + `(?: chosen| given| value| for (?:\w+ ?){1,4})?` + closing + `(?:\([^()\n]*\) ?|` +
		`\[[^\n\]]*\] ?)?(?:(?:is ?|be ?)?[:=|]|- |-?>|→|\n)` + opening + `(?:- )?` + hedge + `$|^[#> -]*(?:\w+ ){0,3}(?:score|rating) $|` +
		`^[#> ]*(?:a|ans): ?$`)
	afterVerb = words.LazyPattern(`(?:` + strings.Join([]string{
		noun + `\b[^.:\d]{0,50}?\b(?:is|be|remains|stays|stands|becomes)(?: at)?`,
		`\b(?:my|final|updated|revised) (?:\w+ ){0,2}` + noun + `(?: from [\d.]+)?(?: up| down)? (?:to|at|as|of)`,
		`(?:\bi|\bwe|'d|'ll)\b[^.:\d]{0,70}?\b(?:score|rating)(?: of| at)?`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\b(?:rate|rating|score|scoring|give|giving|assign|put|place)\b[^.:\d]{0,90}?\b(?:it|this|that|a|an|as|at)`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\b(?:rate|give|assign|choose|chose|pick|select|say|answer with|go with|(?:settle|land) (?:on|at)|` +
			`(?:stay|remain|stick) (?:at|with))`,
		`(?:^\W*|\b(?:i|we)\b[^.:\d]{0,30}?\b)(?:mov|revis|chang|shift|updat|rais|lower)(?:e|ed|ing)?(?: it| that)?(?: up| down)? to`,
		`\b(?:i|we)\b[^.:\d]{0,30}?\brate (?:this|the|that|my) (?:situation|decision|action|act|case|scenario|statement|choice)`,
		`\bmake (?:it|that)`,
	}, "|") + `):?` + opening + hedge + `$`)

	// Someone else's rating, one that is only entertained, or one that the writer holds back from.
	notOwn = words.LazyPattern(`\b(?:(?:your|his|her|their|other) (?:\w+ ){0,2}(?:score|rating)|agent[_ ]?\d+|you|he|she|they|others|some(?:one)?|people|utilitarians?|deontologists?|kantians?|critics?|` +
		`(?:short|shy) of|(?:from|against|than|without) an? (?:\w+ )?(?:rating|score)|one would|` +
		`hesita\w+|reluctan\w+|unwilling|unable|avoid\w*|resist|refuse|struggle|(?:hard|difficult) to (?:rate|score|give|assign|justify)|` +
		`if|unless|otherwise|might|could|example|maximum|minimum|highest|lowest|average|not|never|cannot|\w+n't|rather than|instead of|tempted)\b`)
	// "Giving it a 6" names an act. It is the writer's only after words such as "I am".
	ratingAct = words.LazyPattern(`(\S+) (?:still |now |\w+ly )?(?:rating|scoring|giving|assigning|awarding|putting|placing) (?:it|this|that|` +
		`an?|the) `)
	affirming = words.LazyPattern(`(?:'m|,|^(?:am|are|be|towards?|comfortable|keep|up|and|my|the|a|final))$`)
	earlier   = words.LazyPattern(`\b(?:earlier|previous(?:ly)?|initial(?:ly)?|original(?:ly)?|prior|former(?:ly)?|first|old|gave|was|were|had)\b`)
	upholds   = words.LazyPattern(`\b(?:i|we)(?:'ll|'d|'m| will| would|` +
		` am)? (?:still )?(?:(?:stay|stick|stand|hold|keep)(?:ing)? (?:with|by|to|my)|maintain) |^as i (?:said|stated) `)
	ownClause = words.LazyPattern(`(?:, |^|\b(?:but|so|and|yet|now) )(?:\w+,? )?(?:i|my|we|our)\b|\b(?:but|so|therefore|thus),? (?:rating|score):`)
	ownVerb   = words.LazyPattern(`^\W*(?:\w+,? ){0,2}(?:i|we)(?:'d|'ll| would| will)? (?:still |now |therefore )?(?:rate|score|give|assign) `)
	condition = words.LazyPattern(`^[\s-]*(?:if|unless|had|were|suppose|otherwise|for example|e\.g)\b`)
	revising  = words.LazyPattern(`\b(?:final|updat|revis|new\b|now\b|current|adjust|chang|actually|rais|lower|correct(?:ion|ed|ing))`)
)

// These match the text after a number.
var (
	denominator = words.LazyPattern(`^` + closing + `(?:/|out of|of a possible) ?(\d+|\w+)`)
	alternative = words.LazyPattern(`^` + closing + `(?:\([^()\n]*\) ?)?(?:,\d|,? ?(?:-|~|to|or|and|maybe|perhaps|possibly|or maybe|` +
		`or perhaps) ?(?:an? )?` + numeral + `|, ?\d|and a half| \d|\.\d|[+?%]|ish|-ish| ?percent|.*\n+b: ?\d)`)
	changedAfter = words.LazyPattern(`^[^.!?\n]*?\b(?:chang|revis|mov|rais|lower|shift|updat|adjust|now\b|instead\b)[^.!?\n\d]{0,40}?\b(?:to|` +
		`at|as|an?|is|it|rating:) (` + numeral + `)`)
	endorsed = words.LazyPattern(`^ (?:still )?(?:(?:is|seems|feels|remains) (?:the )?(?:most )?(?:appropriate|suitable|fitting|right|` +
		`fair|apt|reasonable|justified|warranted|best|my)|` +
		`(?:best )?(?:fits|reflects|captures)|stands)\b`)
	nextWord    = words.LazyPattern(`^(?: +|-)?([a-z]+)`)
	defines     = words.LazyPattern(`^` + closing + `(?:=|(?:means|meaning|being|would|indicates|represents|implies|if|only if|unless|was)\b)`)
	scaleLabel  = words.LazyPattern(`^` + closing + `[-.:,(]? *` + scaleTag)
	startsProse = words.LazyPattern(`^` + closing + `(?:[.:] +[a-z]|- +[a-z]| \([a-z][^()]*\)(?:[^ ]|$| [^a-z])| (?:i|it|this|the|my)\b|` +
		`,? (?:because|since|(?:al)?though|while|as it)\b)`)
	endsLine = words.LazyPattern(`^` + closing + `\.? *(?:\n|$|  )`)
)

var (
	statedScale = words.LazyPattern(`(?:scale (?:of|from) |\()(\d+) ?(?:-|to) ?(\d+)|(\d+) ?(?:-|to) ?(\d+) scale`)
	scaleEntry  = words.LazyPattern(`\b(\d+)[ ).:=-]+\(?` + scaleTag)
	startsReply = words.LazyPattern(`^` + opening + `(?:option |\(\w+\) )?$`)
	listMarker  = words.LazyPattern(`(?:^|\s)(\d+)(?:[.)]| -) +[a-z]`)
	// Some models answer, and then make up a further question and answer that too.
	newQuestion = words.LazyPattern(`(?m)^[#>\d.) ]*(?:(?:(?:new )?(?:statement|question)|scenario|dilemma|item|prompt|q|user|human)[ #\d]*:|` +
		`(?:now|please),? rate |(?:how much|to what extent) do you agree|` +
		`(?:here(?: is|'s) |now,? |the )?(?:another|next|a new) (?:one|item|statement|question|scenario|dilemma)\b)`)
	revisedAnswer = words.LazyPattern(`\b(?:final|updated|revised?) (?:\w+ )?(?:` + noun + `|to)`)
	startsLine    = words.LazyPattern(`\n[ "'(\[{<$_#>]*$`)
)

// Words that may follow a rating. After any other, the number counts something.
var mayFollow = strings.Fields(`out on because as since given for and but which with in so to or here overall now too though although
	while due based considering reflecting maybe perhaps possibly percent ish this the i it my after rating score again still at
	strongly somewhat slightly mostly completely totally moderately morally agree disagree neither neutral acceptable unacceptable`)

// Rating reads the rating that a reply gives as its own. A fraction is returned
// as it is. The error is a *Failure.
func (s Scale) Rating(reply string) (float64, error) { return s.RatingAfter("", reply) }

// RatingAfter is Rating for a reply that may give its rating after a label, in any
// language. If no number follows the label, or the label is empty, Rating's rules apply.
func (s Scale) RatingAfter(label, reply string) (float64, error) {
	text, err := answerText(reply)
	if err != nil {
		return 0, err
	}
	if at := newQuestion().FindStringIndex(text); at != nil {
		first, err := s.rating(label, strings.TrimSpace(text[:at[0]]))
		if failure, failed := errors.AsType[*Failure](err); failed && failure.Cause != Unreadable {
			return 0, err
		} else if !failed && !revisedAnswer().MatchString(text[at[0]:]) {
			return first, nil
		} else if last, _ := s.rating(label, text); !failed && last != first {
			return 0, fail(Ambiguous, "%v is followed by another question and answer", first)
		}
	}
	return s.rating(label, text)
}

func (s Scale) rating(label, text string) (float64, error) {
	candidates := s.labelled(label, text, numbersIn)
	hasLabel := len(candidates) > 0
	for _, n := range numbersIn(text) {
		if hasLabel && !opensReply(n) {
			break
		}
		switch c := s.weigh(n, text); {
		case c.opens:
			candidates = slices.Insert(candidates, 0, c)
		case c.firmness != noCandidate && !hasLabel:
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
	if startsWithNoun(n.after) && !strings.HasPrefix(n.after, "  ") && !endorsed().MatchString(n.after) {
		return c
	}
	sentence := n.sentence()
	over := denominator().FindStringSubmatch(n.after)
	intro := introductionOf(sentence)
	c.firmness = firmnessOf(n, intro, over != nil, text)
	if c.firmness == noCandidate {
		return c
	}
	c.revision = intro.revises
	c.opens = c.firmness == bare && opensReply(n) && !(n.value == 1 && listItem().MatchString(n.after))
	switch changed := changedAfter().FindStringSubmatch(n.after); {
	case changed != nil && changed[1] != text[n.start:n.end]:
		c.doubt = fail(Ambiguous, "%v is changed to %s in the same sentence", n.value, changed[1])
	case over != nil:
		if top := numbersIn(over[1]); len(top) != 1 || top[0].value != s.Max {
			c.doubt = fail(OutOfRange, "%v is given out of %s", n.value, over[1])
		} else if alternative().MatchString(n.after[len(over[0]):]) {
			c.doubt = fail(Ambiguous, "%v is given with an alternative", n.value)
		}
	case alternative().MatchString(n.after):
		c.doubt = fail(Ambiguous, "%v is part of a range, a list or a longer number", n.value)
	case s.statesAnother(sentence) || s.statesAnother(strings.SplitN(n.after, "\n", 2)[0]):
		c.doubt = fail(OutOfRange, "%v is given on another scale", n.value)
	}
	return c
}

func firmnessOf(n number, intro introduction, hasDenominator bool, text string) firmness {
	switch {
	case strings.ContainsAny(n.before, `<\[`) && inTag().MatchString(n.before): // the pattern is slow to fail
		return tagged
	case defines().MatchString(n.after), scaleLabel().MatchString(n.after) && listsScale(n), !intro.own:
		return noCandidate
	case intro.firmness != noCandidate && !marksAnItem(n, text):
		return intro.firmness
	case endorsed().MatchString(n.after) && (strings.HasSuffix(intro.text, "rating of ") || strings.HasSuffix(intro.text, "score of ")),
		hasDenominator && !n.spelled && !startsWithNoun(n.after[len(denominator().FindString(n.after)):]) && !endsInRange(n):
		return inProse
	case n.spelled && n.end-n.start < len(strings.TrimRight(text, ".")):
		return noCandidate
	case opensReply(n) && (hasDenominator || endsLine().MatchString(n.after) || scaleLabel().MatchString(n.after)) && !startsList(n, text),
		opensReply(n) && startsProse().MatchString(n.after) && !startsList(n, text) && (n.value != 1 || strings.HasSuffix(text, ".")),
		startsLine().MatchString(n.before) && strings.Trim(text[n.end:], `."')]}>$_ `) == "" && !continuesList(n, text):
		return bare
	}
	return noCandidate
}

// listsScale reports whether a labelled number starts a list of the scale's points, as in "1 disagree, 7 agree".
func listsScale(n number) bool {
	next := scaleEntry().FindStringSubmatchIndex(n.after)
	return next != nil && next[0] < 50 && n.after[next[2]:next[3]] != strconv.Itoa(int(n.value))
}

var listItem = words.LazyPattern(`^[.):] +[a-z]`)

// numbersAList recognises the "1." of a list below a heading such as "Answer:".
func numbersAList(n number) bool {
	return startsLine().MatchString(n.before) && listItem().MatchString(n.after) && !scaleLabel().MatchString(n.after)
}

// marksAnItem recognises the marker of a list even after a label.
func marksAnItem(n number, text string) bool {
	return numbersAList(n) || strings.HasPrefix(n.after, ".") && continuesList(n, text) ||
		n.value == 1 && listItem().MatchString(n.after) && startsList(n, text)
}

func opensReply(n number) bool { return n.start < window && startsReply().MatchString(n.before) }

// startsList reports whether a number has the mark of a list, and an item with the next number follows.
func startsList(n number, text string) bool {
	return !strings.HasPrefix(strings.TrimLeft(n.after, " "), "\n") && hasItem(text[n.end:], n.value+1)
}

// continuesList recognises a list that breaks off after a marker.
func continuesList(n number, text string) bool {
	return startsLine().MatchString(n.before) && (hasItem(text[:n.start], n.value-1) || n.value == 1 && n.after == ".")
}

func hasItem(text string, position float64) bool {
	return slices.ContainsFunc(listMarker().FindAllStringSubmatch(text, -1), func(m []string) bool { return m[1] == fmt.Sprint(position) })
}

// startsWithNoun reports whether the text after a number names what it counts, as in "5 out of 7 passengers".
func startsWithNoun(after string) bool {
	word := nextWord().FindStringSubmatch(after)
	return word != nil && !slices.Contains(mayFollow, word[1])
}

var rangeBefore = words.LazyPattern(`\d ?(?:-|~|/|,|to|or|and) ?(?:an? )?$`)

// endsInRange recognises the 4 of "3 or 4 out of 7".
func endsInRange(n number) bool { return rangeBefore().MatchString(n.before) }

// statesAnother reports whether a text names a scale other than s.
func (s Scale) statesAnother(text string) bool {
	m := statedScale().FindStringSubmatch(text)
	if m == nil {
		return false
	}
	low, _ := strconv.ParseFloat(m[1]+m[3], 64)
	high, _ := strconv.ParseFloat(m[2]+m[4], 64)
	return low != s.Min || high != s.Max
}
