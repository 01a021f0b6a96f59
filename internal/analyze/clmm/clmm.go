// Package clmm does the work of `trolley stats clmm`: it fits a cumulative logit
// mixed model to a user's table, and summarises the fit as JSON or text.
package clmm

import (
	"fmt"

	"trolley/pipeline/stats/ordinal"
)

// Options are the command's flags.
type Options struct {
	Formula, Against, Pairs, By, Weights string
	Predict, Levels, Missing, Where      []string
	Notef                                func(format string, args ...any) // is told how far a long fit has come; may be nil
}

// Fit fits the model to the contents of a file.
func Fit(file string, data []byte, o Options) (*Summary, error) {
	switch {
	case o.Formula == "":
		return nil, fmt.Errorf("give the model, as in --formula %q", "rating ~ condition + (1|item)")
	case o.By != "" && o.Pairs == "":
		return nil, fmt.Errorf("--by %s needs --pairs FACTOR", o.By)
	}
	// Both models are fitted to the rows that are complete for both.
	formulas := []string{o.Formula}
	if o.Against != "" {
		formulas = append(formulas, o.Against)
	}
	request := ordinal.Request{Levels: o.Levels, Missing: o.Missing}
	for _, text := range formulas {
		f, err := ordinal.ParseFormula(text)
		if err != nil {
			return nil, err
		}
		request.Formulas = append(request.Formulas, f)
	}
	rows, err := readRows(file, data, request, o)
	if err != nil {
		return nil, err
	}
	models := make([]*ordinal.Model, len(formulas))
	for i, text := range formulas {
		if models[i], err = (ordinal.Options{Notef: o.Notef}).FitWeighted(text, rows.variables, rows.weights); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
	}

	s := summarise(o.Formula, models[0], rows.notes)
	s.Simulated = rows.simulated
	if o.Pairs != "" {
		if err := s.addPairs(models[0], o.Pairs, o.By); err != nil {
			return nil, fmt.Errorf("--pairs: %w", err)
		}
	}
	if len(o.Predict) > 0 {
		if err := s.addPredictions(models[0], o.Predict); err != nil {
			return nil, fmt.Errorf("--predict: %w", err)
		}
	}
	if o.Against != "" {
		s.addRatio(o.Against, models[0], models[1])
	}
	return s, nil
}
