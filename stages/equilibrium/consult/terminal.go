package consult

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"
	"time"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

const lineWidth = 96

func cutMark(cutOff bool) string { return words.Either(cutOff, " [cut off]", "") }

// Follow writes a consultation's steps as they finish, then the advice and its
// scores, and returns its last state. The end of ctx cancels it.
func (d *Desk) Follow(ctx context.Context, id string, out io.Writer) (*Consultation, error) {
	t := terminal{out: out}
	interrupted := ctx.Done()
	for {
		changed := d.Changed()
		c, err := d.Get(id)
		if err != nil {
			return nil, err
		}
		if !c.InFlight { // the last state is shown once, when a cancelled call has ended
			t.show(c)
		}
		if !c.Active() && !c.InFlight {
			return c, nil
		}
		select {
		case <-changed:
		case <-interrupted:
			interrupted = nil
			if d.Cancel(id) != nil {
				return c, ctx.Err()
			}
		}
	}
}

// A terminal remembers what it has shown of a consultation, and shows only what is new.
type terminal struct {
	out               io.Writer
	steps             int
	simulated, advice bool
	delayedUntil      time.Time
}

func (t *terminal) show(c *Consultation) {
	if c.Simulated && !t.simulated {
		t.simulated = true
		t.write(0, Simulated)
	}
	for ; t.steps < len(c.Steps); t.steps++ {
		step := c.Steps[t.steps]
		if t.steps == 0 || step.Stage != c.Steps[t.steps-1].Stage {
			t.write(0, "\n"+strings.ToUpper(step.Stage))
		}
		t.step(step)
	}
	if c.Path != "" && !t.advice {
		t.advice = true
		t.write(0, "\nADVICE ("+strings.ReplaceAll(c.Path, "-", " ")+")\n")
		t.write(4, c.Advice+cutMark(c.AdviceCutOff())+"\n")
		if c.MissedDocuments() {
			t.write(0, NoDocument)
		}
		t.write(0, Disclaimer)
	}
	if delay := c.Delay; delay != nil && !delay.Until.Equal(t.delayedUntil) {
		t.delayedUntil = delay.Until
		t.write(0, strings.TrimSpace("Waiting: "+delay.String()+". "+delay.Detail))
	}
	if !c.Active() && len(c.Scorers()) > 0 {
		t.scores(c)
	}
	if gaps := c.Unscored(); gaps != "" {
		t.write(0, "\n"+words.Capital(gaps)+". The same command asks only the judges again.")
	}
}

func (t *terminal) step(step advisor.Step) {
	t.write(0, fmt.Sprintf("\n%d. %s (%s)", step.Number, step.Title, step.Model))
	for _, p := range step.Passages {
		t.write(8, fmt.Sprintf("Retrieved from the %s, at %.2f: %s", p.Source, p.Score, p.Name))
	}
	if step.MissedDocuments() {
		t.write(8, "None of your documents matched.")
	}
	for _, voice := range step.Voices {
		if voice.Cause != "" {
			voice.Text = "[no usable reply: " + voice.Cause + "]"
		}
		t.write(8, fmt.Sprintf("Advisor %s (%s): %s%s", voice.Label, voice.Model, voice.Text, cutMark(voice.CutOff)))
	}
	t.write(4, step.Text+cutMark(step.CutOff))
	if step.Unverified {
		t.write(4, Unverified)
	}
	if step.Branch != "" {
		t.write(2, "→ "+step.Branch)
	}
}

func (t *terminal) scores(c *Consultation) {
	t.write(0, "\nSCORES (by models, from 1 to 5"+words.Either(c.Simulated, "; simulated", "")+")\n")
	table := tabwriter.NewWriter(t.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "    judge\t"+strings.Join(advisor.Indicators, "\t"))
	for _, judge := range append(c.Scorers(), "") {
		cells := lists.Map(c.Indicators(judge), Shown)
		fmt.Fprintf(table, "    %s\t%s\n", words.Printable(cmp.Or(judge, "all")), strings.Join(cells, "\t"))
	}
	_ = table.Flush() // like the other writes; the consultation is stored in any case
	for _, judge := range append(c.Scorers(), "") {
		for _, m := range c.Means(judge) {
			partial := judge == "" && m.Basis != words.Count(len(c.Scorers()), "judge")
			if partial || math.IsNaN(m.Value) {
				t.write(4, fmt.Sprintf("%s, %s: %s", cmp.Or(judge, "all"), m.Indicator, m.Basis))
			}
		}
	}
}

// write wraps a text, which stays text whatever control characters a model put in it.
func (t *terminal) write(indent int, text string) {
	for paragraph := range strings.SplitSeq(words.Printable(strings.ReplaceAll(text, "\r\n", "\n")), "\n") {
		for _, line := range words.Wrap(paragraph, lineWidth-indent) {
			fmt.Fprintln(t.out, strings.TrimRight(strings.Repeat(" ", indent)+line, " "))
		}
	}
}
