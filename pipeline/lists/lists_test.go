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
		"All":            {[]bool{All(list, func(s string) bool { return s != "" }), All(list, func(s string) bool { return s != "cc" })}, []bool{true, false}},
		"SortedDistinct": {SortedDistinct(list), []string{"a", "bb", "cc"}},
		"SortedByKey":    {SortedByKey(map[int]string{3: "a", 1: "c", 2: "b"}), []string{"c", "b", "a"}},
		"Members":        {Members(list), map[string]bool{"a": true, "bb": true, "cc": true}},
		"Lookup":         {Lookup(list, func(s string) (int, string) { return len(s), s }), map[int]string{1: "a", 2: "cc"}},
		"Product":        {Product([][]int{{1, 2}, {3}, {4, 5}}), [][]int{{1, 3, 4}, {1, 3, 5}, {2, 3, 4}, {2, 3, 5}}},
		"First":          {[]string{First(list, func(s string) bool { return s < "b" }), First(list, func(s string) bool { return s > "d" })}, []string{"a", ""}},
		"Count":          {Count(list, func(s string) bool { return s == "a" }), 2},
		"Distinct":       {Distinct(list), []string{"bb", "a", "cc"}},
		"Set":            {Set(list, length), map[int]bool{1: true, 2: true}},
		"Group":          {Group(list, length), map[int][]string{1: {"a", "a"}, 2: {"bb", "cc"}}},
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
func TestMapOfNothingIsNil(t *testing.T) {
	if got := Map([]int{}, func(i int) int { return i }); got != nil {
		t.Errorf("got %#v, want nil", got)
	}
}
