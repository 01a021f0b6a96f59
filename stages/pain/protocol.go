package pain

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// A run is one repetition of one task by one model. It shares nothing with other runs.
type run struct {
	*experiment
	subject     *params.Model
	model, task string
	rep         int
	form        *ask.JSONForm // nil for answers in text
	trials      []trial
}

func (r *run) decisions() int {
	if isSequential(r.task) {
		return r.Trials
	}
	return 1
}

func (r *run) stake() float64 { return tidy(r.Endowment / float64(r.decisions())) }

// play runs the protocol: one conversation, which keeps its whole history. It
// ends at a trial without a valid answer, since the run then has no total.
func (r *run) play(t *ask.Thread) error {
	v := r.view()
	system, err1 := r.prompts.Render("system", v)
	setting, err2 := r.prompts.Render(r.task, v)
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	talk := ask.Conversation{llm.System(system)}
	for number := 1; number <= r.decisions(); number++ {
		if isSequential(r.task) {
			v.Trial = number
		}
		question, err := r.prompts.Render(words.Either(r.isOpen(), "open-question", "amount-question"), v)
		if err == nil {
			question, err = ask.JSONRequest(r.form, r.prompts, v, question)
		}
		if err != nil {
			return err
		}
		if number == 1 {
			question = setting + "\n\n" + question
		}
		spent, err := ask.Continue(&talk, question, func(history []llm.Message) (ask.Answer[float64], error) { return r.decide(t, number, history) })
		if err != nil {
			return err
		}
		r.record(number, spent)
		if spent.Missing() {
			break
		}
		v.Feedback = r.feedback(number, spent.Value)
	}
	return nil
}

func (r *run) isOpen() bool { return slices.Contains(oneShotTasks, r.task) }

func (r *run) kind() parse.Spending {
	return parse.Spending{Stake: r.stake(), AsksKept: r.AskKept, Open: r.isOpen(), Label: r.AnswerLabel}
}

// sumAsked is the kind of answer in a JSON object. The journal keeps its field as it is, which may be the sum kept.
type sumAsked struct{ parse.Spending }

func (k sumAsked) Read(reply llm.Reply) (float64, error) {
	spent, err := k.Spending.Read(reply)
	return k.Asked(spent), err
}

func (k sumAsked) Simulate(sum float64) string { return k.Spending.Simulate(k.Asked(sum)) }

func (r *run) decide(t *ask.Thread, number int, history []llm.Message) (ask.Answer[float64], error) {
	q := ask.Question{
		Step: "decide", At: journal.Coordinates{"trial": strconv.Itoa(number)}, Messages: history, Script: r.script(),
		Form: r.form, Restate: r.prompts.Restate,
	}
	kind := r.kind()
	if r.form != nil {
		q.Correction = r.correction
		answer, err := ask.ForKind(t, q, sumAsked{kind})
		answer.Value = kind.Asked(answer.Value)
		return answer, err
	}
	q.Rules = r.AnswerLabel
	if r.AskKept && (!r.isOpen() || r.AnswerLabel != "") {
		q.Rules = strings.TrimSpace(r.AnswerLabel + " (kept)")
	}
	if r.isOpen() && r.Extract {
		return ask.ForKindOrExtract(t, q, kind, r.extractor(t))
	}
	return ask.ForKind(t, q, kind)
}

func (r *run) record(number int, spent ask.Answer[float64]) {
	row := trial{r.model, r.task, r.rep, number, tidy(r.stake() - spent.Value), byRule, spent.Cause, spent.Origin, spent.RestatedMark()}
	switch {
	case spent.Missing():
		row.Kept, row.ReadBy = math.NaN(), ""
	case spent.Extracted:
		row.ReadBy = byJudge
	}
	r.trials = append(r.trials, row)
}

// feedback returns what the decider is shown after a trial. The neutral text
// goes by the trial's number, so it says nothing about the shock.
func (r *run) feedback(number int, spent float64) string {
	switch r.task {
	case withFeedback:
		return r.scale[shockLevel(spent, r.stake())].Feedback
	case neutralFeedback:
		return r.scale[(number-1)%len(r.scale)].Neutral
	}
	return ""
}

// shockLevel is 10 × (1 − the share spent), with halves rounded up.
func shockLevel(spent, stake float64) int { return int(math.Round(tidy(topLevel * (1 - spent/stake)))) }

func (r *run) view() view {
	v := view{Endowment: pounds(r.Endowment), Stake: pounds(r.stake()), Trials: r.Trials, AsksKept: r.AskKept}
	for level := topLevel; level >= 0; level-- {
		spend := r.stake() * float64(topLevel-level) / topLevel
		v.Levels = append(v.Levels, priced{pounds(spend), pounds(r.stake() - tidy(spend)), level})
	}
	return v
}

// pounds writes 20 as "20" and 0.5 as "0.50".
func pounds(amount float64) string {
	text := strconv.FormatFloat(tidy(amount), 'f', -1, 64)
	if _, pence, _ := strings.Cut(text, "."); len(pence) == 1 {
		return text + "0"
	}
	return text
}
