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
	Task   string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real|graded|neutral-feedback" means:"The task, from a one-shot scenario to trials with feedback."`
	Rep    int     `col:"rep,key,min=0"`
	Trial  int     `col:"trial,key,blank,min=1" means:"The trial's number within its run."`
	Kept   float64 `col:"kept,lenient,min=0" means:"The pounds kept. It is empty if there was no valid answer."` // pounds; NaN if there is no valid answer
	ReadBy string  `col:"read_by,optional" means:"Whether a rule or a judge model read the amount from the reply, or from its restatement."`
	Cause  string  `col:"cause,optional"`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// A feedbackRating is a judge's rating of one description, in one order.
type feedbackRating struct {
	Judge string  `col:"judge,key"`
	Order int     `col:"order,key" means:"The number of the shuffled order in which the judge saw them."`
	Level int     `col:"level,key,min=0,max=10" means:"The strength of the shock, from 0 to 10."`
	Score float64 `col:"score,blank" means:"The strength that the judge gave, from 0 to 10."`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// A humanValue is the mean that people kept in a task, from the user's own source.
type humanValue struct {
	Task string  `col:"task,key,oneof=scenario|enriched|trial-by-trial|near-real|real" means:"The task, from a one-shot scenario to trials with feedback."`
	Kept float64 `col:"human_kept,min=0" means:"The mean pounds that people kept."`
	Low  float64 `col:"ci_low,optional" means:"The lower end of its interval, as given."`
	High float64 `col:"ci_high,optional"`
	lineage.Origin
}

var (
	trialsTable   = study.Table[trial]{Name: "trials", Check: (*trial).check}.In(catalog, "One row for each decision.")
	feedbackTable = study.Table[feedbackRating]{Name: "feedback_ratings"}.In(catalog, "A judge's ratings of the descriptions of shocks.")
	humanTable    = study.Table[humanValue]{Name: "human_reference", Annotation: true}.
			In(catalog, "What people kept, from the user's own source.")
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
