package forecast

import (
	"encoding/json"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"trolley/internal/generate/backend"
	"trolley/internal/generate/provider"
	"trolley/pipeline/llm"
)

// An Amount is a number of calls, with their tokens. Output includes reasoning.
type Amount struct{ Calls, Input, Output float64 }

func amountOf(u llm.Usage) Amount { return Amount{1, float64(u.Input), float64(u.Output)} }

func (a *Amount) add(b Amount, times float64) {
	a.Calls += times * b.Calls
	a.Input += times * b.Input
	a.Output += times * b.Output
}

// An account is what a rehearsal has seen of one model. Its range holds only simulated calls, which need no estimate.
type account Estimate

// A cell is one model's calls at one step and in one condition, which are alike.
type cell struct {
	cellID
	account      *account
	configured   string  // the model with its settings
	maxTokens    float64 // 0 for embeddings
	replayed     replies
	standInBytes moments

	restatable bool    // a reply that states no answer is followed by a restatement
	enforced   bool    // the provider holds the replies to a schema
	unstated   float64 // how many of the replayed replies stated none
}

type cellID struct{ model, step, condition string }

func (r *Rehearsal) cellOf(c *backend.Request) *cell {
	id := cellID{c.Model.Name, c.Step, c.Condition}
	if r.cells[id] == nil {
		if r.accounts[id.model] == nil {
			r.accounts[id.model] = &account{Model: c.Model}
			r.order = append(r.order, r.accounts[id.model])
		}
		request := c.Content()
		r.cells[id] = &cell{cellID: id, account: r.accounts[id.model], configured: withSettings(request), restatable: c.Restatable}
		r.cells[id].enforced = request.Schema != nil && provider.EnforcesSchemas(request.Provider)
		r.cellOrder = append(r.cellOrder, r.cells[id])
		if request.Embed == nil {
			r.cells[id].maxTokens = float64(request.Sampling.MaxTokens)
		}
	}
	return r.cells[id]
}

// withSettings names a model with its settings, on which the length of its replies depends.
func withSettings(r llm.Request) string {
	settings, _ := json.Marshal(r.Sampling) // plain values cannot fail
	return r.Provider + "/" + r.Model + string(settings)
}

// framingBytes is an estimate of what a chat template puts around a turn.
const framingBytes = 16

func promptSize(r llm.Request) float64 { return float64(r.Size() + framingBytes*len(r.Messages)) }

// replies sum up recorded calls.
type replies struct {
	questions     float64
	output, shown moments // tokens billed; bytes that others get to see
	reasoning     moments // the tokens of output that a short answer needs too
}

func (r *replies) add(attempt int, usage llm.Usage, shownBytes int) {
	if attempt == 1 {
		r.questions++
	}
	r.output.add(float64(usage.Output))
	r.reasoning.add(float64(usage.Reasoning))
	r.shown.add(float64(shownBytes))
}

type moments struct{ n, sum, squares float64 }

func (m *moments) add(x float64) {
	m.n++
	m.sum += x
	m.squares += x * x
}

func (m moments) mean() float64 { return m.sum / max(1, m.n) }

// interval is the 99% prediction interval for the mean of so many further values,
// widened by a share for a sample that is not quite fair.
func (m moments) interval(further, share float64) span {
	variance := max(0, m.squares-m.sum*m.mean()) / (m.n - 1)
	t := distuv.StudentsT{Sigma: 1, Nu: m.n - 1}.Quantile(0.995)
	margin := t*math.Sqrt(variance*(1/m.n+1/further)) + share*m.mean()
	return span{max(0, m.mean()-margin), m.mean() + margin}
}

type span struct{ low, high float64 }

// pending sums up one cell's calls that are still to be made.
type pending struct {
	calls, bytes, schemaBytes float64
	quoted                    byKey[source, float64] // how many stand-ins their prompts hold
}

// A tally is what one job has spent, and has still to.
type tally struct {
	recorded byKey[*account, Amount]
	pending  byKey[*cell, pending]
	waves    int // its calls still to make, each of which waits for the last
}

func (t *tally) spent(c *cell, usage llm.Usage) { t.recorded.of(c.account).add(amountOf(usage), 1) }

// A stratum is the jobs of one kind: one step, model and condition.
type stratum struct {
	finished         int
	spent            byKey[*account, []Amount] // by each finished job that called the model
	untouched, begun jobs
	varies           bool // some job put fewer questions than it announced
}

// jobs are unfinished ones.
type jobs struct {
	count, asked, announced float64
	pending                 byKey[*cell, pending]
}

func (s *stratum) add(t *tally, asked, announced int) {
	s.varies = s.varies || asked < announced
	if len(t.pending) == 0 {
		s.finished++
		for _, spent := range t.recorded {
			list := s.spent.of(spent.key)
			*list = append(*list, spent.value)
		}
		return
	}
	j := &s.untouched
	if len(t.recorded) > 0 {
		j = &s.begun
	}
	j.count++
	j.asked += float64(asked)
	j.announced += float64(max(asked, announced))
	for _, e := range t.pending {
		p := j.pending.of(e.key)
		p.calls += e.value.calls
		p.bytes += e.value.bytes
		p.schemaBytes += e.value.schemaBytes
		for _, q := range e.value.quoted {
			*p.quoted.of(q.key) += q.value
		}
	}
}

// byKey is a small map that keeps its order, so that sums over it never vary.
type byKey[K comparable, V any] []entry[K, V]

type entry[K, V any] struct {
	key   K
	value V
}

// of returns a pointer that holds until another key is added.
func (m *byKey[K, V]) of(key K) *V {
	for i := range *m {
		if (*m)[i].key == key {
			return &(*m)[i].value
		}
	}
	*m = append(*m, entry[K, V]{key: key})
	return &(*m)[len(*m)-1].value
}
