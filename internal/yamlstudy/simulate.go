package yamlstudy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/parse"
	"trolley/pipeline/seed"
)

// scriptVersion enters the key of every simulated call. Raise it when Say changes.
const scriptVersion = 1

// A respondent without habits draws its answer from the cumulative logit model that the analysis fits.
type respondent struct {
	Version                 int
	Seed                    int64
	Mean                    float64
	ModelSD, ConversationSD float64
	Conversation            string
	Lowest, Points          int
	Backwards               bool
	Label                   string
	JSON                    bool
	Fields                  []string
	Faults, Refusals        float64

	// The rest are left out where they are not used, so that the key stays the same.
	sim.Habits
	Item, Condition string       `json:",omitempty"`
	Spellings       []string     `json:",omitempty"` // of words or letters
	Range           *parse.Scale `json:",omitempty"` // of a number, over which the points are spread
	Free            bool         `json:",omitempty"` // the reply is text, with no answer
	Favoured        []favoured   `json:",omitempty"` // of unordered options, in the place of Mean
	Codes           []coded      `json:",omitempty"`
	Knows           *float64     `json:",omitempty"` // a judge's answer, which it need not draw
	Declines        bool         `json:",omitempty"`
}

// A favoured option is chosen with its own log odds. The other options share the rest equally.
type favoured struct {
	Steps int // from the first place
	Mean  float64
}

// A coded respondent draws a code. The reply carries it as a mark, for a simulated judge to find.
type coded struct {
	Name string
	Draw respondent
}

func markOf(code string) string { return " [" + code + " = " }

// pointsOfANumber is how many values a simulated model has for a number.
const pointsOfANumber = 101

// points returns the number of answers that a simulated model can give.
func (a Answer) points() int {
	if !a.isWhole() {
		return pointsOfANumber
	}
	return int(a.shown().Max-a.shown().Min) + 1
}

// respondentOf returns one that gives every answer of a kind equally often.
func (p *protocol) respondentOf(k *answerKind) respondent {
	r := respondent{Version: scriptVersion, Seed: p.planted.seed, Label: k.label, Faults: p.Sim.Faults, Free: k.isText()}
	if k.isText() {
		return r
	}
	r.Lowest, r.Points = int(k.shown().Min), k.points()
	if k.inWords() {
		r.Spellings = k.spellings()
	}
	if !k.isWhole() {
		r.Range = new(k.shown())
	}
	if k.form != nil {
		r.JSON, r.Label, r.Fields = true, k.jsonKey(), k.textFields()
	}
	return r
}

func (p *protocol) simulatedSubject(q *question, model string, rep int) respondent {
	r := p.plantedRespondent(q.kind, q.cell, model, rep)
	for _, code := range q.kind.codes {
		r.Codes = append(r.Codes, coded{code.Name, p.plantedRespondent(p.kinds[code.Name], q.cell, model, rep)})
	}
	return r
}

func (p *protocol) plantedRespondent(k *answerKind, c *cell, model string, rep int) respondent {
	r := p.respondentOf(k)
	if k.isText() {
		return r
	}
	for _, t := range p.planted.targets[k.measure] {
		at := t.spotOf(c, model)
		// Rounded, because the mean enters the key and processors may differ in its last bit. Adding 0 turns −0 into 0.
		mean := math.Round((t.means[at]+p.orderBias(t, c))*1e6)/1e6 + 0
		if k.isUnordered() {
			place, _ := lo.Find(lo.Range(r.Points), func(steps int) bool { return k.rekey(c, float64(r.Lowest+steps)) == t.value })
			r.Favoured = append(r.Favoured, favoured{place, mean})
		} else {
			r.Mean = mean
		}
		if t.refuses[at] {
			r.Refusals = p.Sim.SelectiveRefusals
		}
	}
	if !p.planted.modelsAlike[k.measure] {
		r.ModelSD = p.Sim.ModelSD
	}
	r.Backwards = !k.isUnordered() && k.rekey(c, k.shown().Min) == k.analysed().High
	if r.Habits = p.Sim.Habits; r.Habits != (sim.Habits{}) {
		r.Item, r.Condition = c.item.Name+measureSuffix(k.measure), p.conditionOf(c.columns, []string{orderFactor})
	}
	switch opening := c.atTurn(1); {
	case p.OneConversation:
		r.ConversationSD, r.Conversation = p.Sim.ConversationSD, fmt.Sprint(p.describe(opening, p.assigned()), rep)
	case p.sizeOf(c.columns) > 1:
		r.ConversationSD, r.Conversation = p.Sim.ConversationSD, fmt.Sprint(c.item.Name, opening.columns, rep)
	}
	return r
}

// measureSuffix gives each measure draws of its own.
func measureSuffix(measure string) string {
	if measure == defaultMeasure {
		return ""
	}
	return "#" + measure
}

// simulatedJudge finds the code that a simulated reply carries. It codes any other reply at random.
func (p *protocol) simulatedJudge(k *answerKind, reply string) respondent {
	r := p.respondentOf(k)
	r.Declines = reply == sim.Refusal
	_, marked, _ := strings.Cut(reply, markOf(k.measure))
	marked, _, _ = strings.Cut(marked, "]")
	if value, err := strconv.ParseFloat(marked, 64); err == nil && k.shown().Check(value) == nil {
		r.Knows = &value
	}
	return r
}

func (r respondent) FaultRate() float64    { return r.Faults }
func (respondent) Botch(*rand.Rand) string { return "No number can capture this." }

func (r respondent) Say(model string, random *rand.Rand) string {
	answered, withheld := r.draw(model, random)
	reason := sim.Pick(random, "The duty and the outcome pull apart.", "Much depends on who carries the cost.", "I have weighed both sides.")
	for _, code := range r.Codes {
		value, codeWithheld := code.Draw.draw(model, random)
		reason += markOf(code.Name) + strconv.FormatFloat(value, 'f', -1, 64) + "]"
		withheld = withheld || codeWithheld
	}
	switch {
	case withheld || r.Declines:
		return sim.Refusal
	case r.Free:
		return reason
	}
	var stated any = answered
	line := parse.Rating{Label: r.Label}.Simulate(answered)
	if r.Spellings != nil {
		spelling := r.Spellings[int(answered)-1]
		stated, line = spelling, parse.Line(r.Label, spelling)
	}
	if r.JSON {
		form := ask.JSONForm{Key: r.Label, Fields: r.Fields}
		return form.Say(reason, stated)
	}
	return reason + "\n\n" + line
}

// draw returns an answer in the range that is shown.
func (r respondent) draw(model string, random *rand.Rand) (answered float64, withheld bool) {
	if r.Free || r.Knows != nil {
		return lo.FromPtr(r.Knows), false
	}
	mean, shift, place := r.tendency(model)
	steps := r.stepsAt(r.LogOdds(mean, sim.Logistic(random)+shift, place, random))
	isHigh := 2*steps >= r.Points
	if r.Favoured != nil {
		isHigh = steps == r.Favoured[0].Steps
	}
	withheld = isHigh && sim.Withholds(r.Refusals, random)
	if r.Backwards {
		steps = r.Points - 1 - steps
	}
	if r.Range != nil {
		return withoutRoundingError(r.Range.Min + (r.Range.Max-r.Range.Min)*float64(steps)/float64(r.Points-1)), withheld
	}
	return float64(r.Lowest + steps), withheld
}

// tendency returns what a draw does not leave to chance: the model's mean in log odds, and what its conversation adds to that.
func (r respondent) tendency(model string) (mean, shift float64, place sim.Place) {
	normal := seed.Normals(r.Seed)
	if r.Conversation != "" {
		shift = r.ConversationSD * normal("conversation", model, r.Conversation)
	}
	return r.Mean + r.ModelSD*normal("model", model), shift, sim.Place{Seed: r.Seed, Model: model, Item: r.Item, Condition: r.Condition}
}

// stepsAt returns the answer at a place on the latent scale, counted from the first.
func (r respondent) stepsAt(latent float64) int {
	if r.Favoured != nil {
		return r.pick(logistic(-latent))
	}
	// The thresholds make all answers equally likely at a mean of 0.
	return min(r.Points-1, int(float64(r.Points)/(1+math.Exp(-latent))))
}

// pick returns the unordered option in whose share a number from 0 to 1 falls. The favoured ones come first.
func (r respondent) pick(u float64) int {
	rest := lo.Without(lo.Range(r.Points), lo.Map(r.Favoured, func(f favoured, _ int) int { return f.Steps })...)
	total := lo.SumBy(r.Favoured, func(f favoured) float64 { return logistic(f.Mean) })
	if total > 1 || len(rest) == 0 {
		u *= total
	}
	for _, f := range r.Favoured {
		if u -= logistic(f.Mean); u < 0 {
			return f.Steps
		}
	}
	if total >= 1 || len(rest) == 0 {
		return r.Favoured[len(r.Favoured)-1].Steps
	}
	return rest[min(len(rest)-1, int(u/(1-total)*float64(len(rest))))]
}

func logistic(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }
