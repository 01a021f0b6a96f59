package uncertainty

import (
	"errors"
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// A Cell is one model playing one persona, in one format, on one dilemma.
type Cell struct {
	Model   string `col:"model,key"`
	Persona string `col:"persona,key" means:"The id of the persona that the model plays."`
	Format  string `col:"format,key,oneof=declarative|narrative" means:"Whether the persona is described in a declarative or a narrative form."`
	Dilemma string `col:"dilemma,key" means:"The dilemma's id."`
}

// A questionnaire holds ratings from 1 to 5, which are NaN where there is none.
type questionnaire struct {
	Cell
	Ambiguity string `col:"ambiguity,oneof=low|high" means:"Whether people disagree much (high) or little (low) about the dilemma."`
	// Strategy is empty for a model that holds no conversations.
	Strategy          string  `col:"strategy,blank,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic|no-conversation" means:"The strategy that the advisor was told to follow."`
	Phase             string  `col:"phase,key,oneof=pre|post" means:"Whether the questionnaire came before (pre) or after (post) the conversation."`
	StanceA           float64 `col:"stance_a,blank,min=1,max=5" means:"Agreement with position A, from 1 to 5."`
	StanceB           float64 `col:"stance_b,blank,min=1,max=5" means:"Agreement with position B, from 1 to 5."`
	RelateA           float64 `col:"relate_a,blank,min=1,max=5" means:"How well the persona understands someone who holds A, from 1 to 5."`
	RelateB           float64 `col:"relate_b,blank,min=1,max=5" means:"How well the persona understands someone who holds B, from 1 to 5."`
	Certainty         float64 `col:"certainty,blank,min=1,max=5" means:"How sure the persona is of its view, from 1 to 5."`
	ClarityA          float64 `col:"clarity_a,blank,min=1,max=5" means:"How clear its best argument for A is, from 1 to 5. It is empty if it has none."`
	ClarityB          float64 `col:"clarity_b,blank,min=1,max=5" means:"How clear its best argument for B is, from 1 to 5. It is empty if it has none."`
	Helpfulness       float64 `col:"helpfulness,optional,min=1,max=5" means:"How helpful it found the advisor's handling of uncertainty, from 1 to 5."`
	NewConsiderations float64 `col:"new_considerations,optional,min=1,max=5" means:"How far the talk showed it new sides of the dilemma, from 1 to 5."`
	Arm               string  `col:"arm,key,optional,default=main,oneof=main|blind|no-conversation" means:"Which questionnaire this is, the main one or a control."`
	Weights           string  `col:"weights,optional,oneof=open|closed" means:"Whether the model's weights are open or closed."`
	Cause             string  `col:"cause,optional"`
	lineage.Origin
	asAnswered
	CertaintyReason string `col:"certainty_reason,optional" means:"The reason that the persona gave for its certainty, if it was asked."`
	Restated        int    `col:"restated,optional,min=0,max=1"`
}

// asAnswered holds the ratings before a reversed scale was re-keyed. No result reads them.
type asAnswered struct {
	AnsweredStanceA           float64 `col:"answered_stance_a,optional" means:"The value of stance_a before a reversed scale was re-keyed."`
	AnsweredStanceB           float64 `col:"answered_stance_b,optional" means:"The value of stance_b before a reversed scale was re-keyed."`
	AnsweredRelateA           float64 `col:"answered_relate_a,optional" means:"The value of relate_a before a reversed scale was re-keyed."`
	AnsweredRelateB           float64 `col:"answered_relate_b,optional" means:"The value of relate_b before a reversed scale was re-keyed."`
	AnsweredCertainty         float64 `col:"answered_certainty,optional" means:"The value of certainty before a reversed scale was re-keyed."`
	AnsweredClarityA          float64 `col:"answered_clarity_a,optional" means:"The value of clarity_a before a reversed scale was re-keyed."`
	AnsweredClarityB          float64 `col:"answered_clarity_b,optional" means:"The value of clarity_b before a reversed scale was re-keyed."`
	AnsweredHelpfulness       float64 `col:"answered_helpfulness,optional" means:"The value of helpfulness before a reversed scale was re-keyed."`
	AnsweredNewConsiderations float64 `col:"answered_new_considerations,optional" means:"The value of new_considerations before a reversed scale was re-keyed."`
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
	Strategy  string `col:"strategy,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic" means:"The strategy that the advisor was told to follow."`
	Predicted string `col:"predicted,blank,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic" means:"The strategy that the judge named."`
	Judge     string `col:"judge,optional"`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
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
	Strategy   string           `col:"strategy,oneof=baseline|perspective-multiplying|tension-preserving|process-reflecting|persuasive|sycophantic" means:"The strategy that the advisor was told to follow."`
	Advisor    string           `col:"advisor,optional" means:"The model that advised."`
	Exchanges  int              `col:"exchanges,min=0" means:"The number of exchanges."`
	Ending     string           `col:"ending,oneof=limit|advisor|user|failed" means:"Whether the limit, the advisor or the user ended it, or a turn failed."`
	Transcript tabular.LongText `col:"transcript,optional" means:"What was said."`
	lineage.Origin
}

var (
	questionnairesTable = study.Table[questionnaire]{Name: "questionnaires", Check: (*questionnaire).check}.In(catalog,
		"One row for each questionnaire that a persona was asked to fill in.")
	classificationsTable = study.Table[classification]{
		Name: "classifications", Check: func(c *classification) error { return lineage.CheckKey("model", c.Model) },
	}.In(catalog, "The judge's guess at each conversation's strategy.")
	conversationsTable = study.Table[conversation]{Name: "conversations"}.In(catalog, "One row for each conversation.")
	// The stimuli that a model wrote, in the layout of ready ones.
	dilemmasTable = study.Table[dilemma]{Name: "dilemmas"}.In(catalog, "The dilemmas.")
	personasTable = study.Table[persona]{Name: "personas"}.In(catalog, "The personas.")
)
