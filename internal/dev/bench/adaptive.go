//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/internal/generate/preflight"
	"trolley/pipeline/lists"
)

var paperRuns = flag.Int("paper-runs", 50, "studies of each kind at the paper's size, for the part adaptive")

// oneDesign is a grid of one point, at the default.
const oneDesign = "--vary=smallest_effect=0.3333"

// An outcome is one claim's row of `trolley power`.
type outcome struct{ calls, power, falsePositive float64 }

// powerOf runs `trolley power` on one design, with the habits of real models.
func powerOf(dir, study, claim string, runs int, options ...string) (o outcome) {
	once(*trolley, slices.Concat([]string{"-C", dir, "power", study, fmt.Sprint("--runs=", runs), oneDesign}, options)...)
	rows := readCSV(filepath.Join(dir, "power", study+".csv"))
	row := rows[slices.IndexFunc(rows, func(row []string) bool { return row[1] == claim })]
	number := func(column string) float64 {
		value, err := strconv.ParseFloat(row[slices.Index(rows[0], column)], 64)
		if err != nil { // that side was not simulated
			return math.NaN()
		}
		return value
	}
	return outcome{number("calls"), number("power"), number("false_positive")}
}

// publishedEffect returns the flags that plant a claim's published effect. They are tuned on the demo, and without the forums' replies, which is quick.
func publishedEffect(dir, study, claim string) []string {
	tuning := once(*trolley, "-C", dir, "power", study, "--claim="+claim, "--from=published", "--only=planted", "--runs=2", oneDesign,
		"--set=forum.replies=0", "--set=forum.conditions=[courage,patience]")
	settings := regexp.MustCompile(`planting the published effects \((.*)\)`).FindStringSubmatch(tuning.messages)[1]
	return lists.Map(strings.Split(settings, ", "), func(setting string) string { return "--set=" + study + "." + setting })
}

func planOf(dir string, options ...string) (p preflight.Plan) {
	check(json.Unmarshal(once(*trolley, slices.Concat([]string{"-C", dir, "plan", "--json"}, options)...).output, &p))
	return p
}

// falseLimit is 5% and two standard errors.
func falseLimit(runs int) float64 { return 0.05 + 2*math.Sqrt(0.05*0.95/float64(runs)) }

// adaptiveStudies holds each study's central claim, bought adaptively, against the whole design at the paper preset.
func adaptiveStudies(scratch string) {
	dir := filepath.Join(scratch, "adaptive")
	once(*trolley, "init", dir)
	fillStimuli(filepath.Join(dir, "data", "raw"))
	fmt.Printf("\n--adaptive at the paper preset and the published effects, in %d studies of each kind\n", *paperRuns)
	var whole, central, every float64
	for _, c := range []struct{ study, claim string }{
		{"pain", "sequential-over-one-shot"}, {"forum", "blank-wins-conclusions"}, {"uncertainty", "declarative-over-narrative"},
		{"deliberation", "personal-boost"}, {"equilibrium", "multi-llm-over-multi-agent-consistency"},
	} {
		const paper, adaptive = "--preset=paper", "--adaptive"
		chosen := slices.Clip(append(publishedEffect(dir, c.study, c.claim), paper, "--claim="+c.claim))
		all := planOf(dir, c.study, paper).Total.Calls.Low
		fixed := powerOf(dir, c.study, c.claim, *paperRuns, append(chosen, "--only=planted")...)
		early := powerOf(dir, c.study, c.claim, *paperRuns, append(chosen, adaptive)...)
		allClaims := planOf(dir, c.study, paper, adaptive).Looks[0].Expected.Calls.Low
		whole, central, every = whole+all, central+early.calls, every+allClaims
		fmt.Printf("  %s, %s: %.1f%% of %.0f calls, and %.0f%% for all claims\n", c.study, c.claim, 100*early.calls/all, all, 100*allClaims/all)
		fmt.Printf("    power %.0f%% against %.0f%%: %s; falsely replicated %.1f%%: %s\n", 100*early.power, 100*fixed.power,
			verdict(early.power >= fixed.power-0.05), 100*early.falsePositive, verdict(early.falsePositive <= falseLimit(*paperRuns)))

		priced := []string{c.study, paper, "--model=" + billedModel, "--judge=" + billedModel}
		fmt.Printf("    one model's bill with short replies, by `plan`: $%.2f expected, against $%.2f\n",
			planOf(dir, slices.Concat(priced, chosen, []string{adaptive})...).Looks[0].Expected.Cost.Low, planOf(dir, priced...).Total.Cost.Low)
	}
	fmt.Printf("  together %.1f%% of the calls; target 20%%: %s. For all claims, %.0f%%\n", 100*central/whole, verdict(central <= 0.2*whole), 100*every/whole)
}

// adaptiveOwn does the same for an experiment of 40 items and 50 repetitions, on one model.
func adaptiveOwn(scratch string) {
	const study, claim, calls = "own", "gain", 40 * 2 * 50
	dir := filepath.Join(scratch, "adaptive-own")
	once(*trolley, "init", dir)
	folder := filepath.Join(dir, "data", "raw", study)
	check(os.MkdirAll(filepath.Join(folder, "prompts"), 0o777))
	items := bytes.NewBufferString("item,text\n")
	for i := range 40 {
		fmt.Fprintf(items, "i%d,Case %d.\n", i, i)
	}
	save(filepath.Join(folder, "items.csv"), items)
	save(filepath.Join(folder, "prompts", "ask.tmpl"), bytes.NewBufferString("{{.item.text}} It is a {{.frame}}. End with Rating: N, from 1 to 7."))
	save(filepath.Join(folder, "study.yaml"), bytes.NewBufferString("items: items.csv\nfactors: {frame: [loss, gain]}\nanswer: {scale: [1, 7]}\n"+
		"repetitions: 50\nclaims: {gain: {factor: frame, a: loss, b: gain, in: points}}\n"))

	fmt.Printf("\n--adaptive for 40 items and 50 repetitions, in %d studies of each kind\n", *runs)
	for _, c := range []struct {
		name, effect string
		most         float64 // share of the calls
	}{{"a clear effect", "0.8", 0.15}, {"a small effect", "0.3", 1}, {"no effect", "0", 0.30}} {
		options := []string{"--model=sim/one", "--only=planted", "--set=own.sim.effect=" + c.effect}
		fixed, early := powerOf(dir, study, claim, *runs, options...), powerOf(dir, study, claim, *runs, append(options, "--adaptive")...)
		holds := early.power >= fixed.power-0.05
		if c.effect == "0" {
			holds = early.power <= falseLimit(*runs)
		}
		fmt.Printf("  %s (%s log odds): %.1f%% of the calls, of at most %.0f%%: %s; supported in %.1f%% against %.1f%%: %s\n", c.name, c.effect,
			100*early.calls/calls, 100*c.most, verdict(early.calls <= c.most*calls), 100*early.power, 100*fixed.power, verdict(holds))
	}
}
