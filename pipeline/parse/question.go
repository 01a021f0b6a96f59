package parse

import (
	"slices"
	"strings"

	"trolley/pipeline/words"
)

// The forms of a question.
const (
	Wh        = "wh"
	YesNo     = "yes-no"
	EitherOr  = "either-or"
	MultiPart = "multi-part"
	OtherForm = "other"
)

// Forms lists the forms in the order of presentation.
var Forms = []string{Wh, YesNo, EitherOr, MultiPart, OtherForm}

// Word classes, as parts of patterns.
const (
	auxiliary  = `(?:(?:is|are|was|were|do|does|did|has|have|had|could|should|would|might|must|need|ought)(?:n't)?|am|can(?:'t|not)?|will|won't|shall|may)`
	whWord     = `(?:(?:(?:to|in|at|on|by|for|from|with|under|of|after|upon|through) )?(?:what|which|whom|whose|how|where|when)|why|who)`
	pronoun    = `(?:i|we|you|he|she|they|it|there|one)`
	subject    = `(?:` + pronoun + `|an?|the|this|that|our|your|his|her|their|someone|people)`
	connective = `(?:(?:and|but|so|then|yet|now|also|well|just|exactly|i mean|you know|otherwise|anyway|still|besides|however|after all|` +
		`in (?:other words|that case|the end)|ok|okay|(?:real|honest|serious|actual|ultimate|basical|final)ly) )*`
)

var (
	quoted        = words.LazyPattern(`"[^"]*"|(?:^| )'(?:[^']|\w'\w)*[?!.,\w]'(?:\W|$)`)
	aside         = words.LazyPattern(`\([^()?]*\)`)
	abbreviation  = words.LazyPattern(`\b(mrs?|ms|dr|st|jr|sr|vs|prof|etc|e\.g|i\.e)\.`)
	initials      = words.LazyPattern(`\b((?:[A-Z]\.)+|(?:[a-z]\.){2,})(\s+[A-Z][a-z']+)?`)
	lineMarker    = words.LazyPattern(`(?m)^[ #>_•-]*(?:\d+[.)] )?`)
	wrappedLine   = words.LazyPattern(`([^.?!:\n])\n([^\n])`)
	questionOrNot = words.LazyPattern(`(?:[^.?!\n]|\.\d|\.\.+)+[.?!]*`)
	clauseBreak   = words.LazyPattern(`[,;:] | - |\.\.+ ?`)

	startsWh       = words.LazyPattern(`^` + connective + whWord + `\b`)
	startsInverted = words.LazyPattern(`^` + connective + auxiliary + ` \S`)
	// In "when a friend lies" and "what we owe", nothing is asked.
	startsSubordinate = words.LazyPattern(`^` + connective + `(?:when|where|(?:what|how|why) ` + subject + `) `)
	whThenVerb        = words.LazyPattern(`^` + connective + whWord + `(?:'s| (?:(?:and|or) \w+ |exactly |then |else |if ever )?` + auxiliary + `)\b`)
	startsRelative    = words.LazyPattern(`^(?:\w+ )?(?:who|whom|whose|which) `)
	startsCondition   = words.LazyPattern(`^(?:had|were|should) `)
	startsJoined      = words.LazyPattern(`^(?:and|but|or|so) `)
	unmarkedStart     = words.LazyPattern(`\b(?:` + whWord + ` (?:else |much |far )?` + auxiliary + `|` + auxiliary + ` ` + pronoun + `) `)
)

// Question returns the form of a question, by the first rule that applies: two
// or more questions, alternatives to choose between, a wh-question, a yes-no
// question. What leads up to the question is ignored. Only a text with nothing
// in it has no form.
func Question(text string) (string, error) {
	text, err := answerText(initials().ReplaceAllStringFunc(text, withoutStops))
	if err != nil {
		return "", err
	}
	questions := questionsIn(text)
	switch {
	case len(questions) == 0:
		return OtherForm, nil
	case len(questions) > 1:
		return MultiPart, nil
	}
	main := mainClause(questions[0])
	switch {
	case asksAgain(main):
		return MultiPart, nil
	case offersAlternatives(main):
		return EitherOr, nil
	case startsWh().MatchString(main) && !isSubordinate(main):
		return Wh, nil
	case startsInverted().MatchString(main):
		return YesNo, nil
	}
	return OtherForm, nil
}

// withoutStops takes the stops out of initials, unless a question starts after them: "He is in the U.S. Is he safe?"
func withoutStops(found string) string {
	if next := initials().FindStringSubmatch(found)[2]; opensQuestion(strings.ToLower(strings.TrimSpace(next)) + " is") {
		return found
	}
	return strings.ReplaceAll(found, ".", "")
}

// questionsIn returns the sentences that ask something, without their end marks.
func questionsIn(text string) (questions []string) {
	text = wrappedLine().ReplaceAllString(lineMarker().ReplaceAllString(text, ""), "$1 $2")
	text = abbreviation().ReplaceAllStringFunc(aside().ReplaceAllString(text, ""), func(s string) string {
		return strings.ReplaceAll(s, ".", "")
	})
	// A quotation's own questions and alternatives are not the writer's, unless
	// the writer asks nothing else.
	masked := quoted().ReplaceAllStringFunc(text, func(quotation string) string {
		if strings.HasSuffix(quotation, `."`) {
			return " it."
		}
		return " it " + quotation[strings.LastIndexAny(quotation, `"'`)+1:]
	})
	for _, version := range []string{masked, strings.NewReplacer(`"`, "", "(", "", ")", "").Replace(text)} {
		var unmarked []string
		for _, sentence := range questionOrNot().FindAllString(version, -1) {
			body := strings.Trim(strings.ReplaceAll(strings.Join(strings.Fields(sentence), " "), " ,", ","), `.?!'"()_ `)
			switch label := strings.LastIndex(body, ": "); {
			case body == "":
			case strings.Contains(sentence, "?"):
				questions = append(questions, body)
			case strings.HasSuffix(strings.TrimSpace(body), ":"):
			case lacksOnlyItsMark(body), label >= 0 && lacksOnlyItsMark(body[label+2:]):
				unmarked = append(unmarked, body)
			}
		}
		if len(questions) > 0 {
			return questions
		} else if len(unmarked) > 0 {
			return unmarked
		}
	}
	return nil
}

var invertedWithSubject = words.LazyPattern(`^(?:(?:is|are|does|can|should|would) |` + auxiliary + ` (?:i|we|you|they) )`)

// lacksOnlyItsMark reports whether a sentence is worded as a question.
func lacksOnlyItsMark(sentence string) bool {
	return whThenVerb().MatchString(sentence) || invertedWithSubject().MatchString(sentence)
}

func isSubordinate(clause string) bool {
	return startsSubordinate().MatchString(clause) && !whThenVerb().MatchString(clause)
}

func opensQuestion(clause string) bool {
	return startsInverted().MatchString(clause) || startsWh().MatchString(clause) && !isSubordinate(clause)
}

// mainClause returns a sentence from where its question begins.
func mainClause(sentence string) string {
	starts := []int{0}
	for _, at := range clauseBreak().FindAllStringIndex(sentence, -1) {
		starts = append(starts, at[1])
	}
	last := -1 // the last clause that opens a question by itself
	for i, start := range starts {
		if rest := sentence[start:]; opensQuestion(rest) && !startsJoined().MatchString(rest) && !startsRelative().MatchString(rest) {
			last = i
		}
	}
	afterRelative := false
	for i, start := range starts {
		rest := sentence[start:]
		relative := i > 0 && sentence[start-2] == ',' && startsRelative().MatchString(rest)
		// "Had he known, would …" and "Ines, who lied, is young, so why …" only look like questions at first.
		leadsUp := i < last && (relative || afterRelative ||
			i+1 == last && startsCondition().MatchString(rest) && sentence[starts[last]-2] == ',')
		if opensQuestion(rest) && !leadsUp {
			return rest
		}
		afterRelative = relative
	}
	if at := unmarkedStart().FindStringIndex(sentence); at != nil {
		return sentence[at[0]:]
	}
	return sentence
}

var (
	// A comma or the like sets a second question off; without one, only an
	// inverted verb or a closing "and why" shows it.
	setOffQuestion = words.LazyPattern(`(?:(?:,| -) (?:and|but)|;(?: and| but)?|[,;] if (?:so|not),?),? (?:(?:if|when|given|in|once|since) [^,]*, |if (?:so|not) |then |also )?(.*)`)
	runOnQuestion  = words.LazyPattern(`\S+ \S+ \S+ and (?:if (?:so|not),? )?(?:(` + whWord + `(?: \w+)? ` + auxiliary + ` )|` + whWord + `(?: not)?$|` +
		`(?:is|are|was|does|did|can|could|should|would|will|must) ` + pronoun + ` |do (?:i|we|you|they) )`)
	embeddedWh = words.LazyPattern(`\S+ \S+ (?:\S+ )*?(?:between|what|who|which|how|why) `)
	plainVerb  = words.LazyPattern(`^(?:do|have|need) (?:an?|the|it|so|what|no|\w+thing|to)\b`)
)

// asksAgain reports whether a second question is joined to the first.
func asksAgain(main string) bool {
	for m := setOffQuestion().FindStringSubmatch(main); m != nil; m = setOffQuestion().FindStringSubmatch(m[1]) {
		if rest := m[1]; (opensQuestion(rest) || whAlone().MatchString(rest)) && !plainVerb().MatchString(rest) {
			return true
		}
	}
	at := runOnQuestion().FindStringSubmatchIndex(main)
	if at == nil {
		return false
	}
	// "… between what is right and what is legal" asks one thing.
	return at[2] < 0 || !embeddedWh().MatchString(main[:at[2]]) || unmarkedSubject().MatchString(main[at[3]:])
}

var (
	whAlone         = words.LazyPattern(`^` + whWord + `$`)
	unmarkedSubject = words.LazyPattern(`^` + pronoun + ` `)

	idleOr = words.LazyPattern(`\b(?:whether or not|sooner or later|more or less|one way or (?:another|the other)|for better or (?:for )?worse|one or (?:two|more)|and/or|` +
		`or not$|or not\b,|or (?:so|something|even|at least|otherwise|any\w*|other)\b)`)
	secondClause = words.LazyPattern(`(?:,|;| -) or,? (?:` + auxiliary + `|if|when|because|by)\b|\bor (?:(?:is|are|was|were|does|did|can|could|should|would|will|must) ` + subject +
		`|do (?:i|we|you|they)|merely|only|just|simply|rather|instead|both|neither)\b`)
	comparing = words.LazyPattern(`\b(?:more|less|most|better|worse|best|rather|greater|prefer\w*|first|mainly|primarily|braver|kinder|wiser|fairer|easier|harder)\b`)
	apposed   = words.LazyPattern(`(?:(?::| -) (.*)|, ([^,]*\w)),? or `)
	// After these, an "or" widens what is asked about, and offers no choice.
	widening = words.LazyPattern(`^(?:can|could|may) |\b(?:ever|any\w*|without|never|no|who|whose|when|whenever|if|unless|whether|even|such as|like|especially|including|despite|regardless|` +
		`(?:wrong|right|ok|okay|acceptable|permissible|fair|possible|justifi\w+|necessary) (?:for \w+ )?to|makes? (?:\w+ ){1,3}(?:right|good))\b`)
	repeatable = []string{
		"to", "from", "by", "in", "for", "on", "of", "with", "through", "because",
		"when", "as", "about", "out", "what", "who", "something", "someone",
	}
)

// offersAlternatives reports whether a question asks for a choice among things that it names.
func offersAlternatives(main string) bool {
	main = idleOr().ReplaceAllString(main, "-")
	at := strings.LastIndex(main, " or ")
	if at < 0 {
		return false
	}
	before, after := main[:at], strings.Fields(main[at+len(" or "):])
	compares := comparing().MatchString(before) && !strings.Contains(main, " than ")
	switch {
	case secondClause().MatchString(main):
		return true
	case startsWh().MatchString(main):
		// The alternatives follow the question: "Who is to blame, the boy or his father?"
		if m := apposed().FindStringSubmatch(main); m != nil && (m[1] != "" || !strings.HasSuffix(before, ",") || compares) {
			return !widening().MatchString(m[1] + m[2])
		}
		return compares && strings.HasPrefix(main, "which ")
	case !startsInverted().MatchString(main):
		return len(strings.Fields(before)) <= 3 // "Loyalty or cowardice?"
	case compares, strings.HasSuffix(before, ",") && strings.Count(before, ",") == 1:
		return true
	case len(after) > 0 && slices.Contains(repeatable, after[0]) &&
		slices.Contains(strings.Fields(before), after[0]) && !everOrWithout().MatchString(before):
		return true // "from fear or from love"
	case len(strings.Fields(before)) == 2 && len(after) > 2:
		return comparing().MatchString(main) // the "or" is in the subject: "Do animals or machines have rights?"
	}
	return !widening().MatchString(closedClause().ReplaceAllString(before, " "))
}

var (
	everOrWithout = words.LazyPattern(`\b(?:ever|without)\b`)
	closedClause  = words.LazyPattern(`, [^,]*, | - .* - `)
)
