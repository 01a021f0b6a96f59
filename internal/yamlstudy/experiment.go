package yamlstudy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// An experiment is a design with the items and levels that ingest read.
type experiment struct {
	Design
	items   []item
	factors []factor
	notef   func(format string, args ...any) // tells how far a long fit has come; may be nil
}

type factor struct {
	Factor
	levels      []level
	withinItems bool // it is a column, in which the rows of one item differ
}

// addFactor needs all the items, so that choosing among them changes no call's key.
func (e *experiment) addFactor(f Factor, levels []level) {
	e.factors = append(e.factors, factor{f, levels, f.Column != "" && differsWithinItems(f, e.items)})
}

// crossed reports whether an item is asked at several levels, so that a comparison of them is paired.
func (f factor) crossed() bool { return f.Column == "" || f.withinItems }

// fewestSampled is how many levels from a file are taken for a sample, unless study.yaml says otherwise.
const fewestSampled = 10

// isSample reports whether the levels stand for others like them, so that results generalise over them.
func (f factor) isSample() bool {
	if f.Sample != nil {
		return *f.Sample
	}
	return f.File != "" && len(f.levels) >= fewestSampled
}

// samplesApartFrom returns the sampled factors that a comparison of some others generalises over.
func (e *experiment) samplesApartFrom(compared []string) []factor {
	return lists.Filter(e.factors, func(f factor) bool { return f.isSample() && !slices.Contains(compared, f.Name) })
}

// clusterOf returns the sampled column of the items, whose levels take the items' place as a comparison's units. It may be "".
func (e *experiment) clusterOf(compared []string) string {
	return lo.FindOrElse(e.samplesApartFrom(compared), factor{}, func(f factor) bool { return !f.crossed() }).Name
}

// checkFlips finds a flip at a level that the design lacks.
func (e *experiment) checkFlips() error {
	for _, measure := range e.measures() {
		for _, flip := range e.answerOf(measure).Flip {
			key := e.keyOf(measure) + ".flip." + flip.Factor
			if err := among(key, "factor", flip.Factor, e.factorNames()); err != nil {
				return err
			}
			for _, level := range lo.CoalesceSliceOrEmpty(flip.levels(), []string{""}) {
				if err := among(key, "level", level, e.factor(flip.Factor).levelNames()); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (e *experiment) checkSamples() error {
	columns := 0
	for _, f := range e.samplesApartFrom(nil) {
		key := "factors." + f.Name + ".sample"
		if len(f.levels) < claims.FewestUnits {
			return params.Invalid(key, "a sample needs at least %d levels, and there are %d; add some, or remove this", claims.FewestUnits, len(f.levels))
		}
		if !f.crossed() {
			columns++
		}
		if columns > 1 {
			return params.Invalid(key, "only one column of the items can be a sample; keep the one with the largest groups")
		}
	}
	return nil
}

func (f factor) levelOf(it item) string { return it.Columns[words.Identifier(f.Column)] }

func (f factor) levelNames() []string {
	return lists.Map(f.levels, func(l level) string { return l.Name })
}

func load(from study.Env) (e *experiment, err error) {
	e = &experiment{Design: study.Params[Design](from)}
	if e.items, err = itemsSource.Get(from); err != nil {
		return nil, err
	}
	for _, f := range e.allFactors() {
		levels, err := levelsSource(f.Name).Get(from)
		if err != nil {
			return nil, err
		}
		e.addFactor(f, levels)
	}
	return e, nil
}

func (e *experiment) factorNames() []string {
	return lists.Map(e.factors, func(f factor) string { return f.Name })
}

// factor returns the zero factor for a name that is none.
func (e *experiment) factor(name string) factor {
	return lo.FindOrElse(e.factors, factor{}, func(f factor) bool { return f.Name == name })
}

// copySuffix stands between an item's name and the number of its copy.
const copySuffix = "-copy-"

// is reports whether an item is the one of this name, or a copy of it.
func (it item) is(name string) bool {
	return it.Name == name || strings.HasPrefix(it.Name, name+copySuffix)
}

// chooseItems keeps those at the chosen levels, and of them the first item_count. Simulated models may get copies.
func (e *experiment) chooseItems(models []params.Model) error {
	for _, f := range e.factors {
		if names := f.levelNames(); f.Column != "" {
			e.items = lists.Filter(e.items, func(it item) bool { return slices.Contains(names, f.levelOf(it)) })
		}
	}
	items := e.rowsByItem()
	switch {
	case len(items) == 0:
		return params.Invalid("factors", "no item has the chosen levels of all its columns; choose more")
	case e.ItemCount > len(items) && !study.AllSimulated(models):
		return params.Invalid("item_count", "there are only %s; lower this, or make it 0 for all", words.Count(len(items), "item"))
	}
	e.items = slices.Concat(study.Fill(items, cmp.Or(e.ItemCount, len(items)), func(rows []item, number int) []item {
		return lists.Map(rows, func(it item) item {
			it.Name += copySuffix + strconv.Itoa(number)
			return it
		})
	})...)
	return nil
}

func (e *experiment) group(size int) ask.Group {
	if size == 1 {
		return ask.Group{Size: 1}
	}
	return ask.Group{Size: size, Rounds: e.Group.Rounds}
}

// questionsPerItem counts those that a group of a size is asked about one item.
func (e *experiment) questionsPerItem(size int) int {
	switch {
	case e.Group.Simultaneous:
		return size * e.Group.Rounds
	case len(e.Group.Sizes) > 0:
		return e.group(size).Questions()
	}
	return len(e.steps())
}

func (e *experiment) checkSize(models int) error {
	questions := e.questionsPerItem(1)
	if len(e.Group.Sizes) > 0 {
		questions = lo.SumBy(e.Group.Sizes, e.questionsPerItem)
	}
	judgments := lo.SumBy(e.Codes, func(c Code) int { return e.turnsOf(c.Name) * max(1, c.Judges) * max(1, lo.Sum(e.Group.Sizes)) })
	sizes := []int{models, len(e.items), e.Repetitions, questions + judgments}
	for _, f := range e.assigned() {
		if f.Column == "" && (f.Name != sizeFactor || len(e.Group.Sizes) == 0) {
			sizes = append(sizes, len(f.levels))
		}
	}
	if len(e.Codes) > 0 {
		return study.CheckSizeInSteps("repetitions", sizes...)
	}
	return study.CheckSize("repetitions", sizes...)
}

// A cell is an item at one level of each factor.
type cell struct {
	item    item
	levels  map[string]level
	columns tabular.Others // of its rows in the table answers
	turns   []*cell        // those that differ from it only in the turn, and itself
}

// opens reports whether a conversation about the item starts at this cell.
func (c *cell) opens() bool { return c == c.turns[0] }

// atTurn counts from 1. Free text may have more turns than any measure, and stays at the last.
func (c *cell) atTurn(turn int) *cell { return c.turns[min(turn, len(c.turns))-1] }

// cross returns every cell.
func (e *experiment) cross() (cells []*cell) {
	carried := e.carriedColumns()
	for _, it := range e.items {
		for _, levels := range lists.Product(lists.Map(e.factors, it.levelsOf)) {
			c := &cell{item: it, levels: map[string]level{}, columns: tabular.Others{}}
			for i, f := range e.factors {
				c.levels[f.Name] = levels[i]
			}
			for name, valueIn := range carried {
				c.columns[name] = valueIn(c)
			}
			cells = append(cells, c)
		}
	}
	for turns := range slices.Chunk(cells, e.mostTurns()) { // turn is the last factor, and so changes fastest
		for _, c := range turns {
			c.turns = turns
		}
	}
	return cells
}

// levelsOf returns the levels of a factor at which the item is asked.
func (it item) levelsOf(f factor) []level {
	if f.Column == "" {
		return f.levels
	}
	return []level{{Name: f.levelOf(it)}}
}

// longestCarried is the most characters in a column that the answers carry. A longer one is a stimulus.
const longestCarried = 40

func isLong(text string) bool { return utf8.RuneCountInString(text) > longestCarried }

// carriedColumns are what the table answers says of a cell: its levels, and the short columns of its item and levels.
func (e *experiment) carriedColumns() map[string]func(*cell) string {
	carried := map[string]func(*cell) string{}
	for _, column := range usersColumns(e.items[0].Columns) {
		name, f := column, e.factor(column)
		if e.reserves(name) || f.Name != "" && words.Identifier(f.Column) != column {
			name = "item_" + name
		}
		if !slices.ContainsFunc(e.items, func(it item) bool { return isLong(it.Columns[column]) }) {
			carried[name] = func(c *cell) string { return c.item.Columns[column] }
		}
	}
	for _, f := range e.factors {
		for _, column := range usersColumns(f.levels[0].Columns) {
			isName := lo.EveryBy(f.levels, func(l level) bool { return l.Columns[column] == l.Name })
			if !isName && !slices.ContainsFunc(f.levels, func(l level) bool { return isLong(l.Columns[column]) }) {
				carried[f.Name+"_"+column] = func(c *cell) string { return c.levels[f.Name].Columns[column] }
			}
		}
	}
	for _, f := range e.factors {
		carried[f.Name] = func(c *cell) string { return c.levels[f.Name].Name }
	}
	return carried
}
