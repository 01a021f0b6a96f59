package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"

	"trolley/internal/generate/limit"
	"trolley/pipeline/words"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
})

var functions = template.FuncMap{
	"text":     readable,
	"markdown": markdown,
	"clip":     func(limit int, text string) string { return words.Clip(readable(text), limit) },
	"label":    label,
	"sentence": sentence,
	"count":    words.Count,
	"score":    consult.Shown,
	"valid":    func(score float64) bool { return !math.IsNaN(score) },
	"percent":  func(score float64) string { return fmt.Sprintf("%.1f%%", 25*(score-1)) },
	"dollars":  func(sum *float64) string { return limit.Dollars(*sum) },
	"lead": func(j advisor.Judgment) string {
		return strings.Replace(fmt.Sprintf("%+d", j.Support-j.Opposition), "-", "−", 1)
	},
	"machine":    func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
	"moment":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") },
	"clock":      func(t time.Time) string { return t.UTC().Format("15:04:05 UTC") },
	"indicators": func() []string { return advisor.Indicators },
	"disclaimer": func() string { return consult.Disclaimer },
	"simulated":  func() string { return strings.TrimPrefix(consult.Simulated, "Simulated: ") },
	"choices":    choicesQuery,
	"noDocument": func() string { return consult.NoDocument },
	"unverified": func() string { return consult.Unverified },
}

// label turns one of our own identifiers into a heading.
func label(id any) string {
	text := fmt.Sprint(id)
	return cmp.Or(labels[text], words.Capital(strings.ReplaceAll(text, "-", " ")))
}

var labels = map[string]string{
	advisor.NAI: "Alignment (NAI)", advisor.MultiAgent: "Multi-agent",
	advisor.MultiLLM: "Multi-LLM", advisor.KRB: "Multi-LLM with retrieval",
	advisor.FromBank: "Earlier case", advisor.FromDocuments: "Document", advisor.FromPrinciples: "Principle",
}

// sentence gives an error's text a capital and a full stop. A file's name at its start keeps its case.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); !strings.ContainsAny(first, "./") {
		text = words.Capital(text)
	}
	return strings.TrimSuffix(words.Printable(text), ".") + "."
}

func render(w http.ResponseWriter, status int, name string, data any) error {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // the browser may have left
	return nil
}

func seeOther(w http.ResponseWriter, r *http.Request, path string) error {
	http.Redirect(w, r, path, http.StatusSeeOther)
	return nil
}

// A problem is an error with its HTTP status.
type problem struct {
	status      int
	Title, Text string
}

func (p *problem) Error() string { return p.Text }

var errNoPage = &problem{http.StatusNotFound, "Not found", "there is no page at this address"}

func problemOf(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	} else if errors.Is(err, consult.ErrNotFound) {
		return &problem{http.StatusNotFound, "Not found", consult.ErrNotFound.Error()}
	} else if refusal, ok := errors.AsType[consult.Refusal](err); ok {
		return &problem{http.StatusUnprocessableEntity, "That cannot be done", refusal.Error()}
	}
	return &problem{http.StatusInternalServerError, "Something went wrong", err.Error()}
}

// A handler is an http.Handler that shows its error as a page.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := h(w, r); err != nil {
		if p := problemOf(err); render(w, p.status, "problem", p) != nil {
			http.Error(w, p.Text, p.status)
		}
	}
}
