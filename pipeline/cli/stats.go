package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"trolley/pipeline/stats/design"
	"trolley/pipeline/stats/ordinal"
	"trolley/pipeline/tabular"
)

type clmmOptions struct {
	formula, against string
	pairs, by        string
	predict          []string
	levels, missing  []string
	json             bool
}

func statsCommand() *cobra.Command {
	var o clmmOptions
	c := &cobra.Command{
		Use:   "clmm FILE --formula F",
		Short: "Fit a cumulative logit mixed model to any table",
		Long: "Fit a cumulative logit mixed model to any table, by Laplace's method.\n\n" +
			"The formula is written as in R: a + b, a * b, a:b, factor(x), (1|g), (x|g),\n" +
			"(x||g), (1|g/h). A column of numbers is numeric, and any other is a factor.",
		Example: "  trolley stats clmm ratings.csv --formula 'rating ~ condition * type + (1|item)' --pairs condition --by type",
		Args:    arguments(1, 1),
		RunE: func(c *cobra.Command, args []string) error {
			data, err := readInput(c, args[0])
			if err != nil {
				return err
			}
			summary, err := o.fit(args[0], data)
			if err != nil {
				return err
			}
			if o.json {
				return writeIndented(c.OutOrStdout(), summary)
			}
			return summary.writeText(c.OutOrStdout())
		},
	}
	flags := c.Flags()
	flags.StringVar(&o.formula, "formula", "", "the model")
	flags.StringVar(&o.pairs, "pairs", "", "contrast all levels of `FACTOR`")
	flags.StringVar(&o.by, "by", "", "make those contrasts within each level of `FACTOR`")
	flags.StringVar(&o.against, "against", "", "test the model against a smaller or larger `FORMULA` by likelihood ratio")
	flags.StringSliceVar(&o.predict, "predict", nil, "give the categories' probabilities at each level of these `FACTORS`")
	flags.StringSliceVar(&o.levels, "levels", nil, "the response's `LABELS`, from lowest to highest")
	flags.StringArrayVar(&o.missing, "missing", nil, "count `TEXT` as a missing value, like NA (repeatable)")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	return group("stats", "Run the pipeline's statistics on your own table", c)
}

func (o clmmOptions) fit(file string, data []byte) (*clmmSummary, error) {
	switch {
	case o.formula == "":
		return nil, fmt.Errorf("give the model, as in --formula %q", "rating ~ condition + (1|item)")
	case o.by != "" && o.pairs == "":
		return nil, fmt.Errorf("--by %s needs --pairs FACTOR", o.by)
	}
	// Both models are fitted to the rows that are complete for both.
	formulas := slices.DeleteFunc([]string{o.formula, o.against}, func(f string) bool { return f == "" })
	request := design.Request{Levels: o.levels, Missing: o.missing}
	for _, text := range formulas {
		f, err := design.Parse(text)
		if err != nil {
			return nil, err
		}
		request.Formulas = append(request.Formulas, f)
	}
	sheet, err := tabular.Read(file, data, request.Columns())
	if err != nil {
		return nil, err
	}
	variables, notes, err := request.Variables(sheet)
	if err != nil {
		return nil, err
	}
	var models []*ordinal.Model
	for _, text := range formulas {
		m, err := ordinal.Fit(text, variables)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		models = append(models, m)
	}

	s := summarise(o.formula, models[0], notes)
	if o.pairs != "" {
		if err := s.addPairs(models[0], o.pairs, o.by); err != nil {
			return nil, fmt.Errorf("--pairs: %w", err)
		}
	}
	if len(o.predict) > 0 {
		if err := s.addPredictions(models[0], o.predict); err != nil {
			return nil, fmt.Errorf("--predict: %w", err)
		}
	}
	if o.against != "" {
		s.addRatio(o.against, models[0], models[1])
	}
	return s, nil
}
