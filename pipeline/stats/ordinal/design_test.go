package ordinal

import (
	"fmt"
	"strings"
	"testing"
)

var designData = []Variable{
	Numeric("y", []float64{1, 2, 1, 2, 2, 2}), Numeric("x", []float64{10, 2, 2, 10, 10, 10}),
	Factor("a", strings.Fields("p q r p p p")), Factor("b b", strings.Fields("u u v v v v")),
}

// The names are those of R's model.matrix.
func TestColumnsAreCodedAsInR(t *testing.T) {
	t.Parallel()
	for formula, want := range map[string]string{
		"y ~ 1":                     "",
		"y ~ a:x + x":               "x aq:x ar:x",
		"y ~ a:x":                   "ap:x aq:x ar:x",
		"y ~ `b b` * a":             "b bv aq ar b bv:aq b bv:ar",
		"y ~ `b b` / a":             "b bv b bu:aq b bv:aq b bu:ar b bv:ar",
		"y ~ (a + `b b`) * x - a:x": "aq ar b bv x b bv:x",
		"y ~ factor(x)":             "factor(x)10",
		"y ~ (x | a)":               "[a 3: (Intercept) x]",
		"y ~ (x || a)":              "[a 3: (Intercept)] [a 3: x]",
		"y ~ (0 + a | x)":           "[x 2: ap aq ar]",
		"y ~ (1 | a/`b b`)":         "[a 3: (Intercept)] [a:b b 4: (Intercept)]",
	} {
		f, err := ParseFormula(formula)
		if err != nil {
			t.Fatal(err)
		}
		d, err := NewDesign(f, designData)
		if err != nil {
			t.Fatal(err)
		}
		names := func(columns []Column) (all []string) {
			for _, c := range columns {
				all = append(all, c.Name)
			}
			return all
		}
		got := names(d.Fixed)
		for _, b := range d.Random {
			got = append(got, fmt.Sprintf("[%s %d: %s]", b.Group, b.Levels, strings.Join(names(b.Columns), " ")))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s gives %q, want %s", formula, got, want)
		}
	}
}

func TestBadFormulasAreRefused(t *testing.T) {
	t.Parallel()
	for _, formula := range []string{
		"", "y", "y ~", "y ~ a +", "y ~ a b", "y ~ 0 + a", "y ~ y", "y ~ log(x)", "y ~ a * (1|x)", "y ~ (0|a)", "y ~ (1|)", "y ~ x^2",
	} {
		if f, err := ParseFormula(formula); err == nil {
			t.Errorf("%q gives %+v", formula, f)
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add("y ~ a * factor(x) - a + (1 + x || a/`b b`)")
	f.Fuzz(func(t *testing.T, text string) {
		formula, err := ParseFormula(text)
		if err != nil {
			return
		}
		if d, err := NewDesign(formula, designData); err == nil && (len(d.Cells) == 0 || len(d.Cells) > 6) {
			t.Errorf("%d cells of 6 rows", len(d.Cells))
		}
	})
}
