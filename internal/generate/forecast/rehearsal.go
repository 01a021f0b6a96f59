// Package forecast says what a study has still to ask, by running its protocol.
// Recorded calls are replayed, and a simulated reply stands in for each other call.
package forecast

import (
	"context"
	"strings"
	"time"

	"trolley/internal/generate/backend"
	"trolley/pipeline/llm"
	"trolley/pipeline/llm/sim"
	"trolley/pipeline/seed"
)

// A Rehearsal counts the calls that its journal lacks. Its counts belong to one Job at a time.
type Rehearsal struct {
	replay     backend.Backend
	accounts   map[string]*account // by model name
	order      []*account
	cells      map[cellID]*cell
	cellOrder  []*cell
	strata     []*stratum
	sentences  map[string]sentence // of all stand-ins so far
	dimensions map[string]int      // of each model's recorded embeddings
	waves      int                 // of the steps that have ended
	steps      int                 // with calls still to make

	lastEnded <-chan struct{}   // is closed when the newest Job has ended
	job       *tally            // of the job whose turn it is
	stepKinds map[Kind]*stratum // of the step that is running
	stepWaves int               // the most that any of its jobs takes
	stepCalls bool              // that step has calls still to make
	stepError error             // of its first job that failed
}

// A Kind is what the jobs of a step have in common, if they are expected to cost the same.
type Kind struct {
	Model, Condition, Role string
	Questions              int
}

// New returns a rehearsal. For a call that is not recorded, replay must return backend.ErrNotRecorded.
func New(replay backend.Backend) *Rehearsal {
	ended := make(chan struct{})
	close(ended)
	return &Rehearsal{
		lastEnded: ended, replay: replay, accounts: map[string]*account{}, cells: map[cellID]*cell{}, sentences: map[string]sentence{},
		dimensions: map[string]int{}, job: new(tally), stepKinds: map[Kind]*stratum{},
	}
}

func (r *Rehearsal) endJob(kind Kind, asked int) {
	if r.stepKinds[kind] == nil {
		r.stepKinds[kind] = new(stratum)
		r.strata = append(r.strata, r.stepKinds[kind])
	}
	r.stepKinds[kind].add(r.job, asked, kind.Questions)
	r.job = new(tally)
}

// EndStep closes the count of jobs that would run together.
func (r *Rehearsal) EndStep() {
	if r.stepCalls {
		r.steps++
	}
	r.stepCalls = false
	r.stepError = nil
	r.waves += r.stepWaves
	r.stepWaves = 0
	clear(r.stepKinds)
}

// answerInPlace counts a call that the journal lacks, and gives a stand-in for its reply.
func (r *Rehearsal) answerInPlace(ctx context.Context, c *backend.Request) (backend.Result, error) {
	r.stepCalls = true
	cell := r.cellOf(c)
	if c.Model.Simulated() {
		result, err := backend.Simulate(ctx, c)
		cell.account.Low.add(amountOf(result.Reply.Usage), 1)
		cell.account.High = cell.account.Low
		return result, err
	}
	if c.Embed == nil && backend.InBatches(c.Model, true) {
		r.countInWave(cell.account)
	}
	p := r.job.pending.of(cell)
	p.calls++
	p.bytes += promptSize(c.Content())
	p.schemaBytes += float64(len(c.Content().Schema))
	r.countQuotes(p, c.Messages)
	content, text := c.Content(), r.standIn(c)
	content.Script = c.Script
	result := c.Answered(llm.Reply{Text: text, Ending: llm.Complete, Tokens: sim.Tokens(content, text)}, time.Time{}, 0)
	if c.Embed == nil {
		cell.standInBytes.add(float64(len(result.Reply.Text)))
		r.rememberSentences(cell, result.Reply.Text, c)
	}
	return result, nil
}

func (r *Rehearsal) countInWave(a *account) {
	wave := r.waves + r.job.waves
	for len(a.Waves) <= wave {
		a.Waves = append(a.Waves, 0)
	}
	a.Waves[wave]++
	r.job.waves++
	r.stepWaves = max(r.stepWaves, r.job.waves)
}

func (r *Rehearsal) countRecorded(result backend.Result) {
	c, reply := result.Request, result.Reply
	cell := r.cellOf(c)
	cell.account.Recorded++
	if !c.Model.Simulated() {
		cell.account.CachedTokens += reply.Usage.Cached
		if prices := c.Model.Prices; prices != nil {
			cell.account.SavedByCache += prices.SavedByCache(reply.Usage)
		}
		r.job.spent(cell, reply.Usage)
		cell.replayed.add(c.Attempt, reply.Usage, len(reply.Text))
		if result.Read.Unstated {
			cell.unstated++
		}
	}
	if c.Embed != nil && r.dimensions[c.Model.ID()] == 0 {
		firstVector, _, _ := strings.Cut(reply.Text, "]")
		r.dimensions[c.Model.ID()] = strings.Count(firstVector, ",") + 1
	}
}

// mostDraws ends the search for a stand-in that states its answer, where a script has none.
const mostDraws = 20

func (r *Rehearsal) standIn(c *backend.Request) string {
	random := seed.Stream(0, c.Key())
	if c.Embed != nil {
		// They are compared with recorded vectors, whose length they must have.
		vectors := make([][]int, len(c.Embed))
		for i := range vectors {
			for range max(r.dimensions[c.Model.ID()], 1) {
				vectors[i] = append(vectors[i], 5+random.IntN(5))
			}
		}
		return sim.JSON(vectors)
	}
	if c.Script == nil {
		return ""
	}
	// That a stand-in needs restating would say nothing of the real reply, so the estimate allows for restatements itself.
	text := c.Script.Say(c.Model.Model, random)
	for draws := 1; sim.IsInProse(text) && draws < mostDraws; draws++ {
		text = c.Script.Say(c.Model.Model, random)
	}
	return text
}
