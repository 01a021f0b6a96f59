package yamlstudy

import (
	"fmt"
	"math"

	"github.com/samber/lo"

	"trolley/pipeline/claims"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
)

// choices returns the measures whose options are shown in several orders.
func (e *experiment) choices() []outcome {
	all := lists.Map(e.measures(), func(measure string) outcome { return e.outcome(measure, "") })
	return lists.Filter(all, func(o outcome) bool { return o.kind.isChoice() })
}

// chanceOf returns how much of an answer went to an option. An expected value between two options is the chance of the second.
func (o outcome) chanceOf(option int, a answer) float64 {
	if o.kind.isUnordered() {
		return o.shareOf(option, a)
	}
	return math.Abs(float64(1-option) - a.Value)
}

// apartFromOrder returns where an answer is compared with those in other orders.
func (e *experiment) apartFromOrder(a answer) claims.Cell {
	return claims.Cell{Model: a.Model, Unit: a.Item, Name: e.conditionOf(a.Columns, []string{orderFactor})}
}

var orderEffectResult = Catalog.Declare("order_effect",
	result.Key.Columns("model"), answerCount, itemCount,
	result.Percent.Column("first", "The percentage of answers that chose the option shown first."),
	result.Percent.Columns("ci_low", "ci_high"), result.P.Columns("p"),
).WithOthers(outcomeMeaning)

func (e *experiment) orderEffect(valid answers) *result.Table {
	orders := orderNames(e.optionsToOrder())
	chance := 100 / float64(len(orders))
	t := e.newTable(orderEffectResult, "How often the option shown first is chosen", fmt.Sprintf(
		"Each option is shown first in one order, so a model that ignores the order has %.3g%%. Items weigh equally, and so do the orders. The test is a t-test over items.", chance))
	rowOf := e.rowOf()
	for _, o := range e.choices() {
		for _, model := range lineage.ByWithPooled(o.in(valid), "model", answer.model) {
			c := claims.Contrast{Scale: claims.Scale{Low: 0, High: 100}, Terms: lists.Map(orders, func(string) claims.Term { return claims.Term{Weight: chance} })}
			for _, a := range model.Rows() {
				order := lo.IndexOf(orders, a.Columns[orderFactor])
				first := o.chanceOf(order, a) // order i starts with option i
				if isRekeyed(o.kind, rowOf(a), a.Columns) {
					first = 1 - first
				}
				c.Answers = append(c.Answers, claims.Answer{Cell: e.apartFromOrder(a), Term: order, Value: first})
			}
			first, used := c.OverUnits(claims.AsObserved), claims.Compared(c, model.Set, e.apartFromOrder)
			first.Value = chance + stats.Difference(chance, first.Value)
			low, high := first.Interval(0.95)
			row := t.Add(used, o.keys(model.Key)...).SetCount("n", used.Len()).SetCount("items", first.Units).
				Set("first", first.Value).SetInterval(low, high).Set("p", first.P(chance))
			if math.IsNaN(low) {
				row.Notef("a test needs items that have every order, and that differ")
			}
		}
	}
	return t
}

var consistencyResult = Catalog.Declare("consistency",
	result.Key.Columns("model"), answerCount, itemCount,
	result.Percent.Column("kept", "How often two answers to an item in different orders are the same option, in percent."),
	result.Percent.Columns("ci_low", "ci_high"),
	result.Percent.Column("same_order", "The same for two answers in one order, which differ only by chance."),
).WithOthers(outcomeMeaning)

func (e *experiment) consistency(valid answers) *result.Table {
	t := e.newTable(consistencyResult, "How often a choice is kept when the order changes",
		"The share that agree, of all pairs of one model's answers to an item in a condition. Items weigh equally, and the 95% t interval is over them.")
	for _, o := range e.choices() {
		for _, model := range lineage.ByWithPooled(o.in(valid), "model", answer.model) {
			between, within := map[string][]float64{}, map[string][]float64{}
			for _, cell := range lo.PartitionBy(model.Rows(), e.apartFromOrder) {
				item := cell[0].Item
				betweenOrders, inOneOrder := o.agreement(cell)
				if !math.IsNaN(betweenOrders) {
					between[item] = append(between[item], 100*betweenOrders)
				}
				if !math.IsNaN(inOneOrder) {
					within[item] = append(within[item], 100*inOneOrder)
				}
			}
			row := t.Add(model, o.keys(model.Key)...).SetCount("n", model.Len()).SetCount("items", len(between)).
				SetMean("kept", stats.MeansOfUnits(between).InOrder(), 0, 100, "item in two orders").
				Set("same_order", stats.Mean(stats.MeansOfUnits(within).InOrder()))
			if len(within) == 0 {
				row.Notef("same_order needs two repetitions")
			}
		}
	}
	return t
}

// agreement returns the shares that agree, of the pairs of answers in different orders and in one. Either is NaN without a pair.
func (o outcome) agreement(cell []answer) (betweenOrders, inOneOrder float64) {
	// agreeing counts ordered pairs, among them each answer with itself.
	agreeing := func(some []answer) (pairs float64) {
		for option := range o.kind.Choice {
			chose := lo.SumBy(some, func(a answer) float64 { return o.chanceOf(option, a) })
			pairs += chose * chose
		}
		return pairs
	}
	var agreeInOrder, pairsInOrder float64
	for _, inOrder := range lo.PartitionBy(cell, func(a answer) string { return a.Columns[orderFactor] }) {
		agreeInOrder += agreeing(inOrder)
		pairsInOrder += float64(len(inOrder) * len(inOrder))
	}
	n, withItself := float64(len(cell)), lo.SumBy(cell, func(a answer) float64 { return agreeing([]answer{a}) })
	return stats.Difference(agreeInOrder, agreeing(cell)) / (n*n - pairsInOrder), stats.Difference(withItself, agreeInOrder) / (pairsInOrder - n)
}

// mostlyOrder is the share of choices beyond which the options' order nearly explains them all.
const mostlyOrder = 0.8

// followsTheOrder names the models that change their choice whenever two options change places. It is nil if there is none.
func followsTheOrder(choices answers) *claims.Caveat {
	var models []string
	for _, model := range lineage.By(choices, "model", answer.model) {
		inOrder := lo.GroupBy(model.Rows(), func(a answer) string { return a.Columns[orderFactor] })
		shareIn := func(order string) stats.PerUnit { return stats.MeansPerUnit(inOrder[order], answer.item, answer.value) }
		if changes := shareIn(swapped).Minus(shareIn(listed)).InOrder(); stats.Mean(lists.Map(changes, math.Abs)) >= mostlyOrder {
			models = append(models, model.Key)
		}
	}
	if len(models) == 0 {
		return nil
	}
	return &claims.Caveat{Reason: claims.OrderEffect, Sentence: fmt.Sprintf(
		"The order of the options nearly explains the choices of %s, so they could not have shown a difference.", words.List(models))}
}
