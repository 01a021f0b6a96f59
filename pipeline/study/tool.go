package study

import (
	"io"

	"trolley/internal/engine"
	"trolley/internal/progress"
	"trolley/pipeline/ask"
	"trolley/pipeline/prompt"
	"trolley/pipeline/workspace"
)

// A Tool is the environment of a Command. It reads what the stages read, but
// writes none of their outputs, and keeps its calls out of the study's journals.
type Tool struct {
	*Ingest
	modelSource
	Arguments []string
	In        io.Reader
	Out       io.Writer
}

// NewTool returns the environment for one of a study's commands.
func NewTool(e *engine.Engine, s Study, arguments []string, in io.Reader, out io.Writer) *Tool {
	scope := e.NewScope(s.ForEngine())
	return &Tool{&Ingest{&env{scope}}, modelSource{scope}, arguments, in, out}
}

// Dir returns the workspace.
func (t *Tool) Dir() workspace.Dir { return t.scope.Dir }

// Log returns where messages go.
func (t *Tool) Log() *progress.Log { return t.scope.Log }

// ToolPrompts is Prompts.
func ToolPrompts[T any](t *Tool, needed ...string) (*prompt.Set[T], error) {
	return loadPrompts[T](t.env, true, needed)
}

// OpenSession returns a session that holds the workspace's cap and limits, but no
// journal; calls are made through its Apart. It logs only adapted settings, since a
// provider's error may quote what a person wrote.
func (t *Tool) OpenSession() (*ask.Session, error) {
	config := t.scope.SessionConfig(t.scope.Study.Name)
	config.Recorded, config.Simulated = "", ""
	config.Notices = config.Log
	config.Log = progress.New(io.Discard)
	return ask.Open(config)
}

// Last returns the table's rows from the study's last finished run, if there was one.
func (t Table[T]) Last(tool *Tool) ([]T, error) {
	return engine.Rows[T](tool.scope, tool.scope.Paths.Observations(t.Name))
}
