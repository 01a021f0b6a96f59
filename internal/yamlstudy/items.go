package yamlstudy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// Beside the user's columns, a row of items or of levels has ours, whose names have a #.
const (
	// shownSuffix marks what a cell shows, where that is not what it stores. Prompts take the one, and the analysis the other.
	shownSuffix = "#shown"
	placeColumn = "#place"      // file:line
	oddColumn   = "#looks_like" // see tabular.Sheet.OddRows
)

// cellsOfRow returns a row's cells with our columns.
func cellsOfRow(t *tabular.Records, row int, odd map[int]string) tabular.Others {
	columns := maps.Clone(t.Records[row])
	for name, text := range t.Formatted(row) {
		columns[name+shownSuffix] = text
	}
	columns[placeColumn], columns[oddColumn] = t.Place(row), odd[row]
	return columns
}

func isUsers(column string) bool { return !strings.Contains(column, "#") }

// usersColumns returns the sorted names of the user's columns.
func usersColumns(columns tabular.Others) []string {
	return lists.Filter(slices.Sorted(maps.Keys(columns)), isUsers)
}

func (it item) place() string { return it.Columns[placeColumn] }

// factorColumns returns the columns of the items that are factors.
func (d Design) factorColumns() []string {
	return lo.Compact(lists.Map(d.Factors, func(f Factor) string { return words.Identifier(f.Column) }))
}

// readItems returns an item for each row. Rows that share a name are one item in several conditions.
func (d Design) readItems(t *tabular.Records, reference string) (items []item, err error) {
	odd := t.OddRows(append(d.factorColumns(), "item")...)
	names, err := d.readNames(t)
	if err != nil {
		return nil, withOddRow(err, t, odd)
	}
	for _, column := range d.factorColumns() {
		if _, err := t.Labels(column, false); err != nil {
			return nil, withOddRow(err, t, odd)
		}
	}
	for i := range t.Records {
		it, err := d.readItem(t, i, reference)
		if err != nil {
			return nil, withOddRow(err, t, odd)
		}
		it.Name, it.Columns = names[i], cellsOfRow(t, i, odd)
		delete(it.Columns, "item")
		items = append(items, it)
	}
	return items, nil
}

// withOddRow adds to an error the row that may be its cause.
func withOddRow(err error, t *tabular.Records, odd map[int]string) error {
	if len(odd) == 0 {
		return err
	}
	row := slices.Min(lo.Keys(odd))
	return fmt.Errorf("%w. %s looks like %s", err, t.Place(row), odd[row])
}

func (d Design) readItem(t *tabular.Records, row int, reference string) (it item, err error) {
	if reversed, err := t.Flag(row, words.Identifier(d.reverseColumn())); err != nil {
		return it, err
	} else if reversed {
		it.Reversed = 1
	}
	if it.Reference, err = t.Number(t.Records[row][words.Identifier(reference)]); err != nil {
		return it, t.Errorf(row, reference, "%v; correct it, or leave it empty", err)
	}
	for _, column := range d.choiceColumns() {
		if t.Records[row][words.Identifier(column)] == "" {
			return it, t.Errorf(row, column, "the option is missing; fill it in or remove the row")
		}
	}
	return it, nil
}

// readNames refuses two rows of one name, unless a factor tells them apart.
func (d Design) readNames(t *tabular.Records) ([]string, error) {
	if !slices.Contains(t.Names, "item") {
		return lo.Times(len(t.Records), func(i int) string { return strconv.Itoa(i + 1) }), nil
	}
	_, repeat := t.Repeated("item")
	names, err := t.Labels("item", repeat < 0)
	if err != nil {
		return nil, err
	}
	first, again := t.Repeated(append(d.factorColumns(), "item")...)
	if again < 0 {
		return names, nil
	}
	remedy := "give each row a name of its own"
	if column := t.TellsApart(append(d.factorColumns(), "item")...); column != "" {
		remedy += fmt.Sprintf(", or if they are one item in two conditions, add the factor %s: {column: %[1]s}", column)
	}
	return nil, t.Errorf(again, "item", "%q repeats %s; %s", words.Clip(names[again], 60), t.Place(first), remedy)
}

// differsWithinItems reports whether some item has rows at two levels of a factor.
func differsWithinItems(f Factor, items []item) bool {
	levelOf := map[string]string{}
	for _, it := range items {
		level := it.Columns[words.Identifier(f.Column)]
		if earlier, seen := levelOf[it.Name]; seen && earlier != level {
			return true
		}
		levelOf[it.Name] = level
	}
	return false
}

// rowsByItem returns each item's rows, in the table's order.
func (e *experiment) rowsByItem() [][]item {
	return lo.PartitionBy(e.items, func(it item) string { return it.Name })
}

// rowOf returns a function that finds the row that an answer is to. An unknown item has the zero row.
func (e *experiment) rowOf() func(answer) item {
	rows := lo.GroupBy(e.items, func(it item) string { return it.Name })
	return func(a answer) item {
		return lo.FindOrElse(rows[a.Item], item{Reference: math.NaN()}, func(it item) bool {
			return lo.EveryBy(e.factors, func(f factor) bool { return !f.withinItems || f.levelOf(it) == a.Columns[f.Name] })
		})
	}
}
