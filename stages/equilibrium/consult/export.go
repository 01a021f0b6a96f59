package consult

import (
	"cmp"
	"slices"
	"time"

	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// Workbook returns some consultations, whole, as an .xlsx file.
func Workbook(list []*Consultation) ([]byte, error) {
	id, text := result.Key.Columns("consultation"), result.Text.Columns
	consultations := result.New("consultations", "Consultations", Disclaimer+" Scores are the judges' means, from 1 to 5.",
		id, text("name", "created", "dilemma", "advice", "status", "model", "architecture", "path"),
		result.Number.Columns(advisor.Indicators...), text("simulated"))
	steps := result.New("steps", "The steps", "Where several models answered, each answer comes before the synthesis.",
		id, result.Count.Columns("step"), text("stage", "title", "model", "voice", "text", "branch"))
	passages := result.New("passages", "The passages that were retrieved", "The score runs from 0 to 1.",
		id, result.Count.Columns("step"), text("base", "name"), result.Number.Columns("score"), text("text", "advice"))
	scores := result.New("scores", "The judges' scores", "Model-labelled, from 1 to 5. The item is a step or a principle.",
		id, text("judge", "indicator", "item"), result.Count.Columns("score"), text("reason"))

	var none lineage.Set[lineage.Origin] // these rows are the observations
	for _, c := range list {
		row := consultations.Add(none, c.ID).SetText("name", c.Name).SetText("created", c.Created.UTC().Format(time.DateTime)+" UTC").
			SetText("dilemma", c.Dilemma).SetText("advice", c.Advice).SetText("status", string(c.Status)).SetText("model", c.Model).
			SetText("architecture", c.Architecture).SetText("path", c.Path).
			SetText("simulated", words.Either(c.Simulated, "yes", "no")).Notef("%s", cmp.Or(c.Cause, c.Unscored()))
		if c.AdviceCutOff() {
			row.Notef("the advice is cut off")
		}
		if c.MissedDocuments() {
			row.Notef("no document matched")
		}
		for _, m := range c.Means("") {
			row.Set(m.Indicator, m.Value)
			if len(c.Scores) > 0 && m.Basis != words.Count(len(c.Judges()), "judge") {
				row.Notef("%s: %s", m.Indicator, m.Basis)
			}
		}
		for _, step := range c.Steps {
			add := func(model, text string, cutOff bool) *result.Row {
				return steps.Add(none, c.ID).SetCount("step", step.Number).SetText("stage", step.Stage).SetText("title", step.Title).
					SetText("model", model).SetText("text", text).Notef("%s", words.Either(cutOff, "cut off", ""))
			}
			for _, voice := range step.Voices {
				add(voice.Model, voice.Text, voice.CutOff).SetText("voice", voice.Label).Notef("%s", voice.Cause)
			}
			add(step.Model, step.Text, step.CutOff).SetText("branch", step.Branch).
				Notef("%s", words.Either(step.Unverified, Unverified, ""))
			for _, p := range step.Passages {
				passages.Add(none, c.ID).SetCount("step", step.Number).
					SetText("base", p.Source).SetText("name", p.Name).Set("score", p.Score).
					SetText("text", p.Text).SetText("advice", p.Advice)
			}
		}
		for _, s := range c.Scores {
			row := scores.Add(none, c.ID).SetText("judge", s.Judge).SetText("indicator", s.Indicator).
				SetText("item", s.Item).SetText("reason", s.Reason).Notef("%s", s.Cause)
			if s.Cause == "" {
				row.SetCount("score", s.Score)
			}
		}
	}
	book := sheet.Book{Title: "Consultations of the moral advisor", Tables: []*result.Table{consultations, steps, passages, scores}}
	for _, t := range book.Tables {
		t.Source = lineage.Recorded
		if slices.ContainsFunc(list, func(c *Consultation) bool { return c.Simulated }) {
			t.Source = lineage.Simulated
		}
	}
	return book.Workbook()
}
