package e2e

import (
	"bytes"
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
)

// otherRecipes are samples for the R code that samples does not reach.
var otherRecipes = map[string][]string{
	"pain": {"trajectories model=sim-02 task=real trial=3 mean"},
	"equilibrium": {
		"omnibus indicator=overall chisq", "mixed indicator=consistency a=single b=multi-agent var_dilemma",
		"alpha scale=consistency architecture=single alpha_raw",
	},
	"forum": {"orientation model=sim-01 midpoint_percent"},
}

var findR = sync.OnceValue(func() error {
	return exec.Command("Rscript", "-e", `invisible(find.package(c("ordinal", "nlme")))`).Run()
})

func needR(t *testing.T) {
	if err := findR(); err != nil && os.Getenv("TROLLEY_TEST_R") == "" {
		t.Skipf("needs Rscript with the packages ordinal and nlme (%v); with TROLLEY_TEST_R set, this is a failure", err)
	}
}

func TestRReadsALevelThatLooksLikeAFormula(t *testing.T) {
	t.Parallel()
	needR(t)
	dir := ownWorkspace(t)
	write(t, filepath.Join(dir, "data/raw/x/study.yaml"), "items: items.csv\nfactors: {frame: [-tax, +tax]}\nanswer: {scale: [1, 5]}\nrepetitions: 1\n")
	run(t, dir, at(fakemodel.Start(t, likesGains)), "run", "x")
	script := exec.Command("Rscript", "-e", `source("refit.R"); stopifnot(nrow(answers) == 8, answers$frame == "-tax", is.numeric(answers$answer))`)
	script.Dir = export(t, dir, "x", "means", []string{"model=all", "frame=-tax"})
	if out, err := script.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}

// refitInR runs each sample's exported script, and compares every number that it shows with that number's cell.
func refitInR(t *testing.T, dir, study string) {
	needR(t)
	list := slices.Concat(samples[study], otherRecipes[study])
	var folders []string
	for _, sample := range list {
		fields := strings.Fields(sample)
		folders = append(folders, export(t, dir, study, fields[0], fields[1:len(fields)-1]))
	}
	shown := shownByR(t, folders)
	for i, sample := range list {
		fields := strings.Fields(sample)
		table, keys, column := fields[0], fields[1:len(fields)-1], fields[len(fields)-1]
		if _, ok := shown[folders[i]][column]; !ok {
			t.Errorf("%s: R shows only %v", sample, shown[folders[i]])
		}
		cells := explain(t, dir, study, table, keys...).Results[0].Values
		for column, got := range shown[folders[i]] {
			want, isNumber := cells[column].(float64)
			if agrees := math.Abs(got-want) <= toleranceOfR(study, table)*math.Abs(want); !isNumber || !agrees {
				t.Errorf("%s %v: %s is %v, and %v in R", table, keys, column, cells[column], got)
			}
		}
	}
}

// shownByR returns the numbers of each folder's refit.R, by folder and column.
func shownByR(t *testing.T, folders []string) map[string]map[string]float64 {
	var messages bytes.Buffer
	script := exec.Command("Rscript", append([]string{"testdata/refit_cells.R"}, folders...)...)
	script.Stderr = &messages
	out, err := script.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &messages)
	}
	lines, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	check(t, err)
	shown := map[string]map[string]float64{}
	for _, line := range lines {
		folder, column := line[0], line[1]
		if shown[folder] == nil {
			shown[folder] = map[string]float64{}
		}
		shown[folder][column], err = strconv.ParseFloat(line[2], 64)
		check(t, err)
	}
	return shown
}

// toleranceOfR is relative. Cells have six digits, but R stops its iterative fits sooner than that.
func toleranceOfR(study, table string) float64 {
	if study == "deliberation" || table == "mixed" {
		return 2e-3
	}
	return 1e-5
}
