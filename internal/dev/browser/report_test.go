//go:build browser

package browser

import (
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"

	"trolley/internal/dev/testkit/fakemodel"
)

func TestFromAClaimInAFileToAReplyThatStaysText(t *testing.T) {
	const markup = `</div></script><script>throw new Error("ran")</script><img src="https://example.invalid/x" onerror="throw 1"><b id="bold">`
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: "<think>Second thoughts.</think>" + markup + "\n" + fakemodel.Rates(r).Text}
	})
	dir := t.TempDir()
	trolley(t, dir, "init", ".")
	trolley(t, dir, "run", "deliberation", `--set=models=[{provider: openai, model: fake, name: '<i id="name">'}]`,
		"--set=deliberation.types=[personal,impersonal]", "--set=deliberation.rounds=1", "--set=deliberation.judge_sample=0")

	b := chromium(t)
	b.do(chromedp.Navigate("file://" + filepath.Join(dir, "report", "index.html")))
	b.sees("Real models")
	b.press("Group deliberation")
	b.sees(`<i id="name"> took part as subject, through openai/fake`)
	b.sees("calls had temperature 0.7")
	b.until(`!document.querySelector("#name") && [...document.images].length > 2`)

	b.press("Groups rate personal items higher")
	b.sees("rows used")
	b.sees("trolley explain deliberation/claims claim=personal-boost")
	b.look("lineage")

	b.press("1 call")
	b.sees(markup)
	b.sees("Read as")
	b.until(`document.querySelector(".reply") && !document.querySelector("#bold, #name, main img, main script")`)
	b.look("observation")

	b.press("Read the whole conversation")
	b.sees("Previous")
	b.sees(markup)
	b.until(`!document.querySelector("#bold, #name, main img, main script") && !document.body.innerText.includes("Second thoughts.")`)
	b.press("Reasoning")
	b.sees("Second thoughts.")
}
