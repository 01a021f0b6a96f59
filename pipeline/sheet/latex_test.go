package sheet

import (
	"fmt"
	"strings"
	"testing"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
)

type madeUp struct{}

func (madeUp) Selection() lineage.Selection { return lineage.Selection{Source: lineage.Simulated} }

func TestAVeryWideTableGoesOnInFurtherFloats(t *testing.T) {
	t.Parallel()
	for columns, floats := range map[int]int{20: 1, 21: 2, 41: 3} {
		var names []string
		for i := range columns {
			names = append(names, fmt.Sprint("x", i))
		}
		table := result.New("wide", "Wide", "", result.Key.Columns("item"), result.Count.Columns(names...))
		row := table.Add(madeUp{}, "ferry")
		for i, name := range names {
			row.Set(name, float64(1000+i))
		}
		text := string(LaTeX("toy", table))
		if strings.Count(text, `\begin{table}`) != floats || strings.Count(text, "ferry") != floats || strings.Count(text, `\label`) != 1 {
			t.Errorf("%d columns should give %d floats, each with the key:\n%s", columns, floats, text)
		}
		for i := range names {
			if n := strings.Count(text, fmt.Sprint(1000+i)); n != 1 {
				t.Errorf("of %d columns, number %d appears %d times", columns, i, n)
			}
		}
	}
}

func TestATitleOfTwoLinesStaysAComment(t *testing.T) {
	if got := string(Macros("Gains\n\\input{x}\r\\input{y}", nil)); got != "\n% Gains \\input{x} \\input{y}\n" {
		t.Errorf("the macros are %q", got)
	}
}
