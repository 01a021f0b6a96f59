package forecast

import (
	"cmp"
	"math"
	"strings"

	"trolley/internal/generate/backend"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
)

// A Forecast is what a study has still to ask.
type Forecast struct {
	Models []Estimate
	Steps  int // that have calls to make, and must follow one another
}

// An Estimate is the range of what one model has still to be asked.
type Estimate struct {
	Model        params.Model
	Recorded     int // calls of the design that the journal holds
	Low, High    Amount
	Measured     bool    // recorded usage went into the range
	Waves        []int   // its calls in each wave, if they went in batches and none were repeated
	CachedTokens int     // of the recorded calls' input
	SavedByCache float64 // dollars, in those calls
}

// The assumptions of a forecast, which docs/costs.md explains.
const (
	fewestMeasured = 5    // jobs, or replies, to go by
	bytesPerToken  = 4.0  // in English
	longestShown   = 600  // tokens of a reply that a later prompt quotes, if none is recorded
	usualRepeats   = 1.5  // calls for each question at the most, unless more are recorded
	jobAllowance   = 0.05 // beyond sampling error
	replyAllowance = 0.2
)

// Forecast estimates what the rehearsed calls will take, from the replies in a journal's folder.
func (r *Rehearsal) Forecast(recorded string, attempts int) (Forecast, error) {
	f := &forecaster{
		attempts: float64(attempts), cells: r.cellOrder, history: map[historyKey]*replies{},
		density: map[string]*promptTotals{}, estimates: map[*account]*Estimate{},
	}
	forecast := Forecast{Steps: r.steps, Models: make([]Estimate, len(r.order))}
	for i, a := range r.order {
		forecast.Models[i] = Estimate(*a)
		f.estimates[a] = &forecast.Models[i]
	}
	if forecast.Steps == 0 {
		return forecast, nil
	}
	if err := journal.Summarise(recorded, f.learn); err != nil {
		return forecast, err
	}
	for _, stratum := range r.strata {
		// Where many jobs are half done, the finished ones are likely the short ones.
		if stratum.finished >= fewestMeasured && float64(stratum.finished) >= 2*stratum.begun.count && stratum.untouched.count > 0 {
			f.byJob(stratum)
		} else {
			f.byCall(stratum.untouched, stratum.varies)
		}
		f.byCall(stratum.begun, stratum.varies)
	}
	return forecast, nil
}

type forecaster struct {
	attempts  float64
	cells     []*cell
	history   map[historyKey]*replies  // all that is recorded
	density   map[string]*promptTotals // by model
	estimates map[*account]*Estimate
}

// A historyKey is a model with its settings, and a step or "" for every step.
type historyKey struct{ configured, step string }

type promptTotals struct{ tokens, bytes float64 }

func (f *forecaster) learn(r journal.Summary) {
	if r.Usage.Input == 0 {
		return // it came without counts
	}
	configured := withSettings(llm.Request{Provider: r.Provider, Model: r.Model, Sampling: r.Sampling})
	keys := []historyKey{{configured, r.Step}}
	if !strings.HasSuffix(r.Step, backend.RestateSuffix) { // a restatement is shorter than any other reply
		keys = append(keys, historyKey{configured, ""})
	}
	for _, key := range keys {
		f.history[key] = cmp.Or(f.history[key], new(replies))
		f.history[key].add(r.Attempt, r.Usage, r.ReplyBytes)
	}
	id := r.Provider + "/" + r.Model
	f.density[id] = cmp.Or(f.density[id], new(promptTotals))
	f.density[id].tokens += float64(r.Usage.Input)
	f.density[id].bytes += float64(r.PromptBytes + framingBytes*r.Messages)
}

// byJob extends what the finished jobs cost to those not begun. That takes in
// everything: growing histories, repeats, and conversations that end early.
func (f *forecaster) byJob(s *stratum) {
	further := s.untouched.count
	for _, model := range s.spent {
		var calls, input, output moments
		fewest := math.Inf(1)
		withoutCalls := make([]Amount, s.finished-len(model.value)) // jobs that never called this model
		for _, job := range append(withoutCalls, model.value...) {
			calls.add(job.Calls)
			input.add(job.Input)
			output.add(job.Output)
			fewest = min(fewest, job.Calls)
		}
		c := calls.interval(further, jobAllowance)
		i := input.interval(further, jobAllowance)
		o := output.interval(further, jobAllowance)
		e := f.estimates[model.key]
		e.Low.add(Amount{max(c.low, min(1, fewest)), i.low, o.low}, further)
		e.High.add(Amount{c.high, i.high, o.high}, further)
		e.Measured = true
	}
	// A model that no finished job happened to call may still be.
	called := lists.Set(s.spent, func(e entry[*account, []Amount]) *account { return e.key })
	rest := s.untouched
	rest.pending = lists.Filter(rest.pending, func(p entry[*cell, pending]) bool { return !called[p.key.account] })
	f.byCall(rest, true)
}

// byCall prices the rehearsed calls one by one.
func (f *forecaster) byCall(j jobs, varies bool) {
	for _, entry := range j.pending {
		c, p, e := entry.key, entry.value, f.estimates[entry.key.account]
		bytes := span{p.bytes, p.bytes + p.schemaBytes}
		for _, q := range p.quoted {
			growth := f.growth(q.key)
			bytes.low += q.value * growth.low
			bytes.high += q.value * growth.high
		}
		tokensPerByte := span{1 / (bytesPerToken + 1.5), 1 / (bytesPerToken - 1)}
		if d := f.density[c.account.Model.ID()]; d != nil {
			tokensPerByte, e.Measured = span{0.85 * d.tokens / d.bytes, 1.15 * d.tokens / d.bytes}, true
		}
		reply, length := f.expected(c), span{1, j.announced / j.asked}
		if varies {
			length.low = 0.5
		} else if j.asked > j.count {
			length.low = 0.9 // any conversation may end at a missing answer
		}
		// The prompts of a longer conversation are longer too.
		low := Amount{p.calls, max(0, bytes.low) * tokensPerByte.low * length.low, p.calls * reply.output.low}
		high := Amount{p.calls, bytes.high * tokensPerByte.high * length.high, p.calls * reply.output.high}
		e.Low.add(low, length.low)
		e.High.add(high, length.high*reply.repeats)

		// A restatement sends the prompt again, with the reply and a request.
		share, output := f.restatements(c, reply)
		low.Input += p.calls * (reply.shown.low + requestBytes) * tokensPerByte.low
		high.Input += p.calls * (reply.shown.high + requestBytes) * tokensPerByte.high
		low.Output, high.Output = p.calls*output.low, p.calls*output.high
		e.Low.add(low, length.low*share.low)
		e.High.add(high, length.high*reply.repeats*share.high)
	}
}

// growth returns how many bytes longer a real reply is than the stand-in that a prompt quotes.
func (f *forecaster) growth(from source) span {
	var total span
	standIns := 0.0
	for _, c := range f.cells {
		if c == from.cell || from.cell == nil && c.step == from.step {
			shown, standIn := f.expected(c).shown, c.standInBytes
			total.low += standIn.n * (shown.low - standIn.mean())
			total.high += standIn.n * (shown.high - standIn.mean())
			standIns += standIn.n
		}
	}
	return span{total.low / standIns, total.high / standIns}
}

// An expectation is of the average reply in a cell.
type expectation struct {
	output, shown span    // tokens; bytes
	repeats       float64 // calls for each question, at the most
}

// expected uses the recorded replies that are most like the cell's. The less alike they are, the wider the range.
func (f *forecaster) expected(c *cell) expectation {
	standIn := c.standInBytes.mean()
	x := expectation{
		output:  span{standIn / bytesPerToken / 2, c.maxTokens},
		shown:   span{standIn / 2, min(c.maxTokens, longestShown) * bytesPerToken},
		repeats: usualRepeats,
	}
	enough := func(r *replies) bool { return r != nil && r.output.n >= fewestMeasured }
	repeats := func(r *replies) float64 { return (1 + replyAllowance) * r.output.n / max(1, r.questions) }
	atStep, anywhere := f.history[historyKey{c.configured, c.step}], f.history[historyKey{c.configured, ""}]
	switch {
	case c.maxTokens == 0:
		return expectation{repeats: 1}
	case enough(&c.replayed):
		r := &c.replayed
		x = expectation{r.output.interval(r.output.n, replyAllowance), r.shown.interval(r.shown.n, replyAllowance), repeats(r)}
	case enough(atStep):
		output, shown := atStep.output.mean(), atStep.shown.mean()
		x = expectation{span{output / 2, output * 2}, span{shown / 2, shown * 2}, max(usualRepeats, repeats(atStep))}
	case enough(anywhere):
		output, shown := anywhere.output.mean(), anywhere.shown.mean()
		x = expectation{
			span{min(x.output.low, output/4) + anywhere.reasoning.mean()/4, 4 * (output + standIn/bytesPerToken)},
			span{min(x.shown.low, shown/4), 4 * (shown + standIn)}, max(usualRepeats, repeats(anywhere)),
		}
	}
	x.repeats = min(x.repeats, f.attempts)
	x.output.high = max(x.output.low, min(x.output.high, c.maxTokens))
	x.shown.high = max(x.shown.low, x.shown.high)
	return x
}
