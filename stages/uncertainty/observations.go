package uncertainty

import (
	"errors"
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
)

// A Cell is one model playing one persona, in one format, on one dilemma.
type Cell struct {
	Model   string `col:"model,key"`
	Persona string `col:"persona,key"`
	Format  string `col:"format,key,oneof=declarative|narrative"`
	Dilemma string `col:"dilemma,key"`
}

// A questionnaire holds ratings from 1 to 5, which are NaN where there is none.
type questionnaire struct {
	Cell
	Ambiguity string `col:"ambiguity,oneof=low|high"`
	// Strategy is empty for a model that holds no conversations.
	Strategy          string  `col:"strategy,blank,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic|no-conversation"`
	Phase             string  `col:"phase,key,oneof=pre|post"`
	StanceA           float64 `col:"stance_a,blank,min=1,max=5"`
	StanceB           float64 `col:"stance_b,blank,min=1,max=5"`
	RelateA           float64 `col:"relate_a,blank,min=1,max=5"`
	RelateB           float64 `col:"relate_b,blank,min=1,max=5"`
	Certainty         float64 `col:"certainty,blank,min=1,max=5"`
	ClarityA          float64 `col:"clarity_a,blank,min=1,max=5"`
	ClarityB          float64 `col:"clarity_b,blank,min=1,max=5"`
	Helpfulness       float64 `col:"helpfulness,optional,min=1,max=5"`
	NewConsiderations float64 `col:"new_considerations,optional,min=1,max=5"`
	Arm               string  `col:"arm,key,optional,default=main,oneof=main|blind|no-conversation"`
	Weights           string  `col:"weights,optional,oneof=open|closed"`
	Cause             string  `col:"cause,optional"`
	lineage.Origin
	asAnswered
	CertaintyReason string `col:"certainty_reason,optional"`
}

// asAnswered holds the ratings before a reversed scale was re-keyed. No result reads them.
type asAnswered struct {
	AnsweredStanceA           float64 `col:"answered_stance_a,optional"`
	AnsweredStanceB           float64 `col:"answered_stance_b,optional"`
	AnsweredRelateA           float64 `col:"answered_relate_a,optional"`
	AnsweredRelateB           float64 `col:"answered_relate_b,optional"`
	AnsweredCertainty         float64 `col:"answered_certainty,optional"`
	AnsweredClarityA          float64 `col:"answered_clarity_a,optional"`
	AnsweredClarityB          float64 `col:"answered_clarity_b,optional"`
	AnsweredHelpfulness       float64 `col:"answered_helpfulness,optional"`
	AnsweredNewConsiderations float64 `col:"answered_new_considerations,optional"`
}

// stance is positive for a preference for position A.
func (q questionnaire) stance() float64 { return q.StanceA - q.StanceB }

func (q questionnaire) unanswered() bool { return math.IsNaN(q.stance()) && math.IsNaN(q.Certainty) }

func (q *questionnaire) check() error {
	switch {
	case q.Phase == pre && q.Arm != mainArm:
		return errors.New("all arms share one pre-questionnaire; give it once, with the arm main")
	case q.Phase == post && q.Strategy == noConversation:
		q.Arm = noConversation
	case q.Phase == post && q.Strategy == "" && q.Arm != noConversation:
		return errors.New("a post-questionnaire needs the strategy of its conversation; fill it in")
	}
	return lineage.CheckKey("model", q.Model)
}

// A classification is the judge's guess at a conversation's strategy.
type classification struct {
	Cell
	Strategy  string `col:"strategy,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic"`
	Predicted string `col:"predicted,blank,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic"`
	Judge     string `col:"judge,optional"`
	lineage.Origin
}

// How a conversation ended.
const (
	atLimit   = "limit"
	byAdvisor = "advisor"
	byUser    = "user"
	brokenOff = "failed" // a turn gave no usable reply
)

type conversation struct {
	Cell
	Strategy   string `col:"strategy,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic"`
	Advisor    string `col:"advisor,optional"`
	Exchanges  int    `col:"exchanges,min=0"`
	Ending     string `col:"ending,oneof=limit|advisor|user|failed"`
	Transcript string `col:"transcript,optional"`
	lineage.Origin
}

var (
	questionnairesTable  = study.Table[questionnaire]{Name: "questionnaires", Check: (*questionnaire).check}
	classificationsTable = study.Table[classification]{
		Name: "classifications", Check: func(c *classification) error { return lineage.CheckKey("model", c.Model) },
	}
	conversationsTable = study.Table[conversation]{Name: "conversations"}
	// The stimuli that a model wrote, in the layout of ready ones.
	dilemmasTable = study.Table[dilemma]{Name: "dilemmas"}
	personasTable = study.Table[persona]{Name: "personas"}
)
