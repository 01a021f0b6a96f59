package yamlstudy

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
)

// A Claim is about one quantity: the difference b − a, a slope, or without either the mean answer.
// With By, it is about how much that rises from one level of another factor to a second.
// It says that the quantity is above 0, unless Above, Below or Margin says otherwise.
type Claim struct {
	ID        string `yaml:"id"`
	Statement string `yaml:"statement,omitempty"`
	Measure   string `yaml:"measure,omitempty"`
	Option    string `yaml:"option,omitempty"` // of unordered ones; its share is the answer
	Pair      `yaml:",inline"`
	Slope     string        `yaml:"slope,omitempty"` // a factor whose levels are numbers
	By        Pair          `yaml:"by,omitempty"`
	Where     []Restriction `yaml:"where,omitempty" named:"factor"`
	Above     *float64      `yaml:"above,omitempty"`
	Below     *float64      `yaml:"below,omitempty"`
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

// A Restriction keeps a claim to one level of a factor, or to several.
type Restriction struct {
	Factor string   `yaml:"factor"`
	Level  string   `yaml:"level,omitempty" short:"value"`
	Levels []string `yaml:"levels,omitempty" short:"list"`
}

func (r Restriction) levels() []string {
	if len(r.Levels) > 0 {
		return r.Levels
	}
	return []string{r.Level}
}

// A claim names the models as the factor model. Besides their names, it has these two levels.
const (
	modelFactor = "model"
	peopleLevel = "people"
	allModels   = lineage.Pooled
)

const points = "points" // of the scale, in place of log odds

// pairs returns those of Pair and By that are given.
func (c Claim) pairs() []Pair { return lo.Compact([]Pair{c.Pair, c.By}) }

// compared returns the factors whose levels are held against each other.
func (c Claim) compared() []string { return lo.Compact([]string{c.Factor, c.Slope, c.By.Factor}) }

// factors returns all that the claim names.
func (c Claim) factors() []string {
	return lo.Uniq(append(c.compared(), lists.Map(c.Where, func(r Restriction) string { return r.Factor })...))
}

// isOfLevel reports whether the claim holds a mean answer against a value, and compares nothing.
func (c Claim) isOfLevel() bool { return len(c.compared()) == 0 }

// bound is the value that the quantity is claimed to lie beyond.
func (c Claim) bound() float64 { return valueOr(cmp.Or(c.Above, c.Below), 0) }

// direction is −1 for a claim that the quantity is below its bound, and otherwise 1.
func (c Claim) direction() float64 {
	if c.Below != nil {
		return -1
	}
	return 1
}

// models returns the levels of the factor model that the claim names.
func (c Claim) models() (names []string) {
	for _, pair := range c.pairs() {
		if pair.Factor == modelFactor {
			names = append(names, pair.A, pair.B)
		}
	}
	for _, r := range c.Where {
		if r.Factor == modelFactor {
			names = append(names, r.levels()...)
		}
	}
	return names
}

func (c Claim) isOfPeople() bool { return slices.Contains(c.models(), peopleLevel) }

// comparesConditions reports whether the claim is of the one kind that the ordinal model estimates too.
func (c Claim) comparesConditions() bool {
	return c.Pair != (Pair{}) && c.Option == "" && c.Above == nil && c.Below == nil && len(c.models()) == 0
}

func (c Claim) inLogOdds(kind Answer) bool {
	return c.In != points && c.comparesConditions() && kind.hasWholeValues()
}

// measureIn returns the claim's measure, which is the design's first by default.
func (c Claim) measureIn(d Design) string { return cmp.Or(c.Measure, lo.FirstOrEmpty(d.measures())) }

var claimName = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)

func (c Claim) check() error {
	key := "claims." + c.ID
	hasBound := c.Above != nil || c.Below != nil
	switch {
	case !claimName.MatchString(c.ID):
		return params.Invalid(key, "a claim's name has only letters, digits, - and _; rename it")
	case c.Slope != "" && c.Pair != (Pair{}):
		return params.Invalid(key+".slope", "give either a slope, or factor, a and b; to compare two slopes, put the two levels under by")
	case c.Slope == "" && c.Pair == (Pair{}) && (!hasBound || c.By != (Pair{})):
		return params.Invalid(key, "name a factor with its levels a and b, or a slope, or give a value as in above: 0.5")
	case len(lo.Compact([]*float64{c.Above, c.Below, c.Margin})) > 1:
		return params.Invalid(key, "give only one of above, below and margin")
	case c.In != "" && c.In != points && !c.comparesConditions():
		return params.Invalid(key+".in", "this kind of claim is in points; remove this")
	case c.SE != nil && c.Published == nil:
		return params.Invalid(key+".se", "this is the standard error of a published value; add published")
	case hasBound && c.Published != nil && c.direction()*(*c.Published-c.bound()) < 0:
		return params.Invalid(key+".published", "it lies on the other side of %v than the claim says; correct one of them", c.bound())
	case !hasBound && c.Margin == nil && c.Published != nil && *c.Published < 0:
		return params.Invalid(key+".published", "the claim is that b − a is above 0; for a negative effect, swap a and b, and drop the sign")
	case slices.Contains(c.models(), allModels) && (!slices.Contains(c.compared(), modelFactor) || !c.isOfPeople()):
		return params.Invalid(key, "all models together can be compared only with people; name a model")
	}
	named := c.compared()
	for _, r := range c.Where {
		where := key + ".where." + r.Factor
		switch {
		case r.Level != "" && len(r.Levels) > 0:
			return params.Invalid(where, "one layer gives a level and another a list; write both as lists")
		case r.Factor == modelFactor && len(r.Levels) > 1 && c.isOfPeople():
			return params.Invalid(where, "people are never pooled with models; compare them, as in {factor: model, a: people, b: all}")
		case r.Factor != c.Slope: // a slope may be taken over some of its levels
			named = append(named, r.Factor)
		}
	}
	return params.Distinct(key, named)
}

// checkClaim holds a claim against the design. The models' names are held against it by `trolley plan`, since each run may name others.
func (e *experiment) checkClaim(c Claim, formula string) error {
	key := "claims." + c.ID
	if err := among(key+".measure", "measure", c.measureIn(e.Design), e.measures()); err != nil {
		return err
	}
	o := e.outcomeOf(c)
	errs := []error{o.checkOption(key+".option", c.Option), o.checkPair(key, c.Pair), o.checkPair(key+".by", c.By)}
	for _, r := range c.Where {
		where := key + ".where." + r.Factor
		for _, level := range r.levels() {
			errs = append(errs, o.checkLevel(where, where, r.Factor, level))
		}
	}
	if err := cmp.Or(append(errs, o.checkSlope(key+".slope", c))...); err != nil {
		return err
	}
	hasLogOddsOnlyByKind := c.In != points && c.comparesConditions() && !o.kind.hasWholeValues()
	switch reach := o.termsOf(c).reach(o.scale); {
	case c.Margin == nil && (c.bound() <= reach.Low || c.bound() >= reach.High):
		return params.Invalid(key, "the quantity runs from %v to %v; give a value between those", reach.Low, reach.High)
	case hasLogOddsOnlyByKind && (c.In != "" || c.Margin != nil || c.Published != nil):
		return params.Invalid(key+".in", "these answers are no whole numbers, and so have no log odds; give the claim's values in points, and write in: points")
	case o.formula(formula) != "" && c.inLogOdds(o.kind) && !hasTerm(formula, c.factors()...):
		return params.Invalid(key, "the formula has no fixed term for %s; add it there", joinTerm(c.factors()))
	}
	return nil
}

func (o outcome) checkOption(key, option string) error {
	if o.kind.isUnordered() {
		return among(key, "option", option, o.kind.optionNames())
	} else if option != "" {
		return params.Invalid(key, "only three or more unordered options are claimed about one by one; remove this, or add unordered: true to the answer")
	}
	return nil
}

func (o outcome) checkPair(key string, p Pair) error {
	if p == (Pair{}) {
		return nil
	}
	return cmp.Or(o.checkLevel(key+".factor", key+".a", p.Factor, p.A), o.checkLevel(key+".factor", key+".b", p.Factor, p.B),
		params.Distinct(key, []string{p.A, p.B}))
}

func (o outcome) checkLevel(factorKey, levelKey, factor, level string) error {
	if factor != modelFactor {
		return cmp.Or(among(factorKey, "factor", factor, append(o.factorNames(), modelFactor)), among(levelKey, "level", level, o.factor(factor).levelNames()))
	} else if level == "" {
		return params.Invalid(levelKey, "name a model, or people, or all")
	}
	return nil
}

func (o outcome) checkSlope(key string, c Claim) error {
	if c.Slope == "" {
		return nil
	} else if err := among(key, "factor", c.Slope, o.factorNames()); err != nil {
		return err
	}
	levels := o.levelsUnder(c, c.Slope)
	numbers := numbersOf(levels)
	if at := slices.IndexFunc(numbers, math.IsNaN); at >= 0 {
		return params.Invalid(key, "the level %q is no number; rename it, or list the others under where", levels[at])
	} else if len(lo.Uniq(numbers)) < 2 {
		return params.Invalid(key, "a slope needs two levels; add some")
	}
	return nil
}
