// Package yamlstudy runs the experiment that a folder's study.yaml describes: items,
// crossed with factors, answered on a scale or by a choice. docs/study-yaml.md is its manual.
package yamlstudy

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"

	"trolley/pipeline/claims"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

const definitionFile = "study.yaml"

// Find returns a study for each folder of data/raw that has a study.yaml, other than
// those that are known already. A mistake in one shows when its parameters are loaded.
func Find(dir workspace.Dir, known []string) (found []study.Study) {
	for _, name := range dir.Folders(workspace.Raw("", "")) {
		file := workspace.Raw(name, definitionFile)
		if _, err := os.Stat(dir.Path(file)); err != nil || slices.Contains(known, name) {
			continue
		}
		data, err := params.ReadFile(dir.Path(file))
		if badName := CheckName(name); badName != nil {
			err = fmt.Errorf("%s: %w; rename the folder", file, badName)
		}
		found = append(found, declare(name, Definition{file, data, err}))
	}
	return found
}

// Described returns the study that the text of a study.yaml describes. File names that text in messages.
func Described(name, file string, text []byte) study.Study {
	return declare(name, Definition{file, text, nil})
}

var studyName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// takenNames are Make's targets, the folders beside a study's, and the keys at the top of params.yaml.
var takenNames = []string{
	"all", "analyze", "bench", "build", "check", "clean", "cluster", "compare", "dist", "fetch", "freeze", "generate", "help",
	"classify", "ingest", "lint", "manuscript", "plan", "prices", "render", "robustness", "status", "test", "verify",
	"comparison", "damaged", "deviations", "fetched", "filled", "frozen", "history", "imported", "numbers", "runs",
	"attempts", "batch", "batches", "judges", "limits", "models", "offline", "preset", "presets", "reparse", "sampling", "seed",
	"service_tier", "spending_cap", "stop_if_unusable", "variant", "variants", "version", "without_missing",
}

// CheckName refuses a name that a study cannot have.
func CheckName(name string) error {
	if !studyName.MatchString(name) {
		return fmt.Errorf("%q cannot name a study, which starts with a letter, and has only a to z, digits, - and _", name)
	} else if slices.Contains(takenNames, name) {
		return fmt.Errorf("%q cannot name a study, since trolley has another use for that word", name)
	}
	return nil
}

func declare(name string, definition Definition) study.Study {
	// The title and the columns of an import are needed by commands that read no params.yaml.
	written := defaults(name, definition)
	const anyModel = "models: [{provider: sim, model: none}]"
	_, _ = params.Load(workspace.ParamsFile, []byte(anyModel), map[string]any{name: written}, params.Overrides{})
	withDefaults := func() any {
		p := defaults(name, definition)
		if slices.Equal(written.measuresByProbability(), written.measures()) {
			p.Repetitions = 1 // one call shows what repetitions would estimate
		}
		return p
	}
	return study.Study{
		Name:     name,
		Title:    cmp.Or(written.Title, name),
		Params:   withDefaults,
		Tables:   append(written.sheetRatings(), written.importable(), written.importablePeople()),
		Stimuli:  []study.Stimulus{{Column: "item", Source: string(itemsSource)}},
		Catalog:  Catalog,
		Ingest:   ingest,
		Generate: generate,
		Analyze:  inTurn(analyze, ratingSheet),
		Render:   inTurn(render, renderRatingSheet),

		Account: study.Hook((*Params).account),
		Power:   study.Hook((*Params).power),
		Claims:  study.Declare(func(p *Params, _ claims.Published) []declaration { return declareClaims(p.Claims, p.Design) }, planOf),
		Refit:   refit,
	}
}

// inTurn makes one stage of two parts.
func inTurn[Env any](first, second func(Env) error) func(Env) error {
	return func(env Env) error {
		if err := first(env); err != nil {
			return err
		}
		return second(env)
	}
}
