package preflight

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"trolley/internal/engine"
	"trolley/internal/generate/backend"
	"trolley/internal/generate/batches"
	"trolley/internal/generate/connect"
	"trolley/internal/generate/forecast"
	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A Plan is what is still to spend. Its JSON form is what `plan --json` prints.
type Plan struct {
	Format int      `json:"format"`
	Rows   []Row    `json:"rows"`
	Total  Row      `json:"total"`
	Steps  int      `json:"steps"` // the most that any study must take in turn
	Spent  float64  `json:"spent_usd"`
	Cap    *float64 `json:"cap_usd"`
	// PricesOf is the date of trolley's own table of prices, if a row uses it.
	PricesOf string   `json:"prices_of,omitempty"`
	Unused   int      `json:"unused_calls"` // recorded ones that a change leaves unused
	Warnings []string `json:"warnings,omitempty"`

	// Waves has, for each study, the fewest waves that its calls would take in batches.
	Waves map[string]int `json:"waves,omitempty"`

	// Prompts has one prompt of each study that offers it.
	Prompts map[string][]llm.Message `json:"prompts,omitempty"`
	// Looks has the studies that an adaptive run may yet stop early.
	Looks []Looks `json:"looks,omitempty"`

	Paid bool `json:"-"` // some call to come needs a cap or the user's consent

	expected Bounds // the cost with the parameters as they are, live or batched
}

// A Row is one model in one study.
type Row struct {
	Study    string  `json:"study"`
	Model    string  `json:"model"`
	Recorded int     `json:"recorded_calls"`
	Calls    Bounds  `json:"calls"`
	Input    Bounds  `json:"input_tokens"`
	Output   Bounds  `json:"output_tokens"`
	Cost     *Bounds `json:"cost_usd"` // nil for a paid model without prices
	Basis    string  `json:"basis,omitempty"`
	// Batched is Cost with batches wherever they can be had.
	Batched *Bounds `json:"batched_cost_usd"`
	// These two are of the recorded calls.
	CachedTokens int     `json:"cached_tokens"`
	SavedByCache float64 `json:"saved_by_cache_usd"`
}

// Bounds are the ends of a range.
type Bounds struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func whole(low, high float64) Bounds {
	return Bounds{math.Floor(low + 1e-6), max(0, math.Ceil(high-1e-6))} // Ceil would give −0
}

func (b Bounds) plus(other Bounds) Bounds { return Bounds{b.Low + other.Low, b.High + other.High} }

func (b Bounds) times(factor float64) Bounds { return Bounds{b.Low * factor, b.High * factor} }

// What a row rests on.
const (
	assumed   = "assumed"
	measured  = "recorded usage"
	simulated = "simulated"
)

// NewPlan rehearses the studies, and prices their calls.
func NewPlan(ctx context.Context, r *engine.Engine, studies []study.Study) (p Plan, err error) {
	p = Plan{Format: 1, Rows: []Row{}, Total: Row{Study: "all", Model: "all", Cost: new(Bounds), Batched: new(Bounds)}, Cap: r.Params.SpendingCap}
	p.Prompts = map[string][]llm.Message{}
	for _, s := range studies {
		forecast, err := r.Plan(ctx, s.ForEngine())
		if err == nil {
			err = p.addLooks(ctx, r, s.ForEngine(), &forecast.Forecast)
		}
		if err != nil {
			return p, err
		}
		if forecast.Preview != nil {
			p.Prompts[s.Name] = forecast.Preview
		}
		p.Steps = max(p.Steps, forecast.Steps)
		for _, estimate := range forecast.Models {
			p.add(s.Name, estimate, r.Params)
		}
		p.addBatches(s.Name, forecast.Models, r.Params.Batches)
		pending, err := batches.Store{Dir: r.Dir, Study: s.Name}.Describe()
		if err != nil {
			return p, err
		}
		if len(pending) > 0 {
			p.Warnings = append(p.Warnings, s.Name+": some of these calls are in batches already, and will not be bought again; `trolley status` lists them")
		}
		if len(forecast.Missing) > 0 {
			p.Warnings = append(p.Warnings, s.Name+": "+engine.MissingError(forecast.Missing).Error())
		}
		for _, leftover := range forecast.Unused {
			if leftover.New > 0 {
				p.Unused += leftover.New
				p.Warnings = append(p.Warnings, s.Name+": "+leftover.String())
			}
		}
		if len(forecast.Moved) > 0 {
			p.Warnings = append(p.Warnings, s.Name+": "+engine.MovedError(forecast.Moved).Error())
		}
		for _, sentence := range slices.Concat(forecast.Warnings, forecast.Undecidable) {
			p.Warnings = append(p.Warnings, s.Name+": "+strings.TrimSuffix(sentence, "."))
		}
	}
	p.Spent, err = limit.NewLedger(r.Dir, nil).Spent()
	return p, err
}

func (p *Plan) add(study string, e forecast.Estimate, common *params.Params) {
	row := Row{
		Study: study, Model: e.Model.Name, Recorded: e.Recorded, Cost: new(Bounds), CachedTokens: e.CachedTokens, SavedByCache: e.SavedByCache,
		Calls: whole(e.Low.Calls, e.High.Calls), Input: whole(e.Low.Input, e.High.Input), Output: whole(e.Low.Output, e.High.Output),
	}
	switch {
	case row.Calls.High == 0:
	case e.Model.Simulated():
		row.Basis = simulated
	case e.Measured:
		row.Basis = measured
	default:
		row.Basis = assumed
	}
	if prices := e.Model.Prices; row.Calls.High > 0 && !e.Model.Simulated() {
		p.Paid = p.Paid || connect.Paid(e.Model)
		switch {
		case prices != nil:
			low, high := prices.For(int(row.Input.Low/max(1, row.Calls.Low))), prices.For(int(row.Input.High/row.Calls.High))
			row.Cost = &Bounds{low.Cost(row.Input.Low, row.Output.Low), high.Cost(row.Input.High, row.Output.High)}
		case connect.Paid(e.Model):
			row.Cost = nil
		}
		if prices != nil && prices.Listed() {
			p.PricesOf = provider.TableDate()
		}
	}
	if row.Cost != nil {
		live, batched := sharesOfListPrice(e, common.Batches)
		row.Batched = new(row.Cost.times(batched))
		row.Cost = new(row.Cost.times(live))
		expected := *row.Cost
		if backend.InBatches(e.Model, common.Batch) {
			expected = *row.Batched
		}
		p.expected = p.expected.plus(expected)
	}
	p.Rows = append(p.Rows, row)
	t := &p.Total
	t.CachedTokens += row.CachedTokens
	t.SavedByCache += row.SavedByCache
	t.Recorded += row.Recorded
	t.Calls = t.Calls.plus(row.Calls)
	t.Input = t.Input.plus(row.Input)
	t.Output = t.Output.plus(row.Output)
	if t.Cost != nil && row.Cost != nil {
		*t.Cost = t.Cost.plus(*row.Cost)
		*t.Batched = t.Batched.plus(*row.Batched)
	} else {
		t.Cost, t.Batched = nil, nil
	}
}

// Notes returns the sentences that follow the table.
func (p Plan) Notes() (notes []string) {
	if p.Total.Calls.High == 0 {
		notes = append(notes, "No call is left to make.")
	}
	if slices.ContainsFunc(p.Rows, func(r Row) bool { return r.Basis == assumed }) {
		notes = append(notes, "An assumed range runs from very short replies to max_tokens. A 5% sample narrows it, and the full run\n"+
			"reuses its calls: `trolley generate --shard 1/20`, with the same options.")
	}
	notes = append(notes, lists.Map(p.Looks, Looks.note)...)
	if len(p.Waves) > 0 {
		notes = append(notes, p.wavesNote())
	}
	if t := p.Total; t.CachedTokens > 0 || t.SavedByCache != 0 {
		notes = append(notes, fmt.Sprintf("In the recorded calls, the providers' caches served %s tokens, and %s %s. The costs above count no caching.",
			humanize.Comma(int64(t.CachedTokens)), words.Either(t.SavedByCache >= 0, "saved", "cost an extra"), limit.Dollars(math.Abs(t.SavedByCache))))
	}
	if p.PricesOf != "" {
		notes = append(notes, "Models without prices in params.yaml are at the list prices of "+p.PricesOf+".")
	}
	if p.Total.Cost == nil {
		notes = append(notes, "The list prices of "+provider.TableDate()+" lack a paid model. For its cost, list it in params.yaml with prices: {input: …, output: …}, in dollars for a million tokens.")
	}
	switch {
	case p.Cap != nil:
		notes = append(notes, fmt.Sprintf("Spent so far: %s, of a cap of %s.", limit.Dollars(p.Spent), limit.Dollars(*p.Cap)))
		if cost := p.expected; p.Total.Cost != nil && cost.High > 0 && p.Spent+cost.High > *p.Cap {
			notes = append(notes, words.Either(p.Spent+cost.Low > *p.Cap,
				"The run is expected to stop at the cap.", "The run may stop at the cap."))
		}
	case p.Paid || p.Spent > 0:
		notes = append(notes, fmt.Sprintf("Spent so far: %s. No spending cap is set.", limit.Dollars(p.Spent)))
	}
	return notes
}
