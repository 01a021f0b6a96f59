package lists

import (
	"reflect"
	"testing"
)

func TestOperationsKeepTheOrder(t *testing.T) {
	list := []string{"bb", "a", "cc", "a"}
	length := func(s string) int { return len(s) }
	for name, c := range map[string]struct{ got, want any }{
		"Map":      {Map(list, length), []int{2, 1, 2, 1}},
		"Count":    {Count(list, func(s string) bool { return s == "a" }), 2},
		"Distinct": {Distinct(list), []string{"bb", "a", "cc"}},
		"Set":      {Set(list, length), map[int]bool{1: true, 2: true}},
		"Group":    {Group(list, length), map[int][]string{1: {"a", "a"}, 2: {"bb", "cc"}}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s gives %v, want %v", name, c.got, c.want)
		}
	}
}

// Lists enter the keys of simulated calls as JSON, where null and [] differ.
func TestMapOfNothingIsNil(t *testing.T) {
	if got := Map([]int{}, func(i int) int { return i }); got != nil {
		t.Errorf("got %#v, want nil", got)
	}
}
