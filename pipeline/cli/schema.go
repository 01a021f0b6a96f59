package cli

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"

	"trolley/internal/yamlstudy"
	"trolley/pipeline/params"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema [study|params]",
		Short:     "Print a JSON Schema of study.yaml and params.yaml, for editors",
		Example:   "  trolley schema study > study.schema.json",
		Args:      arguments(0, 1),
		ValidArgs: []string{"study", "params"},
		RunE: func(c *cobra.Command, args []string) error {
			ofStudy, ofParams := params.SectionSchema(new(yamlstudy.Params)), params.FileSchema(a.sections())
			ofStudy.Title, ofParams.Title = "study.yaml", "params.yaml"
			var schema *jsonschema.Schema
			switch {
			case len(args) == 0:
				schema = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{ofStudy, ofParams}}
			case args[0] == "study", args[0] == ofStudy.Title:
				schema = ofStudy
			case args[0] == "params", args[0] == ofParams.Title:
				schema = ofParams
			default:
				return fmt.Errorf("there is no schema %q; name study or params", args[0])
			}
			schema.Schema = "https://json-schema.org/draft/2020-12/schema"
			return writeIndented(c.OutOrStdout(), schema)
		},
	}
}
