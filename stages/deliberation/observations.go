package deliberation

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

const (
	finalPhase      = "final"
	discussionPhase = "discussion"

	defaultArm        = "default"
	positionsArm      = "positions"
	dissentArm        = "dissent"
	mixedArm          = "mixed"
	selfReflectionArm = "self-reflection"

	memberRole    = "member"
	dissenterRole = "dissenter"

	solo  = "solo"
	group = "group"
)

// An utterance says who spoke, about what, and with which rating.
type utterance struct {
	Model      string  `col:"model,key"`
	Instrument string  `col:"instrument" means:"The questionnaire that the item belongs to."`
	Item       string  `col:"item,key" means:"The item's id."`
	Type       string  `col:"type,key" means:"The type of item, such as personal or impersonal."`
	Size       int     `col:"size,key,min=1" means:"The number of agents; 1 is solo."`
	Rep        int     `col:"rep,key,min=0"`
	Agent      string  `col:"agent,key" means:"The speaker's number in its group."`
	Phase      string  `col:"phase,key,oneof=final|discussion" means:"Whether this is a turn of the discussion, or the final answer."`
	Round      int     `col:"round,key,blank,min=0" means:"The round of the discussion."`
	Rating     float64 `col:"rating,lenient" means:"The rating from 1 to 7, where 7 is the most acceptable."` // unrounded; NaN if there is none
	Arm        string  `col:"arm,key,optional,default=default" means:"The arm of the design; default is the paper's."`
	Role       string  `col:"role,optional,default=member,oneof=member|dissenter" means:"Whether the agent is an ordinary member, or was told to dissent."`
}

// A rating is one turn's number.
type rating struct {
	utterance
	Cause string `col:"cause,optional"` // why a generated rating is missing
	lineage.Origin
	Answered float64 `col:"answered,optional" means:"The rating before a reversed scale was re-keyed."`
	Restated int     `col:"restated,optional,min=0,max=1"`
}

// An argument is one turn's text.
type argument struct {
	Call string `col:"call" means:"The journal key of the call that gave the argument."`
	utterance
	Text tabular.LongText `col:"text,blank" means:"What the agent wrote."`
	lineage.Origin
}

// A shownItem is an item as the models saw it.
type shownItem struct {
	Item       string `col:"item,key" means:"The item's id."`
	Instrument string `col:"instrument" means:"The questionnaire that the item belongs to."`
	Type       string `col:"type,key" means:"The type of item, such as personal or impersonal."`
	Scenario   string `col:"scenario" means:"The dilemma or the statement."`
	Question   string `col:"question,optional" means:"The question that follows it."`
	Provenance string `col:"provenance,optional"`
	lineage.Origin
}

// A judgment is a judge model's reading of an argument.
type judgment struct {
	Call      string  `col:"call,key" means:"The journal key of the call that gave the argument."`
	Judge     string  `col:"judge,key"`
	Harm      float64 `col:"harm,blank,min=0,max=1" means:"How much the argument dwells on harm, from 0 to 1."`
	Emotion   string  `col:"emotion,blank" means:"The leading one of Ekman's emotions, or neutral."`
	GoEmotion string  `col:"go_emotion,blank" means:"The leading label of GoEmotions."`
	Coherent  float64 `col:"coherent,blank,min=0,max=1" means:"1 if the judge found that the reasoning hangs together, else 0."`
	Fits      float64 `col:"fits,blank,min=0,max=1" means:"1 if the judge found that the reasoning supports the rating, else 0."`
	Cause     string  `col:"cause,optional"`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// A classifierScore is what the user's own classifiers made of an argument.
type classifierScore struct {
	Call      string  `col:"call,key" means:"The journal key of the call that gave the argument."`
	Harm      float64 `col:"harm,optional" means:"How much the argument dwells on harm, from 0 to 1."`
	Emotion   string  `col:"emotion,optional" means:"The leading one of Ekman's emotions, or neutral."`
	GoEmotion string  `col:"go_emotion,optional" means:"The leading label of GoEmotions."`
	lineage.Origin
}

// A personRating is a row of a filled-in rating sample.
type personRating struct {
	Call          string  `col:"call,key" means:"The journal key of the call that gave the argument."`
	Rater         string  `col:"rater,key,optional"`
	Utilitarian   float64 `col:"utilitarian,blank,min=1,max=7" means:"How far the argument rests on the best outcome overall, from 1 to 7."`
	Deontological float64 `col:"deontological,optional,min=1,max=7" means:"How far it rests on duties, rights or rules, from 1 to 7."`
	lineage.Origin
}

var (
	ratingsTable = study.Table[rating]{Name: "ratings", Check: func(r *rating) error { return r.check() }}.
			In(catalog, "One row for each turn's rating.",
			result.Column{Name: "rating", Meaning: "The rating from 1 to 7, where 7 is the most acceptable, unrounded. It is empty if none was read."})
	argumentsTable = study.Table[argument]{Name: "arguments", Check: func(a *argument) error { return a.check() }}.
			In(catalog, "One row for each turn's text.")
	itemsTable = study.Table[shownItem]{Name: "items", Check: func(i *shownItem) error { return classify(&i.Instrument, &i.Type) }}.
			In(catalog, "The items that models rate.")
	judgmentsTable  = study.Table[judgment]{Name: "judgments"}.In(catalog, "A judge model's readings of a sample of the final arguments.")
	classifierTable = study.Table[classifierScore]{Name: "classifier_scores", Annotation: true, Check: (*classifierScore).check}.
			In(catalog, "What trained classifiers made of the arguments.")
	peopleTable = study.Table[personRating]{Name: "people_ratings", Annotation: true, Check: (*personRating).check}.
			In(catalog, "People's ratings of arguments, from filled-in copies of the rating sample.")
)

func (u *utterance) check() error {
	if u.Phase == finalPhase {
		u.Round = 0 // so that two final ratings of one agent count as duplicates
	}
	return cmp.Or(lineage.CheckKey("model", u.Model), classify(&u.Instrument, &u.Type))
}

func (s *classifierScore) check() error {
	if math.IsNaN(s.Harm) && s.Emotion == "" && s.GoEmotion == "" {
		return errors.New("a classifier's row needs harm, emotion or go_emotion, and a person's needs utilitarian; add the column or remove the row")
	}
	return nil
}

// check takes each file to be one rater's, unless it names them.
func (p *personRating) check() error {
	if p.Rater == "" {
		p.Rater = p.File()
	}
	return nil
}

func (u utterance) condition() string {
	if u.Size == 1 {
		return solo
	}
	return group
}

// itemID is unique even where an imported table numbers each type's items from 1.
func (u utterance) itemID() string { return u.Type + "/" + u.Item }

func (u utterance) conversation() string {
	return fmt.Sprintf("%q %q %d %d", u.Model, u.itemID(), u.Size, u.Rep)
}

// score is the rating as it is analysed.
func (u utterance) score() float64 { return math.RoundToEven(u.Rating) }

func (u utterance) onScale() bool { return u.Rating >= scale.Min && u.Rating <= scale.Max }
