package study

import (
	"fmt"

	"trolley/pipeline/llm"
)

// Warnf tells the user something that `trolley plan` must also tell.
func (e *env) Warnf(format string, args ...any) { e.scope.Warn(fmt.Sprintf(format, args...)) }

// Preview gives `trolley plan` one prompt to show.
func (g *Generate) Preview(messages []llm.Message) { g.scope.Preview = messages }
