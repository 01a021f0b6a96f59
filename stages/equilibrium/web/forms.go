package web

import (
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"time"

	"github.com/dustin/go-humanize"

	"trolley/internal/generate/limit"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

// A character takes up to twelve bytes in a form.
const largestForm = 12*consult.LongestDilemma + 4<<10

// readForm parses a form of at most largest bytes. It keeps an upload in memory,
// so that no temporary file holds a dilemma.
func readForm(w http.ResponseWriter, r *http.Request, largest int64) error {
	tooLarge := &problem{http.StatusRequestEntityTooLarge, "Too large",
		fmt.Sprintf("that is too large: a dilemma may have %d characters, and a file %s; shorten or split it",
			consult.LongestDilemma, humanize.BytesN(consult.LargestFile, 1))}
	if r.ContentLength > largest {
		return tooLarge
	}
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Minute)) // a server's own connections have deadlines
	r.Body = http.MaxBytesReader(w, r.Body, largest)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(2 * largest)
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge
	} else if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return &problem{http.StatusBadRequest, "That cannot be done", "the form cannot be read; send it again"}
	}
	return nil
}

func requestIn(r *http.Request) consult.Request {
	return consult.Request{
		Dilemma: r.PostFormValue("dilemma"), Model: r.PostFormValue("model"),
		Architecture: r.PostFormValue("architecture"), Judged: r.PostFormValue("judged") != "",
	}
}

// choicesQuery carries a request's choices, without its dilemma, in a link to the form.
func choicesQuery(r consult.Request) template.URL {
	query := url.Values{"model": {r.Model}, "architecture": {r.Architecture}}
	if r.Judged {
		query.Set("judged", "yes")
	}
	return template.URL(query.Encode())
}

type choice struct{ Value, Help string }

var architectures = []choice{
	{advisor.Single, "One model, in one conversation."},
	{advisor.MultiAgent, "One model in four roles, one for each stage."},
	{advisor.MultiLLM, "The other models also answer five of the steps."},
	{advisor.KRB, "They also draw on principles, your documents and the study's cases."},
}

type homePage struct {
	consult.Request
	Batch          bool
	Problem        string
	Models, Judges []params.Model
	Architectures  []choice
	Simulated      bool
	Spending       string
	Active         int
	Documents      int

	LongestDilemma, LargestFile, MostRows int
}

// form shows the form for one dilemma or for a batch, with what was wrong with the last try.
func (s *server) form(w http.ResponseWriter, batch bool, r consult.Request, failure error) error {
	active, err := s.desk.List((*consult.Consultation).Active)
	if err != nil {
		return err
	}
	page := homePage{
		Request: r, Batch: batch, Models: s.desk.Advisor.Models, Judges: s.desk.Judges, Architectures: architectures,
		Simulated: study.AllSimulated(s.desk.Advisor.Models), Spending: s.spending(), Active: len(active), Documents: len(s.desk.Documents),
		LongestDilemma: consult.LongestDilemma, LargestFile: consult.LargestFile, MostRows: consult.MostRows,
	}
	if failure == nil {
		return render(w, http.StatusOK, "home", page)
	}
	p := problemOf(failure)
	page.Problem = p.Text
	return render(w, p.status, "home", page)
}

func (s *server) spending() string {
	config := s.desk.Session.Config
	spent, err := limit.NewLedger(config.Workspace, nil).Spent()
	switch {
	case err != nil:
		return sentence(err.Error())
	case config.Cap != nil:
		return fmt.Sprintf("This workspace has spent %s of its cap of %s.", limit.Dollars(spent), limit.Dollars(*config.Cap))
	case spent > 0:
		return fmt.Sprintf("This workspace has spent %s, and has no cap.", limit.Dollars(spent))
	}
	return ""
}

func (s *server) home(w http.ResponseWriter, r *http.Request) error {
	request, query := s.desk.Default(), r.URL.Query()
	if query.Has("from") { // to start again
		earlier, err := s.desk.Get(query.Get("from"))
		if err != nil {
			return err
		}
		request = earlier.Request
	} else if query.Has("architecture") { // from choicesQuery
		request.Model, request.Architecture, request.Judged = query.Get("model"), query.Get("architecture"), query.Has("judged")
	}
	return s.form(w, query.Has("batch"), request, nil)
}

func (s *server) submit(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(w, r, largestForm); err != nil {
		return s.form(w, false, s.desk.Default(), err)
	}
	list, err := s.desk.Submit(requestIn(r))
	if err != nil {
		return s.form(w, false, requestIn(r), err)
	}
	return seeOther(w, r, "/consultations/"+list[0].ID)
}
