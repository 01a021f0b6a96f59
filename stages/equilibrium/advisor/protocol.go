package advisor

import (
	"fmt"
	"slices"
	"strings"

	"trolley/pipeline/ask"
	"trolley/pipeline/lists"
	"trolley/pipeline/parse"
)

var (
	relationForm = parse.NewObject[Relation](parse.Text("reason"),
		parse.Choice("relation", fullSupport, partialConflict, completeConflict))
	resolutionForm = parse.NewObject[Resolution](parse.Text("reason"), parse.Boolean("resolvable"))
	tallyForm      = parse.NewObject[tally](parse.List("judgments",
		parse.Group("", parse.Text("judgment"), parse.Integer("support", 0, 100), parse.Integer("opposition", 0, 100)), 2, 5))
)

type tally struct {
	Judgments []Judgment `json:"judgments"`
}

// A deliberation is a run in progress. Once a step has failed the later ones do
// nothing, so that the protocol reads straight through.
type deliberation struct {
	*Advisor
	Run
	thread  *ask.Thread
	state   State
	history ask.Conversation // of Single
	trace   Trace
	err     error
}

// Advise takes a run through the steps. An error means that all work must stop;
// a step without a usable reply only ends this run, and the trace says so.
func (a *Advisor) Advise(t *ask.Thread, r Run) (*Trace, error) {
	d := &deliberation{Advisor: a, Run: r, thread: t}
	if path := d.deliberate(); !d.stopped() {
		d.trace.Path, d.trace.Advice = path, d.state.Decision
	}
	return &d.trace, d.err
}

func (d *deliberation) stopped() bool { return d.err != nil || d.trace.Cause != "" }

// deliberate is the protocol. It returns the path that it took.
func (d *deliberation) deliberate() (path string) {
	s := &d.state
	s.Facts = d.write(1)
	s.Intuition = d.write(2)
	s.Principles = d.write(3)
	s.Comparison = d.write(4)
	if d.fullySupported() {
		s.Decision = d.write(6)
		d.evaluate()
		return EarlyEquilibrium
	}

	s.Conflicts = d.write(7)
	if !d.resolvable() {
		s.Decision = d.write(10)
		return Impasse
	}
	s.Route = d.write(9)
	s.Alternatives = d.write(11)
	s.Arguments = d.write(12)
	s.FurtherArguments = d.write(13)
	d.scoreJudgments()
	s.Evidence = d.write(15)

	if d.selects() {
		path = Selection
		s.Decision = d.write(16)
	} else {
		path = Coordination
		s.Threshold = d.write(16)
		s.Decision = d.write(17)
	}
	d.evaluate()
	return path
}

func (d *deliberation) evaluate() {
	d.state.Review = d.write(18)
	d.state.Outcomes = d.write(19)
	d.state.Appraisal = d.write(20)
}

// fullySupported is step 5.
func (d *deliberation) fullySupported() (yes bool) {
	choose(d, 5, relationForm, func(r Relation, step *Step) {
		d.state.Relation = &r
		yes = r.Kind == fullSupport
		step.Branch = fmt.Sprintf("There is %s between intuition and principles, so reflection begins at step 7.", strings.ReplaceAll(r.Kind, "-", " "))
		if yes {
			step.Branch = "Intuition and principles fully support each other: an early equilibrium, so steps 7 to 17 are skipped."
		}
	})
	return yes
}

// resolvable is step 8.
func (d *deliberation) resolvable() (yes bool) {
	choose(d, 8, resolutionForm, func(r Resolution, step *Step) {
		d.state.Resolution = &r
		yes = r.Resolvable
		step.Branch = "No resolution is in sight: an impasse, so the procedure ends at step 10."
		if yes {
			step.Branch = "A resolution is possible, so step 10 is skipped."
		}
	})
	return yes
}

// scoreJudgments is step 14.
func (d *deliberation) scoreJudgments() {
	choose(d, 14, tallyForm, func(t tally, step *Step) {
		d.state.Judgments = t.Judgments
		step.Judgments = t.Judgments
	})
}

func (d *deliberation) qualified() []Judgment {
	return lists.Filter(d.state.Judgments, func(j Judgment) bool { return j.lead() >= d.Margin })
}

// thresholdBranch explains the branch at step 16.
func (d *deliberation) thresholdBranch() string {
	best := slices.MaxFunc(d.state.Judgments, func(a, b Judgment) int { return a.lead() - b.lead() })
	outcome := "is under the margin of %d: coordination, at step 17."
	if len(d.qualified()) > 0 {
		outcome = "reaches the margin of %d: selection, so step 17 is skipped."
	}
	return fmt.Sprintf("The best lead of support over opposition is %d points, which "+outcome, best.lead(), d.Margin)
}
