package pages

import (
	"testing"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

func TestRowsWithTheSameKeysAreNamedByTheirValues(t *testing.T) {
	idsOf := func(values ...float64) (ids []string) {
		table := result.New("t", "", "", result.Key.Columns("model"), result.Number.Columns("mean"))
		for _, value := range values {
			table.Add(lineage.Selection{}, "a/b c").Set("mean", value)
		}
		for _, row := range table.Rows {
			ids = append(ids, RowIDs(table)[row])
		}
		return ids
	}
	if id := idsOf(1)[0]; id != "model=a%2Fb+c" {
		t.Errorf("a row is named %s", id)
	}
	if ids, reordered := idsOf(1, 2), idsOf(2, 1); ids[0] == ids[1] || ids[0] != reordered[1] {
		t.Errorf("the rows are named %v, and in another order %v", ids, reordered)
	}
}
