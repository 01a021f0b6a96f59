package yamlstudy

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"trolley/pipeline/claims"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
)

// A row's settings tell the R scripts of `explain --export` how it was computed.
const (
	formulaSetting = "formula"
	unitSetting    = "column of units"
)

// listSetting is split again in R.
func listSetting(list []string) string { return strings.Join(list, " | ") }

// factorSettings say what the levels are, and which option is counted.
func (o outcome) factorSettings() map[string]string {
	settings := map[string]string{}
	for _, f := range o.factors {
		settings["levels of "+f.Name] = listSetting(f.levelNames())
	}
	if o.option != "" {
		settings["value of the option"] = strconv.Itoa(o.position())
		if o.kind.readsProbabilities() {
			settings["column of the option"] = chanceColumn(float64(o.position()))
		}
	}
	return settings
}

// pointsSettings add a claim's terms, and what it generalises over.
func (c *comparison) pointsSettings() map[string]string {
	settings := c.factorSettings()
	var between []string
	for i, a := range c.terms.axes {
		name := fmt.Sprint("axis ", i+1)
		settings[name], settings[name+" levels"] = a.factor, listSetting(a.levels)
		settings[name+" weights"] = listSetting(lists.Map(a.weights, func(weight float64) string { return strconv.FormatFloat(weight, 'g', 12, 64) }))
		if !c.factor(a.factor).crossed() {
			between = append(between, a.factor)
		}
	}
	for _, r := range c.terms.where {
		settings["where "+r.Factor] = listSetting(r.levels())
	}
	optional := map[string][]string{
		"between items": between,
		"sampled":       lists.Map(c.contrast.Sampled, func(f claims.SampledFactor) string { return f.Name }),
	}
	for name, factors := range optional {
		if len(factors) > 0 {
			settings[name] = listSetting(factors)
		}
	}
	settings[unitSetting] = "item"
	if cluster := c.clusterOf(c.claim.factors()); cluster != "" {
		settings[unitSetting] = cluster
	}
	settings["reach"] = fmt.Sprintf("%.12g | %.12g", c.contrast.Scale.Low, c.contrast.Scale.High)
	if c.claim.usesScoreTest(c.kind) {
		settings["test"] = "score"
	}
	return settings
}

var (
	//go:embed refit.R
	refitData string
	//go:embed refit_ordinal.R
	refitOrdinal string
	//go:embed refit_points.R
	refitPoints string
)

// refit returns the R code that fits a row's ordinal model, and estimates a claim in points.
func refit(_ string, row *result.Row) string {
	code := ""
	if row.Lineage.Settings[formulaSetting] != "" {
		code += "\n" + refitOrdinal
	}
	if row.Lineage.Settings[unitSetting] != "" {
		level := row.Number("ci_level") / 100
		if !(level > 0) {
			level = 0.95
		}
		code += fmt.Sprintf("\nlevel <- %v\n%s", level, refitPoints)
	}
	if code == "" {
		return ""
	}
	return refitData + code
}
