package report

import (
	"html/template"
	"slices"
	"time"

	"trolley/internal/engine/history"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// A summary is what a study leaves for Front, which makes the pages from it.
type summary struct {
	Format                   int
	Study, Title             string
	Question, Authors, Paper string
	Source                   string
	Models, Supporting       []string
	// SimulatedModels is set if the study has other data too.
	SimulatedModels        []string
	HasNumbered            bool // tables or figures, as the paper numbers them
	Conversations, Replies int
	When                   string
	Methods                string
	Params                 history.Values
	Scorecard              scorecard
	Details                template.HTML
}

func summaryFile(study workspace.StudyOutputs) string {
	return study.In(workspace.DerivedFolder, "report.json")
}

func (p Part) summary(talks *conversations, details template.HTML) summary {
	s := summary{
		Format: format, Study: p.Study, Title: p.Title, Question: p.Guide.Question, Authors: p.Guide.Authors, Paper: p.Guide.Paper,
		Source: p.source(), Conversations: len(talks.all), Replies: len(talks.calls), When: period(p.Days),
		Methods: p.Methods, Params: p.Params, Scorecard: p.scorecard(), Details: details, HasNumbered: len(p.Paper) > 0,
	}
	if talks.hasRealCalls {
		s.SimulatedModels = lists.SortedDistinct(talks.simulatedModels)
	}
	s.Models = slices.Clone(s.Scorecard.Models)
	for _, c := range talks.all {
		if !isSupporting(talks.calls[c.lead].Role) {
			s.Models = append(s.Models, c.Model)
		}
	}
	s.Models = lists.SortedDistinct(s.Models)
	s.Supporting = lists.Filter(talks.models, func(model string) bool { return !slices.Contains(s.Models, model) })
	return s
}

// period words the span of some days, which are written as 2026-01-31.
func period(days []string) string {
	if len(days) == 0 {
		return ""
	}
	inWords := func(day string) string {
		date, err := time.Parse(time.DateOnly, day)
		if err != nil {
			return day
		}
		return date.Format("2 January 2006")
	}
	first, last := slices.Min(days), slices.Max(days)
	if first == last {
		return inWords(first)
	}
	return inWords(first) + " to " + inWords(last)
}
