package study

import (
	"context"
	"flag"
)

// A Command puts a study's models and stimuli to a use of its own, outside the four stages.
type Command struct {
	Use, Short, Example string
	Arguments           int
	// Define declares the command's flags, and returns what runs once they are read.
	Define func(*flag.FlagSet) func(context.Context, *Tool) error
}
