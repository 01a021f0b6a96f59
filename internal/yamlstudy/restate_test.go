package yamlstudy_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
)

const (
	restateFile  = "data/raw/mine/prompts/restate.tmpl"
	usualRequest = "that you gave in your last reply"
)

// speaksInProse states no rating until it is asked what it answered.
func speaksInProse(prompt string) string {
	if strings.Contains(prompt, usualRequest) || strings.Contains(prompt, "Was war") {
		return `{"answer": 4}`
	}
	return "I lean to four."
}

func restatements(server *fakemodel.Server, request string) (n int) {
	for _, r := range server.Requests() {
		n += strings.Count(r.Prompt(), request)
	}
	return n
}

func TestTheTemplateRestateIsWrittenByARunAndNotByAPlan(t *testing.T) {
	t.Parallel()
	w := newStudy(t, basic)
	server := serve(t, w, speaksInProse)
	w.Run("plan")
	if _, err := os.Stat(w.Path(restateFile)); err == nil {
		t.Error("plan wrote a file")
	}
	w.Run("generate")
	if !strings.Contains(w.Text(restateFile), usualRequest) || restatements(server, usualRequest) != 12 {
		t.Errorf("%d restatements, want 12", restatements(server, usualRequest))
	}
	if again := w.Run("generate"); strings.Contains(again, "replayed") {
		t.Errorf("writing the template made the stage stale: %s", again)
	}

	w.Put("de/restate.tmpl", "Was war deine Antwort ({{.Label}}, {{.Lowest}} bis {{.Highest}})?")
	w.Run("generate", "prompts=de")
	if got := restatements(server, "Was war deine Antwort (Rating, 1 bis 5)?"); got != 12 || len(server.Requests()) != 3*12 {
		t.Errorf("%d translated restatements in %d calls", got, len(server.Requests()))
	}
	w.Put("de/restate.tmpl", "{{.Lable}}")
	w.Fail("de/restate.tmpl:1: broken template: unknown field .Lable", "generate", "prompts=de")
}

func TestWithoutRestatingTheQuestionIsAskedAgain(t *testing.T) {
	t.Parallel()
	w := newStudy(t, basic)
	server := serve(t, w, speaksInProse)
	w.Run("generate", "--set=restate=false")
	if r := answersOf(w)[0]; !math.IsNaN(r.Answer) || r.Cause != "unreadable" || len(server.Requests()) != 3*12 || restatements(server, usualRequest) != 0 {
		t.Errorf("%+v, in %d calls", r, len(server.Requests()))
	}
}

func TestAGroupHearsTheReplyAndNeverItsRestatement(t *testing.T) {
	t.Parallel()
	w := newStudy(t, basic+"item_count: 1\ngroup: {sizes: [2], rounds: 1}\n", map[string]string{
		"prompts/reflection.tmpl": "{{.item.scenario}} {{.frame}} Heard:{{range .group.turns}} [{{.text}}]{{end}}",
	})
	serve(t, w, speaksInProse)
	w.Run("generate")
	finals := 0
	for _, r := range w.Journal() {
		if r.Step == "answer" {
			finals++
			if prompt := studytest.Prompt(r); !strings.HasSuffix(prompt, "Heard: [I lean to four.] [I lean to four.]") {
				t.Errorf("a seat was sent %q", prompt)
			}
		}
	}
	if finals != 4 {
		t.Errorf("%d final answers, want 4", finals)
	}
}
