//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/xuri/excelize/v2"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
)

const markup = `<img src=x onerror="document.title='ran'">`

func stepsShown(n int) string {
	return fmt.Sprintf(`document.querySelectorAll(".step:not(.waiting)").length === %d`, n)
}

// Everything is done with the keyboard, but for choosing the file.
func TestConsultReloadBatchExportDeleteAndReport(t *testing.T) {
	var allowed atomic.Int64 // the model answers the steps up to this one
	var broken atomic.Bool
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		step := fakeadvisor.Step(r)
		for int64(step) > allowed.Load() && t.Context().Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		if broken.Load() && step == 16 {
			return fakemodel.Response{Status: 503, Text: "the engine is on fire"}
		}
		reply := fakeadvisor.Course{Lead: 29}.Answer(r)
		reply.Text = strings.Replace(reply.Text, "Thought", markup+" Thought", 1)
		return reply
	})
	dir, downloads, options := t.TempDir(), t.TempDir(), []string{"--model=openai/a", "--model=openai/b", "--set=limits.retries=0"}
	trolley(t, dir, "init", ".")
	trolley(t, dir, "run", "equilibrium", "--set=equilibrium.dilemmas=2", "--set=equilibrium.rounds=1")
	link, kill := serve(t, dir, options...)
	first := chromium(t)
	b := first.newTab()

	// The steps arrive one by one.
	b.do(chromedp.Navigate(link + signIn))
	b.look("consult")
	b.tabTo("dilemma")
	b.do(chromedp.KeyEvent("=1+1 Should I tell the truth? " + markup))
	b.press("architecture")
	b.sees("Running")
	b.until(stepsShown(0))
	allowed.Store(3)
	b.until(stepsShown(3))
	b.press("What each model said")
	b.sees("Advisor B")

	// They survive a reload, a closed tab, and a server that is killed.
	b.do(chromedp.Reload())
	b.until(stepsShown(3))
	b.press("Passages retrieved")
	allowed.Store(5)
	b.sees("so reflection begins at step 7")
	b.sees("Principle: Honesty") // what was opened stays so
	b.look("running")
	b.close()
	allowed.Store(9)
	b = first.newTab()
	b.do(chromedp.Navigate(link + "history"))
	b.press("=1+1")
	b.until(stepsShown(8))
	kill()
	b.sees("The server does not answer")
	broken.Store(true)
	allowed.Store(20)
	serve(t, dir, append(options, "--addr="+strings.Trim(strings.TrimPrefix(link, "http:"), "/"))...)

	// A failure, and its retry.
	b.sees("the engine is on fire")
	b.until(stepsShown(13))
	b.look("failed")
	broken.Store(false)
	b.press("Retry")
	b.sees("The judges' scores")
	b.until(stepsShown(18))
	b.sees("Should I tell the truth? " + markup)
	b.sees(markup + " Thought")
	b.until(`!document.querySelector("main img") && document.title !== "ran"`)
	b.look("finished")
	b.press("Scores by judge")
	b.sees("By judge")
	b.until(`document.querySelectorAll("figure circle").length === 10`)
	b.look("analysis")

	// A batch shows each row's progress.
	allowed.Store(2)
	b.press("Consult")
	b.sees("Think a dilemma through")
	b.press("CSV batch")
	b.sees("CSV file")
	file := filepath.Join(downloads, "cases.csv")
	must(t, os.WriteFile(file, []byte("dilemma,text\nloan,Should I lend the money?\nmove,\"Should we move, or stay?\"\n"), 0o666))
	b.do(chromedp.SetUploadFiles("#file", []string{file}))
	b.look("upload")
	b.press("Check the batch")
	b.sees("2 dilemmas")
	b.press("Start the batch")
	b.until(`[...document.querySelectorAll("progress")].map((bar) => bar.value).join() === "2,2"`)
	b.look("batch")
	allowed.Store(20)
	b.sees("2 of 2 finished")

	// History: export, search, replay and deletion.
	b.press("History")
	b.sees("3 consultations")
	b.look("history")
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	must(t, err)
	b.press("Export to Excel")
	checkExport(t, filepath.Join(downloads, "consultations.xlsx"))
	b.tabTo("q")
	b.do(chromedp.KeyEvent("truth\r"))
	b.sees("1 consultation found")
	b.press("Replay")
	b.until(stepsShown(2))
	b.press("Show all")
	b.until(stepsShown(18))
	b.press("Delete")
	b.sees("Delete this consultation?")
	b.look("delete")
	b.press("Delete")
	b.sees("Deleted 1 consultation")
	if left, _ := filepath.Glob(filepath.Join(dir, "data/consultations/2*")); len(left) != 2 {
		t.Errorf("%v are left", left)
	}

	// From a claim in the report to a judge's reply.
	b.press("Report")
	b.sees("Multi-LLM beats multi-agent")
	b.press("Multi-LLM beats multi-agent")
	b.sees("From the table")
	b.press("1 call")
	b.until(`document.querySelector(".reply")?.innerText.includes('"score"')`)
}

func checkExport(t *testing.T, file string) {
	book, err := excelize.OpenFile(file)
	for start := time.Now(); err != nil && time.Since(start) < patience; book, err = excelize.OpenFile(file) {
		time.Sleep(50 * time.Millisecond)
	}
	must(t, err)
	rows, err := book.GetRows("consultations")
	must(t, err)
	formula, err := book.GetCellFormula("consultations", "D6")
	if err != nil || len(rows) != 6 || rows[4][3] != "Should we move, or stay?" ||
		!strings.HasPrefix(rows[5][3], "=1+1 Should") || formula != "" {
		t.Errorf("the export holds %q, and the formula %q", rows, formula)
	}
}

func TestSignInAndSimulatedAdvice(t *testing.T) {
	const token = "a-token-for-this-test"
	t.Setenv("TROLLEY_TOKEN", token)
	dir := t.TempDir()
	trolley(t, dir, "init", ".")
	link, _ := serve(t, dir)
	b := chromium(t)
	b.do(chromedp.Navigate(link))
	b.sees("Sign in")
	b.look("sign-in")
	b.tabTo("token")
	b.do(chromedp.KeyEvent(token + "\r"))
	b.sees("only made-up models")
	b.tabTo("dilemma")
	b.do(chromedp.KeyEvent("Should I keep a promise?"))
	b.press("architecture")
	b.sees("The judges' scores")
	b.sees("Simulated: made-up models")
	b.look("simulated")
}
