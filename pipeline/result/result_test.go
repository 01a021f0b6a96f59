package result

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"trolley/pipeline/lineage"
)

func means() *Table {
	t := New("means", "", "", Key.Columns("model", "size"), Number.Columns("mean"))
	t.Add(lineage.Set[lineage.Origin]{}, "a", 1).Set("mean", 2.5)
	t.Add(lineage.Set[lineage.Origin]{}, "a", 2).Set("mean", 4)
	return t
}

func TestWrongUsePanicsWithWhatExists(t *testing.T) {
	full, empty := means(), means().Where("model", "b")
	var skipped *Table
	for want, use := range map[string]func(){
		"table means has no row [a 3]; by [model size], it has [a 1] [a 2]":          func() { full.MustFind("a", 3) },
		"table means has no row [b]; by [model], it has [a]":                         func() { full.MustFind("b") },
		"the row [a] is sought in a table that was skipped":                          func() { skipped.MustFind("a") },
		"table means has the keys [model size], and [a 1 x] are too many":            func() { full.Find("a", 1, "x") },
		`no column "meen" of numbers; it has [{model key} {size key} {mean number}]`: func() { full.Rows[0].Number("meen") },
		`no column "modle" of text`:                                                  func() { empty.Where("modle", "a") },
		`no column "mean" of text`:                                                   func() { empty.Levels("mean") },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %q, want %q", got, want)
				}
			}()
			use()
		}()
	}
}

func TestFindAllowsARowToBeAbsent(t *testing.T) {
	var skipped *Table
	if got := means().MustFind("a", 2).Number("mean"); got != 4 {
		t.Errorf("the mean is %v", got)
	}
	for _, row := range []*Row{means().Find("a", 3), skipped.Find("a")} {
		if row != nil || !math.IsNaN(row.Number("mean")) {
			t.Errorf("found %+v", row)
		}
	}
}
