package cli

import "github.com/spf13/cobra"

func (a *app) statsCommand() *cobra.Command { return group("stats", "") }
