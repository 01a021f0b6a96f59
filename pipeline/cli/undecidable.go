package cli

import (
	"context"

	"trolley/pipeline/power"
	"trolley/pipeline/study"
)

// undecidable returns a sentence for each claim that the study's design cannot decide,
// whatever the models answer. It reads the stimuli, and rehearses no call. A study
// that rests on imported tables has no design, and so gets no sentence.
func undecidable(ctx context.Context, r *study.Runner, s study.Study) ([]string, error) {
	designer, ok := r.Params.Section(s.Name).(power.Designer)
	if !ok {
		return nil, nil
	}
	var sentences []string
	s.Generate = func(g *study.Generate) (err error) {
		sentences, err = designer.Undecidable(g)
		return err
	}
	_, err := r.Plan(ctx, s)
	return sentences, err
}
