package yamlstudy

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/seed"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// A protocol is what all conversations share.
type protocol struct {
	*experiment
	script   []Step
	kinds    map[string]*answerKind // of the steps' measures and the codes
	payoffs  payoffs
	prompts  *prompt.Set[prompt.Fields]
	asStored bool // prompts read cells as they are stored; see keepRecordedReading
	planted  plantedEffects
}

func generate(g *study.Generate) error {
	models := g.Models(0)
	e, err := load(g)
	if err != nil {
		return err
	}
	if err := cmp.Or(e.chooseItems(models), e.checkSize(len(models)), e.checkGiveProbabilities(models)); err != nil {
		return err
	}
	p, err := newProtocol(g, e)
	if err != nil {
		return err
	}
	cells := e.cross()
	openings := lists.Filter(cells, (*cell).opens)
	if err := p.checkPayoffs(cells); err != nil {
		return err
	}
	if err := p.settlePrompts(g, openings); err != nil {
		return err
	}
	if slices.ContainsFunc(models, params.Model.Simulated) { // otherwise a change to a claim leaves this stage up to date
		if p.planted, err = p.plant(g, cells, models); err != nil {
			return err
		}
	}

	isNeeded := func(c *cell) bool { return g.Needs(c.columns) }
	conversations := lists.Filter(p.conversationsOf(openings), func(cells []*cell) bool { return slices.ContainsFunc(cells, isNeeded) })
	job := func(t *transcript) ask.Job { return p.job(*t.model, t.cells, t.rep, &t.outputs) }
	transcripts, err := study.RunEach(g, "answers", p.plan(g, models, conversations), job, len(e.Codes) > 0)
	if err != nil {
		return err
	}
	rows := lo.FlatMap(transcripts, func(t *transcript, _ int) []answer { return t.rows })
	if slices.ContainsFunc(e.Codes, func(c Code) bool { return g.Needs(map[string]string{measureColumn: c.Name}) }) {
		codes, err := p.codeReplies(g, lo.FlatMap(transcripts, func(t *transcript, _ int) []reply { return t.toCode }))
		if err != nil {
			return err
		}
		rows = append(rows, codes...)
	}
	return answersTable.Put(g, rows)
}

func newProtocol(g *study.Generate, e *experiment) (p *protocol, err error) {
	p = &protocol{experiment: e, script: e.steps(), kinds: map[string]*answerKind{}}
	for _, measure := range e.allMeasures() {
		p.kinds[measure] = e.newAnswerKind(measure, "")
	}
	// The options that variants set are about the measure answer.
	label, reversed := study.Params[study.Labelling](g).AnswerLabel, study.Params[study.Keying](g).ReversedScale
	if p.kinds[defaultMeasure] != nil {
		p.kinds[defaultMeasure] = e.newAnswerKind(defaultMeasure, label)
		p.kinds[defaultMeasure].reversed = reversed
	}
	if len(e.Codes) > 0 {
		if err := e.checkJudges(g.Judges()); err != nil {
			return nil, err
		}
	}
	if p.payoffs, err = e.loadPayoffs(g); err != nil {
		return nil, err
	}
	p.prompts, err = study.Prompts[prompt.Fields](g, e.templates()...)
	return p, err
}

func (e *experiment) sizeOf(columns tabular.Others) int {
	if len(e.Group.Sizes) == 0 {
		return 1
	}
	size, _ := strconv.Atoi(columns[sizeFactor]) // allFactors wrote it
	return size
}

// assigned returns the factors at one level of which a whole conversation is held.
func (e *experiment) assigned() []factor {
	hasTurns := e.hasTurns()
	return lists.Filter(e.factors, func(f factor) bool { return f.crossed() && (f.Name != turnFactor || !hasTurns) })
}

// describe names a cell's levels of some factors.
func (e *experiment) describe(c *cell, factors []factor) string {
	levels := lists.Map(factors, func(f factor) string { return f.Name + " " + c.columns[f.Name] })
	return cmp.Or(strings.Join(levels, ", "), "default")
}

// conversationsOf returns the cells that each conversation takes up.
func (p *protocol) conversationsOf(openings []*cell) [][]*cell {
	if !p.OneConversation {
		return lo.Chunk(openings, 1)
	}
	assigned := p.assigned()
	return lo.PartitionBy(openings, func(c *cell) string { return p.describe(c, assigned) })
}

// inOrder shuffles a conversation's items. A repetition has the same order for every model and condition.
func (p *protocol) inOrder(g *study.Generate, cells []*cell, rep int) []*cell {
	if len(cells) == 1 {
		return cells
	}
	master := g.Seed("order of items", strconv.Itoa(rep))
	rank := lo.Associate(cells, func(c *cell) (*cell, int64) { return c, seed.Derive(master, c.item.Name) })
	return slices.SortedStableFunc(slices.Values(cells), func(a, b *cell) int { return cmp.Compare(rank[a], rank[b]) })
}

// A reply is an exchange with the model and the repetition that it belongs to.
type reply struct {
	exchange
	model string
	rep   int
}

// A transcript is one conversation with one model.
type transcript struct {
	model *params.Model
	cells []*cell
	rep   int
	outputs
}

// plan lists every model, conversation and repetition that the run buys.
func (p *protocol) plan(g *study.Generate, models []params.Model, conversations [][]*cell) iter.Seq[*transcript] {
	return func(yield func(*transcript) bool) {
		for i, model := range models {
			bought := p.repetitionsBought(g, model.Name)
			for _, cells := range conversations {
				for rep := 1; rep <= bought[cells[0].item.Name]; rep++ {
					if !yield(&transcript{model: &models[i], cells: p.inOrder(g, cells, rep), rep: rep}) {
						return
					}
				}
			}
		}
	}
}

// outputs are what a conversation leaves.
type outputs struct {
	rows   []answer
	toCode []reply
}

// job holds one conversation.
func (p *protocol) job(model params.Model, cells []*cell, rep int, left *outputs) ask.Job {
	c, assigned := cells[0], p.assigned()
	size := p.sizeOf(c.columns)
	at := journal.Coordinates{"rep": strconv.Itoa(rep)}
	if !p.OneConversation {
		at["item"] = c.item.Name
	}
	for _, f := range assigned {
		// A solo call keeps its key when groups are added to the design.
		if f.Name != sizeFactor || size > 1 || len(p.Group.Sizes) == 0 {
			at[f.Name] = c.columns[f.Name]
		}
	}
	run := func(t *ask.Thread) error {
		exchanges, err := p.hold(cells, func(q *question) (ask.Answer[float64], error) {
			return q.kind.ask(t, ask.Question{
				Step: q.step, At: q.at, Messages: q.messages, Script: p.simulatedSubject(q, model.Name, rep), Restate: p.prompts.Restate,
			})
		})
		*left = outputs{}
		for _, e := range exchanges {
			r := reply{e, model.Name, rep}
			if !e.kind.isText() {
				left.rows = append(left.rows, p.rowOfReply(r))
			}
			if len(e.kind.codes) > 0 && e.round == 0 {
				left.toCode = append(left.toCode, r)
			}
		}
		return err
	}
	return ask.Job{Model: model, At: at, Condition: p.describe(c, assigned), Questions: len(cells) * p.questionsPerItem(size), Run: run}
}

func (p *protocol) rowOfReply(r reply) answer {
	row := answer{
		Model: r.model, Item: r.cell.item.Name, Columns: r.cell.columns, Rep: r.rep, Agent: r.seat + 1, Round: r.round,
		Value: math.NaN(), Answered: math.NaN(), Cause: r.Cause, Reply: tabular.Long(strings.TrimSpace(r.Text)), Origin: r.Origin,
		Restated: r.RestatedMark(),
	}
	if !r.Missing() {
		row.Answered, row.Value = r.Value, r.kind.rekey(r.cell, r.Value)
		if r.kind.readsProbabilities() {
			r.kind.weigh(&row, r.cell, r.Chances)
		}
	}
	if p.namesMeasures() {
		row.Columns = withColumn(row.Columns, measureColumn, r.kind.measure)
	}
	if p.payoffs != nil {
		row.Columns = withColumn(row.Columns, payoffColumn, r.payoff)
	}
	return row
}

func withColumn(columns tabular.Others, name, value string) tabular.Others {
	columns = maps.Clone(columns)
	columns[name] = value
	return columns
}
