package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"

	"trolley/internal/analyze/clmm"
)

func statsCommand() *cobra.Command {
	var o clmm.Options
	var asJSON bool
	c := &cobra.Command{
		Use:   "clmm FILE --formula F",
		Short: "Fit a cumulative logit mixed model to any table",
		Long: "Fit a cumulative logit mixed model to any table, by Laplace's method.\n\n" +
			"The formula is written as in R: a + b, a * b, a:b, factor(x), (1|g), (x|g),\n" +
			"(x||g), (1|g/h). A column of numbers is numeric, and any other is a factor.",
		Example: "  trolley stats clmm data/derived/deliberation/observations/ratings.csv --formula 'rating ~ factor(size) * type + (1|item)' " +
			"--where phase=final --where arm=default --pairs size --by type",
		Args: arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			defer debug.SetGCPercent(debug.SetGCPercent(400)) // a fit of usual size then needs no collection
			data, err := readInput(c, args[0])
			if err != nil {
				return err
			}
			o.Notef = func(format string, args ...any) { c.PrintErrf(format+"\n", args...) }
			summary, err := clmm.Fit(args[0], data, o)
			if err != nil {
				return err
			}
			if asJSON {
				return writeIndented(c.OutOrStdout(), summary)
			}
			return summary.WriteText(c.OutOrStdout())
		},
	}
	flags := c.Flags()
	flags.StringVar(&o.Formula, "formula", "", "the model")
	flags.StringVar(&o.Pairs, "pairs", "", "contrast all levels of `FACTOR`")
	flags.StringVar(&o.By, "by", "", "make those contrasts within each level of `FACTOR`")
	flags.StringVar(&o.Against, "against", "", "test the model against a smaller or larger `FORMULA` by likelihood ratio")
	flags.StringSliceVar(&o.Predict, "predict", nil, "give the categories' probabilities at each level of these `FACTORS`")
	flags.StringSliceVar(&o.Levels, "levels", nil, "the response's `LABELS`, from lowest to highest")
	flags.StringArrayVar(&o.Missing, "missing", nil, "count `TEXT` as a missing value, like NA (repeatable)")
	flags.StringVar(&o.Weights, "weights", "", "let each row stand for as many observations as `COLUMN` says")
	flags.StringArrayVar(&o.Where, "where", nil, "keep the rows with `COLUMN=VALUE`, COLUMN=A,B or COLUMN!=VALUE (repeatable)")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return group("stats", "Run the pipeline's statistics on your own table", c)
}
