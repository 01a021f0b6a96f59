package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"trolley/pipeline/ask"
	"trolley/pipeline/limit"
	"trolley/pipeline/llm/connect"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A plan is what is still to spend. Its JSON form is what `plan --json` prints.
type plan struct {
	Format int       `json:"format"`
	Rows   []planRow `json:"rows"`
	Total  planRow   `json:"total"`
	Steps  int       `json:"steps"` // the most that any study must take in turn
	Spent  float64   `json:"spent_usd"`
	Cap    *float64  `json:"cap_usd"`

	paid bool // some call to come costs money
}

type planRow struct {
	Study    string  `json:"study"`
	Model    string  `json:"model"`
	Recorded int     `json:"recorded_calls"`
	Calls    bounds  `json:"calls"`
	Input    bounds  `json:"input_tokens"`
	Output   bounds  `json:"output_tokens"`
	Cost     *bounds `json:"cost_usd"` // nil for a paid model without prices
	Basis    string  `json:"basis,omitempty"`
}

type bounds struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

func whole(low, high float64) bounds { return bounds{math.Floor(low + 1e-6), math.Ceil(high - 1e-6)} }

func (b bounds) plus(other bounds) bounds { return bounds{b.Low + other.Low, b.High + other.High} }

// What a row rests on.
const (
	assumed   = "assumed"
	measured  = "recorded usage"
	simulated = "simulated"
)

func (a *app) planCommand() *cobra.Command {
	var asJSON bool
	c := a.studiesCommand("plan", "Show the calls, tokens and cost still to spend; calls no model",
		"plan --preset paper --model anthropic/NAME",
		func(c *cobra.Command, r *study.Runner, studies []study.Study) error {
			p, err := makePlan(c.Context(), r, studies)
			if err != nil {
				return err
			}
			if asJSON {
				return writeIndented(c.OutOrStdout(), p)
			}
			return p.print(c.OutOrStdout())
		})
	c.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	a.capFlag(c)
	return c
}

func makePlan(ctx context.Context, r *study.Runner, studies []study.Study) (p plan, err error) {
	p = plan{Format: 1, Rows: []planRow{}, Total: planRow{Study: "all", Model: "all", Cost: new(bounds)}, Cap: r.Params.SpendingCap}
	for _, s := range studies {
		forecast, err := r.Plan(ctx, s)
		if err != nil {
			return p, err
		}
		p.Steps = max(p.Steps, forecast.Steps)
		for _, estimate := range forecast.Models {
			p.add(s.Name, estimate)
		}
	}
	p.Spent, err = limit.NewLedger(r.Dir.Path(workspace.Ledger), nil).Spent()
	return p, err
}

func (p *plan) add(study string, e ask.Estimate) {
	row := planRow{
		Study: study, Model: e.Model.Name, Recorded: e.Recorded, Cost: new(bounds),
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
	if prices := e.Model.Prices; connect.Paid(e.Model) && row.Calls.High > 0 {
		p.paid, row.Cost = true, nil
		if prices != nil {
			row.Cost = &bounds{prices.Cost(row.Input.Low, row.Output.Low), prices.Cost(row.Input.High, row.Output.High)}
		}
	}
	t := &p.Total
	p.Rows, t.Recorded = append(p.Rows, row), t.Recorded+row.Recorded
	t.Calls, t.Input, t.Output = t.Calls.plus(row.Calls), t.Input.plus(row.Input), t.Output.plus(row.Output)
	if t.Cost != nil && row.Cost != nil {
		*t.Cost = t.Cost.plus(*row.Cost)
	} else {
		t.Cost = nil
	}
}

func (p plan) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "study\tmodel\trecorded\tcalls to make\tinput tokens\toutput tokens\tcost\tbasis")
	for _, row := range append(slices.Clip(p.Rows), p.Total) {
		cost := "unknown"
		if row.Cost != nil {
			cost = row.Cost.format(limit.Dollars)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", row.Study, strings.Join(strings.Fields(words.Printable(row.Model)), " "),
			grouped(float64(row.Recorded)), row.Calls.format(grouped),
			row.Input.format(grouped), row.Output.format(grouped), cost, row.Basis)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(out, strings.Join(append([]string{""}, append(p.notes(), "")...), "\n"))
	return err
}

func (p plan) notes() (notes []string) {
	if p.Total.Calls.High == 0 {
		notes = append(notes, "No call is left to make.")
	}
	if slices.ContainsFunc(p.Rows, func(r planRow) bool { return r.Basis == assumed }) {
		notes = append(notes, "An assumed range runs from very short replies to max_tokens. A 5% sample narrows it, and the full run\n"+
			"reuses its calls: `trolley generate --shard 1/20`, with the same options.")
	}
	if p.Total.Cost == nil {
		notes = append(notes, "For the cost, list each paid model in params.yaml with prices: {input: …, output: …}, in dollars for a million tokens.")
	}
	switch {
	case p.Cap != nil:
		notes = append(notes, fmt.Sprintf("Spent so far: %s, of a cap of %s.", limit.Dollars(p.Spent), limit.Dollars(*p.Cap)))
		if cost := p.Total.Cost; p.paid && cost != nil && p.Spent+cost.High > *p.Cap {
			notes = append(notes, words.Either(p.Spent+cost.Low > *p.Cap,
				"The run is expected to stop at the cap.", "The run may stop at the cap."))
		}
	case p.paid || p.Spent > 0:
		notes = append(notes, fmt.Sprintf("Spent so far: %s. No spending cap is set.", limit.Dollars(p.Spent)))
	}
	return notes
}

func (b bounds) format(one func(float64) string) string {
	if one(b.Low) == one(b.High) {
		return one(b.Low)
	}
	return one(b.Low) + "–" + one(b.High)
}
