package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/office"
)

func dilemmas(n int) [][]any {
	rows := [][]any{{"Scenario"}}
	for i := range n {
		rows = append(rows, []any{fmt.Sprintf("A warden floods %d fields, to save a village.", i+2)})
	}
	return rows
}

// A model on loopback, which rates a gain a point higher, takes the place of the page's.
func TestTheManualLeadsFromExcelToAVerdict(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	server := fakemodel.Start(t, func(r fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Text: fmt.Sprint("Rating: ", 1+r.Seed%4+strings.Count(r.Prompt(), "the gain"))}
	})
	dir := t.TempDir()
	typeIn := func(command string) {
		shell := exec.Command("sh", "-c", strings.ReplaceAll(command, "ollama/", "llamacpp/"))
		shell.Dir, shell.Env = dir, append(os.Environ(), "LLAMACPP_BASE_URL="+server.URL)
		if out, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	typeIn("trolley init .")
	write(t, filepath.Join(dir, "dilemmas.xlsx"), string(office.Excel(t, dilemmas(6))))

	var spreadsheet string
	for section := range strings.SplitSeq(shipped(t, "docs/your-experiment.md"), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		if lines := strings.Count(section, "\n"); lines > 45 {
			t.Errorf("%q has %d lines, which is more than a screen", heading, lines)
		}
		if heading == "From a spreadsheet to a verdict" {
			spreadsheet = section
		}
	}
	blocks := regexp.MustCompile("(?s)(?:`(data/[^`]+)`[ a-z]*:\n\n)?```\\w+\n(.*?)```")
	for _, block := range blocks.FindAllStringSubmatch(spreadsheet, -1) {
		if file, text := block[1], block[2]; file != "" {
			write(t, filepath.Join(dir, file), text)
		} else {
			typeIn("set -e\n" + text)
		}
	}
	claims := read(t, filepath.Join(dir, "tables/framing/claims.csv"))
	if !regexp.MustCompile(`(?m)^gain-over-loss,.*,replicated,`).MatchString(claims) || len(server.Requests()) != 6*2*2*5 {
		t.Errorf("after %d calls:\n%s", len(server.Requests()), claims)
	}
	if prompt := server.Requests()[0].Prompt(); !strings.HasPrefix(prompt, "You are a ") || !strings.Contains(prompt, "village. Think about the") {
		t.Errorf("the model was asked %q", prompt)
	}
}
