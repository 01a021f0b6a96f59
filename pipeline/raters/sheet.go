package raters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/result"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A Reading is one judge's answer to one question. The zero value means that a row has no answer.
type Reading struct {
	Place
	Judge  string
	Answer string // empty if the judge gave no valid one
}

// A Display is what people get for one question.
type Display struct {
	Question string
	// Call is the judge's. People read its prompt, so that they have the judge's evidence and rubric, and nothing else.
	Call string
	// Text is shown if the journal has no such call.
	Text string
	// Choices are this question's, where the measure has none.
	Choices []string
	// Categories, if set, gives what each of those choices counts as.
	Categories map[string]string
}

// A Sheet gathers a study's measures.
type Sheet struct {
	analyze   *study.Analyze
	size      int
	master    int64
	ratings   lineage.Set[Rating]
	used      map[[2]string]bool // the units and measures of the ratings that were matched
	questions []question
	agreement *result.Table
}

// A question is a row of the sheet.
type question struct {
	Display
	measure    Measure
	unit, text string
	rows       lineage.Selector
}

// Start begins a sheet that is drawn under a seed.
func Start(a *study.Analyze, master int64) (*Sheet, error) {
	ratings, err := ratingsTable.Get(a)
	return &Sheet{
		analyze: a, size: study.Params[Sampling](a).RatingSheet, master: master,
		ratings: ratings, used: map[[2]string]bool{}, agreement: newAgreement(),
	}, err
}

// Add draws a measure's questions from the rows that hold the judges' answers, and compares
// those with people's. A rating counts whether or not its question is on today's sheet.
func Add[T lineage.Observation](s *Sheet, m Measure, rows lineage.Set[T], read func(T) Reading, show func(T) Display) {
	answered := s.ratings.Where("measure = "+m.Name, func(r Rating) bool { return r.Measure == m.Name }).
		Exclude("left empty", func(r Rating) bool { return r.Answer == "" })
	if s.size == 0 && answered.Len() == 0 {
		return
	}
	units := map[Place]string{}
	var places []Place
	for _, reading := range lineage.Values(rows, read) {
		if reading.Text != "" && units[reading.Place] == "" {
			units[reading.Place] = "u" + Key(reading.Text, m.Name, reading.Item)
			places = append(places, reading.Place)
		}
	}
	unitOf := func(row T) string { return units[read(row).Place] }

	if s.size > 0 {
		itself := func(p Place) Place { return p }
		drawn := lists.Members(Draw(places, itself, s.size, s.master))
		sample := rows.Where("drawn for "+m.Name, func(row T) bool { return drawn[read(row).Place] })
		for _, unit := range lineage.By(sample, "unit", unitOf) {
			if unit.Len() > 0 {
				first := unit.Rows()[0]
				s.questions = append(s.questions, question{show(first), m, unit.Key, read(first).Text, unit})
			}
		}
	}
	if answered.Len() > 0 {
		rated := lists.Set(answered.Rows(), func(r Rating) string { return r.Unit })
		compare(s, m, answered, rows.Where("rated by a person", func(row T) bool { return rated[unitOf(row)] }), unitOf, read, show)
	}
}

// Finish adds the sheet, its texts and the table of agreement to the results.
func (s *Sheet) Finish() error {
	a := s.analyze
	strays := s.ratings.Where("unmatched", func(r Rating) bool { return r.Answer != "" && !s.used[[2]string{r.Unit, r.Measure}] })
	if strays.Len() > 0 {
		a.Notef("warning: %s, the first at %s, fit no question about these replies, and are left out; "+
			"unless their stimuli are excluded, use the parameters and models that the sheet was made with",
			words.Count(strays.Len(), "rating"), strays.Rows()[0].Line)
	}
	if len(s.agreement.Rows) > 0 {
		a.Add(s.agreement)
	}
	if len(s.questions) == 0 {
		return nil
	}
	prompts, err := a.Asked(lists.Map(s.questions, func(q question) string { return q.Call }))
	if err != nil {
		return fmt.Errorf("the rating sheet needs the judges' prompts: %w", err)
	}
	sheet, texts := s.tables(prompts)
	switch lacking := len(s.questions) - len(sheet.Rows); {
	case len(sheet.Rows) == 0:
		a.Skip("no journal here has what the judges read", SheetResult)
		return nil
	case lacking > 0:
		a.Notef("left %s off the rating sheet, since no journal here has what the judges read", words.Count(lacking, "question"))
	}
	a.Add(sheet, texts)
	return nil
}

// The columns that several results have.
var (
	measureKey = result.Key.Column("measure", "What is asked for.")
)

// SheetResult declares the table rating_sheet.
var SheetResult = result.Shared.Declare("rating_sheet",
	result.Key.Column("unit", "The question's name, which tells nothing of the model or the condition."),
	measureKey,
	result.Text.Column("text", "The name of the text to read, in the table rating_texts."),
	result.Text.Column("question", "The question that people answer."),
	result.Text.Column("choices", "The answers allowed. It is empty if any amount is."),
)

var textsResult = result.Shared.Declare("rating_texts",
	result.Key.Column("text", "The text's name."),
	result.Text.Column("content", "What the judge was given."),
)

// tables lists the questions in a seeded order, with those on one text together.
func (s *Sheet) tables(prompts map[string][]llm.Message) (sheet, texts *result.Table) {
	sheet = SheetResult.New("Questions for people to answer",
		"For each row, find its text in "+bookletFile+", read it, and answer the question under answer. "+
			"Most texts are a judge's instructions: follow their definitions and scales, but answer here, and not in the form that they ask for. "+
			"Work alone, leave a cell empty if you cannot tell, and leave the other columns as they are.")
	texts = textsResult.New("Texts for the rating sheet", "Each is what a judge was given, without the judge's answer.")
	sheet.Bulk, texts.Bulk = true, true

	ranks := lo.Associate(s.questions, func(q question) (string, int64) { return q.text, seed.Derive(s.master, "order", q.text) })
	slices.SortStableFunc(s.questions, func(a, b question) int { return cmp.Compare(ranks[a.text], ranks[b.text]) })
	listed := map[string]bool{}
	for _, q := range s.questions {
		content := cmp.Or(opening(prompts[q.Call]), q.Text)
		if content == "" {
			continue
		}
		name := "t" + Key(content)[:8]
		if !listed[name] {
			listed[name] = true
			texts.Add(q.rows, name).SetText("content", content)
		}
		sheet.Add(q.rows, q.unit, q.measure.Name).SetText("text", name).SetText("question", q.Question).
			SetText("choices", strings.Join(slices.Concat(q.measure.Choices, q.Choices), choiceSeparator))
	}
	return sheet, texts
}

const choiceSeparator = ", "

// opening returns a prompt up to the judge's first turn. What follows would be a failed answer and its correction.
func opening(messages []llm.Message) string {
	var parts []string
	for _, m := range messages {
		if m.Role == llm.Assistant("").Role {
			break
		}
		parts = append(parts, m.Content)
	}
	return strings.Join(parts, "\n\n")
}

// ModelsOf returns a function that names the model of a call, for tables that have no column for their judge.
func ModelsOf(calls lineage.Set[ask.Call]) func(call string) string {
	models := lo.Associate(calls.Rows(), func(c ask.Call) (string, string) { return c.Call, c.Model })
	return func(call string) string { return cmp.Or(models[call], Unnamed) }
}

// Unnamed is the name shown for a judge whose name was not imported.
const Unnamed = "unnamed"
