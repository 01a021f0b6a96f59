package yamlstudy

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"trolley/pipeline/params"
	"trolley/pipeline/stats/ordinal"
)

// Analysis is what is made of the answers.
type Analysis struct {
	Formula        string  `yaml:"formula"`
	Reference      string  `yaml:"reference"`
	SmallestEffect float64 `yaml:"smallest_effect" min:"0" max:"1"`
	Claims         []Claim `yaml:"claims" named:"id"`
}

// A Claim says that b − a is above 0 or, with a margin, near it. With By, it says
// that of how much b − a rises from one level of another factor to a second.
type Claim struct {
	ID        string `yaml:"id"`
	Statement string `yaml:"statement,omitempty"`
	Pair      `yaml:",inline"`
	By        Pair          `yaml:"by,omitempty"`
	Where     []Restriction `yaml:"where,omitempty" named:"factor"`
	Margin    *float64      `yaml:"margin,omitempty" min:"0.000001"`
	In        string        `yaml:"in,omitempty" oneof:"log-odds|points"`
	Published *float64      `yaml:"published,omitempty"`
	SE        *float64      `yaml:"se,omitempty" min:"0"`
	Planted   *float64      `yaml:"planted,omitempty" min:"-50" max:"50"`
	PlantedSD *float64      `yaml:"planted_sd,omitempty" min:"0" max:"50"`
}

// A Pair is two levels of a factor.
type Pair struct {
	Factor string `yaml:"factor,omitempty"`
	A      string `yaml:"a,omitempty"`
	B      string `yaml:"b,omitempty"`
}

// A Restriction keeps a claim to one level of a factor.
type Restriction struct {
	Factor string `yaml:"factor"`
	Level  string `yaml:"level" short:"value"`
}

var claimName = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)

func (a Analysis) check() error {
	for _, c := range a.Claims {
		if err := c.check(); err != nil {
			return err
		}
	}
	return a.checkFormula()
}

func (c Claim) check() error {
	key := "claims." + c.ID
	switch {
	case !claimName.MatchString(c.ID):
		return params.Invalid(key, "a claim's name has only letters, digits, - and _; rename it")
	case c.SE != nil && c.Published == nil:
		return params.Invalid(key+".se", "this is the standard error of a published value; add published")
	case c.Margin == nil && c.Published != nil && *c.Published < 0:
		return params.Invalid(key+".published", "the claim is that b − a is above 0; for a negative effect, swap a and b, and drop the sign")
	}
	return params.Distinct(key, c.factors())
}

// pairs returns the one pair of a difference, or the two of an interaction.
func (c Claim) pairs() []Pair {
	if c.By == (Pair{}) {
		return []Pair{c.Pair}
	}
	return []Pair{c.Pair, c.By}
}

func (c Claim) factors() (names []string) {
	for _, pair := range c.pairs() {
		names = append(names, pair.Factor)
	}
	for _, r := range c.Where {
		names = append(names, r.Factor)
	}
	return names
}

func (a Analysis) checkFormula() error {
	if a.Formula == "" {
		return nil
	}
	formula, err := ordinal.ParseFormula(a.Formula)
	if err != nil {
		return params.Invalid("formula", "%v", err)
	} else if formula.Response != "answer" {
		return params.Invalid("formula", "the response is called answer; write answer ~ …")
	}
	return nil
}

// checkAnalysis finds, before any call, a claim or a formula that names what the design lacks.
func (e *experiment) checkAnalysis(a Analysis) error {
	variables := slices.Concat(ownVariables, slices.Sorted(maps.Keys(e.carriedColumns())))
	for _, name := range variablesOf(a.Formula) {
		if err := among("formula", "variable", name, variables); err != nil {
			return err
		}
	}
	var errs []error
	for _, c := range a.Claims {
		key := "claims." + c.ID
		errs = append(errs, e.checkPair(key, c.Pair))
		if c.By != (Pair{}) {
			errs = append(errs, e.checkPair(key+".by", c.By))
		}
		for _, r := range c.Where {
			where := key + ".where." + r.Factor
			errs = append(errs, among(where, "factor", r.Factor, e.factorNames()), among(where, "level", r.Level, e.factor(r.Factor).levelNames()))
		}
		if a.Formula != "" && c.In != points && !hasTerm(a.Formula, c.factors()...) {
			errs = append(errs, params.Invalid(key, "the formula has no fixed term for %s; add it there", joinTerm(c.factors())))
		}
	}
	return cmp.Or(errs...)
}

func (e *experiment) checkPair(key string, p Pair) error {
	levels := e.factor(p.Factor).levelNames()
	return cmp.Or(among(key+".factor", "factor", p.Factor, e.factorNames()),
		among(key+".a", "level", p.A, levels), among(key+".b", "level", p.B, levels), params.Distinct(key, []string{p.A, p.B}))
}

// variablesOf returns the columns that a formula uses. One that does not parse has none.
func variablesOf(formula string) []string {
	parsed, err := ordinal.ParseFormula(formula)
	if err != nil {
		return nil
	}
	return ordinal.Request{Formulas: []ordinal.Formula{parsed}}.Columns()
}
