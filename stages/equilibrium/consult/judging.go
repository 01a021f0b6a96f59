package consult

import (
	"errors"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"trolley/internal/generate/backend"
	"trolley/pipeline/ask"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/stages/equilibrium/advisor"
)

// A sitting asks the judges for the scores that a consultation lacks. They read
// its stored steps, and a score that was given is never replaced.
type sitting struct {
	*job
	run advisor.Run
}

// judge has the judges work side by side, so that one who fails or hangs holds back no other's scores.
func (j *job) judge(r advisor.Run) error {
	r.Finished = j.current().Steps
	s, principles := sitting{j, r}, j.desk.Advisor.Principles
	if err := j.update(func(c *Consultation) { c.forgetGapsOfAllBut(j.desk.Judges) }); err != nil {
		return err
	}
	failures, err := s.round(nil, principles, advisor.Consistency, advisor.Procedure, advisor.Relevance)
	if err != nil {
		return err
	}
	// Alignment is scored for the principles that the panel as a whole found relevant.
	kept := advisor.Kept(j.current().scoresBy(""))
	relevant := lists.Filter(principles, func(p advisor.Principle) bool { return slices.Contains(kept, p.ID) })
	if _, err := s.round(failures, relevant, advisor.Alignment); err != nil {
		return err
	}
	return j.update(func(c *Consultation) { c.forgetGapsOutside(principles, relevant) })
}

// round puts some questions to each judge, and returns the error of each one whose calls failed.
// A judge who failed earlier is not asked.
func (s sitting) round(earlier []error, rubric []advisor.Principle, questions ...string) (failures []error, err error) {
	d := s.desk
	failures = make([]error, len(d.Judges))
	copy(failures, earlier)
	var jobs []ask.Job
	for i, judge := range d.Judges {
		work := func(t *ask.Thread) error {
			for _, question := range questions {
				if err := s.ask(t, judge, question, rubric, &failures[i]); err != nil {
					return err
				}
			}
			return nil
		}
		jobs = append(jobs, ask.Job{Model: judge, At: d.Advisor.At(s.run), Condition: s.run.Architecture, Run: work})
	}
	return failures, s.call(jobs...)
}

// ask puts one question to a judge, unless it has given those scores, and stores the outcome.
// If the judge's calls fail, it sets failure, and returns no error.
func (s sitting) ask(t *ask.Thread, judge params.Model, question string, rubric []advisor.Principle, failure *error) error {
	wanted := lists.Filter(s.scoresFor(judge.Name, question, rubric), s.current().lacks)
	if len(wanted) == 0 {
		return nil
	}
	if *failure == nil {
		rubric = lists.Filter(rubric, func(p advisor.Principle) bool {
			return slices.ContainsFunc(wanted, func(score Score) bool { return score.Item == p.ID })
		})
		scores, err := s.desk.Advisor.Rate(t, judge, s.run, question, rubric)
		if err == nil {
			return s.update(func(c *Consultation) { c.addAnswer(scores, s.desk.Judges) })
		}
		if _, stopped := errors.AsType[*backend.ModelStopped](err); !stopped || s.ctx.Err() != nil {
			return err
		}
		*failure = err
	}
	for i := range wanted {
		wanted[i].Cause = callFailed
	}
	return s.update(func(c *Consultation) {
		c.JudgeErrors = lo.Assign(c.JudgeErrors, map[string]string{judge.Name: causeOf(*failure)})
		c.addScores(wanted, s.desk.Judges)
	})
}

// scoresFor lists, without values, the scores that a question asks for.
func (s sitting) scoresFor(judge, question string, rubric []advisor.Principle) []Score {
	switch question {
	case advisor.Consistency:
		return []Score{{Judge: judge, Indicator: advisor.Consistency}, {Judge: judge, Indicator: advisor.Justifiability}}
	case advisor.Procedure:
		return lists.Map(s.run.Finished, func(step advisor.Step) Score {
			return Score{Judge: judge, Indicator: question, Item: strconv.Itoa(step.Number)}
		})
	}
	return lists.Map(rubric, func(p advisor.Principle) Score { return Score{Judge: judge, Indicator: question, Item: p.ID} })
}

func (c *Consultation) lacks(wanted Score) bool {
	return !slices.ContainsFunc(c.Scores, func(s Score) bool { return s.sameQuestion(wanted) && !s.missing() })
}

func (c *Consultation) addAnswer(answer []advisor.Score, panel []params.Model) {
	scores := make([]Score, len(answer))
	for i, s := range answer {
		scores[i] = Score{Judge: s.Judge, Indicator: s.Indicator, Item: s.Item, Reason: s.Reason, Cause: s.Cause}
		if s.Cause == "" {
			scores[i].Score = int(s.Score)
		}
		c.Simulated = c.Simulated || s.Source == lineage.Simulated
	}
	c.addScores(scores, panel)
}

// addScores fills gaps. It keeps the scores in the order of the indicators and of the panel, whoever answered first.
func (c *Consultation) addScores(scores []Score, panel []params.Model) {
	c.Scores = slices.Clone(c.Scores)
	for _, s := range scores {
		if at := slices.IndexFunc(c.Scores, s.sameQuestion); at < 0 {
			c.Scores = append(c.Scores, s)
		} else if c.Scores[at].missing() {
			c.Scores[at] = s
		}
	}
	slices.SortStableFunc(c.Scores, func(a, b Score) int {
		if a.Indicator != b.Indicator {
			return slices.Index(advisor.Rated, a.Indicator) - slices.Index(advisor.Rated, b.Indicator)
		}
		return seatOf(a.Judge, panel) - seatOf(b.Judge, panel)
	})
}

// seatOf returns a judge's place in a panel, or −1.
func seatOf(judge string, panel []params.Model) int {
	return slices.IndexFunc(panel, func(m params.Model) bool { return m.Name == judge })
}

// forgetGapsOfAllBut drops the missing scores of judges who have left the panel, since no retry could fill them.
func (c *Consultation) forgetGapsOfAllBut(panel []params.Model) {
	c.forgetGaps(func(s Score) bool { return seatOf(s.Judge, panel) < 0 })
}

// forgetGapsOutside drops the missing scores of principles that are no longer asked about.
func (c *Consultation) forgetGapsOutside(principles, relevant []advisor.Principle) {
	rubrics := map[string][]advisor.Principle{advisor.Relevance: principles, advisor.Alignment: relevant}
	c.forgetGaps(func(s Score) bool {
		rubric, ofPrinciple := rubrics[s.Indicator]
		return ofPrinciple && !slices.ContainsFunc(rubric, func(p advisor.Principle) bool { return p.ID == s.Item })
	})
}

func (c *Consultation) forgetGaps(unwanted func(Score) bool) {
	c.Scores = lists.Filter(c.Scores, func(s Score) bool { return !s.missing() || !unwanted(s) })
	c.JudgeErrors = lo.PickBy(c.JudgeErrors, func(judge, _ string) bool {
		return slices.ContainsFunc(c.Scores, func(s Score) bool { return s.Judge == judge && s.Cause == callFailed })
	})
}
