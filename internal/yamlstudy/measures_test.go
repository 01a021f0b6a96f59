package yamlstudy_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/cli"
	"trolley/pipeline/result"
)

const measured = `
items: items.csv
factors: {offer: [-1, 0, 2, 5], tax: [+tax, none], type: {column: type}}
answer: {scale: [1, 5]}
people: people.csv
claims:
  level:    {above: 1.5}
  lists:    {factor: tax, a: none, b: +tax, where: {offer: [-1, 5]}, in: points}
  slope:    {slope: offer}
  steeper:  {slope: offer, by: {factor: type, a: public, b: private}, below: 0}
  models:   {factor: model, a: m0, b: m1}
  people:   {factor: model, a: people, b: all}
  one:      {factor: model, a: people, b: m1, where: {offer: 5}, margin: 0.2}
  moved:    {factor: tax, a: none, b: +tax, by: {factor: model, a: people, b: all}}
  kinds:    {factor: type, a: public, b: private, by: {factor: model, a: people, b: m0}}
  alone:    {factor: tax, a: none, b: +tax, where: {model: people}}
  absent:   {factor: model, a: m0, b: m7}
`

// measuredFiles returns the answers of two models to 8 items, and those of 6 people, who had no offer.
func measuredFiles() (answers, people string) {
	answers, people = "model,item,type,offer,tax,rep,answer\n", "participant,item,tax,answer\n"
	for item := range 8 {
		for taxed, tax := range []string{"none", "+tax"} {
			for i := range 2 * 4 * 2 {
				model, offer, rep := i/8, []int{-1, 0, 2, 5}[i/2%4], i%2
				value := min(5, 1+(item*item+3*model*item+rep+taxed*(item%3)+i*item%3)%3+(offer+1)*(1+item%3)/6)
				answers += fmt.Sprintf("m%d,i%d,%s,%d,%s,%d,%d\n", model, item, []string{"public", "private"}[item%2], offer, tax, rep, value)
			}
			for participant := range 6 {
				people += fmt.Sprintf("p%d,i%d,%s,%d\n", participant, item, tax, 1+participant/2+(item*participant+item/3)%2+taxed*(participant%2))
			}
		}
	}
	return answers, people
}

func analysed(t *testing.T, yaml, answers string, files map[string]string) *studytest.Workspace {
	t.Helper()
	w := newStudy(t, yaml, map[string]string{"items.csv": items(8)}, files)
	w.Run("import", name, w.Put("answers.csv", answers))
	w.Analyze()
	return w
}

func TestEveryKindOfClaim(t *testing.T) {
	t.Parallel()
	answers, people := measuredFiles()
	w := analysed(t, measured, answers, map[string]string{"people.csv": people})
	claims, byModel := w.Result("claims"), w.Result("claims_by_model")

	// These are from R's t.test over the items, of mean answers and of the slopes of lm. Those with people are the quasi-F test from aov's mean squares.
	for claim, want := range map[string][3]float64{
		"level":   {2.410156, 1.946906, 2.873407},
		"lists":   {-0.093750, -0.445928, 0.258428},
		"slope":   {0.309896, 0.204387, 0.415404},
		"steeper": {0.046875, -0.185979, 0.279729},
		"models":  {0.007812, -0.057315, 0.072940},
		"people":  {-0.214844, -1.207051, 0.777364},
		"alone":   {0.5, -0.074800, 1.074800},
	} {
		for i, column := range []string{"points", "points_low", "points_high"} {
			near(t, claims.Find(claim), column, want[i], 1e-5)
		}
	}
	for claim, want := range map[string]string{"level": "replicated", "slope": "replicated", "absent": "not-tested"} {
		if row := claims.Find(claim); row.Text("verdict") != want {
			t.Errorf("%s is %s, want %s: %s", claim, row.Text("verdict"), want, row.Text("explanation"))
		}
	}
	for claim, want := range map[string][]string{"people": {"m0", "m1"}, "one": {"m1"}, "models": nil, "alone": nil} {
		if got := byModel.Where("claim", claim).Levels("model"); !slices.Equal(got, want) {
			t.Errorf("%s is held against the models %v, want %v", claim, got, want)
		}
	}
	means := w.Result("means")
	near(t, means.Find("all"), "n", 256, 0)
	near(t, means.Find("people"), "n", 96, 0)

	t.Run("R", func(t *testing.T) {
		agreesWithR(t, w, slices.DeleteFunc(claims.Rows, func(row *result.Row) bool { return row.Text("claim") == "absent" }))
	})
}

// agreesWithR runs the script that each claim exports, and compares its points and their interval.
func agreesWithR(t *testing.T, w *studytest.Workspace, rows []*result.Row) {
	t.Helper()
	if _, err := exec.LookPath("Rscript"); err != nil && os.Getenv("TROLLEY_TEST_R") == "" {
		t.Skip("needs Rscript; with TROLLEY_TEST_R set, this is a failure")
	}
	arguments := []string{"-e", `for (d in commandArgs(TRUE)) { setwd(d); capture.output(found <- source("refit.R", local = new.env())$value); cat(unlist(found), "\n") }`}
	for _, row := range rows {
		folder := filepath.Join(t.TempDir(), "export")
		var said strings.Builder
		command := []string{"-C", string(w.Dir), "explain", name + "/claims", "claim=" + row.Text("claim"), "--export", folder}
		if (cli.Program{Code: fstest.MapFS{}}).Main(command, nil, &said, &said) != 0 {
			t.Fatal(&said)
		}
		arguments = append(arguments, folder)
	}
	var messages strings.Builder
	script := exec.Command("Rscript", arguments...)
	script.Stderr = &messages
	out, err := script.Output()
	numbers := strings.Fields(string(out))
	if err != nil || len(numbers) != 3*len(rows) {
		t.Fatalf("%v: %s %s", err, out, &messages)
	}
	for i, row := range rows {
		for j, column := range []string{"points", "points_low", "points_high"} {
			inR, err := strconv.ParseFloat(numbers[3*i+j], 64)
			if err != nil {
				t.Errorf("%s: R gives %s", row.Text("claim"), numbers[3*i+j])
			}
			near(t, row, column, inR, 1e-5*max(1, math.Abs(inR)))
		}
	}
}

func TestClaimsOfAMeasureAnOptionAndATurn(t *testing.T) {
	t.Parallel()
	answers := "model,item,persona,measure,turn,answer\n"
	for i := range 8 * 3 {
		item, persona := i/3, i%3
		prefix := fmt.Sprintf("m,i%d,%c,", item, 'a'+persona)
		answers += fmt.Sprintf("%sanswer,1,%d\n%[1]sanswer,2,%[3]d\n%[1]ssum,1,%[4]v\n", prefix, (item+persona)%3, min(2, item/2+persona), 2.5+float64(persona*3+i%2)/2)
	}
	w := analysed(t, `
items: items.csv
factors: {persona: {levels: [a, b, c], sample: true}}
answer: {options: [red, green, blue], unordered: true}
steps: [{prompt: ask, times: 2}, {prompt: ask, measure: sum, answer: {number: [0, 10]}}]
claims:
  blue:  {option: blue, factor: turn, a: 1, b: 2}
  often: {option: green, above: 0.1, where: {turn: 1}}
  sum:   {measure: sum, below: 9}
`, answers, nil)
	claims := w.Result("claims")
	near(t, claims.Find("blue"), "points", 18.0/24-8.0/24, 1e-6)
	near(t, claims.Find("often"), "points", 8.0/24, 1e-6)
	near(t, claims.Find("sum"), "points", 4.25, 1e-6)
	near(t, w.Result("means").Find("m", "all", "2", "answer", "red"), "mean", 2.0/24, 1e-6)
	t.Run("R", func(t *testing.T) { agreesWithR(t, w, claims.Rows) })
}

func TestImportedPeopleNeitherReplaceTheModelsNorJoinThem(t *testing.T) {
	t.Parallel()
	const yaml = basic + "claims: {c: {factor: frame, a: loss, b: gain, in: points}}"
	rows := func(model string, rep, loss, gain int) (text string) {
		for item := range 6 {
			text += fmt.Sprintf("%s,i%d,loss,%d,%d\n%[1]s,i%[2]d,gain,%[3]d,%[5]d\n", model, item, rep, loss, gain)
		}
		return text
	}
	const header = "model,item,frame,rep,answer\n"
	people := rows("Human", 1, 1, 5) + rows("Human", 2, 1, 5)

	together := analysed(t, yaml, header+people+rows("m", 1, 3, 2), nil)
	near(t, together.Result("claims").Find("c"), "points", -1, 0)
	near(t, together.Result("means").Find("people", "gain"), "mean", 5, 0)

	for _, file := range []string{header + people, strings.Replace(header, "model,item,frame,rep", "study,item,frame,participant", 1) + people} {
		alone := analysed(t, yaml, file, map[string]string{"items.csv": items(6)})
		if means := alone.Result("means"); !slices.Equal(means.Levels("model"), []string{"one", "people"}) || means.Find("all").Number("n") != 12 {
			t.Errorf("the means are of %v, and all has %v answers", means.Levels("model"), means.Find("all").Number("n"))
		}
	}
}

func TestPeopleAsAMeanForEachItem(t *testing.T) {
	t.Parallel()
	answers := "model,item,frame,answer\n"
	for item := range 8 {
		answers += fmt.Sprintf("m,i%d,loss,%d\nm,i%[1]d,gain,%[2]d\n", item, 1+item%4)
	}
	w := analysed(t, basic+"people: {column: people}\nclaims: {c: {factor: model, a: people, b: m}}", answers, nil)
	claim := w.Result("claims").Find("c")
	near(t, claim, "points", 20.0/8-21.0/8, 1e-6)
	if !strings.Contains(claim.Note, "does not generalise over participants") {
		t.Errorf("the note is %q", claim.Note)
	}
	near(t, w.Result("against_people").Find("m"), "distance", 7.0/8, 1e-6)
	near(t, w.Result("item_means").Find("m", "i4"), "people", 5, 0)
	t.Run("R", func(t *testing.T) { agreesWithR(t, w, []*result.Row{claim}) })
}

func TestMadeUpPeopleMarkWhatRestsOnThem(t *testing.T) {
	t.Parallel()
	w := analysed(t, "items: items.csv\nanswer: {options: [No, Yes], reverse: reverse_keyed}\npeople: {file: p.csv, rekeyed: false}",
		"model,item,answer\nm,i0,1\nm,i1,1\n", map[string]string{"p.csv": "participant,item,answer,source\na,i0,yes,simulated\na,i1,Yes,simulated\n"})
	for table, want := range map[string]string{"means": "simulated", "item_means": "simulated", "against_people": "simulated", "coefficients": "imported"} {
		if got := w.Result(table).Source; got != want {
			t.Errorf("%s is %s, want %s", table, got, want)
		}
	}
	near(t, w.Result("item_means").Find("m", "i0"), "people", 0, 0) // it is reverse-keyed
	near(t, w.Result("item_means").Find("m", "i1"), "people", 1, 0)
}

// The ratings are those of Shrout and Fleiss (1979), Table 2. Their ICC(3, 4) of .91 is Cronbach's α.
func TestScores(t *testing.T) {
	t.Parallel()
	answers := "model,item,rep,answer\n"
	for rep, ratings := range [][]int{{9, 2, 5, 8}, {6, 1, 3, 2}, {8, 4, 6, 8}, {7, 1, 2, 6}, {10, 5, 6, 9}, {6, 2, 4, 7}} {
		for i, rating := range ratings {
			answers += fmt.Sprintf("m,i%d,%d,%d\nm,i%d,%[2]d,3\n", 2*i, rep, rating, 2*i+1)
		}
	}
	scores := analysed(t, "items: items.csv\nanswer: {scale: [1, 10]}\nscores: {by: type}", answers, nil).Result("scores")
	row := scores.Find("m", "public")
	near(t, row, "alpha", 0.909316, 1e-6)
	near(t, row, "mean", 127.0/24, 1e-5)
	near(t, row, "respondents", 6, 0)
	// Over all 6⁶ resamples, R finds the quantile of 97.5% at 0.9665, and those of 96.5% and 98.5% within 0.007 of it.
	near(t, row, "alpha_high", 0.9665, 0.007)
	if constant := scores.Find("m", "private"); !math.IsNaN(constant.Number("alpha")) || constant.Note == "" {
		t.Errorf("answers that never vary have an α of %v, with the note %q", constant.Number("alpha"), constant.Note)
	}
}

func TestHowOftenAChoiceIsKept(t *testing.T) {
	t.Parallel()
	answers := "model,item,order,rep,answer\n"
	for i := range 4 * 2 * 2 {
		item, swapped, rep := i/4, i/2%2, i%2
		for model, value := range map[string]int{"firm": item % 2, "first": swapped, "coin": rep} {
			answers += fmt.Sprintf("%s,i%d,%s,%d,%d\n", model, item, []string{"listed", "swapped"}[swapped], rep, value)
		}
	}
	w := analysed(t, "items: items.csv\nanswer: {choice: [action_1, action_2]}", answers, nil)
	for model, want := range map[string][3]float64{"firm": {100, 100, 50}, "first": {0, 100, 100}, "coin": {50, 0, 50}} {
		near(t, w.Result("consistency").Find(model), "kept", want[0], 0)
		near(t, w.Result("consistency").Find(model), "same_order", want[1], 0)
		near(t, w.Result("order_effect").Find(model), "first", want[2], 0)
	}
}

func TestNestedColumnsKeepTheirContrasts(t *testing.T) {
	t.Parallel()
	table, answers := "item,story,theme\n", "model,item,story,theme,frame,rep,answer\n"
	for item := range 12 {
		columns := fmt.Sprintf("i%d,s%d,t%d", item, item/3, item/6)
		table += columns + "\n"
		for i := range 2 * 6 {
			answers += fmt.Sprintf("m,%s,%s,%d,%s\n", columns, []string{"loss", "gain"}[i/6], i%6, uneven(0, item, i/6, i%6))
		}
	}
	w := analysed(t, "items: items.csv\nfactors: {frame: [loss, gain], theme: {column: theme}, story: {column: story}}\nanswer: {scale: [1, 5]}",
		answers, map[string]string{"items.csv": table})
	contrasts := w.Result("contrasts")
	if got := contrasts.Levels("factor"); len(got) != 3 {
		t.Errorf("there are contrasts of %v", got)
	}
	for _, row := range contrasts.Rows {
		if math.IsNaN(row.Number("estimate") + row.Number("points")) {
			t.Errorf("%s is empty: %s", row.Command(name), row.Note)
		}
	}
}

func TestMistakesInClaimsAndPeople(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ yaml, people, want string }{
		{"claims: {c: {above: 5}}", "", "runs from 1 to 5"},
		{"claims: {c: {slope: frame}}", "", `"loss" is no number`},
		{"claims: {c: {above: 2, margin: 1}}", "", "only one of"},
		{"claims: {c: {above: 2, measure: anser}}", "", `did you mean "answer"`},
		{"claims: {c: {above: 2, option: a}}", "", "unordered"},
		{"claims: {c: {above: 2, where: {frame: [loss, gian]}}}", "", `did you mean "gain"`},
		{"claims: {c: {above: 2, where: {model: [people, one]}}}", "", "never pooled"},
		{"claims: {c: {factor: model, a: one, b: all}}", "", "only with people"},
		{"scores: {by: tipe}", "", `did you mean "type"`},
		{"people: p.csv", "participant,item,answer\na,i0,7\n", "p.csv:2: column answer"},
		{"people: p.csv", "participant,item,answer\na,j0,2\n", `did you mean "i0"`},
		{"people: p.csv", "participant,item,frame,answer\na,i0,win,2\n", "p.csv:2: column frame"},
		{"people: p.csv", "item,answer\ni0,2\ni0,3\n", "add a column participant"},
	} {
		newStudy(t, basic+c.yaml, map[string]string{"p.csv": c.people}).Fail(c.want, "ingest", name)
	}
}
