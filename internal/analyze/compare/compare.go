// Package compare holds each claim's result in the variants against that in the main run.
// It reads only what the stages stored, so it needs no parameters and calls no model.
package compare

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/internal/engine/stage"
	"trolley/internal/review/trace"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// A Comparison is the claims of some runs, side by side.
type Comparison struct {
	Warnings []string

	request Request
	studies []comparedStudy
	read    []string // the files that it rests on
	// Each claim in each run, each claim over all runs, and what each run changed.
	rows, summary, changes *result.Table
}

// A Request says what to compare.
type Request struct {
	Variants []string `json:"variants"`
	Studies  []Study  `json:"studies"`
	// Behind lists the results that are left out, since they are older than those of main.
	Behind []Behind `json:"behind,omitempty"`
}

// Behind names a variant's results of one study, and says why they are not compared.
type Behind struct {
	Study   string `json:"study"`
	Variant string `json:"variant"`
	Why     string `json:"why"`
}

// A Study is one whose claims are compared.
type Study struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

// A comparedStudy has the main run first.
type comparedStudy struct {
	Study
	runs []*run
}

// A run is one study's claims in the main run or in a variant.
type run struct {
	outputs workspace.Outputs
	study   string
	claims  *result.Table
	recipe  stage.Recipe
	replies map[string]map[string]bool // by claim, the calls or imported lines behind it
	// isRendered says that the run's report shows these very claims.
	isRendered bool
}

func (r *run) name() string { return r.outputs.Run() }

func (r *run) simulated() bool { return r.claims.Source == lineage.Simulated }

// HasResults reports whether a run has analysed a study, and found claims.
func HasResults(dir workspace.Dir, outputs workspace.Outputs, study string) bool {
	hash, _ := dir.Hash(claimsFile(outputs, study)) // one that cannot be read has none
	return hash != ""
}

const claimsName = "claims.parquet"

func claimsFile(outputs workspace.Outputs, study string) string {
	return outputs.Of(study).Results(claimsName)
}

// Make compares the variants with the main run, in each study that a variant has results of.
func Make(dir workspace.Dir, request Request) (*Comparison, error) {
	c := &Comparison{request: request}
	for _, study := range request.Studies {
		if err := c.load(dir, study); err != nil {
			return nil, err
		}
	}
	if len(c.studies) == 0 {
		c.warnf("no study has results both in the main run and in a variant; `make robustness` or `trolley robustness` makes them")
		return nil, errors.New(strings.Join(c.Warnings, "\n"))
	}
	c.tabulate()
	return c, nil
}

func (c *Comparison) warnf(format string, args ...any) {
	lists.Include(&c.Warnings, fmt.Sprintf(format, args...))
}

// leavesOut reports whether a variant's results are behind, and warns of it.
func (c *Comparison) leavesOut(study, variant string) bool {
	behind, found := lo.Find(c.request.Behind, func(b Behind) bool { return b.Study == study && b.Variant == variant })
	if found {
		c.warnf("%s: %s is left out, since %s; run `%s` with the options of the main run",
			study, variant, behind.Why, workspace.OutputsOf(variant).Of(study).Command("run"))
	}
	return found
}

func (c *Comparison) load(dir workspace.Dir, study Study) error {
	variants := lists.Filter(c.request.Variants, func(name string) bool {
		c.read = append(c.read, claimsFile(workspace.OutputsOf(name), study.Name)) // its absence counts too
		return HasResults(dir, workspace.OutputsOf(name), study.Name) && !c.leavesOut(study.Name, name)
	})
	if len(variants) == 0 {
		return nil
	}
	c.read = append(c.read, claimsFile(workspace.Outputs{}, study.Name))
	if !HasResults(dir, workspace.Outputs{}, study.Name) {
		c.warnf("%s is left out, since the main run has no results of it; run `trolley run %[1]s`", study.Name)
		return nil
	}
	main, err := c.open(dir, workspace.Outputs{}, study.Name)
	if err != nil {
		return err
	}
	compared := comparedStudy{study, []*run{main}}
	for _, name := range variants {
		variant, err := c.open(dir, workspace.OutputsOf(name), study.Name)
		if err != nil {
			return err
		}
		if variant.simulated() != main.simulated() {
			c.warnf("%s: %s is left out, since only one of it and main is simulated; run both with the same models", study.Name, name)
			continue
		}
		compared.runs = append(compared.runs, variant)
	}
	if len(compared.runs) > 1 {
		c.studies = append(c.studies, compared)
	}
	return nil
}

func (c *Comparison) open(dir workspace.Dir, outputs workspace.Outputs, study string) (*run, error) {
	stored, err := trace.Open(dir, outputs, study)
	if err != nil {
		return nil, err
	}
	r := &run{outputs: outputs, study: study, replies: map[string]map[string]bool{}}
	if r.claims, err = stored.Result(claims.Result.Name); err != nil {
		return nil, err
	}
	for _, column := range []string{"claim", "statement", "published", "estimate", "ci_low", "ci_high", "verdict"} {
		if !has(r.claims, column) {
			return nil, fmt.Errorf("%s: the table claims has no column %s, so it cannot be compared; make it with claims.Table", study, column)
		}
	}
	explanation, err := stored.Explain(claims.Result.Name, nil)
	if err != nil {
		return nil, err
	}
	explanation.Trace()
	for _, row := range explanation.Results {
		var replies []string
		for _, selection := range row.Observations {
			c.read = append(c.read, outputs.Of(study).Observed(selection.Table))
			replies = slices.Concat(replies, selection.Used.Calls, selection.Used.Lines)
		}
		r.replies[row.Keys["claim"]] = lists.Members(replies)
	}
	records, err := stage.Context{Dir: dir, Outputs: outputs}.Records(study)
	r.recipe = stage.RecipeOf(records[stage.Analyze], records[stage.Generate], records[stage.Ingest])
	if err != nil {
		return nil, err
	}
	if outputs.Variant() != "" { // its report is copied
		c.read = append(c.read, outputs.Of(study).Record(stage.Render))
	}
	hash, err := dir.Hash(claimsFile(outputs, study))
	r.isRendered = records[stage.Render] != nil && records[stage.Render].Inputs[claimsFile(outputs, study)] == hash
	return r, err
}

func has(t *result.Table, column string) bool {
	return slices.ContainsFunc(t.Columns, func(c result.Column) bool { return c.Name == column })
}

// verdictOf returns a claim's verdict, or for simulated data the one that real data would have got.
func verdictOf(claim *result.Row) claims.Verdict {
	if claim == nil {
		return claims.NotTested
	}
	return claims.Verdict(cmp.Or(claim.Lineage.Settings[claims.ByTheRule], claim.Text("verdict")))
}

// wordedVerdict is verdictOf for a reader.
func wordedVerdict(claim *result.Row) string {
	return claims.Worded(verdictOf(claim), claim != nil && !math.IsNaN(claim.Number("published")))
}

// claimIDs returns those of any run, the main run's first.
func (s comparedStudy) claimIDs() (ids []string) {
	for _, r := range s.runs {
		ids = append(ids, r.claims.Levels("claim")...)
	}
	return lo.Uniq(ids)
}

// first returns a claim's row in the first run that has it.
func (s comparedStudy) first(id string) *result.Row {
	for _, r := range s.runs {
		if claim := r.claims.Find(id); claim != nil {
			return claim
		}
	}
	return nil
}

// cite lets a row of the comparison rest on the observations of a claim in this run.
func (r *run) cite(row *result.Row, claim *result.Row) {
	if claim == nil {
		return
	}
	for _, selection := range claim.Lineage.Observations {
		selection.Table = workspace.QualifiedTable(r.outputs, r.study, selection.Table)
		row.Also(selection)
	}
}

// addRow adds a row that has this run's source, and as yet no observations.
func (r *run) addRow(t *result.Table, keys ...any) *result.Row {
	row := t.Add(lineage.Selection{Source: r.claims.Source}, keys...)
	row.Lineage.Observations = []lineage.Selection{}
	return row
}
