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

	"github.com/samber/lo"

	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/consult"
)

// A liveView serves the live pages of single consultations, or those of batches.
type liveView struct {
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
	Live    bool // it may still change by itself
	regions []region
	err     error
}

// A region is a part of a page. While its version stays the same the browser
// leaves it alone, so that what is open or in focus there is kept.
type region struct {
	ID      string        `json:"id"`
	Version string        `json:"version"`
	HTML    template.HTML `json:"html"`
}

func (p *livePage) add(id, name string, data any) {
	var html strings.Builder
	p.err = errors.Join(p.err, templates().ExecuteTemplate(&html, name, data))
	p.regions = append(p.regions, region{id, workspace.Sum([]byte(html.String()))[:16], template.HTML(html.String())})
}

// Region returns a region for the page's template.
func (p *livePage) Region(id string) region {
	return p.regions[slices.IndexFunc(p.regions, func(r region) bool { return r.ID == id })]
}

// First is the consultation, or the batch's first.
func (p *livePage) First() *consult.Consultation { return p.List[0] }

// Retriable counts the consultations that failed or were cancelled.
func (p *livePage) Retriable() int { return lo.CountBy(p.List, (*consult.Consultation).Retriable) }

// Unscored counts the consultations that lack scores.
func (p *livePage) Unscored() int { return lo.CountBy(p.List, isUnscored) }

func isUnscored(c *consult.Consultation) bool { return c.Unscored() != "" }

func idsOf(list []*consult.Consultation, keep func(*consult.Consultation) bool) (ids []string) {
	for _, c := range list {
		if keep(c) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// load returns the page that a request names, without its regions.
func (v liveView) load(r *http.Request) (*livePage, error) {
	id := r.PathValue("id")
	list, err := v.find(id)
	if err != nil {
		return nil, err
	}
	p := &livePage{Path: v.path + id, List: list, Active: slices.ContainsFunc(list, (*consult.Consultation).Active)}
	p.Live = p.Active || slices.ContainsFunc(list, func(c *consult.Consultation) bool { return c.InFlight })
	return p, nil
}

// withPage loads the page for a handler.
func (v liveView) withPage(handle func(http.ResponseWriter, *http.Request, *livePage) error) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		p, err := v.load(r)
		if err != nil {
			return err
		}
		return handle(w, r, p)
	}
}

func (v liveView) show(w http.ResponseWriter, _ *http.Request, p *livePage) error {
	v.fill(p)
	if p.err != nil {
		return p.err
	}
	return render(w, http.StatusOK, v.template, p)
}

// stream sends server-sent events: each region at first, and then those that
// change. It starts from the stored state, so a new connection misses nothing.
func (v liveView) stream(w http.ResponseWriter, r *http.Request) error {
	// Polling finds the changes of other processes, and keeps a proxy from dropping a silent connection.
	const poll, pause = 2 * time.Second, 40 * time.Millisecond
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, "retry: 1000\n\n")
	var shown []*consult.Consultation
	for sent := map[string]string{}; ; time.Sleep(pause) {
		changed := v.desk.Changed()
		p, err := v.load(r)
		if err == nil && !slices.Equal(p.List, shown) {
			v.fill(p)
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
		if !p.Live {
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

func (v liveView) cancel(w http.ResponseWriter, r *http.Request, p *livePage) error {
	if err := v.desk.Cancel(idsOf(p.List, (*consult.Consultation).Active)...); err != nil {
		return err
	}
	return seeOther(w, r, p.Path)
}

func (v liveView) retry(w http.ResponseWriter, r *http.Request, p *livePage) error {
	if err := v.desk.Retry(idsOf(p.List, func(c *consult.Consultation) bool { return c.Retriable() || isUnscored(c) })...); err != nil {
		return err
	}
	return seeOther(w, r, p.Path)
}

func confirmDeletion(w http.ResponseWriter, _ *http.Request, p *livePage) error {
	return render(w, http.StatusOK, "delete", p)
}

func (v liveView) delete(w http.ResponseWriter, r *http.Request, p *livePage) error {
	if err := v.desk.Delete(idsOf(p.List, func(*consult.Consultation) bool { return true })...); err != nil {
		return err
	}
	return seeOther(w, r, fmt.Sprint("/history?deleted=", len(p.List)))
}
