package yamlstudy

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
)

// Design is what is asked, and how often.
type Design struct {
	Study           string   `yaml:"-"`
	Items           string   `yaml:"items"`
	Sheet           string   `yaml:"sheet"`                                                         // of the items' workbook
	Allow           []string `yaml:"allow" oneof:"empty-cells|odd-rows|other-levels|equal-prompts"` // see doubt
	ItemCount       int      `yaml:"item_count" min:"0" max:"1000000"`
	Factors         []Factor `yaml:"factors" named:"name"`
	Answer          Answer   `yaml:"answer"`
	Steps           []Step   `yaml:"steps"`
	Codes           []Code   `yaml:"codes" named:"name"`
	OneConversation bool     `yaml:"one_conversation"`
	Repetitions     int      `yaml:"repetitions" min:"1"`
	Group           Group    `yaml:"group"`
	Sim             Planted  `yaml:"sim"`
}

// A Factor has the listed levels, or those of a file or of a column of the items. With either, the list selects and orders.
type Factor struct {
	Name   string   `yaml:"name"`
	Levels []string `yaml:"levels,omitempty" short:"list"`
	File   string   `yaml:"file,omitempty" short:"value"`
	Sheet  string   `yaml:"sheet,omitempty"` // of File
	Column string   `yaml:"column,omitempty"`
	Sample *bool    `yaml:"sample,omitempty"` // see factor.isSample
}

// Group lets copies of a model deliberate or, with Simultaneous, play a game.
type Group struct {
	Sizes        []int  `yaml:"sizes" min:"1" max:"100"`
	Rounds       int    `yaml:"rounds" min:"1" max:"1000"`
	Simultaneous bool   `yaml:"simultaneous"`
	Payoffs      string `yaml:"payoffs"`
}

// The factors that follow from answer, steps and group.
const (
	orderFactor, listed, swapped = "order", "listed", "swapped"
	sizeFactor                   = "size"
	turnFactor                   = "turn"
)

func (d Design) allFactors() []Factor {
	all := slices.Clone(d.Factors)
	if options := d.optionsToOrder(); options > 0 {
		all = append(all, Factor{Name: orderFactor, Levels: orderNames(options)})
	}
	if len(d.Group.Sizes) > 0 {
		all = append(all, Factor{Name: sizeFactor, Levels: lists.Map(d.Group.Sizes, strconv.Itoa)})
	}
	if d.hasTurns() {
		turn := Factor{Name: turnFactor}
		for number := range d.mostTurns() {
			turn.Levels = append(turn.Levels, strconv.Itoa(number+1))
		}
		all = append(all, turn)
	}
	return all
}

// orderNames names the orders in which so many options are shown. Order i starts with option i,
// and goes round the list, so that each option stands in each place once.
func orderNames(options int) []string {
	if options == 2 {
		return []string{listed, swapped}
	}
	names := []string{listed}
	for first := 2; first <= options; first++ {
		names = append(names, "from-"+strconv.Itoa(first))
	}
	return names
}

var (
	factorName = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	// reserved are the columns of the tables, the fields of a template, and the variables of the models.
	reserved = strings.Fields(`model item rep agent seat round answer answered cause reply source calls origin note restated
		n items mean sd ci_low ci_high group option_1 option_2 conversation in_group term t0 t1 t2 t3`)
)

// reserves reports whether this study has a use of its own for a name.
func (d Design) reserves(name string) bool {
	return slices.Contains(reserved, name) || name == measureColumn && d.namesMeasures() || name == payoffColumn && d.Group.Payoffs != "" ||
		d.isChanceColumn(name)
}

func (d Design) check() error {
	if d.Items == "" {
		return params.Invalid("items", "name the table of items, as in items: items.xlsx")
	}
	return cmp.Or(d.checkCodes(), d.checkSteps(), d.checkGroup(), d.checkFactors())
}

func (d Design) checkFactors() error {
	var names []string
	for _, f := range d.allFactors() {
		key := "factors." + f.Name
		switch {
		case !factorName.MatchString(f.Name):
			return params.Invalid(key, "a factor's name starts with a letter, and has only a to z, digits and _; rename it")
		case d.reserves(f.Name), slices.Contains(names, f.Name):
			return params.Invalid(key, "the study has another use for this name; rename the factor")
		case f.File != "" && f.Column != "":
			return params.Invalid(key, "give either a file or a column")
		case f.File == "" && f.Column == "" && len(f.Levels) == 0:
			return params.Invalid(key, "list its levels, as in [loss, gain], or name a file, or write {column: NAME}")
		}
		names = append(names, f.Name)
	}
	return nil
}

// payoffColumn is the column of the table answers that holds what a move earned.
const payoffColumn = "payoff"

func (d Design) checkGroup() error {
	g := d.Group
	switch {
	case len(g.Sizes) > 0 && len(d.Steps) > 0:
		return params.Invalid("steps", "a group's conversation is its rounds; remove steps or group")
	case len(g.Sizes) > 0 && d.OneConversation:
		return params.Invalid("one_conversation", "a group takes up one item; remove this or group")
	case g.Simultaneous && (len(g.Sizes) == 0 || slices.Contains(g.Sizes, 1)):
		return params.Invalid("group.sizes", "a game needs at least two players, as in sizes: [2]")
	case g.Payoffs != "" && !g.Simultaneous:
		return params.Invalid("group.payoffs", "only a game has payoffs; add simultaneous: true")
	case g.Payoffs != "" && (d.Answer.isText() || !d.Answer.isWhole()):
		return params.Invalid("group.payoffs", "a table of payoffs lists every move; give the moves as answer, as in {options: [keep, share]}")
	}
	return params.Distinct("group.sizes", g.Sizes)
}
