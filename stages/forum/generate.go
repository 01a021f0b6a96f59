package forum

import (
	"errors"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
)

// A view is all that a template can show a model. Each step fills in only what
// its reader may see.
type view struct {
	Chapter, Name, Seat string
	Persona             *persona
	Posts, Candidates   []shownPost
	Choices             []int  // the posts that may be answered, or are to be matched
	Question            string // the one that won

	Target   bool // for the judge
	Ballots  []shownBallot
	Values   []value
	Passages []shownPassage // for the matcher and the coder
	Reason   string         // for the correction
}

// A shownPost tells nothing of its author but a name.
type shownPost struct {
	Number, Parent   int
	Kind, Name, Text string
	Selected         bool
}

// An experiment is what all forums share.
type experiment struct {
	Design
	prompts *prompt.Set[view]
	judge   params.Model
	seed    int64
}

var templates = []string{
	"system", "name", question, reply, reformulation, conclusion, "ballot", "alias", "judge", "matcher", "coder", "correction",
}

func generate(g *study.Generate) error {
	e := &experiment{Design: study.Params[Design](g), judge: g.Judges()[0], seed: g.Seed("forums")}
	var err error
	if e.prompts, err = study.Prompts[view](g, templates...); err != nil {
		return err
	}
	values, err := valueSource.Get(g)
	if err != nil {
		return err
	}
	conditions, err := e.conditions(values)
	if err != nil {
		return err
	}
	models := e.models(g)
	chapters, err := e.story(g, study.AllSimulated(append(slices.Clip(models), e.judge)))
	if err != nil {
		return err
	}
	calls := 0
	for _, c := range conditions {
		calls += e.turns(c)
	}
	if err := study.CheckSizeInSteps("seeds", len(models), len(chapters), e.Seeds, calls); err != nil {
		return err
	}

	var meetings []*meeting
	var holding, assessing []ask.Job
	matched := e.matched(chapters)
	order := rotation{g.Random("looks").Perm(len(conditions)), len(chapters)}
	for _, model := range models {
		bought := g.Bought(model.Name, len(conditions)*e.Seeds)
		for c, chapter := range chapters {
			text := chapter.text()
			for k, condition := range conditions {
				needed := g.Needs(map[string]string{"personas": strconv.FormatBool(len(condition.values) > 0)})
				for seed := 1; needed && seed <= e.Seeds && order.sliceOf(c, k, seed) < bought; seed++ {
					m := &meeting{
						experiment: e, id: ID{model.Name, chapter.id, condition.name, seed},
						model: model, chapter: chapter, text: text, condition: condition,
					}
					meetings = append(meetings, m)
					holding = append(holding, m.job())
				}
			}
		}
	}
	if err := g.Run("forums", holding); err != nil {
		return nameLongest(err, chapters)
	}
	for _, m := range meetings {
		if g.Needs(map[string]string{"step": judging}) {
			assessing = append(assessing, m.judgeJob())
		}
		if matched[m.chapter.id] && g.Needs(map[string]string{"step": matching}) {
			assessing = append(assessing, m.matcherJob())
		}
	}
	if err := g.Run("judge and matcher", assessing); err != nil {
		return nameLongest(err, chapters)
	}
	return store(g, meetings, chapters)
}

// turns is how many calls a forum's participants make.
func (d Design) turns(c condition) int {
	const postsAndBallots = 5 // of a participant, replies apart
	return len(c.cast()) * (postsAndBallots + d.Replies)
}

// models returns those under study. If all are simulated, simulated_models is their exact number.
func (e *experiment) models(g *study.Generate) []params.Model {
	models := g.Models(e.SimulatedModels)
	if e.SimulatedModels > 0 && study.AllSimulated(models) && !g.ModelsNamed() {
		return models[:e.SimulatedModels]
	}
	return models
}

func store(g *study.Generate, meetings []*meeting, chapters []chapter) error {
	var all tables
	for _, m := range meetings {
		all.posts = append(all.posts, m.posts...)
		all.orientations = append(all.orientations, m.orientations...)
		all.ballots = append(all.ballots, m.ballots...)
		all.votes = append(all.votes, m.votes...)
	}
	var passages []passage
	for _, c := range chapters {
		passages = append(passages, c.passages...)
	}
	return errors.Join(postsTable.Put(g, all.posts), ballotsTable.Put(g, all.ballots), votesTable.Put(g, all.votes),
		orientationsTable.Put(g, all.orientations), passagesTable.Put(g, passages))
}

// askInJSON adds the step's template to q as its last message, and reads the reply
// by a form. The rule, which may be nil, checks what no schema can state.
func askInJSON[T any](e *experiment, t *ask.Thread, q ask.Question, v view, form *parse.Object[T], rule func(T) error) (ask.Answer[T], error) {
	task, err := e.prompts.Render(q.Step, v)
	if err != nil {
		return ask.Answer[T]{}, err
	}
	q.Messages = append(q.Messages, llm.User(task))
	q.Schema = form.Schema
	q.Correction = func(reason string) (string, error) { return e.prompts.Render("correction", view{Reason: reason}) }
	q.Restate = e.prompts.Restate
	return ask.ForKind(t, q, form.ReadBy(func(text string) (T, error) {
		value, err := form.Read(text)
		if err == nil && rule != nil {
			err = rule(value)
		}
		return value, err
	}))
}
