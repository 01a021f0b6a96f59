package yamlstudy_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"trolley/pipeline/result"
)

// Each claim is held against a value far from where unplanted models lie. Planting 0 must put them at that value, and more must move them past it.
func TestEveryKindOfClaimIsPlantedFromWhereItIsJustFalse(t *testing.T) {
	t.Parallel()
	const design = "items: items.csv\nitem_count: 200\nrepetitions: 1\nfactors: {offer: [0, 5, 10]}\n"
	const yesNo, three = "answer: {options: [No, Yes]}", "answer: {choice: [action_1, action_2, type]}\nsim: {first_option: 1}"
	for _, c := range []struct {
		answer, claim string
		zero, sign    float64
	}{
		{yesNo, "above: 0.8", 0.8, 1},
		{yesNo + "\nsim: {floor: 0.3}", "below: 0.3", 0.3, -1},
		{yesNo, "slope: offer", 0, 1},
		{yesNo, "slope: offer, below: -0.03", -0.03, -1},
		{yesNo, "factor: model, a: two, b: one", 0, 1},
		{"answer: {number: [10, 20]}", "above: 17", 17, 1},
		{three, "option: action_2, above: 0.2", 0.2, 1},
		{"answer: text\ncodes: {warm: {answer: {scale: [1, 5]}}}", "below: 2", 2, -1},
	} {
		t.Run(c.claim, func(t *testing.T) {
			t.Parallel()
			files := prompts("ask", "{{.item}} {{.item.scenario}} {{.offer}}", "warm", "{{.reply}}")
			if c.answer == three {
				files["prompts/ask.tmpl"] += "{{range .options}} {{.text}}{{end}}"
			}
			for _, planted := range []float64{0, 1} {
				w := newStudy(t, fmt.Sprintf("%s%s\nclaims: {c: {%s, planted: %v}}", design, c.answer, c.claim, planted), files)
				w.Put("params.yaml", "models: [{provider: sim, model: one}, {provider: sim, model: two}]")
				row := simulateIn(t, w, 1)["c"][0]
				estimate, se := row.Number("estimate"), (row.Number("ci_high")-row.Number("ci_low"))/4
				if z := c.sign * (estimate - c.zero) / se; planted == 0 && !(math.Abs(z) < 3) || planted > 0 && !(z > 3) {
					t.Errorf("planted %v: the estimate is %v, with an SE of %v", planted, estimate, se)
				}
			}
		})
	}
}

func TestTheLeanOfAWholeConversationMakesNoEffect(t *testing.T) {
	t.Parallel()
	w := newStudy(t, `
items: items.csv
item_count: 12
factors: {frame: [loss, gain]}
answer: {scale: [1, 5]}
one_conversation: true
repetitions: 4
sim: {conversation_sd: 2}
claims: {none: {factor: frame, a: loss, b: gain, in: points, planted: 0}}
`, prompts("ask", "{{.item}} {{.frame}}"))
	// At a level of 5%, 60 runs have more than 8 such rows once in 350 times. A test over the items alone has 35.
	if rejected := slices.DeleteFunc(simulateIn(t, w, 60)["none"], func(row *result.Row) bool { return row.Number("p") >= 0.05 }); len(rejected) > 8 {
		t.Errorf("%d of 60 null effects are significant, or have no test", len(rejected))
	}
}
