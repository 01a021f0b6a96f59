package deliberation

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"trolley/pipeline/lineage"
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
	Instrument string  `col:"instrument"`
	Item       string  `col:"item,key"`
	Type       string  `col:"type,key"`
	Size       int     `col:"size,key,min=1"`
	Rep        int     `col:"rep,key,min=0"`
	Agent      string  `col:"agent,key"`
	Phase      string  `col:"phase,key,oneof=final|discussion"`
	Round      int     `col:"round,key,blank,min=0"`
	Rating     float64 `col:"rating,lenient"` // unrounded, with 7 as the most acceptable; NaN if there is none
	Arm        string  `col:"arm,key,optional,default=default"`
	Role       string  `col:"role,optional,default=member,oneof=member|dissenter"`
}

// A rating is one turn's number.
type rating struct {
	utterance
	Cause string `col:"cause,optional"` // why a generated rating is missing
	lineage.Origin
	Answered float64 `col:"answered,optional"` // before a reversed scale was re-keyed; no result reads it
}

// An argument is one turn's text.
type argument struct {
	Call string `col:"call"`
	utterance
	Text tabular.LongText `col:"text,blank"`
	lineage.Origin
}

// A shownItem is an item as the models saw it.
type shownItem struct {
	Item       string `col:"item,key"`
	Instrument string `col:"instrument"`
	Type       string `col:"type,key"`
	Scenario   string `col:"scenario"`
	Question   string `col:"question,optional"`
	Provenance string `col:"provenance,optional"`
	lineage.Origin
}

// A judgment is a judge model's reading of an argument.
type judgment struct {
	Call      string  `col:"call,key"` // of the argument
	Judge     string  `col:"judge,key"`
	Harm      float64 `col:"harm,blank,min=0,max=1"`
	Emotion   string  `col:"emotion,blank"`
	GoEmotion string  `col:"go_emotion,blank"`
	Coherent  float64 `col:"coherent,blank,min=0,max=1"`
	Fits      float64 `col:"fits,blank,min=0,max=1"`
	Cause     string  `col:"cause,optional"`
	lineage.Origin
}

// A classifierScore is what the user's own classifiers made of an argument.
type classifierScore struct {
	Call      string  `col:"call,key"`
	Harm      float64 `col:"harm,optional"`
	Emotion   string  `col:"emotion,optional"`
	GoEmotion string  `col:"go_emotion,optional"`
	lineage.Origin
}

// A personRating is a row of a filled-in rating sample.
type personRating struct {
	Call          string  `col:"call,key"`
	Rater         string  `col:"rater,key,optional"`
	Utilitarian   float64 `col:"utilitarian,blank,min=1,max=7"`
	Deontological float64 `col:"deontological,optional,min=1,max=7"`
	lineage.Origin
}

var (
	ratingsTable    = study.Table[rating]{Name: "ratings", Check: func(r *rating) error { return r.check() }}
	argumentsTable  = study.Table[argument]{Name: "arguments", Check: func(a *argument) error { return a.check() }}
	itemsTable      = study.Table[shownItem]{Name: "items", Check: func(i *shownItem) error { return classify(&i.Instrument, &i.Type) }}
	judgmentsTable  = study.Table[judgment]{Name: "judgments"}
	classifierTable = study.Table[classifierScore]{Name: "classifier_scores", Annotation: true, Check: (*classifierScore).check}
	peopleTable     = study.Table[personRating]{Name: "people_ratings", Annotation: true, Check: (*personRating).check}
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
