package manuscript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"trolley/internal/engine/stage"
	"trolley/internal/render/methods"
	"trolley/internal/review/audit"
	"trolley/internal/review/trace"
	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/raters"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An account is what one study's last run left on record.
type account struct {
	study.Study
	methods.Summary
	usage
	Simulated, Imported bool
	Program             string   // the hash of its source
	Paper               string   // the key of its reference
	Instruments         []string // the keys of the others
	Parameters          []parameter
	Templates           []namedText
	Inputs              []string // the files of stimuli and imported tables
	Claims, Agreement   *result.Table
	Parts               []string // the files with its tables and figures
	Appended            []string // the tables of its appendix, as Markdown

	paths   workspace.StudyOutputs
	records map[string]*stage.Record
	outputs *trace.Outputs
	sheet   *result.Table
	byModel *result.Table
}

type parameter struct{ Key, Value string }

type namedText struct{ Name, Text string }

// Mark says why the study shows no finding. It is "" for one that does.
func (a *account) Mark() string {
	switch {
	case a.Simulated:
		return lineage.SimulatedMark
	case a.Pilot:
		return lineage.PilotMark
	}
	return ""
}

var citationKey = regexp.MustCompile(`(?m)^@\w+\{([^,\s]+),`)

func readAccount(run audit.Auditor, s study.Study) (a *account, err error) {
	a = &account{Study: s, paths: run.Outputs.Of(s.Name)}
	if a.records, err = run.Records(s, "the manuscript would not say what ran"); err != nil {
		return nil, err
	}
	if a.outputs, err = trace.Open(run.Dir, run.Outputs, s.Name); err != nil {
		return nil, err
	}
	if workspace.ReadJSON(run.Dir, a.paths.Summary(), &a.Summary) != nil || a.Format != methods.SummaryFormat {
		return nil, fmt.Errorf("another release made the outputs of %s; run `%s` with the options of the last run, which repeats no call",
			a.paths.Address(), a.paths.Command("run"))
	}
	for i, entry := range citationKey.FindAllStringSubmatch(s.References, -1) {
		if i == 0 {
			a.Paper = entry[1]
		} else {
			a.Instruments = append(a.Instruments, entry[1])
		}
	}
	a.Program = a.records[stage.Analyze].Program
	a.Imported = len(a.records[stage.Generate].Folders[a.paths.Imported()]) > 0
	if err := cmp.Or(a.readResults(), a.readParameters(), a.readInputs(run.Dir)); err != nil {
		return nil, err
	}
	a.usage, err = readUsage(run.Dir, a)
	return a, err
}

func (a *account) readResults() error {
	for _, name := range a.outputs.Tables() {
		t, err := a.outputs.Result(name)
		if err != nil {
			return err
		}
		a.Simulated = a.Simulated || t.Source == lineage.Simulated
		switch name {
		case claims.Result.Name:
			a.Claims = t
		case claims.ByModelResult.Name:
			a.byModel = t
		case raters.AgreementResult.Name:
			a.Agreement = t
		case raters.SheetResult.Name:
			a.sheet = t
		}
	}
	return nil
}

// readParameters leaves out the lists of models, which the methods give in words, and unless they were used, the planted effects.
func (a *account) readParameters() error {
	values, _, err := a.ForEngine().Recorded(a.records)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name, isOwn := strings.CutPrefix(key, a.Name+".")
		isModels := name == "models_under_study" || name == "supporting_models"
		if !isOwn || isModels || strings.HasPrefix(name, "sim.") && !a.Simulated {
			continue
		}
		var value any
		if err := json.Unmarshal(values[key], &value); err != nil {
			return err
		}
		if text := inWords(value); !slices.Contains([]string{"none", "[]", "{}"}, text) {
			a.Parameters = append(a.Parameters, parameter{name, text})
		}
	}
	return err
}

// inWords prints a parameter's value as it would stand in YAML, on one line.
func inWords(value any) string {
	switch v := value.(type) {
	case []any:
		return "[" + strings.Join(lists.Map(v, inWords), ", ") + "]"
	case map[string]any:
		var parts []string
		for _, key := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, key+": "+inWords(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case string:
		return cmp.Or(v, "none")
	case nil:
		return "none"
	}
	text, _ := json.Marshal(value) // it was read as JSON
	return string(text)
}

// readInputs takes the templates that generate read, so a replaced one is given as it was used.
func (a *account) readInputs(dir workspace.Dir) error {
	for _, file := range trace.Sources(a.Name, a.records) {
		switch {
		case a.paths.InJournal(file.Path), file.Path == workspace.Raw(a.Name, "published.csv"):
		case path.Ext(file.Path) != ".tmpl":
			a.Inputs = append(a.Inputs, file.Path)
		case a.records[stage.Generate].Inputs[file.Path] != "":
			text, err := dir.Read(file.Path)
			if err != nil {
				return err
			}
			a.Templates = append(a.Templates, namedText{file.Path, string(text)})
		}
	}
	return nil
}

// Validation puts people's agreement with the judges into words. It is empty if no person has rated anything.
func (a *account) Validation() string {
	if a.Agreement == nil {
		return ""
	}
	var checked []string
	for _, row := range a.Agreement.Where("between", raters.WithJudge).Rows {
		if row.Number("n") > 0 {
			lists.Include(&checked, row.Text("measure"))
		}
	}
	if len(checked) == 0 {
		return "People rated some texts, but no person has checked the judges' answers."
	}
	text := "People answered the judges' questions on " + words.List(checked) + ", blind to the judges' answers and to the models' names. " +
		"The results give Krippendorff's α among them, and between them and each judge."
	unchecked := slices.DeleteFunc(a.sheet.Levels("measure"), func(m string) bool { return slices.Contains(checked, m) })
	if len(unchecked) > 0 {
		text += " No person has checked " + words.List(unchecked) + "."
	}
	return text
}

// HasSheet reports whether there is a rating sheet to hand out.
func (a *account) HasSheet() bool { return a.sheet != nil }
