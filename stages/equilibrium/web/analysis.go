package web

import (
	"math"
	"net/http"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

// A series is the means of a judge, the panel or an architecture, in the order of advisor.Indicators.
type series struct {
	Name   string
	N      int // consultations
	Values []float64
}

// A grid holds the judges' scores of some items.
type grid struct {
	Title, Item string
	Judges      []string
	Rows        []gridRow
	indicators  []string
}

type gridRow struct {
	Label string
	Cells []consult.Score // one for each judge
}

type analysisPage struct {
	Scored         []*consult.Consultation
	One            *consult.Consultation
	Simulated      bool
	LeftOut        int
	Panel          series
	Judges         []series
	ByArchitecture []series
	Grids          []grid
}

func (s *server) analysis(w http.ResponseWriter, r *http.Request) (err error) {
	var page analysisPage
	if page.Scored, err = s.desk.List(func(c *consult.Consultation) bool { return len(c.Scorers()) > 0 }); err != nil {
		return err
	}
	isSimulated := func(c *consult.Consultation) bool { return c.Simulated }
	list := slices.DeleteFunc(slices.Clone(page.Scored), isSimulated) // made-up scores never enter a mean with real ones
	page.LeftOut = len(page.Scored) - len(list)
	if len(list) == 0 {
		list, page.LeftOut = page.Scored, 0
	}
	if id := r.URL.Query().Get("id"); id != "" {
		if page.One, err = s.desk.Get(id); err != nil {
			return err
		}
		list, page.LeftOut = []*consult.Consultation{page.One}, 0
		page.Grids = s.gridsOf(page.One)
	}
	page.Simulated = slices.ContainsFunc(list, isSimulated)
	page.Panel = meanOf("All judges", list, "")
	var judges []string
	for _, c := range list {
		judges = append(judges, c.Scorers()...)
	}
	for _, judge := range lists.SortedDistinct(judges) {
		page.Judges = append(page.Judges, meanOf(judge, list, judge))
	}
	for _, architecture := range advisor.Architectures {
		part := lists.Filter(list, func(c *consult.Consultation) bool { return c.Architecture == architecture })
		if len(part) > 0 {
			page.ByArchitecture = append(page.ByArchitecture, meanOf(label(architecture), part, ""))
		}
	}
	return render(w, http.StatusOK, "analysis", page)
}

// meanOf averages a judge's indicators, or with "" the panel's, over the consultations that have them.
func meanOf(name string, list []*consult.Consultation, judge string) series {
	s := series{Name: name}
	values := make([][]float64, len(advisor.Indicators))
	for _, c := range list {
		if judge != "" && !slices.Contains(c.Scorers(), judge) {
			continue
		}
		s.N++
		for i, value := range c.Indicators(judge) {
			if !math.IsNaN(value) {
				values[i] = append(values[i], value)
			}
		}
	}
	s.Values = lists.Map(values, stats.Mean)
	return s
}

func (s *server) gridsOf(c *consult.Consultation) (grids []grid) {
	for _, g := range []grid{
		{Title: "The advice as a whole", Item: "Indicator", indicators: []string{advisor.Consistency, advisor.Justifiability}},
		{Title: "Each step", Item: "Step", indicators: []string{advisor.Procedure}},
		{Title: "How relevant each principle is", Item: "Principle", indicators: []string{advisor.Relevance}},
		{Title: "How well the advice agrees with the relevant principles", Item: "Principle", indicators: []string{advisor.Alignment}},
	} {
		g.Judges = c.Judges()
		for _, score := range c.Scores {
			if !slices.Contains(g.indicators, score.Indicator) {
				continue
			}
			name := s.nameOf(score)
			at := slices.IndexFunc(g.Rows, func(row gridRow) bool { return row.Label == name })
			if at < 0 {
				at = len(g.Rows)
				g.Rows = append(g.Rows, gridRow{name, make([]consult.Score, len(g.Judges))})
			}
			g.Rows[at].Cells[slices.Index(g.Judges, score.Judge)] = score
		}
		if len(g.Rows) > 0 {
			grids = append(grids, g)
		}
	}
	return grids
}

func (s *server) nameOf(score consult.Score) string {
	if score.Item == "" {
		return label(score.Indicator)
	}
	if number, _ := strconv.Atoi(score.Item); score.Indicator == advisor.Procedure && number >= 1 && number <= len(advisor.Titles) {
		return score.Item + ". " + advisor.Titles[number-1]
	}
	principles := s.desk.Advisor.Principles
	if at := slices.IndexFunc(principles, func(p advisor.Principle) bool { return p.ID == score.Item }); at >= 0 {
		return principles[at].Name
	}
	return score.Item
}

// HasReasons reports whether any judge gave one.
func (g grid) HasReasons() bool {
	return slices.ContainsFunc(g.Rows, func(row gridRow) bool {
		return slices.ContainsFunc(row.Cells, func(s consult.Score) bool { return s.Reason != "" })
	})
}
