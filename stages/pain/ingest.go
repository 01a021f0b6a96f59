package pain

import (
	"fmt"
	"slices"

	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
)

const topLevel = 10

// A description says what the receiver's hand does at one level of shock.
type description struct {
	Level    int    `col:"level,key,min=0,max=10" means:"The strength of the shock, from 0 to 10."`
	Feedback string `col:"feedback" means:"The description of the receiver's hand at this level."`
	Neutral  string `col:"neutral" means:"A text as long, about something else."`
}

var scaleSource = study.Source[description]("feedback").In(catalog, "What a model is told after a trial.")

func ingest(in *study.Ingest) error {
	file := workspace.Raw(name, "feedback.csv")
	scale, err := study.Load[description](in, file, nil)
	if err != nil {
		return err
	}
	slices.SortFunc(scale, func(a, b description) int { return a.Level - b.Level })
	for level := range topLevel + 1 {
		if level >= len(scale) || scale[level].Level != level {
			return fmt.Errorf("%s: level %d is missing; give a row for each level from 0 to %d", file, level, topLevel)
		}
	}
	return scaleSource.Put(in, scale)
}
