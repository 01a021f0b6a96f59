package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"slices"
	"strings"
	"time"

	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/consult"
)

// A kind is a live page about some consultations: one, or a batch.
type kind struct {
	desk           *consult.Desk
	path, template string
	find           func(id string) ([]*consult.Consultation, error)
	fill           func(*livePage)
}

// A livePage is made of regions, each of which is sent again when it changes.
type livePage struct {
	Path    string
	List    []*consult.Consultation
	Active  bool
	regions []region
	err     error
}

// A region's version lets the browser keep one that has not changed, with what is open or in focus there.
type region struct {
	ID      string        `json:"id"`
	Version string        `json:"version"`
	HTML    template.HTML `json:"html"`
}

func (p *livePage) add(id, name string, data any) {
	var html strings.Builder
	p.err = errors.Join(p.err, templates.ExecuteTemplate(&html, name, data))
	p.regions = append(p.regions, region{id, workspace.Sum([]byte(html.String()))[:16], template.HTML(html.String())})
}

// Region returns a region for the page's template.
func (p *livePage) Region(id string) region {
	return p.regions[slices.IndexFunc(p.regions, func(r region) bool { return r.ID == id })]
}

// First is the consultation, or the batch's first.
func (p *livePage) First() *consult.Consultation { return p.List[0] }

// Retriable counts those that have stopped short.
func (p *livePage) Retriable() int { return len(idsOf(p.List, (*consult.Consultation).Retriable)) }

func idsOf(list []*consult.Consultation, keep func(*consult.Consultation) bool) (ids []string) {
	for _, c := range list {
		if keep(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func every(*consult.Consultation) bool { return true }

func (k kind) subject(r *http.Request) (*livePage, error) {
	list, err := k.find(r.PathValue("id"))
	return &livePage{
		Path: "/" + k.path + "/" + r.PathValue("id"), List: list, Active: slices.ContainsFunc(list, (*consult.Consultation).Active),
	}, err
}

func (k kind) page(r *http.Request) (*livePage, error) {
	p, err := k.subject(r)
	if err != nil {
		return nil, err
	}
	k.fill(p)
	return p, p.err
}

func (k kind) show(w http.ResponseWriter, r *http.Request) error {
	p, err := k.page(r)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, k.template, p)
}

// stream sends server-sent events: each region at first, and then those that
// change. It starts from the stored state, so a new connection misses nothing.
func (k kind) stream(w http.ResponseWriter, r *http.Request) error {
	// Another process announces no change, and a proxy drops a silent connection.
	const poll, pause = 2 * time.Second, 40 * time.Millisecond
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "retry: 1000\n\n")
	var shown []*consult.Consultation
	for sent := map[string]string{}; ; time.Sleep(pause) {
		changed := k.desk.Changed()
		p, err := k.subject(r)
		if err == nil && !slices.Equal(p.List, shown) {
			k.fill(p)
			shown, err = p.List, p.err
		}
		if err != nil {
			fmt.Fprint(w, "event: gone\ndata:\n\n")
			return nil
		}
		for _, part := range p.regions {
			if sent[part.ID] != part.Version {
				data, _ := json.Marshal(part) // strings cannot fail
				fmt.Fprintf(w, "event: region\ndata: %s\n\n", data)
				sent[part.ID] = part.Version
			}
		}
		if !p.Active {
			fmt.Fprint(w, "event: done\ndata:\n\n")
			return nil
		}
		if http.NewResponseController(w).Flush() != nil {
			return nil
		}
		select {
		case <-changed:
		case <-time.After(poll):
			fmt.Fprint(w, ":\n\n")
		case <-r.Context().Done():
			return nil
		}
	}
}

func (k kind) cancel(w http.ResponseWriter, r *http.Request) error {
	p, err := k.subject(r)
	if err == nil {
		err = k.desk.Cancel(idsOf(p.List, (*consult.Consultation).Active)...)
	}
	if err != nil {
		return err
	}
	return seeOther(w, r, p.Path)
}

func (k kind) retry(w http.ResponseWriter, r *http.Request) error {
	p, err := k.subject(r)
	for _, id := range idsOf(p.List, (*consult.Consultation).Retriable) {
		err = errors.Join(err, k.desk.Retry(id))
	}
	if err != nil {
		return err
	}
	return seeOther(w, r, p.Path)
}

func (k kind) confirm(w http.ResponseWriter, r *http.Request) error {
	p, err := k.subject(r)
	if err != nil {
		return err
	}
	return render(w, http.StatusOK, "delete", p)
}

func (k kind) delete(w http.ResponseWriter, r *http.Request) error {
	p, err := k.subject(r)
	if err == nil {
		err = k.desk.Delete(idsOf(p.List, every)...)
	}
	if err != nil {
		return err
	}
	return seeOther(w, r, fmt.Sprint("/history?deleted=", len(p.List)))
}
