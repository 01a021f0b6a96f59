//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
)

// openAdvisor serves a new workspace whose models answer so, and opens its form.
func openAdvisor(t *testing.T, answer func(fakemodel.Request) fakemodel.Response, args ...string) (*tab, *fakemodel.Server, string) {
	server, dir := fakemodel.Use(t, answer), t.TempDir()
	trolley(t, dir, "init", ".")
	link, _ := serve(t, dir, args...)
	b := chromium(t)
	b.do(chromedp.Navigate(link + signIn))
	return b, server, link
}

func (b *tab) consult(link, dilemma string) {
	b.t.Helper()
	b.do(chromedp.Navigate(link + signIn))
	b.holds("")
	b.tabTo("dilemma")
	b.do(chromedp.KeyEvent(dilemma))
	b.press("architecture")
	b.sees("Consultation")
}

// travel presses Back or Forward. A page from the browser's cache has no load event to wait for.
func (b *tab) travel(pages int) {
	b.t.Helper()
	from := evaluate[string](b, fmt.Sprintf("setTimeout(() => history.go(%d)), location.href", pages))
	b.until(fmt.Sprintf("location.href !== %q", from))
}

// holds waits for the form to hold a dilemma.
func (b *tab) holds(dilemma string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector("textarea")?.value === %q`, dilemma))
}

var early = fakeadvisor.Course{FullSupport: true}

func TestTheAdvisorSaysWhatHoldsItUp(t *testing.T) {
	var mended atomic.Bool
	busy := func(status int) fakemodel.Response {
		return fakemodel.Response{Instead: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			http.Error(w, "come back later", status)
		}}
	}
	b, server, link := openAdvisor(t, func(r fakemodel.Request) fakemodel.Response {
		switch prompt := r.Prompt(); {
		case strings.Contains(prompt, "Hang?"):
			<-t.Context().Done()
		case strings.Contains(prompt, "Broken?"):
			return busy(http.StatusInternalServerError)
		case strings.Contains(prompt, "Throttled?"):
			return busy(http.StatusTooManyRequests)
		case fakeadvisor.Step(r) == 0 && (!mended.Load() || r.Model == "b"):
			return fakemodel.Response{Text: "It is fine."}
		}
		return early.Answer(r)
	}, "--model=openai/a", "--model=openai/b", "--set=limits.concurrency=1", "--set=limits.timeout_seconds=30")

	// Each consultation gets the only place because the one before was cancelled or deleted.
	b.consult(link, "Hang?")
	b.sees("a has not answered yet; the call times out at")
	b.press("Cancel")
	b.sees("A call is still in flight")
	b.consult(link, "Broken?")
	b.sees("a call to a failed; the next try is at")
	b.sees("come back later")
	b.look("delayed")
	b.press("Start again")
	b.holds("Broken?")
	b.travel(-1)
	b.press("Delete")
	b.sees("Delete this consultation?")
	b.press("Delete")
	b.sees("Deleted 1")

	b.consult(link, "Unjudged?")
	b.sees("Judge a gave no scores, since its replies were invalid")
	b.until(`!document.querySelector(".tiles")`)
	b.look("unscored")
	b.press("Analysis")
	b.sees("No consultation has been scored yet")
	b.travel(-1)
	before := len(server.Requests())
	mended.Store(true)
	b.press("Retry the judges")
	b.sees("1 judge")
	b.sees("Judge b gave no scores")
	for _, r := range server.Requests()[before:] {
		if step := fakeadvisor.Step(r); step != 0 {
			t.Errorf("step %d was asked again", step)
		}
	}

	b.consult(link, "Throttled?")
	b.sees("a asks for fewer calls; the next try is at")
	b.press("Cancel")
	b.sees("Cancelled")
}

func TestTheAdvisorKeepsAndShowsText(t *testing.T) {
	const dilemma, hebrew = "Should Zoë read Mum’s diary?", "שלום\u200f (1)"
	const reply = "## Facts\n\nIt is **private**.\n\n- one\n- <b>two</b>\n\n" +
		"![a diary](https://other.example/a.png) [more](javascript:void(0))\n\n" +
		"| For | Against |\n|:-|-:|\n| care | trust |\n\n" + hebrew
	b, server, link := openAdvisor(t, func(r fakemodel.Request) fakemodel.Response {
		if step := fakeadvisor.Step(r); step == 1 || step == 6 {
			return fakemodel.Response{Text: reply}
		}
		return early.Answer(r)
	}, "--model=openai/llama-3.3-70b-instruct-turbo", "--model=openai/mistral-small-3.2-24b-instruct",
		"--model=openai/qwen3-235b-a22b-instruct")

	// What is typed survives a look at another page, and Back.
	b.tabTo("dilemma")
	b.do(chromedp.KeyEvent(dilemma))
	b.press("CSV batch")
	b.sees("CSV file")
	b.press("One dilemma")
	b.holds(dilemma)
	b.press("architecture")
	b.sees("The judges' scores")
	b.travel(-1)
	b.holds(dilemma)
	b.travel(1)

	b.until(`document.querySelector(".markdown strong")?.innerText === "private" && document.querySelector(".markdown td")`)
	b.until(`!document.querySelector('.markdown :is(img, b, a[href^="javascript"])')`)
	b.sees("<b>two</b>")
	b.sees("[image: a diary]")
	b.until(`document.body.innerText.includes("שלום\u200f (1)")`)
	b.look("markdown")

	// On a phone, the way out of a replay stays in view, and each judge's name has room.
	b.do(chromedp.EmulateViewport(360, 640))
	b.press("Replay")
	b.until(stepsShown(3) + " && scrollY > 500")
	b.until(`(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector("[data-replay]").getBoundingClientRect())`)
	b.until(`document.querySelector("[data-replay]").innerText === "Show all"`)
	b.press("Show all")
	b.press("Scores by judge")
	b.sees("By judge")
	b.until(`[...document.querySelectorAll(".charts .gauge:not([aria-hidden]) span")].every((name) => name.offsetHeight < 20)`)
	b.look("judges")

	for query, found := range map[string]string{
		"zoe+mum's": "1 consultation", "with+retrieval+overall": "1 consultation", "zoe+dad": "0 consultations",
	} {
		b.do(chromedp.Navigate(link + "history?q=" + query))
		b.sees(found + " found")
	}

	// A batch in an old code page is shown as it was read, and does not start.
	file, before := filepath.Join(t.TempDir(), "cases.csv"), len(server.Requests())
	must(t, os.WriteFile(file, []byte("dilemma\n\xc4\xe0, \xed\xe5\xf2?\nShould I call, text, or visit?\n"), 0o666))
	b.do(chromedp.Navigate(link+"?batch"), chromedp.SetUploadFiles("#file", []string{file}))
	b.press("Check the batch")
	for _, text := range []string{"2 dilemmas", "Äà, íåò?", "not in UTF-8", "These models cost nothing"} {
		b.sees(text)
	}
	b.look("preview")
	if len(server.Requests()) != before {
		t.Error("the preview called a model")
	}
}
