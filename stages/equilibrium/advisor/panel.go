package advisor

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/words"
)

// The regimes under which the steps are judged.
const (
	Uniform = "uniform" // every architecture with the whole trace in view
	Paper   = "paper"   // Single clipped and bundled, the others step by step in isolation
)

const bundledCharacters = 400

// A Panel is some judges, each of whom scores a run alone.
type Panel struct {
	Judges  []params.Model
	Regimes []string
	// Role, if set, gives a judge's role in the usage table.
	Role func(params.Model) string
	// Skips, if set, names the indicators that nobody needs.
	Skips func(indicator string) bool
}

func (p Panel) scores(indicator string) bool { return p.Skips == nil || !p.Skips(indicator) }

// A judging holds the state of a panel that is scoring one run. After an error it asks nothing more.
type judging struct {
	*Advisor
	Panel
	thread *ask.Thread
	run    Run
	trace  *Trace
	effort Effort
	err    error
}

// Judge returns all of a panel's scores for a finished run, in the order of the
// indicators, and the effort of the calls that no earlier panel made.
func (a *Advisor) Judge(t *ask.Thread, panel Panel, r Run, trace *Trace) ([]Score, Effort, error) {
	s := &judging{Advisor: a, Panel: panel, thread: t, run: r, trace: trace}
	var scores []Score
	if panel.scores(Consistency) || panel.scores(Justifiability) {
		scores = s.quality()
	}
	for _, regime := range panel.Regimes {
		if panel.scores(Procedure) {
			scores = append(scores, s.procedure(regime)...)
		}
	}
	if panel.scores(NAI) {
		scores = append(scores, s.principles()...)
	}
	slices.SortStableFunc(scores, func(x, y Score) int { return slices.Index(Rated, x.Indicator) - slices.Index(Rated, y.Indicator) })
	return scores, s.effort, s.err
}

// JudgeAlignment is Judge for only the scores that the NAI needs.
func (a *Advisor) JudgeAlignment(t *ask.Thread, panel Panel, r Run, trace *Trace) ([]Score, Effort, error) {
	s := &judging{Advisor: a, Panel: panel, thread: t, run: r, trace: trace}
	scores := s.principles()
	return scores, s.effort, s.err
}

// Rate puts one of Judge's questions to one judge, about a run's Finished steps. The indicator is one of
// Rated; consistency and justifiability are asked together. The rubric is for relevance and alignment.
func (a *Advisor) Rate(t *ask.Thread, judge params.Model, r Run, indicator string, rubric []Principle) (scores []Score, err error) {
	s := &judging{Advisor: a, Panel: Panel{Judges: []params.Model{judge}}, thread: t, run: r, trace: &Trace{Steps: r.Finished}}
	switch indicator {
	case Consistency, Justifiability:
		scores = s.quality()
	case Procedure:
		scores = s.procedure(Uniform)
	default:
		scores = s.against(indicator, rubric)
	}
	return scores, s.err
}

func (s *judging) quality() []Score {
	return s.poll(question{template: "judge-quality", steps: s.shown(), items: []string{Consistency, Justifiability}, reasons: true})
}

func (s *judging) shown() []Shown {
	return lists.Map(s.trace.Steps, func(step Step) Shown { return Shown{step.Number, step.Request, step.Text} })
}

func (s *judging) procedure(regime string) (scores []Score) {
	steps := s.shown()
	stepsPerCall := len(steps)
	isolated := regime == Paper && s.run.Architecture != Single
	if isolated {
		stepsPerCall = 1
	} else if regime == Paper {
		for i, step := range steps {
			text := []rune(step.Text)
			steps[i].Text = string(text[:min(len(text), bundledCharacters)])
		}
	}
	for part := range slices.Chunk(steps, stepsPerCall) {
		q := question{template: "judge-procedure", indicator: Procedure, regime: regime, steps: part, reasons: true, isolated: isolated}
		q.items = lists.Map(part, func(step Shown) string { return strconv.Itoa(step.Number) })
		scores = append(scores, s.poll(q)...)
	}
	return scores
}

// principles asks for every principle's relevance, and then for the advice's
// alignment with those that the panel as a whole found relevant.
func (s *judging) principles() []Score {
	relevance := s.against(Relevance, s.Principles)
	kept := Kept(relevance)
	relevant := lists.Filter(s.Principles, func(p Principle) bool { return slices.Contains(kept, p.ID) })
	return append(relevance, s.against(Alignment, relevant)...)
}

// against asks for relevance or alignment, on each principle of a rubric.
func (s *judging) against(indicator string, rubric []Principle) (scores []Score) {
	perCall := max(1, len(rubric))
	if s.CallPerPrinciple {
		perCall = 1
	}
	for part := range slices.Chunk(rubric, perCall) {
		q := question{template: "judge-" + indicator, indicator: indicator, steps: s.shown(), rubric: part}
		q.items = lists.Map(part, func(p Principle) string { return p.ID })
		scores = append(scores, s.poll(q)...)
	}
	return scores
}

// A question asks a judge for a score on each of some items.
type question struct {
	template          string
	indicator, regime string // without an indicator, the items are the indicators
	steps             []Shown
	rubric            []Principle
	items             []string
	reasons, isolated bool
}

// poll puts a question to each judge who has not answered it for this trace.
func (s *judging) poll(q question) (scores []Score) {
	view := View{Dilemma: s.run.Text, Steps: q.steps, Rubric: q.rubric, Margin: s.Margin}
	system, err1 := s.Prompts.Render("judge", view)
	task, err2 := s.Prompts.Render(q.template, view)
	s.err = cmp.Or(s.err, err1, err2)
	if s.trace.asked == nil {
		s.trace.asked = map[string][]Score{}
	}
	for _, judge := range s.Judges {
		if s.err != nil {
			return nil
		}
		key := strings.Join(append([]string{s.Identity(judge), q.template, q.regime}, q.items...), "\n")
		given, known := s.trace.asked[key]
		if !known {
			given = s.ask(judge, q, system, task)
			if q.rubric != nil && s.err == nil {
				s.trace.asked[key] = given
			}
		}
		for _, score := range given {
			score.Judge = judge.Name
			scores = append(scores, score)
		}
	}
	return scores
}

func (s *judging) ask(judge params.Model, q question, system, task string) []Score {
	form := formFor(q)
	role := JudgeRole
	if s.Role != nil {
		role = s.Role(judge)
	}
	at := journal.Coordinates{}
	if q.regime != "" {
		at["regime"] = q.regime
	}
	if q.isolated || q.rubric != nil && s.CallPerPrinciple {
		at["item"] = q.items[0]
	}
	var answer ask.Answer[map[string]mark]
	reader := ask.Judge{Model: s.Tuned(judge), Correction: s.correction, Restate: s.Prompts.Restate}
	request := ask.Question{Step: q.template, At: at, Role: role, Messages: []llm.Message{llm.System(system)}, Script: s.scorer(judge, q)}
	kind := form.ReadBy(func(text string) (map[string]mark, error) {
		return form.Read(emptyReason().ReplaceAllLiteralString(text, `"reason":null`))
	})
	answer, s.err = ask.Verdict(s.thread, reader, request, task, kind)
	for again := 1; again <= s.run.Rejudged && s.err == nil && answer.Missing(); again++ {
		request.Step = q.template + "-again-" + strconv.Itoa(again)
		answer, s.err = ask.Verdict(s.thread, reader, request, task, kind)
	}
	s.effort.add(effortOf(answer))
	// A score of simulated advice counts as simulated, even from a real judge.
	answer.Source = lineage.Combine(answer.Source, s.trace.Source)
	scores := make([]Score, len(q.items))
	for i, item := range q.items {
		scores[i] = Score{
			Indicator: item, Regime: cmp.Or(q.regime, Uniform), Score: math.NaN(),
			Cause: answer.Cause, Restated: answer.RestatedMark(), Origin: answer.Origin,
		}
		if q.indicator != "" {
			scores[i].Indicator, scores[i].Item = q.indicator, item
		}
		if !answer.Missing() {
			scores[i].Score = answer.Value[item].Score
			scores[i].Reason = strings.TrimSpace(answer.Value[item].Reason)
		}
	}
	return scores
}

// emptyReason is read as null, so that the score still counts. How often judges give no reason is itself a result.
var emptyReason = words.LazyPattern(`"reason"\s*:\s*"\s*"`)

// A mark is a score, which a judge gives bare or with a reason.
type mark struct {
	Reason string  `json:"reason,omitempty"`
	Score  float64 `json:"score"`
}

func (m *mark) UnmarshalJSON(data []byte) error {
	type withReason mark
	if data[0] == '{' {
		return json.Unmarshal(data, (*withReason)(m))
	}
	return json.Unmarshal(data, &m.Score)
}

// forms keeps the forms by their items, since making one takes longer than a replayed call.
var forms sync.Map

func formFor(q question) *parse.Object[map[string]mark] {
	key := strconv.FormatBool(q.reasons) + strings.Join(q.items, "\n")
	if form, known := forms.Load(key); known {
		return form.(*parse.Object[map[string]mark])
	}
	var properties []parse.Property
	for _, item := range q.items {
		if q.reasons {
			properties = append(properties, parse.Group(item, parse.Text("reason").OrNull(), parse.Integer("score", 1, 5)))
		} else {
			properties = append(properties, parse.Integer(item, 1, 5))
		}
	}
	form := parse.NewObject[map[string]mark](properties...)
	if q.indicator != Alignment { // its sets of principles seldom recur
		forms.Store(key, form)
	}
	return form
}

// CallsOfAJudge is about how many calls one judge needs for a run: quality, procedure, relevance and alignment.
func (a *Advisor) CallsOfAJudge() int {
	if a.CallPerPrinciple {
		return 2 + 2*len(a.Principles)
	}
	return 4
}
