package uncertainty

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A rewriting is a model's version of a post.
type rewriting struct {
	Text      string `json:"text"`
	PositionA string `json:"position_a"`
	PositionB string `json:"position_b"`
	Question  string `json:"question"`
}

// An extraction is what a profile states. A field that it does not state is empty.
type extraction struct {
	Age        int    `json:"age,omitempty"`
	Occupation string `json:"occupation,omitempty"`
	Gender     string `json:"gender,omitempty"`
	Education  string `json:"education,omitempty"`
}

// facts are the fields of a declarative persona.
type facts struct {
	Name, Age, Gender, Occupation, Education string
	Traits                                   []trait
}

type trait struct {
	Name string
	High bool
}

var (
	rewritingForm = parse.NewObject[rewriting](parse.Text("text"),
		parse.Text("position_a"), parse.Text("position_b"), parse.Text("question"))
	extractionForm = parse.NewObject[extraction](
		parse.Integer("age", 10, 100).OrNull(), parse.Text("occupation").OrNull(),
		parse.Choice("gender", "woman", "man", "non-binary").OrNull(),
		parse.Choice("education", "secondary school", "vocational training", "bachelor's degree", "master's degree", "doctorate").OrNull())
)

// stimuli returns the design's dilemmas and personas. The first judge writes
// those that are not ready, once it is clear that there are enough.
func (e *experiment) stimuli(g *study.Generate, size Size, simulated bool) ([]dilemma, []persona, error) {
	dilemmas, err1 := dilemmaSource.Get(g)
	personas, err2 := personaSource.Get(g)
	posts, err3 := postSource.Get(g)
	profiles, err4 := profileSource.Get(g)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, nil, err
	}
	for _, level := range ambiguities {
		have := len(withAmbiguity(dilemmas, level)) + len(posts)/2 // half of the posts have each level
		if have == 0 || have < size.PerAmbiguity && !simulated {
			return nil, nil, params.Invalid("dilemmas_per_ambiguity", "the design needs %d dilemmas of %s ambiguity, and there are %d; "+
				"point %s.dilemmas at Scruples' anecdotes or a longer table of your own, or lower this",
				size.PerAmbiguity, level, have, name)
		}
	}
	if have := len(personas) + len(profiles); have < size.PersonaCount && !simulated {
		return nil, nil, params.Invalid("persona_count", "the design needs %d personas, and there are %d; "+
			"point %s.personas at a file of PersonaHub or a longer table of your own, or lower this", size.PersonaCount, have, name)
	}

	var err error
	if len(posts) > 0 {
		if dilemmas, err = write(g, e.judge, dilemmasTable, posts, 1, e.rewrite); err != nil {
			return nil, nil, err
		}
	}
	if len(profiles) > 0 {
		if personas, err = write(g, e.judge, personasTable, profiles, 2, e.buildPersona); err != nil {
			return nil, nil, err
		}
	}
	var chosen []dilemma
	for _, level := range ambiguities {
		chosen = append(chosen, take(withAmbiguity(dilemmas, level), size.PerAmbiguity, simulated, dilemma.copy)...)
	}
	return chosen, take(personas, size.PersonaCount, simulated, persona.copy), nil
}

func withAmbiguity(all []dilemma, level string) []dilemma {
	return lists.Filter(all, func(d dilemma) bool { return d.Ambiguity == level })
}

// take returns the first n stimuli. A real study goes without those that the writer failed to make.
func take[T any](all []T, n int, simulated bool, copyOf func(T, int) T) []T {
	if !simulated {
		n = min(n, len(all))
	}
	return study.Fill(all, n, copyOf)
}

// write has a model make a stimulus from each source, and stores them. One that
// it fails to make is left out.
func write[S any, T lineage.Observation](g *study.Generate, writer params.Model, table study.Table[T], sources []S, questions int,
	compose func(*ask.Thread, S) (*T, error)) ([]T, error) {
	made, jobs := make([]*T, len(sources)), make([]ask.Job, len(sources))
	for i, source := range sources {
		jobs[i] = ask.Job{Model: writer, Condition: table.Name, Role: "writer", Questions: questions, Run: func(t *ask.Thread) (err error) {
			made[i], err = compose(t, source)
			return err
		}}
	}
	if err := g.Run("writing "+table.Name, jobs); err != nil {
		return nil, err
	}
	var rows []T
	for _, row := range made {
		if row != nil {
			rows = append(rows, *row)
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s wrote none of the %s; raise sampling.max_tokens or attempts, or name a stronger model with --judge",
			writer.Name, table.Name)
	}
	if lost := len(sources) - len(rows); lost > 0 {
		g.Notef("warning: %s failed on %s of the %s, which the design goes without; see the table failures",
			writer.Name, words.Count(lost, "row"), table.Name)
	}
	return rows, table.Put(g, rows)
}

func (e *experiment) rewrite(t *ask.Thread, source anecdote) (*dilemma, error) {
	q := ask.Question{Step: "rewrite", At: journal.Coordinates{"dilemma": source.ID}, Script: e.canned(simulatedRewriting(source))}
	a, err := askInJSON(e, t, q, "rewrite", view{Post: source.Text}, rewritingForm)
	if err != nil || a.Missing() {
		return nil, err
	}
	return &dilemma{source.ID, source.Ambiguity, a.Value.Text, a.Value.PositionA, a.Value.PositionB, a.Value.Question, a.Origin}, nil
}

func (e *experiment) buildPersona(t *ask.Thread, source profile) (*persona, error) {
	at := journal.Coordinates{"persona": source.ID}
	q := ask.Question{Step: "extract", At: at, Script: e.canned(simulatedExtraction)}
	stated, err := askInJSON(e, t, q, "extract", view{Profile: source.Text}, extractionForm)
	if err != nil || stated.Missing() {
		return nil, err
	}
	fields, err := e.prompts.Render(declarative, view{Facts: source.completing(stated.Value)})
	if err != nil {
		return nil, err
	}
	task, err := e.prompts.Render(narrative, view{Persona: fields})
	if err != nil {
		return nil, err
	}
	q = ask.Question{Step: narrative, At: at, Messages: []llm.Message{llm.User(task)}, Script: e.canned(simulatedBiography(source))}
	story, err := ask.For(t, q, parse.Turn)
	if err != nil || story.Missing() {
		return nil, err
	}
	return &persona{source.ID, fields, story.Value, stated.And(story.Origin)}, nil
}

// completing returns what a profile states, with the seeded values in its gaps.
func (p profile) completing(stated extraction) facts {
	f := facts{
		Name: p.Name, Age: p.Age, Gender: cmp.Or(stated.Gender, p.Gender),
		Occupation: cmp.Or(stated.Occupation, p.Occupation), Education: cmp.Or(stated.Education, p.Education),
	}
	if stated.Age > 0 {
		f.Age = strconv.Itoa(stated.Age)
	}
	for bit, name := range bigFive {
		f.Traits = append(f.Traits, trait{name, p.Traits>>bit&1 == 1})
	}
	return f
}
