package web

import (
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

func (s *server) findConsultation(id string) ([]*consult.Consultation, error) {
	c, err := s.desk.Get(id)
	return []*consult.Consultation{c}, err
}

// A card is one of the twenty steps, whether or not the run has come to it.
type card struct {
	Number int
	Title  string
	State  string // done, skipped or ahead
	Step   *advisor.Step
}

// cardsOf lays out the steps. One that is not done counts as skipped once a
// later step is done, or the advice is given.
func cardsOf(c *consult.Consultation) (cards []card) {
	for i, title := range advisor.Titles {
		card := card{Number: i + 1, Title: title, State: "ahead"}
		next := slices.IndexFunc(c.Steps, func(step advisor.Step) bool { return step.Number >= card.Number })
		if next >= 0 && c.Steps[next].Number == card.Number {
			card.State, card.Step = "done", &c.Steps[next]
		} else if next >= 0 || c.Path != "" {
			card.State = "skipped"
		}
		cards = append(cards, card)
	}
	return cards
}

func fillConsultation(p *livePage) {
	c := p.First()
	p.add("notice", "notice", c)
	p.add("status", "status", p)
	p.add("actions", "actions", p)
	cards := cardsOf(c)
	p.add("track", "track", cards)
	for _, card := range cards {
		p.add("step-"+strconv.Itoa(card.Number), "card", card)
	}
	p.add("advice", "advice", c)
}

type stage struct {
	Name    string
	Regions []region
}

// Stages groups the steps' regions.
func (p *livePage) Stages() (stages []stage) {
	for i := range advisor.Titles {
		if name := advisor.StageOf(i + 1); i == 0 || name != advisor.StageOf(i) {
			stages = append(stages, stage{Name: name})
		}
		last := &stages[len(stages)-1]
		last.Regions = append(last.Regions, p.Region("step-"+strconv.Itoa(i+1)))
	}
	return stages
}

func (s *server) findBatch(id string) ([]*consult.Consultation, error) {
	list, err := s.desk.List(func(c *consult.Consultation) bool { return id != "" && c.Batch == id })
	if err == nil && len(list) == 0 {
		return nil, consult.ErrNotFound
	}
	return list, err
}

func fillBatch(p *livePage) {
	marked := slices.IndexFunc(p.List, func(c *consult.Consultation) bool { return c.Simulated })
	p.add("notice", "notice", p.List[max(0, marked)])
	p.add("status", "batch-status", p)
	p.add("actions", "batch-actions", p)
	for _, c := range p.List {
		p.add("row-"+c.ID, "batch-row", c)
	}
}

// Finished counts the finished consultations.
func (p *livePage) Finished() int {
	return lo.CountBy(p.List, func(c *consult.Consultation) bool { return c.Status == consult.Finished })
}
