package stats

import (
	"maps"
	"slices"
	"testing"
)

func TestMeansComeInTheOrderOfTheirUnits(t *testing.T) {
	rows := []string{"b", "aaaa", "bbb"}
	means := MeansPerUnit(rows, func(s string) string { return s[:1] }, func(s string) float64 { return float64(len(s)) })
	if got := means.InOrder(); !slices.Equal(got, []float64{4, 2}) {
		t.Errorf("the means are %v, want [4 2]", got)
	}
}

func TestMinusKeepsTheUnitsThatBothHave(t *testing.T) {
	if got := (PerUnit{"a": 5, "b": 1}).Minus(PerUnit{"a": 2, "c": 7}); !maps.Equal(got, PerUnit{"a": 3}) {
		t.Errorf("the differences are %v, want only a: 3", got)
	}
}
