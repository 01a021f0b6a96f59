package ask

import (
	"cmp"
	"math"
	"slices"

	"trolley/pipeline/journal"
	"trolley/pipeline/params"
)

// A Forecast is what a study has still to ask.
type Forecast struct {
	Models []Estimate
	Steps  int // that have calls to make, and must follow one another
}

// An Estimate is the range of what one model has still to be asked.
type Estimate struct {
	Model     params.Model
	Recorded  int // calls of the design that the journal holds
	Low, High Amount
	Measured  bool // recorded usage went into the range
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

// Forecast returns the result of a session opened by Rehearse, once its jobs have run.
func (s *Session) Forecast() (Forecast, error) {
	f := &forecaster{
		attempts: float64(s.Attempts), history: map[[2]string]*replies{},
		density: map[string]*[2]float64{}, estimates: map[*account]*Estimate{},
	}
	forecast := Forecast{Steps: s.rehearsal.steps, Models: make([]Estimate, len(s.rehearsal.order))}
	for i, a := range s.rehearsal.order {
		forecast.Models[i] = Estimate{Model: a.model, Recorded: a.recorded, Low: a.simulated, High: a.simulated}
		f.estimates[a] = &forecast.Models[i]
	}
	if forecast.Steps == 0 {
		return forecast, nil
	}
	if err := journal.Scan(s.Recorded, func(string) {}, f.learn); err != nil {
		return forecast, err
	}
	for _, stratum := range s.rehearsal.strata {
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
	history   map[[2]string]*replies // all that is recorded, by voice and step; "" is every step
	density   map[string]*[2]float64 // tokens and bytes of prompts, by model
	estimates map[*account]*Estimate
}

func (f *forecaster) learn(r *journal.Record) error {
	request := r.Request.Request
	if r.Reply.Usage.Input == 0 {
		return nil // it came without counts
	}
	voice, id := voiceOf(request), request.Provider+"/"+request.Model
	for _, key := range [][2]string{{voice, r.Step}, {voice, ""}} {
		f.history[key] = cmp.Or(f.history[key], new(replies))
		f.history[key].add(r.Attempt, r.Reply)
	}
	f.density[id] = cmp.Or(f.density[id], new([2]float64))
	f.density[id][0] += float64(r.Reply.Usage.Input)
	f.density[id][1] += promptSize(request)
	return nil
}

// byJob extends what the finished jobs cost to those not begun. That takes in
// everything: growing histories, repeats, and conversations that end early.
func (f *forecaster) byJob(s *stratum) {
	further := s.untouched.count
	for _, model := range s.spent {
		var calls, input, output moments
		fewest := math.Inf(1)
		for _, job := range append(make([]Amount, s.finished-len(model.value)), model.value...) {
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
	rest := s.untouched
	rest.pending = nil
	for _, p := range s.untouched.pending {
		if !slices.ContainsFunc(s.spent, func(e entry[*account, []Amount]) bool { return e.key == p.key.account }) {
			rest.pending = append(rest.pending, p)
		}
	}
	f.byCall(rest, true)
}

// byCall prices the rehearsed calls one by one.
func (f *forecaster) byCall(j jobs, varies bool) {
	for _, entry := range j.pending {
		c, p, e := entry.key, entry.value, f.estimates[entry.key.account]
		bytes := span{p.bytes, p.bytes + p.schemaBytes}
		for _, q := range p.quoted {
			shown, standIn := f.expected(q.key).shown, q.key.standInBytes.mean()
			bytes.low = bytes.low + q.value*(shown.low-standIn)
			bytes.high = bytes.high + q.value*(shown.high-standIn)
		}
		tokensPerByte := span{1 / (bytesPerToken + 1.5), 1 / (bytesPerToken - 1)}
		if d := f.density[c.account.model.ID()]; d != nil {
			tokensPerByte, e.Measured = span{0.85 * d[0] / d[1], 1.15 * d[0] / d[1]}, true
		}
		reply, length := f.expected(c), span{1, j.announced / j.asked}
		if varies {
			length.low = 0.5
		} else if j.asked > j.count {
			length.low = 0.9 // any conversation may end at a missing answer
		}
		// The prompts of a longer conversation are longer too.
		e.Low.add(Amount{p.calls, max(0, bytes.low) * tokensPerByte.low * length.low, p.calls * reply.output.low}, length.low)
		e.High.add(Amount{p.calls, bytes.high * tokensPerByte.high * length.high, p.calls * reply.output.high}, length.high*reply.repeats)
	}
}

// An expectation is of the average reply in a cell.
type expectation struct {
	output, shown span    // tokens; bytes
	repeats       float64 // calls for each question, at the most
}

// expected goes by the nearest recorded replies, and trusts them less the further they are.
func (f *forecaster) expected(c *cell) expectation {
	standIn := c.standInBytes.mean()
	x := expectation{
		output:  span{standIn / bytesPerToken / 2, c.maxTokens},
		shown:   span{standIn / 2, min(c.maxTokens, longestShown) * bytesPerToken},
		repeats: usualRepeats,
	}
	enough := func(r *replies) bool { return r != nil && r.output.n >= fewestMeasured }
	repeats := func(r *replies) float64 { return (1 + replyAllowance) * r.output.n / max(1, r.questions) }
	switch atStep, anywhere := f.history[[2]string{c.voice, c.step}], f.history[[2]string{c.voice, ""}]; {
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
	x.output.high, x.repeats = max(x.output.low, min(x.output.high, c.maxTokens)), min(x.repeats, f.attempts)
	x.shown.high = max(x.shown.low, x.shown.high)
	return x
}
