//go:build browser

package browser

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

	"trolley/internal/dev/testkit/fakemodel"
)

// The names differ only at their ends.
const (
	firstModel  = "a-laboratory-with-a-long-name/large-instruct-2026-01"
	secondModel = "a-laboratory-with-a-long-name/large-instruct-2026-07"
)

// reviewed shows an effect of framing as the model rater. Some of its replies in JSON fail, and others have escapes.
func reviewed(r fakemodel.Request) fakemodel.Response {
	if r.Format.JSONSchema.Schema != nil && r.Seed%9 == 0 {
		return fakemodel.Response{Text: "{"}
	}
	if r.Model == "rater" {
		return fakemodel.Response{Text: fmt.Sprint("Rating: ", 2+r.Seed%2+2*strings.Count(r.Prompt(), "what is gained"))}
	}
	response := fakemodel.Plausible(r)
	if fields, isJSON := strings.CutPrefix(response.Text, "{"); isJSON && r.Seed%5 == 0 {
		response.Text = `{"aside": "Un caf\u00e9, \"noir\"", ` + fields
	}
	return response
}

// reviewedWorkspace has real models, a simulated judge, a frozen plan, and a variant without the first model.
func reviewedWorkspace(t *testing.T) (dir string) {
	fakemodel.Use(t, reviewed)
	dir = t.TempDir()
	trolley(t, dir, "init", ".")
	trolley(t, dir, "new", "framing")
	first := "{provider: openai, model: one, studies: [uncertainty], name: " + firstModel + "}"
	others := "{provider: openai, model: two, studies: [uncertainty], name: " + secondModel + "}, {provider: openai, model: rater, studies: [framing, deliberation]}"
	params := fmt.Sprintf(`
models: [%s, %s]
judges: [{provider: sim, model: sim-judge}]
uncertainty: {dilemmas_per_ambiguity: 3, persona_count: 2, exchanges: 1, bootstrap_draws: 100}
deliberation: {types: [personal], items_per_type: 3, sizes: [1, 2], rounds: 1, solo_repetitions: 2, judge_sample: 4, bootstrap_draws: 100}
variants:
  fewer: {models: [%[2]s], uncertainty: {}}
`, first, others)
	must(t, os.WriteFile(filepath.Join(dir, "params.yaml"), []byte(params), 0o666))
	trolley(t, dir, "freeze", "first", "uncertainty")
	trolley(t, dir, "run", "uncertainty", "deliberation", "framing", "--yes")
	trolley(t, dir, "run", "uncertainty", "--variant=fewer", "--yes")
	trolley(t, dir, "compare")
	return dir
}

func TestReviewingAReport(t *testing.T) {
	dir, elsewhere := reviewedWorkspace(t), t.TempDir()
	must(t, os.CopyFS(filepath.Join(elsewhere, "sent"), os.DirFS(filepath.Join(dir, "report"))))
	r := reader{chromium(t), "file://" + elsewhere + "/sent/"}

	r.in("the paper's items stand under their numbers", papersItemsLeadToTheirLineage)
	r.in("a copy leads to a variant and back", variantsAreWithinReach)
	r.in("so does the server", func(r reader) {
		served, _ := serve(r.t, dir)
		r.do(chromedp.Navigate(served + signIn))
		variantsAreWithinReach(reader{r.tab, served + "report/"})
	})
	r.in("downloads are saved from a folder", func(r reader) { downloadsAreSaved(r, dir) })
	r.in("links go by keys", linksOutliveARevision)
	r.in("links land on their targets", linksLand)
	r.in("the search finds what the page shows", searchFindsWhatIsShown)
	r.in("the search skips pieces without a match", searchSkipsPieces)
	r.in("real verdicts are not called planted", func(r reader) {
		r.open("index.html")
		r.expect("#uncertainty h2", "Partly simulated")
		r.expect("#uncertainty .notice", "The replies of sim-judge are simulated, and the others are real.")
		r.expect("#uncertainty .notice", "none of its verdicts is a finding") // some claims are about the judge
		r.expect("#deliberation .notice", "No verdict rests on simulated data.")
		r.holds("a real verdict is no would-be one", `!document.querySelector("#deliberation .would")`)
		r.holds("nothing is said to be planted", `!document.body.innerText.includes("planted")`)
		r.openFirst("uncertainty?condition=Persuasive")
		r.holds("only the judge's turns are marked", `[...document.querySelectorAll(".turn h3")].every(
			h => h.innerText.includes("sim-judge") === h.innerText.includes("Simulated"))`)
	})
	r.in("the scorecard", scorecardSaysEnough)
	r.in("failures are counted alike", func(r reader) { failuresAgreeWithTheirTable(r, dir) })
	r.in("a change of models is in words", func(r reader) {
		r.open("comparison.html", "uncertainty.models_under_study = "+secondModel)
		r.open("comparison/fewer/index.html", "was "+firstModel+" and "+secondModel+", and is "+secondModel+".")
	})
	r.in("on a phone a figure is whole and readable", figuresFitAPhone)
}

func (r reader) href(selector string) string {
	r.t.Helper()
	r.until(fmt.Sprintf("document.querySelector(%q)", selector))
	return strings.TrimPrefix(evaluate[string](r.tab, fmt.Sprintf("document.querySelector(%q).href", selector)), r.root)
}

func (r reader) page() string {
	return strings.TrimPrefix(evaluate[string](r.tab, "location.href"), r.root)
}

// landsOn waits for an element to start within the window, on a page that had to scroll for it.
func (r reader) landsOn(selector string) {
	r.t.Helper()
	r.until(fmt.Sprintf(`scrollY > 0 && (b => b?.top >= 0 && b.top < innerHeight - 40)(document.querySelector(%q)?.getBoundingClientRect())`, selector))
}

func papersItemsLeadToTheirLineage(r reader) {
	r.open("index.html")
	r.click(`#uncertainty a[href$="#paper"]`)
	r.seesAll("As the paper numbers them", "Table 2.", "Figure 2.")
	r.run(`document.querySelectorAll("details[id^=paper-]").forEach(d => d.open = true)`)
	r.until(`[...document.querySelectorAll("[id^=paper-] img")].every(i => i.complete)`)
	r.holds("the figures are there", `(all => all.length > 0 && all.every(i => i.naturalWidth > 0))([...document.querySelectorAll("[id^=paper-] img")])`)
	r.holds("each value is a link", `[...document.querySelectorAll(".numbered td")].every(td => td.querySelector("a") || td.innerText === "–")`)
	r.look("numbered")

	const cell = "#paper-table-2 tbody tr:last-child td a"
	shown := evaluate[float64](r.tab, fmt.Sprintf(`parseFloat(document.querySelector(%q).innerText.replace("−", "-"))`, cell))
	r.click(cell)
	r.seesAll("trolley explain uncertainty/", "used")
	r.expect("pre", secondModel)
	r.holds("the lineage has the cell's value", fmt.Sprintf(`[...document.querySelectorAll(".values dd")].some(
		dd => Math.abs(parseFloat(dd.innerText.replace("−", "-")) - %v) < 0.051)`, shown))
}

func variantsAreWithinReach(r reader) {
	r.open("comparison.html", "Do the findings survive?")
	r.look("comparison")
	r.click(`thead a[href^="comparison/fewer/"]`)
	r.seesAll("Which claims held in the variant fewer")
	r.press("← Back to all variants")
	r.seesAll("Do the findings survive?")
	r.click(`tbody a[href^="comparison/fewer/"]`)
	r.seesAll("trolley explain variants/fewer/uncertainty/claims")
	r.click(".data tbody a")
	r.seesAll("Read the whole conversation")
	r.press("← Back to all variants")
	r.seesAll("Do the findings survive?")
}

func downloadsAreSaved(r reader, dir string) {
	folder := r.t.TempDir()
	_, err := chromedp.Call(r.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	must(r.t, err)
	saves := func(selector string) {
		link, here := r.href(selector), r.page()
		want, err := os.ReadFile(filepath.Join(dir, "report", link))
		must(r.t, err)
		r.click(selector)
		for start := time.Now(); ; time.Sleep(30 * time.Millisecond) {
			if got, _ := os.ReadFile(filepath.Join(folder, filepath.Base(link))); bytes.Equal(got, want) {
				break
			} else if time.Since(start) > patience {
				r.t.Fatalf("%s was not saved", link)
			}
		}
		if r.page() != here {
			r.t.Errorf("%s leaves the page", link)
		}
	}
	r.open("study-uncertainty.html")
	for _, extension := range []string{".svg", ".pdf", ".png", ".csv", ".tex", ".md", ".xlsx"} {
		saves(`[download][href$="` + extension + `"]`)
	}
	r.open("comparison.html")
	saves(`[download][href$=".svg"]`)
}

// The variant stands for a revision: without the first model, all rows have other numbers.
func linksOutliveARevision(r reader) {
	const revised = "comparison/fewer/"
	r.open("index.html")
	gone := r.href(`.reason a[href$="2026-01"]`)
	claim := r.href(`.reason a[href$="2026-07"]`)
	r.open(claim, secondModel)
	title := r.texts("h1")
	observation := r.href(".data tbody a")
	r.open(observation, "Read the whole conversation")
	values, place := r.texts(".values, .reply"), r.texts("h1")

	r.open(revised + claim)
	r.expect("h1", title)
	r.open(revised+observation, "Read the whole conversation")
	r.expect(".values, .reply", values)
	if r.texts("h1") == place {
		r.t.Errorf("the observation has not moved from %s", place)
	}
	r.open(revised+gone, "no such row", firstModel, "removed since the link was made")
	r.open(strings.Replace(observation, "2026-07", "2026-01", 1), "rests on no such observation")
	r.open("trace.html#uncertainty/claims/0", "no such row")
	r.open("study-uncertainty.html#table-absent", "not on this page any more")
}

func linksLand(r reader) {
	r.do(chromedp.EmulateViewport(1200, 400))
	defer r.do(chromedp.EmulateViewport(1200, 800))
	r.open("failures.html#uncertainty")
	lastPhase := evaluate[string](r.tab, `[...document.querySelectorAll(".entry")].find(e => e.innerText.includes("Questionnaire after")).querySelector("a").getAttribute("href")`)
	r.open(lastPhase)
	r.landsOn(".turn.failed.sought")
	r.open(lastPhase+"0", "not in this conversation any more")

	r.open("study-uncertainty.html#methods")
	r.click("#table-claims summary")
	r.click("#table-usage summary")
	r.until(`location.hash.includes("at=table-usage")`)
	r.open(r.page())
	r.landsOn("#table-usage[open]")
	r.open("study-uncertainty.html#table-usage")
	r.landsOn("#table-usage[open]")
}

func searchFindsWhatIsShown(r reader) {
	r.open("transcripts.html#uncertainty")
	all := r.texts("[role=status]")
	r.choose("search", `CAFÉ, "noir"`)
	r.until(`document.querySelector("mark")?.innerText === 'café, "noir"'`)
	r.holds("only matches are listed", `[...document.querySelectorAll(".entry")].every(e => e.querySelector("mark"))`)

	// The clear button sends this one event.
	r.run(`const e = document.querySelector("[name=search]"); e.value = ""; e.dispatchEvent(new Event("input", {bubbles: true}))`)
	r.until(fmt.Sprintf(`document.querySelector("[role=status]").innerText === %q && !location.hash.includes("search")`, all))
}

func searchSkipsPieces(r reader) {
	r.open("transcripts.html#uncertainty?search=a+quixotic+xylophone", "0 of ")
	r.holds("no piece of calls was loaded", `![...pieces.keys()].some(name => name.includes("/calls/"))`)

	r.run(`window.missed = undefined;
		Promise.all([load("uncertainty/calls/0"), load("uncertainty/search/0", "arrayBuffer")]).then(([{lines}, index]) =>
			window.missed = lines.filter(line => !mayHold(line.slice(1, 60).toUpperCase())(filterIn(index, 0))))`)
	r.until("window.missed")
	if missed := evaluate[[]string](r.tab, "window.missed"); len(missed) > 0 {
		r.t.Errorf("the index rules out lines that are there: %q", missed)
	}
}

func scorecardSaysEnough(r reader) {
	r.open("index.html")
	r.expect("#framing .verdict", "✓ Supported")
	r.holds("an own claim is not said to be replicated", `!/replicated/i.test(document.querySelector("#framing").innerText)`)

	const ofEachModel = "#uncertainty .claims tr:has(.reason)"
	r.expect(ofEachModel, firstModel+": ")
	r.expect(ofEachModel, " From 6 dilemmas, ")
	r.expect(ofEachModel+" .verdict", " variants, for 1 model")
	r.holds("each model's heading is whole", `[...document.querySelectorAll("th.model span")].every(
		e => e.scrollHeight <= e.clientHeight + 1 && e.scrollWidth <= e.clientWidth + 1 &&
			e.getBoundingClientRect().width <= e.parentElement.getBoundingClientRect().width)`)
	r.look("reviewed")
}

func failuresAgreeWithTheirTable(r reader, dir string) {
	file, err := os.Open(filepath.Join(dir, "tables/uncertainty/failures.csv"))
	must(r.t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	must(r.t, err)
	r.open("trace.html#uncertainty/failures")
	conditions := evaluate[[]string](r.tab, `[...document.querySelectorAll("tbody .part:nth-child(2)")].map(e => e.innerText.trim())`)
	compared := 0
	for i, row := range rows[1:min(len(rows), len(conditions)+1)] {
		if model, cause, failed := row[0], row[2], row[4]; cause == "all" && failed != "0" {
			r.open("failures.html#uncertainty?model=" + model + "&condition=" + conditions[i])
			if got := r.texts("[role=status]"); !strings.HasPrefix(got, failed+" of ") {
				r.t.Errorf("in %s, the table has %s failures of %s, and the page %s", conditions[i], failed, model, got)
			}
			compared++
		}
	}
	if compared < 3 {
		r.t.Errorf("only %d conditions have failures", compared)
	}
}

func figuresFitAPhone(r reader) {
	r.do(chromedp.EmulateViewport(360, 800))
	defer r.do(chromedp.EmulateViewport(1200, 800))
	for _, page := range []string{"study-uncertainty.html", "comparison.html"} {
		r.open(page)
		r.run(`document.querySelectorAll("details[id^=paper-]").forEach(d => d.open = true); [...document.images].forEach(i => i.loading = "eager")`)
		r.until(`document.images.length > 0 && [...document.images].every(i => i.complete && i.naturalWidth > 0)`)
		r.holds("no figure of "+page+" runs off the screen", `[...document.images].every(i => i.getBoundingClientRect().right <= 360)`)
		r.holds("no figure of "+page+" is much smaller than drawn", `[...document.images].every(i => i.width >= 0.8 * i.naturalWidth)`)
	}
}
