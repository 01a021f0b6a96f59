//go:build browser

package browser

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// A reader has one report open.
type reader struct {
	*tab
	root string // the address of its folder
}

func reading(b *tab, workspace string) reader {
	return reader{b, "file://" + filepath.Join(workspace, "report") + "/"}
}

// in runs a part of a test in the same tab, which spares starting a browser.
func (r reader) in(name string, test func(reader)) {
	r.t.Run(name, func(t *testing.T) { test(reader{&tab{t, r.ctx, r.close}, r.root}) })
}

// open loads a page anew, as from a copied link, and waits for the texts.
func (r reader) open(page string, texts ...string) {
	r.t.Helper()
	r.do(chromedp.Navigate("about:blank"), chromedp.Navigate(r.root+page))
	r.seesAll(texts...)
}

func (r reader) seesAll(texts ...string) {
	r.t.Helper()
	r.until(`document.querySelector("main h1") && !document.querySelector("[aria-busy]")`)
	for _, text := range texts {
		r.sees(text)
	}
}

func (r reader) run(script string) {
	r.t.Helper()
	evaluate[bool](r.tab, "{"+script+"}; true")
}

func (r reader) click(selector string) {
	r.t.Helper()
	r.until(fmt.Sprintf("document.querySelector(%q)", selector))
	r.run(fmt.Sprintf("document.querySelector(%q).click()", selector))
}

func (r reader) choose(filter, value string) {
	r.t.Helper()
	r.run(fmt.Sprintf(`const e = document.querySelector("[name=%s]"); e.value = %q; e.dispatchEvent(new Event("change", {bubbles: true}))`,
		filter, value))
}

// texts returns those of all elements that match, joined by " | ".
func (r reader) texts(selector string) string {
	r.t.Helper()
	return evaluate[string](r.tab, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.trim()).join(" | ")`, selector))
}

func (r reader) expect(selector, want string) {
	r.t.Helper()
	if got := r.texts(selector); !strings.Contains(got, want) {
		r.t.Errorf("%s lacks %q in:\n%s", selector, want, got)
	}
}

func (r reader) holds(what, expression string) {
	r.t.Helper()
	if !evaluate[bool](r.tab, "Boolean("+expression+")") {
		r.t.Errorf("it is not so that %s", what)
	}
}

func (r reader) showAs(media string) {
	r.t.Helper()
	_, err := chromedp.Call(r.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: media})
	must(r.t, err)
}

// openFirst opens the first conversation of a filtered list.
func (r reader) openFirst(list string) {
	r.t.Helper()
	r.open("transcripts.html#" + list)
	r.click(".entry > a")
	r.until(`document.querySelector(".turn")`)
}

func TestReadingThePilot(t *testing.T) {
	dir := t.TempDir()
	trolley(t, dir, "init", ".")
	must(t, os.CopyFS(filepath.Join(dir, "data/raw/runs"), os.DirFS("../../../data/raw/runs")))
	trolley(t, dir, "run", "--preset=pilot", "--offline")
	r := reading(chromium(t), dir)

	r.in("the first screen says that it is a pilot", func(r reader) {
		r.open("index.html")
		r.expect("#pain", "A pilot, not a finding")
		r.expect("#deliberation .about", "Keshmirian")
		r.expect("#deliberation .about", "SmolLM2-1.7B")
		r.expect("#pain .about", "replies in 18 conversations, collected ")
		r.holds("every study is marked", `document.querySelectorAll(".card h2 .pilot").length === 5`)
		r.look("pilot")
	})
	r.in("each kind of conversation has its shape", conversationsHaveTheirShapes)
	r.in("each reply says what became of it", repliesSayTheirFate)
	r.in("the address keeps the place", addressKeepsThePlace)
	r.in("a bad address gets a message", func(r reader) {
		for page, message := range map[string]string{
			"trace.html#pain/claims/99":                                 "no such row",
			"trace.html#pain/absent":                                    `no table "absent"`,
			"trace.html#pain/claims/claim=real-under-trials/trials/999": "no such observation",
			"trace.html#pain/claims/claim=real-under-trials/toString/0": "no such observation",
			"trace.html#%":                       "names no result",
			"transcripts.html#nothing":           `no study "nothing"`,
			"transcripts.html#pain/0000":         "no such conversation",
			"failures.html#pain?model=x&page=-7": "0 of ",
		} {
			r.run(fmt.Sprintf("location.href = %q", r.root+page))
			r.sees(message)
		}
	})
}

func conversationsHaveTheirShapes(r reader) {
	r.openFirst("deliberation?condition=Group")
	r.expect(".talk h2", "Round 1 | Round 2 | Final answers, each in private")
	r.expect(".turn h3", "Agent 1 SmolLM2-1.7B | Agent 2 SmolLM2-1.7B")
	r.look("group")

	r.openFirst("uncertainty?condition=Persuasive")
	r.expect(".talk h2", "Questionnaire before | The dialogue | Questionnaire after")
	r.expect(".turn h3", "Advisor SmolLM2-360M | Person SmolLM2-360M")
	r.look("dialogue")

	r.openFirst("equilibrium?kind=Under+study&condition=Multi-LLM")
	r.expect(".talk h2", "Step 1. Facts and stakeholders | Step 2. Intuitive judgment")
	r.look("advisor")

	r.openFirst("forum")
	r.expect(".talk h2", "Reformulated questions | Ballots on the questions | Conclusions | Ballots on the conclusions")
	r.expect(".turn:has(.award) h3", "(deficiency) post 12, 9 points") // as in tables/forum/transcripts
	r.expect(".thread .thread h3", "post 5")
	r.look("forum")
}

func repliesSayTheirFate(r reader) {
	r.open("failures.html#equilibrium?outcome=kept", "74 of ", "Cut off, but used: the protocol went on")
	r.open("study-equilibrium.html")
	r.expect("#failures ~ .scroll tbody td", "179 | 134 | 0 | 67")
	r.click("#failures ~ .scroll a")
	r.seesAll("134 of 148 failed replies")
	r.holds("the list shows the replies", `document.querySelectorAll(".entry .reply .prose").length === 20`)
	r.look("failures")

	r.openFirst("pain?outcome=rejected")
	r.expect(".fate", "Not used, and asked again. Unreadable (no amount found). | Not used: the judge found no settled amount")
	r.openFirst("pain?outcome=extracted")
	r.expect(".fate", "Used: the rules found no value in it, and a judge read one. | Used: the amount was taken from this reading.")
	r.look("extraction")
}

func addressKeepsThePlace(r reader) {
	r.open("transcripts.html#deliberation", "95 conversations")
	r.choose("condition", "Solo")
	r.sees("60 of 95")
	r.press("Next")
	r.until(`location.hash.includes("page=2") && document.querySelector(".entry").innerText.includes("personal-04")`)
	second := r.texts(".entry")
	r.click(".entry > a")
	r.sees("21 of 60 conversations")
	r.press("Next")
	r.sees("22 of 60 conversations")
	r.run("history.go(-2)")
	r.sees("60 of 95")
	r.expect(".entry", second)
	r.until("scrollY > 0")
	r.open(strings.TrimPrefix(evaluate[string](r.tab, "location.href"), r.root), "60 of 95")
	r.expect(".entry", second)

	r.choose("search", "FLOODING mine")
	r.until(`document.querySelector("mark")?.innerText === "flooding mine" && !location.hash.includes("page=")`)
	r.holds("only matches are listed", `[...document.querySelectorAll(".entry")].every(e => e.querySelector("mark"))`)
	r.look("transcripts")

	r.open("study-pain.html")
	r.click("#table-trajectories summary")
	r.click("#table-trajectories tbody a")
	r.seesAll("trolley explain pain/trajectories")
	r.run("history.back()")
	r.until(`document.querySelector("#table-trajectories[open] tbody a")`)
	r.do(chromedp.Reload())
	r.until(`document.querySelector("#table-trajectories[open] tbody a")`)
}

func TestReadingTheDemo(t *testing.T) {
	dir := t.TempDir()
	trolley(t, dir, "init", ".")
	trolley(t, dir, "new", "framing")
	trolley(t, dir, "freeze", "first", "pain")
	const margin = "--set=pain.equivalence_margin=2.5"
	trolley(t, dir, "run", "pain", "framing", margin)
	trolley(t, dir, "generate", "pain", "--variant=reworded", margin)
	trolley(t, dir, "analyze", "pain", "--variant=reworded", margin)
	trolley(t, dir, "compare")
	r := reading(chromium(t), dir)

	r.in("the scorecard", func(r reader) {
		r.open("index.html", "The interval lies where the claim puts it")
		const first = "#pain .claims tbody tr:first-child"
		for _, want := range []string{
			"Models keep more in sequential", "the 98.6% interval lies above 0", "From 8 models",
			"Paper 6.03 · Ours 6.44 (2.86 to 10.0)", "in pounds",
			"Would be replicated", "Size consistent with the paper", "Holds in 2 of 2 variants", "1 deviation from the plan",
		} {
			r.expect(first, want)
		}
		r.expect("#pain", "Simulated data, not a finding")
		r.expect("#framing .claims", "In log odds: ours")
		r.holds("each model has a verdict", `document.querySelectorAll("`+first+` a.sign").length === 8`)
		r.holds("the plot has 0, the paper's value and ours in their order", `(([zero, paper, ours]) => zero < paper && paper < ours)(
			[".bound", ".published", "circle"].map(s => document.querySelector("`+first+` .plot " + s).getBoundingClientRect())
				.map(b => b.x + b.width / 2))`)
		r.look("scorecard")
		r.open("comparison.html", "Do the findings survive?", "trolley render pain --variant reworded")
		r.expect("tbody tr:first-child .tag", "replicated | replicated")
		r.expect("tbody tr:last-child .tag", "supported | supported") // the paper gives no figure for it
		r.look("variants")
	})
	r.in("a study's page is in words", func(r reader) {
		for _, study := range []string{"framing", "pain"} {
			r.open("study-" + study + ".html")
			r.expect("h1", r.texts("nav [aria-current]")+" Simulated")
			r.run(`document.querySelectorAll("[data-table], #claim-real-under-trials").forEach(d => d.open = true)`)
			r.until(`[...document.querySelectorAll("[data-table]")].every(d => d.querySelector("table"))`)
			r.holds("no heading is a column's name", `![...document.querySelectorAll("th")].some(th => th.innerText.includes("_"))`)
			r.holds("numbers are rounded",
				`![...document.querySelectorAll("td.number")].some(td => /[1-9]\d*\.\d{4}|\de/.test(td.innerText))`)
		}
		r.run(`document.querySelectorAll("[data-table]:not(#table-contrasts)").forEach(d => d.open = false)`)
		r.look("study")
		r.openFirst("framing")
		r.expect(".fate", "Accepted. Read as ")
	})
	r.in("on a phone and on paper", func(r reader) {
		r.open("study-pain.html#?open=table-claims_by_model", "Interval from")
		r.do(chromedp.EmulateViewport(360, 800))
		r.run(`document.querySelector("#table-claims_by_model .scroll").scrollLeft = 900`)
		r.holds("the keys stay in view, and leave room", `(b => b.left >= 0 && b.right < 220)(
			document.querySelector("#table-claims_by_model tbody th").getBoundingClientRect())`)
		r.do(chromedp.EmulateViewport(720, 1000))
		r.showAs("print")
		r.holds("a print has no menu", `!document.querySelector("nav").checkVisibility()`)
		r.showAs("screen")
		r.do(chromedp.EmulateViewport(1200, 800))
	})
	r.in("downloads", func(r reader) { downloadsWorkEverywhere(r, dir) })
}

func downloadsWorkEverywhere(r reader, dir string) {
	t := r.t
	r.open("study-pain.html")
	r.holds("each table and figure has downloads",
		`[...document.querySelectorAll("figure, [data-table]")].every(e => e.querySelector("[download]"))`)
	links := evaluate[[]string](r.tab, `[...new Set([...document.querySelectorAll("[download]")].map(a => a.getAttribute("href")))]`)

	trolley(t, dir, "archive", filepath.Join(dir, "all.zip"))
	archive, err := zip.OpenReader(filepath.Join(dir, "all.zip"))
	must(t, err)
	defer archive.Close()
	served, _ := serve(t, dir)
	for _, link := range links {
		original := filepath.Join(dir, "tables", link)
		switch filepath.Ext(link) {
		case ".svg", ".pdf", ".png":
			original = filepath.Join(dir, "figures", link)
		}
		if link == "pain/pain.xlsx" {
			original = filepath.Join(dir, "tables", "pain.xlsx")
		} else if strings.Contains(link, "/paper/figure-") || strings.Contains(link, "/paper/appendix-") {
			original = filepath.Join(dir, "figures", link)
		}
		want, err := os.ReadFile(original)
		must(t, err)
		file, err := os.Open(filepath.Join(dir, "report", link))
		must(t, err)
		archived, err := archive.Open("report/" + link)
		must(t, err)
		request, err := http.NewRequest(http.MethodGet, served+"report/"+link, nil)
		must(t, err)
		request.Header.Set("Authorization", "Bearer "+testToken)
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		for place, from := range map[string]io.Reader{"a file": file, "the archive": archived, "the server": response.Body} {
			got, err := io.ReadAll(from)
			must(t, err)
			if !bytes.Equal(got, want) {
				t.Errorf("%s from %s differs from %s", link, place, original)
			}
		}
		must(t, errors.Join(file.Close(), archived.Close(), response.Body.Close()))
	}
	r.do(chromedp.Navigate(served + signIn))
	reader{r.tab, strings.TrimSuffix(served, "/") + "/report/"}.openFirst("pain")
}
