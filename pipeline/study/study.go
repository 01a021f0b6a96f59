// Package study is what a study is written against, and runs its four stages:
//
//	ingest    raw sources            → validated tables
//	generate  those, prompts, models → journals and observation tables
//	analyze   observation tables     → result tables
//	render    result tables          → figures, CSV, LaTeX and a workbook
//
// Each stage gets an environment that offers only what that stage may do, and
// that notes each file and parameter it reads.
package study

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"trolley/internal/engine"
	"trolley/pipeline/claims"
	"trolley/pipeline/fetch"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
)

// A Study is one experiment.
type Study struct {
	Name  string // in commands, paths and params.yaml
	Title string
	// Params returns a pointer to the study's parameters, at their defaults. The
	// struct embeds one struct for each part that a stage reads; see Params.
	Params func() any
	// Tables are what `trolley import` accepts. The first is the one without
	// which nothing can be analysed.
	Tables []Importable
	// Stimuli are what the parameter exclude can name; see Exclusions.
	Stimuli []Stimulus
	// Catalog has the declarations of its tables, for the codebook, the report and `explain --export`.
	Catalog *result.Catalog
	// Codebook says in YAML what the columns of undeclared tables mean; see docs/manuscript.md.
	Codebook string
	// Claims are the study's claims; see Declare. The hooks Effects and Undecidable follow from them.
	Claims Claims
	// Source is the study's own code. Outputs go stale when it changes, in whichever program lists the study.
	Source fs.FS
	// References is BibTeX. Its first entry is the paper that the study follows.
	References string

	Ingest   func(*Ingest) error
	Generate func(*Generate) error
	Analyze  func(*Analyze) error
	Render   func(*Render) error

	// Commands are those that the study adds to the command line.
	Commands []Command

	// The hooks below are optional. Those that take an `any` are given the pointer
	// that Params returned, filled in; Hook makes one from a method of its type.

	// Check applies the rules that span several parameters; see params.Invalid.
	Check func(any) error
	// Methods puts the procedure into words, for the report and the manuscript.
	Methods func(any) string
	// Account does so in a journal's sections, and names the stimuli to count.
	Account func(any) Account
	// Tuned returns a model as the protocol calls it, where that overrides the model's sampling.
	Tuned func(any, params.Model) params.Model
	// Downloads lists what `trolley fetch` saves.
	Downloads func(any) []fetch.File
	// Power gives the null and the default grid of `trolley power`; see Hook.
	Power func(any) PowerSpec
	// Effects says which parameter plants each claim's effect, for `trolley power --from`.
	Effects func(section any, paper claims.Published) []Effect
	// Undecidable returns a sentence for each claim that the design cannot decide,
	// whatever the models answer, for `trolley plan`. It asks no model.
	Undecidable func(any, *Generate) ([]string, error)
	// Slicing cuts the design for `trolley run --adaptive`, whose protocol then follows Generate.Bought. It asks no model.
	Slicing func(any, *Generate) (Slicing, error)
	// Refit gives the R code of `explain --export` for a row whose table declares none; see result.Spec.InR.
	Refit func(table string, row *result.Row) string
}

// env is what all stages share.
type env struct{ scope *engine.Scope }

// Env is the environment of any stage.
type Env interface{ base() *env }

func (e *env) base() *env { return e }

// Notef tells the user something.
func (e *env) Notef(format string, args ...any) { e.scope.Notef(format, args...) }

// Seed returns the seed of the study's stream with this name.
func (e *env) Seed(name ...string) int64 {
	e.scope.Work.Use("seed")
	return seed.Derive(e.scope.Params.Seed, append([]string{e.scope.Study.Name}, name...)...)
}

// Random returns the study's stream with this name.
func (e *env) Random(name ...string) *rand.Rand { return seed.Stream(e.Seed(name...)) }

// Params returns the part of the study's parameters that has type T, and makes
// the stage depend on that part alone.
func Params[T any](from Env) T {
	e := from.base()
	for _, field := range reflect.ValueOf(e.scope.Params.Section(e.scope.Study.Name)).Elem().Fields() {
		if part, ok := field.Interface().(T); ok {
			values, err := params.Flatten(e.scope.Study.Name, part)
			if err != nil {
				panic(err) // Effective has flattened the same values
			}
			e.scope.Work.Use(slices.Collect(maps.Keys(values))...)
			return part
		}
	}
	panic(fmt.Sprintf("study: the parameters of %s embed no %s", e.scope.Study.Name, reflect.TypeFor[T]()))
}
