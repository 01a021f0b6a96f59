package equilibrium

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/stats"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
)

// stepMention finds "Step 7", or "A7", which is how the paper numbers the steps.
var stepMention = regexp.MustCompile(`\b(?:(?i:steps?)\s*|A)\d{1,2}\b`)

// record writes the observation tables.
func (e *experiment) record() error {
	executions := lists.Map(e.runs, func(r *run) execution { return r.execution })
	retrievals := slices.Concat(lists.Map(e.runs, func(r *run) []retrieval { return r.retrievals })...)
	timings := slices.Concat(lists.Map(e.runs, (*run).timings)...)
	judgments := slices.Concat(lists.Map(e.runs, func(r *run) []judgment { return r.judgments })...)
	if ended := len(e.runs) - lo.CountBy(e.runs, (*run).finished); ended > 0 {
		e.g.Notef("%s ended at a step without a usable reply; see the tables paths and failures", words.Count(ended, "run"))
	}
	cases := e.cases()
	e.runs = nil // at the published size, they are most of the memory in use
	return errors.Join(executionsTable.Put(e.g, executions), retrievalsTable.Put(e.g, retrievals), timingsTable.Put(e.g, timings),
		bankTable.Put(e.g, cases), judgmentsTable.Put(e.g, judgments))
}

// judgmentsOf keeps of each reason only what the table says about it.
func (e *experiment) judgmentsOf(r *run, scores []advisor.Score, judges []params.Model) []judgment {
	own := map[string]int{}
	for _, judge := range judges {
		if judge.ID() == e.Models[r.Executor].ID() {
			own[judge.Name] = 1
		}
	}
	return lists.Map(scores, func(s advisor.Score) judgment {
		length, namesStep := float64(utf8.RuneCountInString(s.Reason)), math.NaN()
		if math.IsNaN(s.Score) || s.Indicator == advisor.Relevance || s.Indicator == advisor.Alignment {
			length = math.NaN()
		} else {
			namesStep = stats.Indicator(stepMention.MatchString(s.Reason))
		}
		return judgment{r.id, s.Judge, s.Indicator, s.Item, s.Score, s.Regime, length, own[s.Judge], s.Cause, s.Origin, namesStep, s.Restated}
	})
}

func (r *run) executionOf(t *advisor.Trace) execution {
	row := execution{runID: r.id, Path: t.Path, Advice: tabular.Long(t.Advice), FailedStep: t.FailedStep, Cause: t.Cause, Origin: t.Origin}
	for _, step := range t.Steps {
		row.Steps = strings.TrimSpace(row.Steps + " " + strconv.Itoa(step.Number))
		if step.CutOff {
			row.CutOffSteps++
		}
		row.MissingVoices += lo.CountBy(step.Voices, func(voice advisor.Voice) bool { return voice.Cause != "" })
	}
	return row
}

func (r *run) retrievalsOf(t *advisor.Trace) (rows []retrieval) {
	for _, step := range t.Steps {
		if r.Architecture != advisor.KRB || step.Voices == nil {
			continue
		}
		for _, base := range advisor.Sources {
			row := retrieval{runID: r.id, Step: step.Number, Base: base, Best: math.NaN(), Origin: step.Origin}
			if slices.Contains(step.Searched, base) {
				row.Searched = 1
			}
			found := lists.Filter(step.Passages, func(p advisor.Passage) bool { return p.Source == base })
			if len(found) > 0 {
				row.Best = found[0].Score
			}
			row.Hits = len(found)
			row.Passages = strings.Join(lists.Map(found, func(p advisor.Passage) string { return p.Name }), "; ")
			rows = append(rows, row)
		}
	}
	return rows
}

// timings leaves out whatever was partly made in batches, whose calls have no latency.
func (r *run) timings() (rows []timing) {
	add := func(purpose string, efforts ...advisor.Effort) {
		var origin lineage.Origin
		var latencyMS int64
		for _, effort := range efforts {
			if effort.Untimed {
				return
			}
			origin = origin.And(effort.Origin)
			latencyMS += effort.LatencyMS
		}
		rows = append(rows, timing{r.id, purpose, float64(latencyMS) / 1000, origin})
	}
	add(forAdvice, r.trace.Effort)
	if r.judging != nil {
		add(forJudging, r.judging...)
	}
	return rows
}
