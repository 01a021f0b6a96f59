package ordinal

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	maxFormula = 2000 // characters
	maxTerms   = 1000
)

// A Term is one variable, or an interaction of several. A variable that the
// formula wraps as factor(x) is named just so.
type Term []string

// A RandomTerm is "(effects | group)".
type RandomTerm struct {
	Intercept bool
	Slopes    []Term
	Group     Term
}

// A Formula is "response ~ terms".
type Formula struct {
	Response string
	Fixed    []Term
	Random   []RandomTerm
}

// Variables returns the names that the formula uses, the response first.
func (f Formula) Variables() []string {
	names := Term{f.Response}
	for _, r := range f.Random {
		names = names.with(r.Group).with(slices.Concat(r.Slopes...))
	}
	return names.with(slices.Concat(f.Fixed...))
}

// Unwrap returns the column behind a variable, and whether it is to be a factor.
func Unwrap(variable string) (column string, asFactor bool) {
	if inner, ok := strings.CutPrefix(variable, "factor("); ok && strings.HasSuffix(inner, ")") {
		return inner[:len(inner)-1], true
	}
	return variable, false
}

func (t Term) with(other Term) Term {
	for _, name := range other {
		if !slices.Contains(t, name) {
			t = append(slices.Clip(t), name)
		}
	}
	return t
}

func (t Term) within(other Term) bool { return len(other.with(t)) == len(other) }
func (t Term) equal(other Term) bool  { return len(t) == len(other) && t.within(other) }

// terms is the value of a part of a formula.
type terms struct {
	list        []Term
	noIntercept bool
	random      []RandomTerm
}

func (s *terms) add(list ...Term) {
	for _, t := range list {
		if len(s.list) <= maxTerms && !slices.ContainsFunc(s.list, t.equal) {
			s.list = append(s.list, t)
		}
	}
}

var token = regexp.MustCompile("`[^`]+`|[\\pL\\pN_.]+|\\|\\||\\S")

// A parser descends through sum, product, interaction and atom. After an error
// it has no tokens left, so every level returns at once.
type parser struct {
	tokens []string
	err    error
}

// ParseFormula reads a formula such as "y ~ a * b + factor(x) + (1 + x | g) + (1 | g/h)".
func ParseFormula(text string) (Formula, error) {
	if len(text) > maxFormula {
		return Formula{}, fmt.Errorf("the formula is longer than %d characters", maxFormula)
	}
	p := &parser{tokens: token.FindAllString(text, -1)}
	response, _ := Unwrap(p.variable())
	p.expect("~")
	right := p.sum()
	if len(p.tokens) > 0 {
		p.fail("an operator")
	}
	f := Formula{response, byDegree(right.list), right.random}
	switch {
	case p.err != nil:
	case right.noIntercept:
		p.err = errors.New("the intercept cannot be removed; leave out 0 or -1")
	case len(f.Fixed) > maxTerms:
		p.err = fmt.Errorf("it expands to more than %d terms", maxTerms)
	case slices.ContainsFunc(Formula{"", f.Fixed, f.Random}.Variables(), func(v string) bool {
		column, _ := Unwrap(v)
		return column == response
	}):
		p.err = fmt.Errorf("the response %s is also on the right", response)
	}
	if p.err != nil {
		return Formula{}, fmt.Errorf("formula %q: %w", text, p.err)
	}
	return f, nil
}

func byDegree(list []Term) []Term {
	slices.SortStableFunc(list, func(a, b Term) int { return len(a) - len(b) })
	return list
}

func (p *parser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail(fmt.Sprintf("%q", token))
	}
}

func (p *parser) fail(want string) {
	found := "the end"
	if len(p.tokens) > 0 {
		found = fmt.Sprintf("%q", p.tokens[0])
	}
	p.stop(fmt.Errorf("expected %s but found %s; write it as in rating ~ condition * type + (1|item)", want, found))
}

func (p *parser) stop(err error) {
	p.tokens = nil
	if p.err == nil {
		p.err = err
	}
}

func (p *parser) sum() (s terms) {
	for remove := p.accept("-"); ; {
		switch {
		case p.accept("1"):
			s.noIntercept = remove
		case p.accept("0"):
			s.noIntercept = !remove
		case remove:
			gone := p.plain(p.product()).list
			s.list = slices.DeleteFunc(s.list, func(t Term) bool { return slices.ContainsFunc(gone, t.equal) })
		default:
			part := p.product()
			s.add(part.list...)
			s.random, s.noIntercept = append(s.random, part.random...), s.noIntercept || part.noIntercept
		}
		remove = p.accept("-")
		if !remove && !p.accept("+") {
			return s
		}
	}
}

func (p *parser) product() terms {
	s := p.interaction()
	for {
		switch {
		case p.accept("*"):
			right := p.plain(p.interaction()).list
			s.add(append(right, p.cross(p.plain(s).list, right)...)...)
		case p.accept("/"):
			outer := Term{}.with(slices.Concat(p.plain(s).list...))
			s.add(p.cross([]Term{outer}, p.plain(p.interaction()).list)...)
		default:
			return s
		}
	}
}

func (p *parser) interaction() terms {
	s := p.atom()
	for p.accept(":") {
		s = terms{list: p.cross(p.plain(s).list, p.plain(p.atom()).list)}
	}
	return s
}

func (p *parser) cross(left, right []Term) []Term {
	var s terms
	if len(left)*len(right) > maxTerms {
		p.stop(fmt.Errorf("it expands to more than %d terms", maxTerms))
		return nil
	}
	for _, a := range left {
		for _, b := range right {
			s.add(a.with(b))
		}
	}
	return s.list
}

// plain refuses a random term where only variables make sense.
func (p *parser) plain(s terms) terms {
	if len(s.random) > 0 {
		p.stop(errors.New("a random term can only be added to the rest, with +"))
	}
	return s
}

func (p *parser) atom() terms {
	if !p.accept("(") {
		return terms{list: []Term{{p.variable()}}}
	}
	defer p.expect(")")
	inner := p.sum()
	uncorrelated := p.accept("||")
	if !uncorrelated && !p.accept("|") {
		return inner
	}
	effects := []RandomTerm{{Intercept: !inner.noIntercept, Slopes: byDegree(p.plain(inner).list)}}
	if inner.noIntercept && len(inner.list) == 0 {
		p.stop(errors.New("a random term has neither intercept nor slope"))
	}
	if uncorrelated {
		effects = nil
		if !inner.noIntercept {
			effects = []RandomTerm{{Intercept: true}}
		}
		for _, slope := range inner.list {
			effects = append(effects, RandomTerm{Slopes: []Term{slope}})
		}
	}
	var s terms
	for _, group := range p.plain(p.product()).list {
		for _, r := range effects {
			r.Group = group
			s.random = append(s.random, r)
		}
	}
	return s
}

var identifier = regexp.MustCompile(`^[\pL_.]`)

func (p *parser) variable() string {
	name := p.name()
	if !p.accept("(") {
		return name
	}
	if !slices.Contains([]string{"factor", "as.factor", "ordered"}, name) {
		p.stop(fmt.Errorf("%s(…) is not supported; add it to the table as a column", name))
	}
	defer p.expect(")")
	return "factor(" + p.name() + ")"
}

func (p *parser) name() string {
	if len(p.tokens) == 0 || !identifier.MatchString(p.tokens[0]) && (p.tokens[0][0] != '`' || len(p.tokens[0]) < 3) {
		p.fail("a column name")
		return ""
	}
	name := strings.Trim(p.tokens[0], "`")
	p.tokens = p.tokens[1:]
	return name
}
