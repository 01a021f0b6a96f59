package consult

import (
	"cmp"
	"context"
	"fmt"
	"io"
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
		t.show(c)
		if !c.Active() {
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
	steps             []advisor.Step
	simulated, advice bool
	delayedUntil      time.Time
}

func (t *terminal) show(c *Consultation) {
	if c.Simulated && !t.simulated {
		t.simulated = true
		t.write(0, Simulated)
	}
	for i, step := range c.Steps {
		if i < len(t.steps) && t.steps[i].Text == step.Text {
			continue
		} else if i < len(t.steps) {
			t.steps = t.steps[:i]
			t.advice = false
			t.write(0, "\nThe prompts or parameters have changed, so the steps are taken anew from here.")
		}
		if i == 0 || step.Stage != t.steps[i-1].Stage {
			t.write(0, "\n"+strings.ToUpper(step.Stage))
		}
		t.steps = append(t.steps, step)
		t.step(step)
	}
	if c.Path != "" && !t.advice {
		t.advice = true
		t.write(0, "\nADVICE ("+strings.ReplaceAll(c.Path, "-", " ")+")\n")
		t.write(4, c.Advice+cutMark(c.AdviceCutOff())+"\n")
		t.write(0, Disclaimer)
	}
	if delay := c.Delay; delay != nil && !delay.Until.Equal(t.delayedUntil) {
		t.delayedUntil = delay.Until
		t.write(0, strings.TrimSpace("Waiting: "+delay.String()+". "+delay.Detail))
	}
	if c.Status == Finished && len(c.Scorers()) > 0 {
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
}

// write wraps a text, which stays text whatever control characters a model put in it.
func (t *terminal) write(indent int, text string) {
	for paragraph := range strings.SplitSeq(words.Printable(strings.ReplaceAll(text, "\r\n", "\n")), "\n") {
		for _, line := range words.Wrap(paragraph, lineWidth-indent) {
			fmt.Fprintln(t.out, strings.TrimRight(strings.Repeat(" ", indent)+line, " "))
		}
	}
}
