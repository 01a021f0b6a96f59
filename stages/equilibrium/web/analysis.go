package web

import (
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/stats"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

// A series is the means of a judge, the panel or an architecture, in the order of advisor.Indicators.
type series struct {
	Name  string
	N     int // consultations
	Means []consult.Mean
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
	meanOf := meanOverMany
	if page.One != nil {
		meanOf = meanOfOne
	}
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

// meanOfOne returns a judge's indicators, or with "" the panel's, for a list of one consultation.
func meanOfOne(name string, list []*consult.Consultation, judge string) series {
	s := series{Name: name, N: 1, Means: list[0].Means(judge)}
	for i, m := range s.Means {
		if judge != "" && !math.IsNaN(m.Value) {
			s.Means[i].Basis = "" // a count of one judge would say nothing
		}
	}
	return s
}

// meanOverMany averages each of a judge's indicators, or with "" the panel's, over the consultations that have it.
func meanOverMany(name string, list []*consult.Consultation, judge string) series {
	list = lists.Filter(list, func(c *consult.Consultation) bool { return judge == "" || slices.Contains(c.Scorers(), judge) })
	all := lists.Map(list, func(c *consult.Consultation) []consult.Mean { return c.Means(judge) })
	s := series{Name: name, N: len(list)}
	for i, indicator := range advisor.Indicators {
		var values []float64
		var reasons []string
		for _, means := range all {
			if math.IsNaN(means[i].Value) {
				lists.Include(&reasons, means[i].Basis)
			} else {
				values = append(values, means[i].Value)
			}
		}
		basis := words.Either(len(values) > 0, words.Count(len(values), "consultation"), strings.Join(reasons, ", or "))
		s.Means = append(s.Means, consult.Mean{Indicator: indicator, Value: stats.Mean(values), Basis: basis})
	}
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
