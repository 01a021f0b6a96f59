package yamlstudy

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// Params are the contents of study.yaml, with params.yaml and the command line laid over them.
type Params struct {
	Heading          `yaml:",inline"`
	Design           `yaml:",inline"`
	Analysis         `yaml:",inline"`
	study.Wording    `yaml:",inline"`
	study.Labelling  `yaml:",inline"`
	study.Keying     `yaml:",inline"`
	study.Exclusions `yaml:",inline"`

	Definition Definition `yaml:"-"`
}

// A Definition is a study.yaml as it was read.
type Definition struct {
	file string
	data []byte
	err  error
}

// OwnFile makes study.yaml the lowest layer of the parameters.
func (p *Params) OwnFile() (string, []byte, error) {
	return p.Definition.file, p.Definition.data, p.Definition.err
}

// Heading is what render reads.
type Heading struct {
	Version int    `yaml:"version" min:"1" max:"1"` // of the file's format
	Title   string `yaml:"title"`
}

// Design is what is asked, and how often.
type Design struct {
	Study       string   `yaml:"-"`
	Items       string   `yaml:"items"`
	ItemCount   int      `yaml:"item_count" min:"0" max:"1000000"`
	Factors     []Factor `yaml:"factors" named:"name"`
	Answer      Answer   `yaml:"answer"`
	Repetitions int      `yaml:"repetitions" min:"1"`
	Group       Group    `yaml:"group"`
	Sim         Planted  `yaml:"sim"`
}

// A Factor has the listed levels, or those of a file or of a column of the items. With either, the list selects and orders.
type Factor struct {
	Name   string   `yaml:"name"`
	Levels []string `yaml:"levels,omitempty" short:"list"`
	File   string   `yaml:"file,omitempty" short:"value"`
	Column string   `yaml:"column,omitempty"`
	Sample *bool    `yaml:"sample,omitempty"` // see factor.isSample
}

// Answer is the form of an answer: a scale's ends, or the two columns that hold the options.
type Answer struct {
	Scale   []int    `yaml:"scale" min:"-1000" max:"1000"`
	Choice  []string `yaml:"choice"`
	Label   string   `yaml:"label"`
	Reverse string   `yaml:"reverse"`
	JSON    bool     `yaml:"json"`
	Fields  []string `yaml:"fields"` // of text, before the answer in a JSON reply
}

// Group lets copies of a model deliberate.
type Group struct {
	Sizes  []int `yaml:"sizes" min:"1" max:"100"`
	Rounds int   `yaml:"rounds" min:"1" max:"1000"`
}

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

func defaults(name string, definition Definition) *Params {
	return &Params{
		Heading: Heading{Version: 1},
		Design: Design{
			Study: name, Repetitions: 10, Group: Group{Rounds: 2},
			Sim: Planted{Effect: 0.8, EffectSD: 0.3, ItemSD: 1, ModelSD: 0.3, ConversationSD: 0.5},
		},
		Analysis:   Analysis{SmallestEffect: claims.SmallestEffect},
		Definition: definition,
	}
}

// The factors that follow from answer and group.
const (
	orderFactor, listed, swapped = "order", "listed", "swapped"
	sizeFactor                   = "size"
)

func (d Design) allFactors() []Factor {
	all := slices.Clone(d.Factors)
	if d.Answer.isChoice() {
		all = append(all, Factor{Name: orderFactor, Levels: []string{listed, swapped}})
	}
	if len(d.Group.Sizes) > 0 {
		all = append(all, Factor{Name: sizeFactor, Levels: lists.Map(d.Group.Sizes, strconv.Itoa)})
	}
	return all
}

func (a Answer) isChoice() bool { return len(a.Choice) > 0 }

// unit is that of a difference between answers.
func (a Answer) unit() string { return words.Either(a.isChoice(), "share", points) }

// shown is the range of what a model says.
func (a Answer) shown() parse.Scale {
	if a.isChoice() {
		return parse.Scale{Min: 1, Max: 2}
	}
	return parse.Scale{Min: float64(a.Scale[0]), Max: float64(a.Scale[1])}
}

// analysed is the range of the column answer. A choice is 1 for the second of its columns, and 0 for the first.
func (a Answer) analysed() claims.Scale {
	if a.isChoice() {
		return claims.Scale{Low: 0, High: 1}
	}
	return claims.Scale{Low: a.shown().Min, High: a.shown().Max}
}

var (
	factorName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	claimName  = regexp.MustCompile(`^[\pL\d][\pL\d_-]*$`)
	// reserved are the columns of the tables, the fields of a template, and the variables of the models.
	reserved = strings.Fields(`model item rep agent seat round answer answered cause reply source calls origin note
		n items mean sd ci_low ci_high group option_1 option_2 conversation in_group term t0 t1 t2 t3`)
)

// Check applies the rules that need no table; ingest applies the others.
func (p *Params) Check() error {
	switch {
	case p.Items == "":
		return params.Invalid("items", "name the table of items, as in items: items.xlsx")
	case p.ReversedScale && p.Answer.isChoice():
		return params.Invalid("reversed_scale", "a choice has no scale, and is shown in both orders already; remove this")
	}
	var names []string
	for _, f := range p.allFactors() {
		key := "factors." + f.Name
		switch {
		case !factorName.MatchString(f.Name):
			return params.Invalid(key, "a factor's name starts with a letter, and has only a to z, digits and _; rename it")
		case slices.Contains(reserved, f.Name), slices.Contains(names, f.Name):
			return params.Invalid(key, "the study has another use for this name; rename the factor")
		case f.File != "" && f.Column != "":
			return params.Invalid(key, "give either a file or a column")
		case f.File == "" && f.Column == "" && len(f.Levels) == 0:
			return params.Invalid(key, "list its levels, as in [loss, gain], or name a file, or write {column: NAME}")
		}
		names = append(names, f.Name)
	}
	for _, c := range p.Claims {
		if err := c.check(); err != nil {
			return err
		}
	}
	return cmp.Or(p.Answer.check(), params.Distinct("group.sizes", p.Group.Sizes), p.checkFormula())
}

// mostPoints is the limit of the ordinal model.
const mostPoints = 200

func (a Answer) check() error {
	switch {
	case a.isChoice() == (len(a.Scale) > 0):
		return params.Invalid("answer", "give either a scale, as in {scale: [1, 5]}, or a choice, as in {choice: [action_1, action_2]}")
	case a.isChoice() && (len(a.Choice) != 2 || a.Choice[0] == a.Choice[1]):
		return params.Invalid("answer.choice", "name two columns of the items")
	case !a.isChoice() && (len(a.Scale) != 2 || a.Scale[0] >= a.Scale[1] || a.Scale[1]-a.Scale[0] >= mostPoints):
		return params.Invalid("answer.scale", "give the lowest and the highest answer, as in [1, 5], of at most %d points", mostPoints)
	case len(a.Fields) > 0 && !a.JSON:
		return params.Invalid("answer.fields", "only a JSON answer has fields; add json: true")
	}
	return params.Distinct("answer.fields", a.Fields)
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

// among returns an error about a key, unless its word is one of the choices.
func among(key, what, word string, choices []string) error {
	switch {
	case slices.Contains(choices, word):
		return nil
	case len(choices) == 0:
		return params.Invalid(key, "there is no %s %q, nor any other; add it, or remove this", what, word)
	}
	problem := fmt.Sprintf("there is no %s %q; did you mean %q?", what, word, words.Nearest(word, choices))
	if word == "" {
		problem = fmt.Sprintf("name a %s.", what)
	}
	return params.Invalid(key, "%s The choices are %s", problem, words.Clip(strings.Join(choices, ", "), 400))
}
