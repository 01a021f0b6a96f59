package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// sample returns a flag with a value that it takes.
func sample(f *pflag.Flag) string {
	value := "7"
	switch {
	case f.Value.Type() == "bool":
		value = "true"
	case f.Name == "shard":
		value = "1/2"
	case f.Name == "set":
		value = "seed=7"
	}
	return "--" + f.Name + "=" + value
}

// understood parses a command's flags, and lists all that the program then holds.
func understood(t *testing.T, path []string, flags ...string) []string {
	a := new(app)
	c, _, err := a.rootCommand().Find(path)
	if err == nil {
		err = c.ParseFlags(flags)
	}
	if err != nil {
		t.Fatal(path, flags, err)
	}
	held := slices.Concat(a.assignments(), a.repeatArguments(nil))
	c.Flags().Visit(func(f *pflag.Flag) { held = append(held, fmt.Sprint(f.Name, " is ", f.Value)) })
	return held
}

func TestNoFlagUndoesAnotherInEitherOrder(t *testing.T) {
	t.Parallel()
	pairs := 0
	var check func(*cobra.Command)
	check = func(c *cobra.Command) {
		path := strings.Fields(c.CommandPath())[1:]
		var flags []string
		collect := func(f *pflag.Flag) { flags = append(flags, sample(f)) }
		c.LocalFlags().VisitAll(collect)
		c.InheritedFlags().VisitAll(collect)
		for i, first := range flags {
			for _, second := range flags[:i] {
				pairs++
				both := understood(t, path, first, second)
				if reversed := understood(t, path, second, first); !slices.Equal(both, reversed) {
					t.Errorf("%v %s %s gives %q, and the other order %q", path, first, second, both, reversed)
				}
				for _, effect := range slices.Concat(understood(t, path, first), understood(t, path, second)) {
					if !slices.Contains(both, effect) {
						t.Errorf("%v %s %s loses %q", path, first, second, effect)
					}
				}
			}
		}
		for _, child := range c.Commands() {
			check(child)
		}
	}
	check(new(app).rootCommand())
	if pairs < 500 {
		t.Errorf("only %d pairs were tried", pairs)
	}
}
