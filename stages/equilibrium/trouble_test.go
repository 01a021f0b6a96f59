package equilibrium

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

// awaits follows a live page's events until one holds a text.
func (s *site) awaits(path, text string) {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.url+path+"/events", nil)
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.token)
	client := http.Client{Timeout: time.Minute}
	response, err := client.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
	s.t.Fatalf("%s never showed %q:\n%s", path, text, s.get(path).body)
}

func TestADelayByThrottlingIsShownToAllWhomItHolds(t *testing.T) {
	fakemodel.Use(t, func(fakemodel.Request) fakemodel.Response {
		return fakemodel.Response{Instead: func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			http.Error(w, "slow down", http.StatusTooManyRequests)
		}}
	})
	s := serve(t, studytest.New(t, Study), "openai/a", "limits.concurrency=2")
	first := s.consult(formFor("First?"))
	s.awaits(first, "slow down")
	second := s.consult(formFor("Second?"))
	s.awaits(second, "a asks for fewer calls; the next try is at")
	for _, at := range []string{first, second} {
		s.post(at+"/cancel", nil)
		s.expect(s.settled(at), ok, "Cancelled")
	}
	s.awaits(s.consult(formFor("Third?")), "a asks for fewer calls") // the pause outlasts the call that met it
}

func TestADelayByAHungCallHoldsNobodyOnceItIsCancelled(t *testing.T) {
	for _, order := range []string{"/cancel", "/delete"} {
		gate := make(chan struct{})
		release := sync.OnceFunc(func() { close(gate) })
		fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
			if strings.Contains(r.Prompt(), "Hang?") {
				<-gate
			}
			return early.Answer(r)
		})
		s := serve(t, studytest.New(t, Study), "openai/a", "limits.concurrency=1", "limits.timeout_seconds=20")
		t.Cleanup(release)
		hung := s.consult(formFor("Hang?"))
		s.awaits(hung, "a has not answered yet; the call times out at")
		next := s.consult(formFor("Next?"))
		s.expect(s.get(next), ok, "Queued")
		s.post(hung+order, nil)
		s.expect(s.settled(next), ok, "Finished")
		if order == "/cancel" {
			s.expect(s.get(hung), ok, "Cancelled")
		}
		release()
	}
}

func TestAdviseTellsOfADelayAndOfMissingScores(t *testing.T) {
	var calls atomic.Int64
	var mended atomic.Bool
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if calls.Add(1) == 2 {
			return fakemodel.Response{Status: http.StatusInternalServerError, Text: "the engine is on fire"}
		} else if !mended.Load() && strings.Contains(r.Prompt(), "on two counts") {
			return fakemodel.Response{Text: "It is fine."}
		}
		return early.Answer(r)
	})
	w := studytest.New(t, Study)
	command := []string{"advise", "Should I?", "--model=openai/a"}
	inOrderIn(t, strings.Join(strings.Fields(w.Run(command...)), " "), "Waiting: a call to a failed; the next try is in", "on fire",
		"SCORES", "Judge a gave only some scores, since its replies were invalid")
	before := len(server.Requests())
	mended.Store(true)
	if out := w.Run(command...); strings.Contains(out, "only some") || len(server.Requests()) != before+1 {
		t.Errorf("after %d more calls:\n%s", len(server.Requests())-before, out)
	}
}

func TestABatchIsPreviewedAtAboutItsCost(t *testing.T) {
	server := fakemodel.Use(t, fakeadvisor.Course{Lead: 29}.Answer)
	w := studytest.New(t, Study)
	s := serve(t, w, "models=[{provider: openai, model: a, prices: {input: 10, output: 10}}]", "spending_cap=100")
	file := base64.RawURLEncoding.EncodeToString([]byte("dilemma\nShould I call, text, or visit?\nSell it, or keep it?\n"))
	form := url.Values{"name": {"b.csv"}, "previewed": {file}, "model": {"a"}, "architecture": {advisor.KRB}, "judged": {"yes"}}
	preview := s.post("/batches/preview", form)
	s.expect(preview, ok, "2 dilemmas", "Should I call, text, or visit?", "Sell it, or keep it?")
	if _, err := os.Stat(w.Path(consult.Folder)); err == nil || len(server.Requests()) > 0 {
		t.Error("something was stored, or sent to the model")
	}
	s.expect(s.settled(s.post("/batches", form).path), ok, "2 of 2 finished")

	spent := regexp.MustCompile(`has spent \$([\d.]+) `).FindStringSubmatch(s.get("/").body)[1]
	for pattern, actual := range map[string]string{
		`(\d+) to (\d+) calls`: fmt.Sprint(len(server.Requests())), `\$([\d.]+) to \$([\d.]+)`: spent,
	} {
		var numbers []float64 // the two ends, and what it took
		for _, text := range append(regexp.MustCompile(pattern).FindStringSubmatch(preview.body)[1:], actual) {
			x, err := strconv.ParseFloat(text, 64)
			must(t, err)
			numbers = append(numbers, x)
		}
		t.Log(numbers)
		if numbers[2] < numbers[0] || numbers[2] > numbers[1] {
			t.Errorf("%s: it took %v, and the preview said %v", pattern, numbers[2], numbers[:2])
		}
	}
}
