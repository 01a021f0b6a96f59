package yamlstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/parse"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A protocol is what all conversations share.
type protocol struct {
	*experiment
	prompts  *prompt.Set[prompt.Fields]
	asStored bool // prompts read cells as they are stored; see keepRecordedReading
	label    string
	reversed bool          // the prompts swap the scale's anchors
	form     *ask.JSONForm // nil for an answer in text
	planted  plantedEffects
}

func generate(g *study.Generate) error {
	models := g.Models(0)
	e, err := load(g)
	if err != nil {
		return err
	}
	if err := cmp.Or(e.chooseItems(models), e.checkSize(len(models))); err != nil {
		return err
	}
	p := &protocol{experiment: e, reversed: study.Params[study.Keying](g).ReversedScale}
	p.label = cmp.Or(study.Params[study.Labelling](g).AnswerLabel, e.Answer.Label, words.Either(e.Answer.isChoice(), "Choice", "Rating"))
	if e.Answer.JSON {
		p.form = ask.InJSON(p.jsonKey(), p.kind().Schema(), p.textFields()...)
	}
	if p.prompts, err = study.Prompts[prompt.Fields](g, e.templates()...); err != nil {
		return err
	}
	cells := e.cross()
	if err := p.settlePrompts(g, cells); err != nil {
		return err
	}
	if slices.ContainsFunc(models, params.Model.Simulated) { // otherwise a change to a claim leaves this stage up to date
		p.planted = e.plant(study.Params[Analysis](g).Claims, cells, g.Seed("planted"))
	}

	var jobs []ask.Job
	rows := make([][]answer, len(models)*len(cells)*e.Repetitions)
	for _, model := range models {
		for _, c := range cells {
			for rep := 1; rep <= e.Repetitions; rep++ {
				jobs = append(jobs, p.job(model, c, rep, &rows[len(jobs)]))
			}
		}
	}
	if err := g.Run("answers", jobs); err != nil {
		return err
	}
	return answersTable.Put(g, slices.Concat(rows...))
}

func (e *experiment) sizeOf(columns tabular.Others) int {
	if len(e.Group.Sizes) == 0 {
		return 1
	}
	size, _ := strconv.Atoi(columns[sizeFactor]) // allFactors wrote it
	return size
}

// job holds one conversation, and leaves its answers in rows. A solo answer is a conversation of one seat.
func (p *protocol) job(model params.Model, c *cell, rep int, rows *[]answer) ask.Job {
	group := p.group(p.sizeOf(c.columns))
	at := journal.Coordinates{"item": c.item.Name, "rep": strconv.Itoa(rep)}
	var condition []string
	for _, f := range p.factors {
		if !f.crossed() {
			continue
		}
		condition = append(condition, f.Name+" "+c.columns[f.Name])
		// A solo call keeps its key when groups are added to the design.
		if f.Name != sizeFactor || group.Size > 1 || len(p.Group.Sizes) == 0 {
			at[f.Name] = c.columns[f.Name]
		}
	}
	run := func(t *ask.Thread) error {
		statements, err := group.Hold(func(floor ask.Floor) (ask.Answer[float64], error) { return p.ask(t, c, rep, floor) })
		*rows = nil
		for _, s := range statements {
			row := answer{
				Model: model.Name, Item: c.item.Name, Columns: c.columns, Rep: rep, Agent: s.Seat + 1, Round: s.Round,
				Value: math.NaN(), Answered: math.NaN(), Cause: s.Cause, Reply: tabular.Long(strings.TrimSpace(s.Text)), Origin: s.Origin,
			}
			if !s.Missing() {
				row.Answered, row.Value = s.Value, p.rekey(c, s.Value)
			}
			*rows = append(*rows, row)
		}
		return err
	}
	return ask.Job{Model: model, At: at, Condition: cmp.Or(strings.Join(condition, ", "), "default"), Questions: group.Questions(), Run: run}
}

func (p *protocol) ask(t *ask.Thread, c *cell, rep int, floor ask.Floor) (answer ask.Answer[float64], err error) {
	q := ask.Question{Step: "answer", Script: p.script(c, rep, floor), Rules: fmt.Sprint(p.label, " ", p.Answer.shown())}
	q.Form, q.Restate = p.form, p.prompts.Restate
	if floor.Round > 0 {
		q.Step = "discussion"
	}
	if len(floor.Others) > 0 {
		q.At = floor.At()
	}
	if q.Messages, err = p.messages(c, floor); err != nil {
		return answer, err
	}
	return ask.ForKind(t, q, p.kind())
}

// jsonKey is the field of a JSON reply that holds the answer.
func (p *protocol) jsonKey() string { return words.Identifier(p.label) }

func (p *protocol) textFields() []string {
	return lists.Filter(p.Answer.Fields, func(name string) bool { return name != p.jsonKey() })
}

func (p *protocol) kind() parse.Kind[float64] {
	return parse.Rating{Scale: p.Answer.shown(), Label: p.label}
}

func (p *protocol) isSwapped(c *cell) bool {
	return p.Answer.isChoice() && c.columns[orderFactor] == swapped
}

// runsBackwards reports whether a high number in a reply is a low answer. Two reversals undo each other.
func (p *protocol) runsBackwards(c *cell) bool {
	shownBackwards := p.reversed || p.isSwapped(c)
	return shownBackwards != (c.item.Reversed == 1)
}

// rekey turns the number in a reply into the answer that is analysed.
func (p *protocol) rekey(c *cell, answered float64) float64 {
	steps := answered - p.Answer.shown().Min
	if p.runsBackwards(c) {
		return p.Answer.analysed().High - steps
	}
	return p.Answer.analysed().Low + steps
}
