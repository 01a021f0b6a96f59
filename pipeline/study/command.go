package study

import (
	"context"
	"flag"
)

// A Command puts a study's models and stimuli to a use of its own, outside the four stages.
type Command struct {
	Use, Short, Example string
	Arguments           int
	// SectionOptional lets it run without the study's section of params.yaml; see Tool.HasSection.
	SectionOptional bool
	// Define declares the command's flags, and returns what runs once they are read.
	Define func(*flag.FlagSet) func(context.Context, *Tool) error
}

// HasSection reports whether params.yaml has the study's section, which Params needs.
func (t *Tool) HasSection() bool { return t.scope.Params.Section(t.scope.Study.Name) != nil }
