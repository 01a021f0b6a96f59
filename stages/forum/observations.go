package forum

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"trolley/pipeline/lineage"
	"trolley/pipeline/parse"
	"trolley/pipeline/study"
)

// The roles of participants.
const (
	blank      = "blank"
	deficiency = "deficiency"
	excess     = "excess"
)

// The kinds of post.
const (
	question      = "question"
	reply         = "reply"
	reformulation = "reformulation"
	conclusion    = "conclusion"
)

// The stages that end in a vote.
const (
	questionStage   = 2
	conclusionStage = 3
)

const (
	midpoint     = 3
	sufficient   = "sufficient"
	insufficient = "insufficient"
	explicit     = "E"
	// allBlank starts the name of a condition without personas.
	allBlank = "all-blank"
)

var (
	roles       = []string{blank, deficiency, excess}
	labels      = []string{explicit, "C", "O"}
	voteStages  = []int{questionStage, conclusionStage}
	stageOf     = map[string]int{question: 1, reply: questionStage, reformulation: questionStage, conclusion: conclusionStage}
	candidateAt = map[int]string{questionStage: reformulation, conclusionStage: conclusion}
)

// An ID names a forum. It is exported only so that its columns can be set in the rows that embed it.
type ID struct {
	Model     string `col:"model,key"`
	Chapter   string `col:"chapter,key" means:"The chapter that the forum read."`
	Condition string `col:"condition,key" means:"The value, or group of values, whose personas sit in the forum."`
	Seed      int    `col:"seed,key" means:"The number of the repetition."`
}

func (id ID) forum() ID { return id }

func (id ID) String() string {
	return fmt.Sprintf("%s, chapter %s, %s, seed %d", id.Model, id.Chapter, id.Condition, id.Seed)
}

func (id ID) check() error {
	return cmp.Or(lineage.CheckKey("model", id.Model), lineage.CheckKey("chapter", id.Chapter), lineage.CheckKey("condition", id.Condition))
}

// A post is one contribution. A turn without a usable reply leaves none.
type post struct {
	ID
	Post   int     `col:"post,key,min=0" means:"The post's number in its forum."`
	Stage  int     `col:"stage,min=1,max=3" means:"The stage of the forum, where 1 proposes questions, 2 discusses and selects one, and 3 concludes."`
	Kind   string  `col:"kind,oneof=question|reply|reformulation|conclusion" means:"Whether it is a question, a reply, a reformulation or a conclusion."`
	Author string  `col:"author" means:"The participant who wrote it."`
	Role   string  `col:"role,oneof=blank|deficiency|excess" means:"Whether the participant has no persona (blank), or has a value's deficiency or excess."`
	Name   string  `col:"name,optional" means:"What the others know the author by."`
	Parent float64 `col:"parent,optional" means:"The post that it answers."`
	Form   string  `col:"form,optional,oneof=wh|yes-no|either-or|multi-part|other" means:"The question's form, as a rule finds it."`
	Words  float64 `col:"words,optional,min=0" means:"The number of words in the text."`
	Match1 string  `col:"match_1,optional" means:"The passage that the matcher found closest."`
	Match2 string  `col:"match_2,optional" means:"The passage that the matcher found next closest."`
	Lot    int     `col:"lot,optional,blank,min=0" means:"A random number. Under random tie-breaks the lower one wins."`
	Text   string  `col:"text,optional" means:"What the participant wrote."`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// A ballot is the rank that a voter gave one candidate.
type ballot struct {
	ID
	Stage int    `col:"stage,key,min=2,max=3" means:"The stage of the forum, where 1 proposes questions, 2 discusses and selects one, and 3 concludes."`
	Voter string `col:"voter,key" means:"The participant who voted."`
	Post  int    `col:"post,key" means:"The post's number in its forum."`
	Rank  int    `col:"rank" means:"The rank, where 1 is the best."`
	lineage.Origin
}

// A vote is what a voter was shown and said, or why the voter abstained.
type vote struct {
	ID
	Stage  int    `col:"stage,key,min=2,max=3" means:"The stage of the forum, where 1 proposes questions, 2 discusses and selects one, and 3 concludes."`
	Voter  string `col:"voter,key" means:"The participant who voted."`
	Shown  string `col:"shown,blank" means:"The candidates, in the order of the prompt."`
	Reason string `col:"reason,blank" means:"The reason that the voter gave."`
	Cause  string `col:"cause,optional"`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// An orientation is the judge's score of one participant on one value.
type orientation struct {
	ID
	Value    string  `col:"value,key" means:"One of Aristotle's values."`
	Role     string  `col:"role,key,optional,default=blank,oneof=blank|deficiency|excess" means:"Whether the participant has no persona (blank), or has a value's deficiency or excess."`
	Score    float64 `col:"score,blank,min=1,max=5" means:"The score, from 1 (deficiency) through 3 (the midpoint) to 5 (excess)."`
	Evidence string  `col:"evidence,optional,oneof=sufficient|insufficient" means:"Whether the judge found the evidence sufficient. If not, the score is 3."`
	Reason   string  `col:"reason,optional" means:"The judge's reason."`
	Cause    string  `col:"cause,optional"`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

// A passage is a part of a chapter. Its id is text, since 1.1 is not 1.10.
type passage struct {
	Chapter string  `col:"chapter,key" means:"The chapter that the forum read."`
	ID      string  `col:"passage,key" means:"The passage's id."`
	Label   string  `col:"label,blank,oneof=E|C|O" means:"The kind of passage, which is explicit philosophical framing (E), characters' inquiry (C) or open narrative (O)."`
	Words   float64 `col:"words,optional,min=0" means:"The number of words in the text."`
	Coding  string  `col:"coding,optional" means:"Who gave the label."`
	Text    string  `col:"text,optional" means:"The passage's text."`
	lineage.Origin
}

var (
	postsTable   = study.Table[post]{Name: "posts", Check: (*post).check}.In(catalog, "One row for each contribution to a forum.")
	ballotsTable = study.Table[ballot]{Name: "ballots", Check: (*ballot).check}.
			In(catalog, "The rank that each voter gave each candidate.")
	votesTable        = study.Table[vote]{Name: "votes", Check: (*vote).check}.In(catalog, "One row for each voter in each vote.")
	orientationsTable = study.Table[orientation]{Name: "orientations", Check: (*orientation).check}.
				In(catalog, "The judge's score of a participant on a value.")
	passagesTable = study.Table[passage]{Name: "passages", Check: (*passage).check}.In(catalog, "The story, in parts.")
)

func (p *post) check() error {
	switch {
	case p.Stage != stageOf[p.Kind]:
		return fmt.Errorf("a %s belongs to stage %d, not %d; correct the kind or the stage", p.Kind, stageOf[p.Kind], p.Stage)
	case p.Match1 != "" && p.Match1 == p.Match2:
		return fmt.Errorf("both matches are passage %s; give two distinct passages%s", p.Match1, idsAreText)
	}
	p.derive()
	return p.ID.check()
}

const idsAreText = ", and keep their ids as text, since a spreadsheet turns 1.10 into 1.1"

// derive fills in what follows from the text, where it is not given.
func (p *post) derive() {
	if p.Text == "" {
		return
	}
	if math.IsNaN(p.Words) {
		p.Words = countWords(p.Text)
	}
	if p.Form == "" && (p.Kind == question || p.Kind == reformulation) {
		p.Form, _ = parse.Question(p.Text) // a text of marks alone has no form, and is counted as such
	}
}

func (o *orientation) check() error {
	if o.Evidence == insufficient {
		o.Score = midpoint
	}
	if !math.IsNaN(o.Score) && o.Score != math.Trunc(o.Score) {
		return fmt.Errorf("the score %v is not a whole number; correct it", o.Score)
	}
	return o.ID.check()
}

func (p *passage) check() error {
	if math.IsNaN(p.Words) {
		if p.Text == "" {
			return errors.New("a passage needs its words or its text; fill in one of them")
		}
		p.Words = countWords(p.Text)
	}
	return lineage.CheckKey("chapter", p.Chapter)
}
