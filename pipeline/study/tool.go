package study

import (
	"io"

	"trolley/pipeline/ask"
	"trolley/pipeline/params"
	"trolley/pipeline/progress"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// A Tool is the environment of a Command. It reads what the stages read, but
// writes none of their outputs, and keeps its calls out of the study's journals.
type Tool struct {
	*Ingest
	Arguments []string
	In        io.Reader
	Out       io.Writer
}

// NewTool returns the environment for one of a study's commands.
func (r *Runner) NewTool(s Study, arguments []string, in io.Reader, out io.Writer) *Tool {
	return &Tool{&Ingest{&env{runner: r, study: s, work: r.Begin()}}, arguments, in, out}
}

// Dir returns the workspace.
func (t *Tool) Dir() workspace.Dir { return t.runner.Dir }

// Log returns where messages go.
func (t *Tool) Log() *progress.Log { return t.runner.Log }

// ToolPrompts is Prompts.
func ToolPrompts[T any](t *Tool, needed ...string) (*prompt.Set[T], error) {
	return Prompts[T](&Generate{env: t.env}, needed...)
}

// Models is Generate.Models.
func (t *Tool) Models(simulated int) []params.Model { return (&Generate{env: t.env}).Models(simulated) }

// Judges is Generate.Judges.
func (t *Tool) Judges() []params.Model { return (&Generate{env: t.env}).Judges() }

// Complete is Generate.Complete.
func (t *Tool) Complete(m params.Model) params.Model { return t.runner.Params.Complete(m) }

// OpenSession returns a session that holds the workspace's cap and limits, but no
// journal; calls are made through its Apart. It logs nothing, since a provider's
// error may quote what a person wrote.
func (t *Tool) OpenSession() (*ask.Session, error) {
	config := t.runner.sessionConfig(t.study.Name)
	config.Recorded, config.Simulated, config.Log = "", "", progress.New(io.Discard)
	return ask.Open(config)
}

// Last returns the table's rows from the study's last finished run, if there was one.
func (t Table[T]) Last(tool *Tool) ([]T, error) {
	return getRows[T](tool.env, tool.observationFile(t.Name))
}
