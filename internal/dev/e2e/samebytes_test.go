package e2e

import (
	"testing"
)

func TestSameBytesAnywhere(t *testing.T) {
	t.Parallel()
	elsewhere := smallWorkspace(t)
	run(t, elsewhere, []string{allFormats, "TZ=Asia/Tokyo", "GOMAXPROCS=1", "LC_ALL=de_DE.UTF-8"}, "run", "--set", "limits.concurrency=1")
	want := outputs(t, elsewhere)
	sameOutputs(t, want, fullRun(t))
	if want["figures/deliberation/forest.png"] == "" || want["figures/deliberation/forest.pdf"] == "" {
		t.Error("no PNG or no PDF file was compared")
	}
}
