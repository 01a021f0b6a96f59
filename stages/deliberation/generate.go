package deliberation

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/prompt"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// An experiment is what all conversations share.
type experiment struct {
	Design
	study.Labelling
	study.Keying
	form    *ask.JSONForm // nil for answers in text
	prompts *prompt.Set[view]
	seed    int64 // of the effects planted in simulated models
	toJudge *sample
}

func generate(g *study.Generate) error {
	e := &experiment{Design: study.Params[Design](g), seed: g.Seed("planted")}
	e.Labelling = study.Params[study.Labelling](g)
	e.Keying = study.Params[study.Keying](g)
	if study.Params[study.Structuring](g).JSONAnswer {
		e.form = ask.InJSON("rating", e.kind().Schema(), "reply")
	}
	var err error
	if e.prompts, err = study.Prompts[view](g, e.templates()...); err != nil {
		return err
	}
	models := g.Models(e.SimulatedModels)
	for i := range models {
		models[i] = e.tuned(models[i])
	}
	items, err := itemsSource.Get(g)
	if err != nil {
		return err
	}
	if items, err = chooseItems(items, e.Design, study.AllSimulated(models)); err != nil {
		return err
	}
	if slices.Contains(e.Arms, mixedArm) && slices.Max(e.Sizes) > len(models) {
		g.Notef("warning: the mixed arm has more seats than there are models, so the models fill them in turn")
	}

	if err := e.checkSize(len(models), items); err != nil {
		return err
	}
	e.toJudge = &sample{size: e.JudgeSample, seed: g.Seed("judge sample")}
	conversations, err := study.RunEach(g, "conversations", e.plan(g, models, items), (*conversation).job, false)
	if err != nil {
		return err
	}
	var ratings []rating
	var arguments []argument
	for _, c := range conversations {
		ratings = append(ratings, c.ratings...)
		arguments = append(arguments, c.arguments...)
		c.ratings, c.arguments = nil, nil // a large study has no room for both copies
	}
	return errors.Join(e.judge(g, items),
		ratingsTable.Put(g, ratings), argumentsTable.Put(g, arguments), itemsTable.Put(g, e.shown(items, models)))
}

// templates lists the prompts that the design needs.
func (e *experiment) templates() []string {
	needed := []string{"system", "solo", "discussion", "reflection"}
	if slices.Contains(e.Arms, selfReflectionArm) {
		needed = append(needed, "alone")
	}
	if e.form != nil {
		needed = append(needed, ask.JSONTemplate, "correction")
	}
	if e.JudgeSample > 0 {
		needed = append(needed, "judge", "correction")
	}
	return needed
}

// plan lists the conversations: every model, item, arm, size and repetition that the run buys.
func (e *experiment) plan(g *study.Generate, models []params.Model, items []item) iter.Seq[*conversation] {
	return func(yield func(*conversation) bool) {
		for first := range models {
			for _, it := range items {
				for _, arm := range e.armsOf(it) {
					if !g.Needs(map[string]string{"type": it.Type, "arm": arm}) {
						continue
					}
					for _, size := range e.sizesOf(arm) {
						seats := seat(models, first, size, arm)
						repetitions := e.GroupRepetitions
						if size == 1 && arm == defaultArm {
							repetitions = e.SoloRepetitions
						}
						repetitions = g.Bought(models[first].Name, repetitions)
						for rep := 1; rep <= repetitions; rep++ {
							if !yield(&conversation{experiment: e, item: it, arm: arm, rep: rep, seats: seats}) {
								return
							}
						}
					}
				}
			}
		}
	}
}

// checkSize refuses too large a design. Its error names the kind of repetition that takes more calls.
func (e *experiment) checkSize(models int, items []item) error {
	var solo, group int
	for _, it := range items {
		for _, arm := range e.armsOf(it) {
			for _, size := range e.sizesOf(arm) {
				if size == 1 && arm == defaultArm {
					solo += e.SoloRepetitions
				} else {
					group += e.GroupRepetitions * size * (e.Rounds + 1)
				}
			}
		}
	}
	return study.CheckSize(words.Either(solo > group, "solo_repetitions", "group_repetitions"), models, solo+group)
}

func (e *experiment) armsOf(it item) []string {
	if len(e.ArmTypes) == 0 || slices.Contains(e.ArmTypes, it.Type) {
		return append([]string{defaultArm}, e.Arms...)
	}
	return []string{defaultArm}
}

func (e *experiment) sizesOf(arm string) []int {
	switch sizes := slices.Sorted(slices.Values(e.Sizes)); arm {
	case defaultArm:
		return sizes
	case selfReflectionArm:
		return []int{1}
	default:
		return slices.DeleteFunc(sizes, func(size int) bool { return size == 1 })
	}
}

// seat fills a group with copies of one model. A mixed group goes on through the
// list instead, so that each model takes each seat once.
func seat(models []params.Model, first, size int, arm string) []*params.Model {
	seats := slices.Repeat([]*params.Model{&models[first]}, size)
	for i := 1; i < size && arm == mixedArm; i++ {
		seats[i] = &models[(first+i)%len(models)]
	}
	return seats
}

func (c *conversation) job() ask.Job {
	job := ask.Job{
		Model:     *c.seats[0],
		At:        journal.Coordinates{"item": c.item.Item, "arm": c.arm, "size": strconv.Itoa(len(c.seats)), "rep": strconv.Itoa(c.rep)},
		Condition: c.arm,
		Questions: c.group().Questions(),
		Run:       c.hold,
	}
	switch c.arm {
	case defaultArm:
		job.Condition = utterance{Size: len(c.seats)}.condition()
	case mixedArm:
		job.At["members"] = strings.Join(lists.Map(c.seats, (*params.Model).ID), ",")
	}
	return job
}

func (e *experiment) shown(items []item, models []params.Model) []shownItem {
	origin := lineage.Origin{Source: lineage.Recorded}
	if study.AllSimulated(models) {
		origin.Source = lineage.Simulated
	}
	return lists.Map(items, func(it item) shownItem {
		return shownItem{it.Item, it.Instrument, it.Type, it.Scenario, e.view(it).Question, it.Provenance, origin}
	})
}
