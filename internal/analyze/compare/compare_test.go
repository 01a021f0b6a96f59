package compare

import (
	"math"
	"strings"
	"testing"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// everyModel returns a run with one claim: that the mean over items is above 0 for each of two models.
func everyModel(name, source string, first, second []float64) *run {
	part := func(model string, values []float64) claims.Part {
		c := claims.Contrast{Terms: claims.Level()}
		for i, value := range values {
			c.Answers = append(c.Answers, claims.Answer{Cell: claims.Cell{Model: model, Unit: string(rune('a' + i))}, Value: value})
		}
		return claims.Part{Name: model, Estimate: c.OverUnits}
	}
	claim := claims.Case{
		Definition: claims.Definition{ID: "every", Statement: "<b>Every</b> model", Hypothesis: claims.Above(0), Over: "item"},
		Evidence: claims.Evidence{
			Parts: []claims.Part{part("first", first), part("second", second)}, Quantity: words.Either(name == "reversed", "a − b", "b − a"),
			From: []lineage.Selector{lineage.Selection{Table: "ratings", Source: source, Used: lineage.Rows{0}}},
		},
	}
	reply := words.Either(name == "same", "main", name)
	return &run{
		outputs: workspace.OutputsOf(name), study: "s", claims: claims.Report{}.Tables([]claims.Case{claim}, nil)[0],
		replies: map[string]map[string]bool{"every": {reply: true}},
	}
}

func compared(source string) *Comparison {
	weak, strong := []float64{1, 2, 1, 3, 2}, []float64{10, 12, 11, 13, 15}
	c := &Comparison{studies: []comparedStudy{{Study{Name: "s"}, []*run{
		everyModel("main", source, weak, strong),
		everyModel("same", source, weak, strong),
		everyModel("halved", source, weak, []float64{5, 6, 7, 7, 8}),
		everyModel("broken", source, []float64{-2, -2, -4, -3, -2}, strong),
		everyModel("repeated", source, weak, strong), // the same answers, in replies of its own
		everyModel("vanished", source, weak, []float64{0, 0, 0, 0, 0}),
		everyModel("reversed", source, strong, weak),
		everyModel("empty", source, nil, nil),
	}}}}
	c.tabulate()
	return c
}

func TestAClaimIsCountedOverTheRunsThatTestedIt(t *testing.T) {
	c := compared(lineage.Recorded)
	want := "every  holds in 3 of 5  contradicted in broken; inconclusive in vanished; differs from main in halved, broken, vanished; " +
		"the same as main in same; not tested in empty; defined differently in reversed"
	if text := c.Text(); !strings.Contains(text, want) || strings.Contains(text, lineage.SimulatedMark) {
		t.Errorf("the summary is:\n%s", text)
	}
	if page, err := c.page(); err != nil || strings.Contains(string(page), "<b>Every") {
		t.Errorf("%v:\n%s", err, page)
	}
}

// The deciding part is the same in both runs, so only the other shows the difference. R's paired t.test gives p = 0.000391 for it.
func TestTheDifferenceIsThatOfThePartThatDiffersMost(t *testing.T) {
	row := compared(lineage.Recorded).rows.MustFind("s", "every", "halved")
	if result.Round(row.Number("difference")) != -5.6 || math.Abs(row.Number("p")-2*0.000391) > 2e-6 || !strings.Contains(row.Note, "that of second") {
		t.Errorf("the difference is %v, with p = %v: %s", row.Number("difference"), row.Number("p"), row.Note)
	}
}

func TestSimulatedRunsGetNoVerdictButAreCounted(t *testing.T) {
	c := compared(lineage.Simulated)
	row := c.rows.MustFind("s", "every", "broken")
	if row.Text("verdict") != "simulated" || row.Text("verdict_if_real") != "contradicted" || c.summary.Source != lineage.Simulated {
		t.Errorf("the verdict is %s, and would be %s", row.Text("verdict"), row.Text("verdict_if_real"))
	}
	if text := c.Text(); !strings.Contains(text, lineage.SimulatedMark) || !strings.Contains(text, "holds in 3 of 5") || !c.figure(c.studies[0]).Simulated {
		t.Errorf("the summary is:\n%s", text)
	}
}
