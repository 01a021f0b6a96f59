package power

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
)

// An Analysis has two series for each point of a grid. Either may have no runs.
type Analysis struct {
	Title         string
	Spec          Spec
	Grid          Grid
	Planted, Null []Series
	// Effects says where the planted effects come from, if not from params.yaml.
	Effects string
}

// simulated stands for observations that were never stored.
var simulated = lineage.Selection{Source: lineage.Simulated}

func (a Analysis) design(point int) string { return strings.Join(a.Grid.Settings(point), " ") }

func (a Analysis) habits() string {
	if len(a.Spec.Realistic) == 0 {
		return ""
	}
	return " Unless the design says otherwise, the simulated models have the habits of real ones: " + strings.Join(a.Spec.Realistic, ", ") + "."
}

// Table has a row for each design and claim.
func (a Analysis) Table() *result.Table {
	t := result.New("power", "Power and false-positive rate of each claim, by design",
		"Power is the share of simulated studies in which a claim is replicated, with "+cmp.Or(a.Effects, "the effects planted in params.yaml")+
			", and contradicted the share in which it is contradicted. False positive is the share replicated with "+strings.Join(a.Spec.Null, ", ")+
			", and false contradiction the share that finds the opposite effect there. Standard errors and 95% Wilson intervals are those of "+
			"the Monte Carlo error. Calls are those of one study."+a.habits(),
		result.Key.Columns("design", "claim"), result.Count.Columns("calls", "runs"),
		result.Number.Columns("power", "power_se", "power_low", "power_high",
			"false_positive", "false_positive_se", "false_positive_low", "false_positive_high", "false_contradiction", "contradicted"))
	for point := range a.Grid.Points {
		planted, null := a.Planted[point], a.Null[point]
		some := planted
		if some.Runs == 0 {
			some = null
		}
		for _, c := range some.Claims {
			row := t.Add(simulated, a.design(point), c.ID).Set("calls", math.Round(some.Calls)).SetCount("runs", some.Runs)
			if setRate(row, "power", planted.find(c.ID)) {
				row.Set("contradicted", stats.Mean(planted.find(c.ID).Contradicted))
			}
			if slices.Contains(a.Spec.TrueUnderNull, c.ID) {
				row.Notef("the claim is true under the null")
			} else if setRate(row, "false_positive", null.find(c.ID)) {
				row.Set("false_contradiction", stats.Mean(null.find(c.ID).opposite))
			}
			if untested := stats.Mean(c.Untested); untested > 0 {
				row.Notef("not tested in %.3g%% of runs", 100*untested)
			}
		}
	}
	return t
}

// setRate takes the run as the unit, since the models of one run share their stimuli.
// Where a run has several verdicts, that makes the interval err on the wide side.
func setRate(row *result.Row, column string, c *Claim) (set bool) {
	if c == nil {
		row.Notef("%s was not simulated", strings.ReplaceAll(column, "_", " "))
		return false
	}
	if stats.Mean(c.Untested) == 1 {
		row.Notef("not tested in 100%% of runs")
		return false
	}
	runs, hits := len(c.Replicated), stats.Sum(c.Replicated)
	low, _ := stats.Wilson(int(math.Floor(hits)), runs)
	_, high := stats.Wilson(int(math.Ceil(hits)), runs)
	row.Set(column, hits/float64(runs)).Set(column+"_se", stats.SD(c.Replicated)/math.Sqrt(float64(runs))).
		Set(column+"_low", low).Set(column+"_high", high)
	return true
}

// Figure draws each claim's curves from the Table.
func (a Analysis) Figure(t *result.Table) chart.Figure {
	figure := chart.Figure{
		Title: a.Title + ": power by design", Legend: []string{"Power", "False-positive rate"}, Columns: 3, Simulated: true,
		Note: fmt.Sprintf("The share of %d simulated studies in which the claim is replicated, with the planted effects and with none. "+
			"Bars are 95%% intervals of the Monte Carlo error. Dashed lines mark 80%% and 5%%.", max(a.Planted[0].Runs, a.Null[0].Runs)),
	}
	steps := lists.Map(a.Grid.Points, func(values []string) string { return strings.Join(values, ", ") })
	if len(steps) > 6 {
		figure.Columns = 2
	}
	for _, id := range t.Levels("claim") {
		panel := chart.Lines{
			Title: id, Steps: steps, StepLabel: strings.Join(a.Grid.Keys, ", "), References: []float64{5, 80},
			Y: chart.Axis{Label: "Replicated (%)", Min: 0, Max: 100, Step: 25},
		}
		for _, column := range []string{"power", "false_positive"} {
			var marks []chart.Mark
			for point := range steps {
				row := t.Find(a.design(point), id)
				marks = append(marks, chart.Mark{
					Value: 100 * row.Number(column), Low: 100 * row.Number(column+"_low"), High: 100 * row.Number(column+"_high"),
				})
			}
			panel.Series = append(panel.Series, marks)
		}
		figure.Panels = append(figure.Panels, panel)
	}
	return figure
}
