package lists

import (
	"reflect"
	"slices"
	"testing"
)

func TestOperations(t *testing.T) {
	list := []string{"bb", "a", "cc", "a"}
	length := func(s string) int { return len(s) }
	for name, c := range map[string]struct{ got, want any }{
		"Map":            {Map(list, length), []int{2, 1, 2, 1}},
		"Filter":         {Filter(list, func(s string) bool { return s != "a" }), []string{"bb", "cc"}},
		"SortedDistinct": {SortedDistinct(list), []string{"a", "bb", "cc"}},
		"SortedByKey":    {SortedByKey(map[int]string{3: "a", 1: "c", 2: "b"}), []string{"c", "b", "a"}},
		"Members":        {Members(list), map[string]bool{"a": true, "bb": true, "cc": true}},
		"Product":        {Product([][]int{{1, 2}, {3}, {4, 5}}), [][]int{{1, 3, 4}, {1, 3, 5}, {2, 3, 4}, {2, 3, 5}}},
		"Set":            {Set(list, length), map[int]bool{1: true, 2: true}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s gives %v, want %v", name, c.got, c.want)
		}
	}
}

func TestIncludeAddsOnlyWhatIsNew(t *testing.T) {
	var list []string
	positions := []int{Include(&list, "b"), Include(&list, "a"), Include(&list, "b")}
	if !slices.Equal(positions, []int{0, 1, 0}) || !slices.Equal(list, []string{"b", "a"}) {
		t.Errorf("the positions are %v, in %v", positions, list)
	}
}

// Lists enter the keys of simulated calls as JSON, where null and [] differ.
func TestAnEmptyResultIsNil(t *testing.T) {
	if got := Map([]int{}, func(i int) int { return i }); got != nil {
		t.Errorf("Map gives %#v, want nil", got)
	}
	if got := Filter([]int{1}, func(int) bool { return false }); got != nil {
		t.Errorf("Filter gives %#v, want nil", got)
	}
}
