package web

import (
	"math"
	"net/http"
	"net/url"
	"strconv"

	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

const pageLength = 50

// chosen returns the consultations that a query names by id, batch or words.
func (s *server) chosen(query url.Values) ([]*consult.Consultation, error) {
	return s.desk.List(func(c *consult.Consultation) bool {
		return (!query.Has("id") || c.ID == query.Get("id")) &&
			(!query.Has("batch") || c.Batch == query.Get("batch")) && (query.Get("q") == "" || c.Matches(query.Get("q"), labelsOf(c)))
	})
}

// labelsOf returns the words on a consultation's row that its own text lacks.
func labelsOf(c *consult.Consultation) []string {
	labels := []string{label(c.Architecture), label(c.Path), c.Created.Local().Format("2 Jan 2006"), c.Cause}
	if c.Simulated {
		labels = append(labels, "Simulated")
	}
	if overall := c.Indicators("")[len(advisor.Indicators)-1]; !math.IsNaN(overall) {
		labels = append(labels, "overall "+consult.Shown(overall))
	}
	if c.Unscored() != "" {
		labels = append(labels, "Scores missing")
	}
	return labels
}

func (s *server) history(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	list, err := s.chosen(query)
	if err != nil {
		return err
	}
	number := func(key string) int {
		n, _ := strconv.Atoi(query.Get(key)) // anything else is 0
		return max(0, n)
	}
	page := struct {
		List                         []*consult.Consultation
		Query                        string
		Total, Deleted, Newer, Older int
	}{Query: query.Get("q"), Total: len(list), Deleted: number("deleted")}
	last := (len(list) + pageLength - 1) / pageLength
	current := max(1, min(number("page"), last))
	page.Newer = current - 1
	if current < last {
		page.Older = current + 1
	}
	page.List = list[page.Newer*pageLength : min(len(list), current*pageLength)]
	return render(w, http.StatusOK, "history", page)
}

func (s *server) export(w http.ResponseWriter, r *http.Request) error {
	list, err := s.chosen(r.URL.Query())
	if err != nil {
		return err
	} else if len(list) == 0 {
		return consult.ErrNotFound
	}
	data, err := consult.Workbook(list)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")
	w.Header().Set("Content-Disposition", `attachment; filename="consultations.xlsx"`)
	_, _ = w.Write(data) // the browser may have left
	return nil
}
