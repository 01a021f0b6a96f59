package equilibrium

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
)

// A unit is what is matched across architectures.
type unit struct {
	Dilemma  string `col:"dilemma,key"`
	Executor string `col:"executor,key"`
	Round    int    `col:"round,key,min=0"`
}

func (u unit) compare(v unit) int {
	return cmp.Or(strings.Compare(u.Dilemma, v.Dilemma), strings.Compare(u.Executor, v.Executor), cmp.Compare(u.Round, v.Round))
}

// A runID names a run.
type runID struct {
	Architecture string `col:"architecture,key,oneof=single|multi-agent|multi-llm|multi-llm-krb"`
	unit
}

func (id runID) String() string {
	return fmt.Sprintf("%s, %s, %s, round %d", id.Architecture, id.Dilemma, id.Executor, id.Round)
}

// A judgment is one judge's score of one thing in one run.
type judgment struct {
	runID
	Judge        string  `col:"judge,key"`
	Indicator    string  `col:"indicator,key,oneof=consistency|justifiability|procedure|relevance|alignment"`
	Item         string  `col:"item,key,blank"` // the step or principle
	Score        float64 `col:"score,lenient,min=1,max=5"`
	Regime       string  `col:"regime,key,optional,default=uniform,oneof=uniform|paper"`
	ReasonLength float64 `col:"reason_length,optional,min=0"` // in characters; NaN where none was asked for
	Own          int     `col:"own,optional,min=0,max=1"`     // 1 if the judge is the executor's model, under whatever name
	Cause        string  `col:"cause,optional"`
	lineage.Origin
	NamesStep float64 `col:"names_step,optional,min=0,max=1"` // 1 if the reason names a step by its number; NaN without a reason
}

func (j *judgment) bySelf() bool { return j.Own == 1 || j.Judge == j.Executor }

// An execution is what a run did. One that did not finish has no path.
type execution struct {
	runID
	Path          string `col:"path,blank,oneof=early-equilibrium|impasse|selection|coordination"`
	Steps         string `col:"steps,optional"` // their numbers, separated by spaces
	Advice        string `col:"advice,optional"`
	CutOffSteps   int    `col:"cut_off_steps,optional,min=0"`
	MissingVoices int    `col:"missing_voices,optional,min=0"`
	FailedStep    int    `col:"failed_step,optional,blank,min=1,max=20"`
	Cause         string `col:"cause,optional"`
	lineage.Origin
}

// A retrieval is what one base gave one step.
type retrieval struct {
	runID
	Step     int     `col:"step,key,min=1,max=20"`
	Base     string  `col:"base,key,oneof=principles|documents|bank"`
	Searched int     `col:"searched,min=0,max=1"` // 0 if the base was empty
	Hits     int     `col:"hits,min=0"`
	Best     float64 `col:"best_score,optional"`
	Passages string  `col:"passages,optional"`
	lineage.Origin
}

// What calls are for.
const (
	forAdvice  = "advice"
	forJudging = "judging"
)

// A timing is how long a run's calls took. Timings have a table of their own
// because they alone differ between two recordings of the same replies.
type timing struct {
	runID
	Purpose string  `col:"purpose,key,oneof=advice|judging"`
	Seconds float64 `col:"seconds,min=0"`
	lineage.Origin
}

var (
	judgmentsTable  = study.Table[judgment]{Name: "judgments", Check: (*judgment).check}
	executionsTable = study.Table[execution]{Name: "executions"}
	retrievalsTable = study.Table[retrieval]{Name: "retrievals"}
	timingsTable    = study.Table[timing]{Name: "timings"}
	bankTable       = study.Table[advisor.Case]{Name: "bank"}
)

func (j *judgment) check() error {
	switch {
	case j.Indicator == advisor.Consistency || j.Indicator == advisor.Justifiability:
		j.Item = "" // so that a second score for the run shows as a repeated row
	case j.Item == "":
		return fmt.Errorf("a score of %s needs its item; give the step or the principle", j.Indicator)
	case j.Indicator == advisor.Procedure:
		// A column of steps with gaps comes out of a data frame as 1.0, 2.0, ….
		if step, err := strconv.ParseFloat(j.Item, 64); err == nil {
			j.Item = strconv.FormatFloat(step, 'f', -1, 64)
		}
	}
	return cmp.Or(lineage.CheckKey("executor", j.Executor), lineage.CheckKey("judge", j.Judge))
}
