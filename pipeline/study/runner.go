package study

import (
	"context"
	"encoding/json"

	"trolley/internal/engine"
	"trolley/internal/frozen"
	"trolley/internal/layout"
	"trolley/internal/lists"
	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/progress"
	"trolley/pipeline/result"
	"trolley/pipeline/stage"
	"trolley/pipeline/workspace"
)

// A Stage is one of the four.
type Stage string

// The stages.
const (
	IngestStage   Stage = stage.Ingest
	GenerateStage Stage = stage.Generate
	AnalyzeStage  Stage = stage.Analyze
	RenderStage   Stage = stage.Render
)

// A Runner runs studies in one workspace. The command line uses it; a study's author need not.
type Runner engine.Engine

// NewRunner returns a runner. Program is a hash of the program's code.
func NewRunner(dir workspace.Dir, program string, p *params.Params, log *progress.Log) (*Runner, error) {
	effective, err := p.Effective()
	return &Runner{Context: stage.Context{Dir: dir, Program: program, Params: effective}, Params: p, Log: log}, err
}

func (r *Runner) engine() *engine.Engine { return (*engine.Engine)(r) }

// Run brings a study up to date as far as the last stage. Unless mayCall is set
// it calls no model, and works from the observations of the last finished run.
func (r *Runner) Run(ctx context.Context, s Study, last Stage, mayCall bool) error {
	return r.engine().Run(ctx, s.forEngine(), string(last), mayCall)
}

// RunShard makes one shard's calls, as far as the other shards' finished work
// allows. It writes only journals, so shards can run side by side.
func (r *Runner) RunShard(ctx context.Context, s Study, shard ask.Shard) error {
	return r.engine().RunShard(ctx, s.forEngine(), shard)
}

// Plan says what a study has still to ask. It makes no call, takes no lock and
// changes no file, so it can run beside a run.
func (r *Runner) Plan(ctx context.Context, s Study) (ask.Forecast, error) {
	plan, err := r.Review(ctx, s)
	return plan.Forecast, err
}

// Review is Plan, with the missing and unused parts of the journal.
func (r *Runner) Review(ctx context.Context, s Study) (engine.Plan, error) {
	return r.engine().Plan(ctx, s.forEngine())
}

// Freeze returns what a frozen plan fixes of a study. It calls no model, and changes no file.
func (r *Runner) Freeze(ctx context.Context, s Study) (frozen.Study, error) {
	return r.engine().Freeze(ctx, s.forEngine())
}

// Import keeps copies of the user's tables. Unless all are valid, together with
// those imported before, it keeps none.
func (r *Runner) Import(s Study, paths []string) error {
	return r.engine().Import(s.forEngine(), paths)
}

// OpenSession opens a study's journals for calls, within the workspace's cap and rate limits.
func (r *Runner) OpenSession(study string) (*ask.Session, error) {
	return ask.Open(r.engine().SessionConfig(study))
}

// A Simulation repeats a study on simulated models, in memory: it reads no
// journal and no imported table, and writes nothing.
type Simulation engine.Simulation

// Simulate ingests the study. Each real model gives its place to a simulated one.
func (r *Runner) Simulate(s Study) (*Simulation, error) {
	simulation, err := r.engine().Simulate(s.forEngine())
	return (*Simulation)(simulation), err
}

// Run generates and analyses the study under a master seed. It is safe for
// concurrent use. The table of claims is nil if the study has none.
func (s *Simulation) Run(ctx context.Context, seed int64) (claims *result.Table, calls []ask.Call, err error) {
	return (*engine.Simulation)(s).Run(ctx, seed)
}

// A Status says whether a stage must run, and why.
type Status struct {
	Stage   Stage
	Reasons []string // none if it is up to date
}

// Status reports on each stage of a study, and changes nothing.
func (r *Runner) Status(s Study) (report []Status, err error) {
	reasons, err := r.engine().Stale(s.forEngine())
	if err != nil {
		return nil, err
	}
	return lists.Map(stage.Names, func(name string) Status { return Status{Stage(name), reasons[name]} }), nil
}

// Joint returns the files that all rendered studies share, by path:
// tables/numbers.tex and the front of the report.
func Joint(dir workspace.Dir) (map[string][]byte, error) { return engine.Joint(dir, layout.Outputs{}) }

// Recorded returns the parameters that some stages ran with, as keys and as they would be loaded.
func (s Study) Recorded(records map[string]*stage.Record) (map[string]json.RawMessage, *params.Params, error) {
	return s.forEngine().Recorded(records)
}

// forEngine gives each stage its environment.
func (s Study) forEngine() engine.Study {
	s = s.WithMethods()
	adapted := engine.Study{
		Title: s.Title, Params: s.Params, Methods: s.methods,
		Ingest:  func(scope *engine.Scope) error { return s.ingest(&Ingest{&env{scope}}) },
		Analyze: func(a *engine.Analysis) error { return s.analyze(&Analyze{env: &env{a.Scope}, analysis: a}) },
		Render:  func(r *engine.Rendering) error { return s.Render(&Render{&env{r.Scope}, r}) },
		Generate: func(ctx context.Context, scope *engine.Scope, session *ask.Session) error {
			return s.Generate(&Generate{&env{scope}, modelSource{scope}, ctx, session})
		},
	}
	adapted.Name = s.Name
	if s.Undecidable != nil {
		adapted.Undecidable = func(ctx context.Context, scope *engine.Scope, session *ask.Session) ([]string, error) {
			return s.Undecidable(scope.Params.Section(s.Name), &Generate{&env{scope}, modelSource{scope}, ctx, session})
		}
	}
	adapted.Kinds = append(lists.Map(s.Tables, Importable.kind), Calls.kind())
	return adapted
}
