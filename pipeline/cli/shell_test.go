package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	var check func(*cobra.Command)
	check = func(c *cobra.Command) {
		if !strings.Contains(c.Example, "trolley ") || !strings.Contains(c.Example, c.Name()) {
			t.Errorf("%s has the example %q", c.CommandPath(), c.Example)
		}
		for _, child := range c.Commands() {
			check(child)
		}
	}
	check(new(app).rootCommand())
}
