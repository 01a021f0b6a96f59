//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
)

// tilesSay waits for the notes under the five means.
func (b *tab) tilesSay(notes ...string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(".tiles small")].map((note) => note.innerText).join("|") === %q`, strings.Join(notes, "|")))
}

func TestTheAdvisorKeepsItsAdviceAndScoresThroughRetries(t *testing.T) {
	const failing, hanging, answering = 0, 1, 2
	var judgeB atomic.Int32
	hung := make(chan struct{}, 1)
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		reply, judged := early.Answer(r), fakeadvisor.Step(r) == 0
		switch {
		case judged && r.Model == "b" && judgeB.Load() == failing:
			return fakemodel.Response{Status: http.StatusUnauthorized, Text: "no key"}
		case judged && r.Model == "b" && judgeB.Load() == hanging:
			hung <- struct{}{}
			<-t.Context().Done()
		case judged && strings.Contains(r.Prompt(), "on two counts") && r.MaxTokens != 3333:
			reply.Finish = "length"
		}
		return reply
	})
	dir := t.TempDir()
	trolley(t, dir, "init", ".")
	must(t, os.WriteFile(filepath.Join(dir, "parking.txt"), []byte("Bicycles belong in the shed."), 0o666))
	link, kill := serve(t, dir, "--model=openai/a", "--model=openai/b", "--set=equilibrium.documents=[parking.txt]")
	b := chromium(t)
	b.consult(link, "Is a white lie wrong?")
	b.sees("cut off (at max_tokens)")
	b.sees("udge b gave no scores, since a call failed")
	b.sees("None of your documents matched, so")
	b.tilesSay("no score was given", "no score was given", "1 judge", "1 judge", "needs the other four")
	b.look("partly-scored")
	const texts = `[...document.querySelectorAll(".step, .verdict")].map((part) => part.innerText).join()`
	shown, at := evaluate[string](b, texts), evaluate[string](b, "location.pathname.slice(1)")
	b.press("Analysis")
	b.tilesSay("no score was given", "no score was given", "1 consultation", "1 consultation", "needs the other four")
	b.look("partial-means")

	// With more tokens, one judge makes up its scores while the other hangs.
	kill()
	asked := len(server.Requests())
	judgeB.Store(hanging)
	link, _ = serve(t, dir, "--model=openai/a", "--model=openai/b", "--set=sampling.max_tokens=3333")
	b.do(chromedp.Navigate(link+signIn), chromedp.Navigate(link+at))
	b.press("Retry the judges")
	b.tilesSay("1 judge", "1 judge", "1 judge", "1 judge", "1 judge")
	<-hung
	b.press("Cancel")
	b.sees("A call is still in flight")
	b.tilesSay("1 judge", "1 judge", "1 judge", "1 judge", "1 judge")
	b.look("cancelled")
	judgeB.Store(answering)
	b.press("Retry the judges")
	b.tilesSay("2 judges", "2 judges", "2 judges", "2 judges", "2 judges")
	if now := evaluate[string](b, texts); now != shown {
		t.Errorf("the steps and the advice were\n%s\nand are\n%s", shown, now)
	}
	if calls := len(server.Requests()) - asked; calls != 1+1+4 { // a's one, b's hung one, and b's four
		t.Errorf("the retries took %d calls", calls)
	}

	for query, found := range map[string]string{`"white lie"`: "1 consultation", `"lie white"`: "0 consultations"} {
		b.do(chromedp.Navigate(link + "history?q=" + url.QueryEscape(query)))
		b.sees(found + " found")
	}
}

func TestTheAdvisorKeepsItsChoicesFromFileToFile(t *testing.T) {
	b, _, _ := openAdvisor(t, early.Answer, "--model=openai/a", "--model=openai/b")
	check := func(content string) {
		file := filepath.Join(t.TempDir(), "cases.csv")
		must(t, os.WriteFile(file, []byte(content), 0o666))
		b.until(`document.querySelector("#file") && (form => [form.get("model"), form.get("architecture"), form.has("judged")].join())` +
			`(new FormData(document.forms[0])) === "b,single,false"`)
		b.do(chromedp.SetUploadFiles("#file", []string{file}))
		b.press("Check the batch")
	}
	b.sees("No documents of yours are loaded")
	evaluate[bool](b, `(form => (form.model.value = "b", form.architecture[0].click(), form.judged.click(), true))(document.forms[0])`)
	b.press("CSV batch")
	check("Should I call, text, or visit?\nDo I stay, go, or wait?\n")
	b.sees("has no column named dilemma or text")
	b.look("no-header")
	check("dilemma,note\nShould I?,\n#MeToo: should I speak?\n")
	b.sees("cases.csv:3")
	check("dilemma\n#MeToo: should I speak?\n")
	b.sees("#MeToo: should I speak?")
	b.press("Choose another file")
	check("dilemma\nShould I?\n")
	b.sees("b · Single · without judges")
}
