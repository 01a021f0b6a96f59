package ordinal

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

// Each row of the arm a is a run of its own, and the rows of the arm b come in runs of three.
func TestMergingCopiesChangesNoResult(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(4, 4))
	rows := draw(random, 8, 60, 0.5)
	for i := range rows {
		rows[i].run = fmt.Sprint("single ", i)
		if rows[i].arm == "b" {
			rows[i].run = fmt.Sprint("shared ", i/6)
			rows[i].y = min(7, max(1, rows[i].y+float64(i/6%4-2)))
		}
	}
	for _, c := range []struct{ formula, thresholdsBy string }{
		{"y ~ arm + (arm|item) + (1|run)", ""}, {"y ~ arm + (1|run) + (1|item)", ""},
		{"y ~ arm + (1|item) + (0 + x|run)", ""}, {"y ~ x + (1|item) + (1|run)", "arm"},
	} {
		var fits [2]*Model
		for i := range fits {
			var err error
			if fits[i], err = (Options{ThresholdsBy: c.thresholdsBy, keepCopies: i == 0}).Fit(c.formula, variablesOf(rows)); err != nil {
				t.Fatal(err)
			}
		}
		plain, merged := fits[0], fits[1]
		if len(merged.design.Cells) >= len(plain.design.Cells) {
			t.Errorf("%s: nothing was merged", c.formula)
		}
		near(t, c.formula+": log-likelihood", merged.LogLik, plain.LogLik, 1e-7)
		near(t, c.formula+": estimate", merged.Coefficients[0].Value, plain.Coefficients[0].Value, 1e-6)
		near(t, c.formula+": SE", merged.Coefficients[0].SE, plain.Coefficients[0].SE, 1e-6)
		for i, spread := range plain.Random {
			near(t, c.formula+": SD", merged.Random[i].SD, spread.SD, 1e-5)
			near(t, c.formula+": levels", float64(merged.Random[i].Levels), float64(spread.Levels), 0)
		}
		if c.thresholdsBy == "" {
			want, _ := plain.Probabilities(Point{"arm": "b"})
			got, _ := merged.Probabilities(Point{"arm": "b"})
			near(t, c.formula+": a chance", math.Abs(got[0]-want[0]), 0, 1e-6)
		}
	}
}
