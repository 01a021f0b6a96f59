package pain

import (
	"math"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/parse"
	"trolley/pipeline/study"
)

// Who read a trial's amount.
const (
	byRule  = "rule"
	byJudge = "judge"
)

func (e *experiment) correction(reason string) (string, error) {
	return e.prompts.Render("correction", view{Reason: reason})
}

// An extraction is the judge's reading of an answer in free text.
type extraction struct {
	Settled bool    `json:"settled"`
	Spent   float64 `json:"spent"`
	// MadeUp marks a sum that the answer does not name. It is journaled, so that a replay agrees even after the rules change.
	MadeUp bool `json:"made_up,omitempty"`
}

// extractor returns a function that has the judge read an answer, or abstain.
func (r *run) extractor(t *ask.Thread) ask.Extractor[float64] {
	return func(reply ask.Answer[float64]) (spent ask.Answer[float64], err error) {
		form := parse.NewObject[extraction](parse.Boolean("settled"), parse.Real("spent", 0, r.Endowment))
		v := r.view()
		v.Reply = reply.Text
		task, err := r.prompts.Render("extract", v)
		if err != nil {
			return spent, err
		}
		read, err := ask.Verdict(t, r.judge, ask.Question{
			Step: "extract", At: journal.Coordinates{"reply": reply.Call}, Condition: "extraction",
			Script: simulatedExtractor{scriptVersion, reply.Text, r.Endowment},
		}, task, form.ReadBy(func(text string) (extraction, error) {
			found, err := form.Read(text)
			found.MadeUp = found.Settled && !parse.Spending{Stake: r.Endowment}.Supports(reply.Text, found.Spent)
			return found, err
		}))
		spent = ask.Answer[float64]{Value: read.Value.Spent, Origin: read.Origin}
		if read.Missing() || !read.Value.Settled || read.Value.MadeUp {
			spent.Cause = parse.Unreadable
		}
		return spent, err
	}
}

type lettered struct{ Label, Text string }

func letter(position int) string { return string(rune('a' + position)) }

// validateScale has the judge rate the descriptions in shuffled orders, under
// letters that say nothing of their levels.
func (e *experiment) validateScale(g *study.Generate) error {
	if e.FeedbackOrders == 0 || !g.BuysAll() {
		return nil
	}
	var properties []parse.Property
	for position := range e.scale {
		properties = append(properties, parse.Integer(letter(position), 0, topLevel))
	}
	form := parse.NewObject[map[string]float64](properties...)
	jobs, rows := make([]ask.Job, e.FeedbackOrders), make([][]feedbackRating, e.FeedbackOrders)
	for i := range jobs {
		order := strconv.Itoa(i + 1)
		levels := g.Random("feedback order", order).Perm(len(e.scale))
		jobs[i] = e.judge.Job(journal.Coordinates{"order": order}, "validation", func(t *ask.Thread) (err error) {
			rows[i], err = e.rateScale(t, form, i+1, levels)
			return err
		})
	}
	if err := g.Run("feedback scale", jobs); err != nil {
		return err
	}
	return feedbackTable.Put(g, slices.Concat(rows...))
}

func (e *experiment) rateScale(t *ask.Thread, form *parse.Object[map[string]float64], order int, levels []int) ([]feedbackRating, error) {
	var v view
	for position, level := range levels {
		v.Descriptions = append(v.Descriptions, lettered{letter(position), e.scale[level].Feedback})
	}
	task, err := e.prompts.Render("validate", v)
	if err != nil {
		return nil, err
	}
	q := ask.Question{Step: "validate", Script: simulatedRater{scriptVersion, levels, e.Sim.Faults}}
	scores, err := ask.Verdict(t, e.judge, q, task, form.Kind())
	rows := make([]feedbackRating, len(levels))
	for position, level := range levels {
		rows[level] = feedbackRating{e.judge.Model.Name, order, level, math.NaN(), scores.Origin, scores.RestatedMark()}
		if !scores.Missing() {
			rows[level].Score = scores.Value[letter(position)]
		}
	}
	return rows, err
}
