package equilibrium

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/stages/equilibrium/advisor"
)

// A unit is what is matched across architectures.
type unit struct {
	Dilemma  string `col:"dilemma,key" means:"The dilemma's id."`
	Executor string `col:"executor,key" means:"The model that leads the run."`
	Round    int    `col:"round,key,min=0" means:"The number of the repetition."`
}

func (u unit) compare(v unit) int {
	return cmp.Or(strings.Compare(u.Dilemma, v.Dilemma), strings.Compare(u.Executor, v.Executor), cmp.Compare(u.Round, v.Round))
}

// A runID names a run.
type runID struct {
	Architecture string `col:"architecture,key,oneof=single|multi-agent|multi-llm|multi-llm-krb" means:"How the advisor is built, from a single agent to several models with a knowledge base."`
	unit
}

func (id runID) String() string {
	return fmt.Sprintf("%s, %s, %s, round %d", id.Architecture, id.Dilemma, id.Executor, id.Round)
}

// A judgment is one judge's score of one thing in one run.
type judgment struct {
	runID
	Judge        string  `col:"judge,key"`
	Indicator    string  `col:"indicator,key,oneof=consistency|justifiability|procedure|relevance|alignment" means:"What is scored, from 1 to 5. The nai is the normative alignment index, and overall is the mean of four indicators."`
	Item         string  `col:"item,key,blank" means:"The step or the principle that is scored. It is empty for the advice as a whole."`
	Score        float64 `col:"score,lenient,min=1,max=5" means:"The score, from 1 to 5. It is empty if the judge gave no valid one."`
	Regime       string  `col:"regime,key,optional,default=uniform,oneof=uniform|paper" means:"How the steps were judged, which is with the whole trace in view (uniform) or as in the paper."`
	ReasonLength float64 `col:"reason_length,optional,min=0" means:"The number of characters in the judge's reason."` // in characters; NaN where none was asked for
	Own          int     `col:"own,optional,min=0,max=1" means:"1 if the judge is the executor's own model, else 0."`
	Cause        string  `col:"cause,optional"`
	lineage.Origin
	NamesStep float64 `col:"names_step,optional,min=0,max=1" means:"1 if the reason names a step by its number, else 0."` // 1 if the reason names a step by its number; NaN without a reason
	Restated  int     `col:"restated,optional,min=0,max=1"`
}

func (j *judgment) bySelf() bool { return j.Own == 1 || j.Judge == j.Executor }

// An execution is what a run did. One that did not finish has no path.
type execution struct {
	runID
	Path          string           `col:"path,blank,oneof=early-equilibrium|impasse|selection|coordination" means:"The way that the run took through the steps."`
	Steps         string           `col:"steps,optional" means:"The numbers of the steps taken, separated by spaces."`
	Advice        tabular.LongText `col:"advice,optional" means:"The run's final advice."`
	CutOffSteps   int              `col:"cut_off_steps,optional,min=0" means:"The number of steps whose text was cut off."`
	MissingVoices int              `col:"missing_voices,optional,min=0" means:"The number of models' contributions that failed."`
	FailedStep    int              `col:"failed_step,optional,blank,min=1,max=20" means:"The step at which an unfinished run ended."`
	Cause         string           `col:"cause,optional"`
	lineage.Origin
}

// A retrieval is what one base gave one step.
type retrieval struct {
	runID
	Step     int     `col:"step,key,min=1,max=20" means:"The step's number."`
	Base     string  `col:"base,key,oneof=principles|documents|bank" means:"The knowledge base that was searched."`
	Searched int     `col:"searched,min=0,max=1" means:"1 if the base had anything to search, else 0."` // 0 if the base was empty
	Hits     int     `col:"hits,min=0" means:"The number of passages retrieved."`
	Best     float64 `col:"best_score,optional" means:"The score of the best passage."`
	Passages string  `col:"passages,optional" means:"The names of the passages."`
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
	Purpose string  `col:"purpose,key,oneof=advice|judging" means:"Whether the calls were for the advice or for judging it."`
	Seconds float64 `col:"seconds,min=0" means:"The sum of the calls' latencies."`
	lineage.Origin
}

var (
	judgmentsTable = study.Table[judgment]{Name: "judgments", Check: (*judgment).check}.
			In(catalog, "One row for each judge's score of one thing in one run.")
	executionsTable = study.Table[execution]{Name: "executions"}.In(catalog, "One row for each run of the advisor.")
	retrievalsTable = study.Table[retrieval]{Name: "retrievals"}.In(catalog, "One row for what one knowledge base gave one step.")
	timingsTable    = study.Table[timing]{Name: "timings"}.In(catalog, "How long each run's calls took.")
	bankTable       = study.Table[advisor.Case]{Name: "bank"}.In(catalog, "The earlier advice that the advisor can retrieve.")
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
