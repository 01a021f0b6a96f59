package e2e

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"trolley/pipeline/claims"
	"trolley/pipeline/power"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// powerTable returns the rows of a study's power analysis, by design and claim.
func powerTable(t *testing.T, dir, study string) map[[2]string]map[string]float64 {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "power", study+".csv"))
	if err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	rows := map[[2]string]map[string]float64{}
	for _, record := range records[1:] {
		row := map[string]float64{}
		for i, text := range record {
			if x, err := strconv.ParseFloat(text, 64); err == nil {
				row[records[0][i]] = x
			}
		}
		if rows[[2]string(record)] = row; record[len(record)-1] != "simulated" {
			t.Errorf("a row is not marked: %v", record)
		}
	}
	return rows
}

func resultTable(t *testing.T, dir, study, name string) *result.Table {
	t.Helper()
	data, _ := workspace.Dir(dir).Read(workspace.Derived(study, "results", name+".parquet"))
	table, err := result.ReadParquet(data)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestPowerCountsTheVerdictsOfWholeRuns(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	design := []string{
		"deliberation", "--model=sim/one", "--set=deliberation.types=[personal,impersonal]", "--set=deliberation.sim.boost=2",
		"--set=deliberation.sim.repeats=0.5", "--set=deliberation.sim.floor=0", "--set=deliberation.sim.flips=0",
	}
	run(t, dir, nil, append([]string{"power", "--vary=rounds=1", "--runs=3", "--only=planted"}, design...)...)
	if _, err := os.Stat(filepath.Join(dir, "data/derived")); err == nil {
		t.Error("power wrote among the derived files")
	}
	replicated, calls := map[string]float64{}, 0.0
	for i := 1; i <= 3; i++ {
		args := append([]string{"--set=deliberation.rounds=1", fmt.Sprint("--set=seed=", power.Seed(20251, i))}, design...)
		run(t, dir, nil, append([]string{"generate"}, args...)...)
		run(t, dir, nil, append([]string{"analyze"}, args...)...)
		for _, row := range resultTable(t, dir, "deliberation", "claims").Rows {
			if row.Lineage.Settings[claims.ByTheRule] == string(claims.Replicated) {
				replicated[row.Text("claim")]++
			}
		}
		calls += resultTable(t, dir, "deliberation", "usage").Find("all", "all").Number("calls")
	}
	for key, row := range powerTable(t, dir, "deliberation") {
		if !(bounds{-1e-4, 1e-4}).holds(3*row["power"]-replicated[key[1]]) || !(bounds{-0.5, 0.5}).holds(row["calls"]-calls/3) {
			t.Errorf("%v: %v, where three runs replicate it %v times with %v calls", key, row, replicated[key[1]], calls)
		}
	}
	if len(replicated) == 0 {
		t.Error("no claim was replicated, so nothing was compared")
	}
}

func TestPowerGrowsWithTheDesignAndTheNullHasNone(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	run(t, dir, nil, "power", "pain", "--runs=20", "--vary=simulated_models=4,10",
		"--set=pain.repetitions=3", "--set=pain.trials=1", "--set=pain.feedback_orders=0")
	rows := powerTable(t, dir, "pain")
	few, many := rows[[2]string{"simulated_models=4", "sequential-over-one-shot"}], rows[[2]string{"simulated_models=10", "sequential-over-one-shot"}]
	// A verdict over models needs six.
	if _, given := few["power"]; !given || few["power"] != 0 || many["power"] < 0.6 || many["false_positive_low"] > 0.05 ||
		many["false_positive_high"] == 0 || many["calls"] < 2*few["calls"] {
		t.Errorf("four models: %v\nten: %v", few, many)
	}
	if _, given := rows[[2]string{"simulated_models=10", "enriched-equivalent"}]["false_positive"]; given {
		t.Error("a claim that is true under the null has a false-positive rate")
	}
	mustFail(t, command(dir, nil, "power", "pain", "--vary=repetition=1,2"), `did you mean "pain.repetitions"`)
	mustFail(t, command(dir, nil, "power", "pain", "--vary=repetitions"), "KEY=VALUE,VALUE")
}

// The model named is on no server, and no key is set.
func TestEveryStudyHasAPowerAnalysisThatCallsNoModel(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	for _, s := range studies {
		spec := s.WithMethods().Power(s.Params())
		smallest, _, _ := strings.Cut(spec.Vary, ",")
		run(t, dir, []string{"OPENAI_BASE_URL=none"}, "power", s.Name, fake, "--runs=2", "--only=null", "--vary="+smallest)
		rows := powerTable(t, dir, s.Name)
		for _, claim := range spec.TrueUnderNull {
			if rows[[2]string{smallest, claim}] == nil {
				t.Errorf("%s has no claim %s", s.Name, claim)
			}
		}
	}
}

func TestPowerTakesItsEffectsFromThePaperOrTheWorkspace(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	planted := func(from, parameter string, design ...string) float64 {
		t.Helper()
		output := run(t, dir, nil, append([]string{"power", "--from=" + from, "--runs=4", "--only=planted"}, design...)...)
		match := regexp.MustCompile(regexp.QuoteMeta(parameter) + `=([-\d.]+)`).FindStringSubmatch(output)
		if match == nil {
			t.Fatalf("%s is not planted:\n%s", parameter, output)
		}
		value, _ := strconv.ParseFloat(match[1], 64)
		return value
	}

	// The paper's £6.03 is the mean of three tasks, of which one has £2.46 less, over the £0.80 kept in one shot.
	pain := []string{"pain", "--vary=repetitions=3", "--set=pain.trials=1", "--set=pain.feedback_orders=0", "--set=pain.sim.sequential_keeps=0.9",
		"--set=pain.sim.repeats=0", "--set=pain.sim.floor=0", "--set=pain.sim.flips=0"}
	if got := planted("published", "sim.sequential_keeps", pain...); !(bounds{-0.03, 0.03}).holds(got - (6.03+2.46/3+0.8)/20) {
		t.Errorf("planted a share of %v", got)
	}
	if row := powerTable(t, dir, "pain")[[2]string{"repetitions=3", "sequential-over-one-shot"}]; !(row["power"] > 0.5) || row["contradicted"] != 0 {
		t.Errorf("%v", row)
	}

	design := []string{"deliberation", "--model=sim/one", "--set=deliberation.types=[personal]", "--set=deliberation.rounds=1"}
	mustFail(t, command(dir, nil, append([]string{"power", "--from=observed"}, design...)...), "run `trolley run deliberation` first")
	mustFail(t, command(dir, nil, "power", "pain", "--from=paper"), "must be published or observed")
	run(t, dir, nil, append([]string{"generate", "--set=deliberation.sim.boost=-2", "--set=deliberation.sim.boost_sd=2"}, design...)...)
	run(t, dir, nil, append([]string{"analyze"}, design...)...)
	design = append(design, "--vary=group_repetitions=1")
	if boost, sd := planted("observed", "sim.boost", design...), planted("observed", "sim.boost_sd", design...); !(boost < -0.5 && sd > 0.5) {
		t.Errorf("planted a boost of %v, with an SD of %v", boost, sd)
	}
}

// Without the selective refusals nothing would fail, since there are no other faults.
func TestEveryStudyCanPlantSelectiveRefusals(t *testing.T) {
	t.Parallel()
	dir := smallWorkspace(t)
	for _, s := range studies {
		settings := []string{
			s.Name, "--set=" + s.Name + ".sim.faults=0", "--set=" + s.Name + ".sim.selective_refusals=0.9",
			"--set=pain.sim.one_shot_keeps=0.5", "--set=forum.seeds=4", "--set=uncertainty.dilemmas_per_ambiguity=6",
		}
		run(t, dir, nil, append([]string{"generate"}, settings...)...)
		run(t, dir, nil, append([]string{"analyze"}, settings...)...)
		refused := 0.0
		for _, row := range resultTable(t, dir, s.Name, "first_attempts").Rows {
			refused += row.Number("refused")
		}
		if !(refused > 0) || len(resultTable(t, dir, s.Name, "claims_by_model").Rows) == 0 {
			t.Errorf("%s has %v refusals, or no claims by model", s.Name, refused)
		}
	}
}

func TestPowerGivesSimulatedModelsTheHabitsThatAreUnset(t *testing.T) {
	t.Parallel()
	dir := newWorkspace(t)
	design := []string{"power", "deliberation", "--model=sim/one", "--runs=4", "--only=planted", "--vary=rounds=1", "--set=deliberation.types=[personal]"}
	output := run(t, dir, nil, append(design, "--set=deliberation.sim.floor=1", "--set=deliberation.sim.flips=0")...)
	if !strings.Contains(output, "habits of real ones: sim.repeats=0.7\n") {
		t.Errorf("the habits are not named:\n%s", output)
	}
	if row := powerTable(t, dir, "deliberation")[[2]string{"rounds=1", "personal-boost"}]; row["runs"] != 4 || row["power"] != 0 {
		t.Errorf("a model that never leaves the floor has %v", row)
	}
}
