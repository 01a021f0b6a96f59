package progress

import (
	"strings"
	"testing"
	"time"
)

func TestTimeLeftIgnoresReplayAndLinesArePlain(t *testing.T) {
	var out strings.Builder
	log := New(&out)
	bar := log.Start("study", 100)
	for range 40 {
		bar.Replayed()
	}
	for range 20 {
		bar.Made(100)
	}
	if got, _ := bar.state(time.Minute); got != "60/100 calls, 2,000 tokens, 2m0s left" {
		t.Error(got)
	}
	bar.Explain(func() string { return "a asks for fewer calls" })
	if got, _ := bar.state(time.Minute); got != "60/100 calls, a asks for fewer calls" {
		t.Error(got)
	}
	bar.draw()
	log.Printf("a model wrote \x1b[2J")
	bar.Finish()
	if text := out.String(); strings.ContainsAny(text, "\r\x1b") || !strings.Contains(text, "(20 made, 40 replayed)") {
		t.Errorf("%q", text)
	}
}
