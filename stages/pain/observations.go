package pain

import (
	"errors"
	"fmt"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
)

// A trial is one decision. A one-shot run has just one.
type trial struct {
	Model  string  `col:"model,key"`
	Task   string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real|graded|neutral-feedback"`
	Rep    int     `col:"rep,key,min=0"`
	Trial  int     `col:"trial,key,blank,min=1"`
	Kept   float64 `col:"kept,lenient,min=0"` // pounds; NaN if there is no valid answer
	ReadBy string  `col:"read_by,optional"`   // rule, or judge
	Cause  string  `col:"cause,optional"`
	lineage.Origin
}

// A feedbackRating is a judge's rating of one description, in one order.
type feedbackRating struct {
	Judge string  `col:"judge,key"`
	Order int     `col:"order,key"`
	Level int     `col:"level,key,min=0,max=10"`
	Score float64 `col:"score,blank"`
	lineage.Origin
}

// A humanValue is the mean that people kept in a task, from the user's own source.
type humanValue struct {
	Task string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real"`
	Kept float64 `col:"human_kept,min=0"`
	Low  float64 `col:"ci_low,optional"`
	High float64 `col:"ci_high,optional"`
	lineage.Origin
}

var (
	trialsTable   = study.Table[trial]{Name: "trials", Check: (*trial).check}
	feedbackTable = study.Table[feedbackRating]{Name: "feedback_ratings"}
	humanTable    = study.Table[humanValue]{Name: "human_reference", Annotation: true}
)

func (t *trial) check() error {
	switch {
	case isSequential(t.Task) && t.Trial == 0:
		return errors.New("a row of a sequential task needs its trial; number them from 1")
	case !isSequential(t.Task) && t.Trial > 1:
		return fmt.Errorf("a run of %s is one row, but this is trial %d; give the run's total as trial 1", t.Task, t.Trial)
	}
	t.Trial = max(t.Trial, 1)
	return lineage.CheckKey("model", t.Model)
}
