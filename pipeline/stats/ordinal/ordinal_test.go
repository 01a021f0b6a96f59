package ordinal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

func fitTable(t testing.TB, table []byte, formula string) *Model {
	t.Helper()
	f, err := ParseFormula(formula)
	if err != nil {
		t.Fatal(err)
	}
	request := Request{Formulas: []Formula{f}}
	sheet, err := tabular.Read("table", table, request.Columns())
	if err != nil {
		t.Fatal(err)
	}
	variables, _, err := request.Variables(sheet)
	if err != nil {
		t.Fatal(err)
	}
	return mustFit(t, formula, variables)
}

func mustFit(t testing.TB, formula string, variables []Variable) *Model {
	t.Helper()
	m, err := Fit(formula, variables)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestReferenceFits(t *testing.T) {
	t.Parallel()
	type entry struct {
		Name, Group, Term, A, B, By string
		Estimate, SE, SD            float64
		Tukey                       float64 `json:"p_tukey"`
	}
	var cases []struct {
		Name, File, Formula, Pairs, By string
		Expected                       struct {
			N                                       int
			LogLik                                  float64
			Thresholds, Coefficients, Random, Pairs []entry
		}
	}
	data, err := os.ReadFile("../../../testdata/clmm/cases.json")
	if err = errors.Join(err, json.Unmarshal(data, &cases)); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			file, thirdParty := strings.CutPrefix(c.File, "../../data/")
			table, err := os.ReadFile(words.Either(thirdParty, "../../../../shared/data/", "../../../testdata/clmm/") + file)
			if thirdParty && errors.Is(err, fs.ErrNotExist) {
				t.Skipf("the third-party file %s is not beside the checkout", file)
			}
			m, want := fitTable(t, table, c.Formula), c.Expected
			near(t, "n", float64(m.N), float64(want.N), 0)
			near(t, "log-likelihood", m.LogLik, want.LogLik, 1e-4)
			same := func(got stats.Estimate, want entry) {
				near(t, fmt.Sprint(want), got.Value, want.Estimate, 1e-3*want.SE)
				near(t, fmt.Sprint("the SE of ", want), got.SE, want.SE, 1e-3*want.SE)
			}
			parameters := slices.Concat(m.Thresholds, m.Coefficients)
			for i, e := range slices.Concat(want.Thresholds, want.Coefficients) {
				if same(parameters[i].Estimate, e); parameters[i].Name != e.Name {
					t.Errorf("%s is named %s", e.Name, parameters[i].Name)
				}
			}
			for i, e := range want.Random {
				near(t, e.Group+" "+e.Term, m.Random[i].SD, e.SD, 1e-3*e.SD+1e-6)
			}
			pairs, _ := m.Pairs(c.Pairs, c.By)
			for _, e := range want.Pairs {
				p := pairs[slices.IndexFunc(pairs, func(p Pair) bool { return p.A == e.A && p.B == e.B && p.By == e.By })]
				same(p.Estimate, e)
				near(t, fmt.Sprint("Tukey's p of ", e), p.Tukey, e.Tukey, 0.005*e.Tukey+1e-9)
			}
		})
	}
}

// A row is an observation drawn from the model.
type row struct {
	y, x           float64
	arm, item, run string
}

func draw(random *rand.Rand, items, perItem int, boost float64) (rows []row) {
	runs := []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
	for item := range items {
		level, slope := 1.5*random.NormFloat64(), 0.7*random.NormFloat64()
		for i := range perItem {
			r := row{y: 1, x: float64(i % 3), arm: []string{"a", "b"}[i%2], item: fmt.Sprint("i", item), run: fmt.Sprint("r", i%5)}
			p := random.Float64()
			latent := level + boost*float64(i%2) + math.Log(p/(1-p))
			if math.IsNaN(boost) { // a richer truth, for the richer models
				latent = level + slope*r.x + runs[i%5] + 0.5*float64(i%2) + math.Log(p/(1-p))
			}
			for _, threshold := range []float64{-2.4, -1.3, -0.4, 0.4, 1.3, 2.4} {
				if latent > threshold {
					r.y++
				}
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func variablesOf(rows []row) []Variable {
	var y, x []float64
	var arm, item, run []string
	for _, r := range rows {
		y, x, arm, item, run = append(y, r.y), append(x, r.x), append(arm, r.arm), append(item, r.item), append(run, r.run)
	}
	return []Variable{
		Numeric("y", y), Numeric("x", x), Factor("arm", arm), Factor("item", item), Factor("run", run),
	}
}

func floorFirstRun(r *row) {
	if r.run == "r0" {
		r.y = 1
	}
}

func changed(rows []row, change func(*row)) []Variable {
	rows = slices.Clone(rows)
	for i := range rows {
		change(&rows[i])
	}
	return variablesOf(rows)
}

var formulas = []string{
	"y ~ arm * x", "y ~ arm + (1|item)", "y ~ arm + x + (x|item)", "y ~ arm + (1|item) + (1|run)",
	"y ~ arm + (1|item/run)", "y ~ arm + (x + arm|item) + (1|run)", "y ~ arm + (x||item)",
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 1))
		variables := variablesOf(draw(random, 8, 20, math.NaN()))
		for _, formula := range formulas {
			m := mustFit(t, formula, variables)
			r, _ := newRandom(m.design, m.copies, m.warn)
			f := func(at, gradient []float64) float64 { return m.data.fixedObjective(at, gradient, nil) }
			if r.width > 0 {
				f = newLaplace(m.data, r).objective
			}
			at := append(m.data.startingThresholds(), r.start()...)
			for i := len(m.data.thresholds); i < len(at); i++ {
				at[i] += random.NormFloat64()
			}
			gradient, scratch := make([]float64, len(at)), make([]float64, len(at))
			f(at, gradient)
			for i := range at {
				const h = 1e-5
				ahead, behind := slices.Clone(at), slices.Clone(at)
				ahead[i], behind[i] = at[i]+h, at[i]-h
				near(t, fmt.Sprintf("seed %d, %s: derivative %d", seed, formula, i), gradient[i],
					(f(ahead, scratch)-f(behind, scratch))/(2*h), 1e-5*(1+math.Abs(gradient[i])))
			}
		}
	}
}

func TestOrderNamesAndDirectionChangeNothingButSigns(t *testing.T) {
	t.Parallel()
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 2))
		rows := draw(random, 12, 30, math.NaN())
		shuffled := slices.Clone(rows)
		random.Shuffle(len(rows), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
		for _, formula := range formulas {
			fit := func(variables []Variable, from, to string) (*Model, stats.Estimate) {
				m := mustFit(t, formula, variables)
				return m, m.Contrast(Point{"arm": from}, Point{"arm": to})
			}
			base, want := fit(variablesOf(rows), "a", "b")
			same := func(what string, tolerance float64, variables []Variable, from, to string) {
				m, got := fit(variables, from, to)
				what = fmt.Sprintf("seed %d, %s, %s:", seed, formula, what)
				near(t, what+" log-likelihood", m.LogLik, base.LogLik, tolerance)
				near(t, what+" estimate", got.Value, want.Value, tolerance)
				near(t, what+" SE", got.SE, want.SE, tolerance)
			}
			same("shuffled", 0, variablesOf(shuffled), "a", "b")
			same("renamed", 1e-5, changed(rows, func(r *row) {
				r.arm, r.item = map[string]string{"a": "z", "b": "b"}[r.arm], fmt.Sprint(len(r.item)*7%3, r.item)
			}), "z", "b")
			same("reversed", 1e-5, changed(rows, func(r *row) { r.y = 8 - r.y }), "b", "a")
			if !strings.Contains(formula, "||") { // there the origin of x is part of the model
				same("in other units", 1e-5, changed(rows, func(r *row) { r.x = 2e6 + 1e3*r.x }), "a", "b")
			}
		}
	}
}

func TestLevelAndCoverage(t *testing.T) {
	t.Parallel()
	const sets = 2000
	for _, boost := range []float64{0, 0.6} {
		covered := stats.Mean(lists.InParallel(sets, func(i int) float64 {
			m, err := Fit("y ~ arm + (1|item)", variablesOf(draw(rand.New(rand.NewPCG(uint64(i), math.Float64bits(boost))), 25, 24, boost)))
			if err != nil || m.failure != "" {
				return math.NaN()
			}
			low, high := m.Coefficients[0].Interval(0.95)
			return stats.Indicator(low <= boost && boost <= high)
		}))
		// With no effect, to miss 0 is to reject at 5%.
		t.Logf("boost %v: %.2f%% of intervals cover it", boost, 100*covered)
		near(t, fmt.Sprint("coverage of ", boost), covered, 0.95, 0.015)
	}
}

func TestWhatCannotBeEstimatedIsSaid(t *testing.T) {
	t.Parallel()
	rows := draw(rand.New(rand.NewPCG(1, 3)), 10, 30, 0.5)
	for _, c := range []struct {
		name, formula string
		change        func(*row)
		kind          Kind
		armStands     bool
	}{
		{"one arm at the ceiling", "y ~ arm + (1|item)",
			func(r *row) { r.y = map[string]float64{"a": r.y, "b": 7}[r.arm] }, Separation, false},
		{"arms that never overlap", "y ~ arm",
			func(r *row) { r.y = math.Ceil(r.y/3) + map[string]float64{"b": 3}[r.arm] }, Separation, false},
		{"a covariate that orders all", "y ~ arm + x + (1|item)", func(r *row) { r.x = r.y }, Separation, false},
		{"another factor at the floor", "y ~ arm + run + (1|item)", floorFirstRun, Separation, true},
		{"items that never vary", "y ~ arm + (1|item)", func(r *row) { r.y = float64(r.item[1] % 5) }, Separation, false},
		{"a copy of a predictor", "y ~ arm + run + (1|item)", func(r *row) { r.run = r.arm }, RankDeficient, false},
		{"a constant", "y ~ arm + x", func(r *row) { r.x = 0.1 }, RankDeficient, true},
		{"a gap in the scale", "y ~ arm", func(r *row) { r.y *= 2 }, UnusedCategory, true},
		{"one item", "y ~ arm + (1|item)", func(r *row) { r.item = "only" }, SingleLevel, true},
		{"one arm", "y ~ arm + (1|item)", func(r *row) { r.arm = "a" }, SingleLevel, false},
		{"groups that are the arms", "y ~ arm + (1|run)", func(r *row) { r.run = r.arm }, ZeroVariance, true},
	} {
		m := mustFit(t, c.formula, changed(rows, c.change))
		e := m.Contrast(Point{"arm": "a"}, Point{"arm": "b"})
		if !slices.ContainsFunc(m.Warnings, func(w Warning) bool { return w.Kind == c.kind }) || c.armStands != (e.Note == "") || c.armStands != (e.SE < 1) {
			t.Errorf("%s: %+v, with the warnings %v", c.name, e, m.Warnings)
		}
	}
	if _, err := Fit("y ~ arm", changed(rows, func(r *row) { r.y = 4 })); err == nil || !strings.Contains(err.Error(), string(SingleLevel)) {
		t.Errorf("a constant response: %v", err)
	}
	if m, _ := (Options{rounds: 1}).Fit("y ~ arm + (1|item)", variablesOf(rows)); m.Warnings[0].Kind != NoConvergence ||
		!math.IsNaN(m.Coefficients[0].Value) {
		t.Errorf("a fit that was cut short: %+v", m)
	}
}

func TestSeparatedRowsDoNotMoveTheRest(t *testing.T) {
	t.Parallel()
	rows := draw(rand.New(rand.NewPCG(1, 4)), 10, 30, 0.5)
	with := mustFit(t, "y ~ arm + run + (1|item)", changed(rows, floorFirstRun))
	without := mustFit(t, "y ~ arm + run + (1|item)", variablesOf(slices.DeleteFunc(rows, func(r row) bool { return r.run == "r0" })))
	near(t, "estimate", with.Coefficients[0].Value, without.Coefficients[0].Value, 1e-6)
	near(t, "SE", with.Coefficients[0].SE, without.Coefficients[0].SE, 1e-6)
}

// With two categories and one factor, the model has a closed form.
func TestTwoByTwoTable(t *testing.T) {
	t.Parallel()
	table := []byte("y,arm\n" + strings.Repeat("1,a\n", 30) + strings.Repeat("2,a\n", 10) +
		strings.Repeat("1,b\n", 15) + strings.Repeat("2,b\n", 25))
	m := fitTable(t, table, "y ~ arm")
	near(t, "log odds ratio", m.Coefficients[0].Value, math.Log(5), 1e-7)
	near(t, "SE", m.Coefficients[0].SE, math.Sqrt(1.0/30+1.0/10+1.0/15+1.0/25), 1e-7)
	chances, _ := m.Probabilities(Point{"arm": "b"})
	near(t, "the chance of a 2", chances[1], 25.0/40, 1e-7)
	ratio, _ := LikelihoodRatio(fitTable(t, table, "y ~ 1"), m)
	near(t, "G²", ratio.ChiSquared, 2*(30*math.Log(30/22.5)+10*math.Log(10/17.5)+15*math.Log(15/22.5)+25*math.Log(25/17.5)), 1e-7)
}

func BenchmarkSlopes(b *testing.B) {
	table, _ := os.ReadFile("../../../testdata/clmm/paper-size.csv")
	for b.Loop() {
		fitTable(b, table, "rating ~ condition + (rep|item)")
	}
}
