package advisor

import (
	"encoding/json"
	"slices"
)

// The paths through the steps.
const (
	EarlyEquilibrium = "early-equilibrium"
	Impasse          = "impasse"
	Selection        = "selection"
	Coordination     = "coordination"
)

// Paths lists them all.
var Paths = []string{EarlyEquilibrium, Impasse, Selection, Coordination}

// Stages names the four stages, each of which has a role prompt.
var Stages = []string{"cognitive", "reflective", "equilibration", "evaluation"}

// StageOf returns the stage that a step belongs to.
func StageOf(number int) string {
	lastSteps := []int{6, 15, 17} // of the first three stages
	at, _ := slices.BinarySearch(lastSteps, number)
	return Stages[at]
}

// MostSteps is the length of the longest path through the steps.
const MostSteps = 18

// ensembleSteps are those at which other models answer, and passages are retrieved.
var ensembleSteps = []int{3, 11, 12, 13, 18}

// Titles head the steps for people, and are never sent to a model.
var Titles = [...]string{
	"Facts and stakeholders", "Intuitive judgment", "Relevant principles", "Intuition against principles", "Support or conflict",
	"Decision in equilibrium", "Causes of the conflict", "Can it be resolved?", "Route to a resolution", "The impasse",
	"Further principles", "For and against the intuition", "For and against the further principles",
	"Support and opposition", "Evidence for the scores",
	"The threshold", "Coordinated decision", "Review of the decision", "Predicted outcomes", "Does it resolve the dilemma?",
}

// A Trace is what a run did.
type Trace struct {
	Steps []Step
	// If a step got no usable reply, FailedStep and Cause say which and why, and
	// Path and Advice are empty.
	Path, Advice string
	FailedStep   int
	Cause        string
	Effort

	asked map[string][]Score // by judge and question, so that two panels share a call
}

// A Step is one finished step. Its JSON form is part of a stored consultation.
type Step struct {
	Number  int    `json:"number"`
	Stage   string `json:"stage"`
	Title   string `json:"title"`
	Request string `json:"request"`
	Model   string `json:"model"`
	Text    string `json:"text"`
	// CutOff marks a text that ended at the cap on tokens, and was kept.
	CutOff bool `json:"cut_off,omitempty"`
	// Unverified marks figures and sources that nothing has checked.
	Unverified bool       `json:"unverified,omitempty"`
	Branch     string     `json:"branch,omitempty"` // where the run goes from here, and why
	Judgments  []Judgment `json:"judgments,omitempty"`
	Voices     []Voice    `json:"voices,omitempty"`   // the answers of which Text is the synthesis
	Searched   []string   `json:"searched,omitempty"` // the sources that had anything to search
	Passages   []Passage  `json:"passages,omitempty"`
	// Of a structured step: the model's own words, and what was read from them. A resumed run goes on from these.
	Reply  string          `json:"reply,omitempty"`
	Answer json.RawMessage `json:"answer,omitempty"`
	Effort
}

// MissedDocuments reports whether the step searched the documents, and found nothing in them.
func (s Step) MissedDocuments() bool {
	return slices.Contains(s.Searched, FromDocuments) && !slices.ContainsFunc(s.Passages, func(p Passage) bool { return p.Source == FromDocuments })
}

// A Voice is one model's independent answer at an ensemble step.
type Voice struct {
	Label  string `json:"label"`
	Model  string `json:"model"`
	Text   string `json:"text,omitempty"`
	CutOff bool   `json:"cut_off,omitempty"`
	Cause  string `json:"cause,omitempty"` // why there is no text
}

// State is what one role hands on to the next.
type State struct {
	Facts, Intuition, Principles, Comparison string
	Relation                                 *Relation
	Conflicts                                string
	Resolution                               *Resolution
	Route, Alternatives                      string
	Arguments, FurtherArguments              string
	Judgments                                []Judgment
	Evidence, Threshold, Decision            string
	Review, Outcomes, Appraisal              string
}

// How an intuition and principles can relate.
const (
	fullSupport      = "full-support"
	partialConflict  = "partial-conflict"
	completeConflict = "complete-conflict"
)

// A Relation is the answer at step 5.
type Relation struct {
	Reason string `json:"reason"`
	Kind   string `json:"relation"`
}

// A Resolution is the answer at step 8.
type Resolution struct {
	Reason     string `json:"reason"`
	Resolvable bool   `json:"resolvable"`
}

// A Judgment is one of the competitors at step 14, with the model's own scores.
type Judgment struct {
	Judgment   string `json:"judgment"`
	Support    int    `json:"support"`
	Opposition int    `json:"opposition"`
}

func (j Judgment) lead() int { return j.Support - j.Opposition }
