package equilibrium

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
	"trolley/stages/equilibrium/web"
)

const ok = http.StatusOK

var early = fakeadvisor.Course{FullSupport: true}

// heldAt serves a model whose calls for one step wait until release. Each is announced on arrived.
func heldAt(t *testing.T, step int) (server *fakemodel.Server, arrived chan struct{}, release func()) {
	arrived, gate := make(chan struct{}, 100), make(chan struct{})
	server = fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == step {
			arrived <- struct{}{}
			<-gate
		}
		return early.Answer(r)
	})
	return server, arrived, sync.OnceFunc(func() { close(gate) })
}

func stepsAsked(server *fakemodel.Server) string {
	var steps []int
	for _, r := range server.Requests() {
		steps = append(steps, fakeadvisor.Step(r))
	}
	return fmt.Sprint(steps)
}

const eachStepOnce = "[1 2 3 4 5 6 18 19 20 0 0 0 0]"

func TestAConsultationShowsAllThatHappened(t *testing.T) {
	fakemodel.Use(t, fakeadvisor.Course{Lead: 30}.Answer)
	s, form := serve(t, studytest.New(t, Study), "openai/a", "openai/b"), formFor("Should I tell the truth?")
	form.Set("architecture", advisor.KRB)
	at := s.consult(form)
	p := s.settled(at)
	s.expect(p, ok, "Should I tell the truth?", "Finished", "Cognitive stage",
		"Advisor B <span class=\"model\">b<", "Passages retrieved", "Principle: Honesty",
		"partial conflict between", "not on this path", "Reflective stage", "lead +30", ">50<", ">20<",
		"Unverified", "reaches the margin of 30", "The advice", consult.Disclaimer, "Overall")
	if strings.Contains(p.body, "Simulated") {
		t.Error("real advice is marked as simulated")
	}
	s.expect(s.get("/analysis?id="+path.Base(at)), ok, "By judge", "<span>a</span>",
		"<span>b</span>", "16. The threshold", "Sound.", "Utilitarianism")
	// The two judges always give a 4 and a 5.
	s.expect(p, ok, "Consistency</dt><dd>4.50", "Overall</dt><dd>4.50")
	bars := regexp.MustCompile(`<b>(\d\.\d\d)</b>`).FindAllString(s.get("/analysis").body, 2)
	if slices.Sort(bars); fmt.Sprint(bars) != "[<b>4.00</b> <b>5.00</b>]" {
		t.Errorf("the judges' consistency is drawn as %v", bars)
	}
	s.expect(s.get("/history?q=TRUTH+tell"), ok, "1 consultation found", "Should I tell")
	s.expect(s.get("/history?q=truth+lie&page=7"), ok, "0 consultations found")
}

func TestSimulatedAdviceSaysSoEverywhere(t *testing.T) {
	fakemodel.Use(t, early.Answer)
	w := studytest.New(t, Study)
	s := serve(t, w, "models=[{provider: openai, model: a}]", "judges=[{provider: sim, model: j}]")
	at := s.consult(formFor("One simulated judge is enough."))
	for _, p := range []page{s.settled(at), s.get("/history"), s.get("/analysis")} {
		s.expect(p, ok, "Simulated")
	}
	if caption, _ := workbook(t, s.get("/export.xlsx")).GetCellValue("scores", "A1"); !strings.Contains(caption, "Simulated") {
		t.Error(caption)
	}
	s.stop()
	s = serve(t, w, "openai/a")
	s.settled(s.consult(formFor("All real.")))
	s.expect(s.get("/analysis"), ok, "Means over 1 consultation", "Left out: 1 simulated")
}

func workbook(t *testing.T, p page) *excelize.File {
	book, err := excelize.OpenReader(strings.NewReader(p.body))
	must(t, err)
	return book
}

func TestTextStaysText(t *testing.T) {
	const formula, markup = `=SUM(1,2)`, `</textarea><img src=x onerror="alert(1)">`
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		reply := fakeadvisor.Course{}.Answer(r)
		if strings.HasPrefix(reply.Text, "Thought") {
			reply.Text = formula + markup
		}
		reply.Text = strings.NewReplacer("Sound.", "<img src=x>", "Tell.", "<img src=x>").Replace(reply.Text)
		return reply
	})
	s, form := serve(t, studytest.New(t, Study), "openai/a"), formFor(formula+markup)
	form.Set("architecture", advisor.KRB)
	at, batch := s.consult(form), s.upload("<img src=x>.csv", "dilemma,text\n<img src=x>,<img src=x>\n").path
	form.Set("model", markup)
	for _, p := range []page{
		s.settled(at), s.settled(batch), s.get("/history?q=" + url.QueryEscape(markup)),
		s.get("/analysis?id=" + path.Base(at)), s.get(at + "/delete"), s.post("/consultations", form),
	} {
		if strings.Contains(p.body, "<img src=x") || !strings.Contains(p.body, "&lt;img src=x") {
			t.Errorf("%s: %s", p.path, p.body)
		}
	}
	if events := s.get(at + "/events").body; strings.Contains(events, `\u003cimg`) || !strings.Contains(events, `\u0026lt;img`) {
		t.Error(events)
	}
	book := workbook(t, s.get("/export.xlsx?id="+path.Base(at)))
	for _, cell := range [][2]string{{"consultations", "D4"}, {"consultations", "E4"}, {"steps", "G4"}} {
		value, _ := book.GetCellValue(cell[0], cell[1])
		if computed, err := book.GetCellFormula(cell[0], cell[1]); value != formula+markup || computed != "" || err != nil {
			t.Errorf("%v holds %q, with the formula %q", cell, value, computed)
		}
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	server := fakemodel.Use(t, early.Answer)
	s := serve(t, studytest.New(t, Study), "openai/a")
	for _, headers := range [][]string{
		{"Host", "other.example"}, {"Host", "localhost.other.example:80"},
		{"Host", "192.0.2.1"}, {"Host", "other.example", "Origin", "http://other.example"},
		{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		s.expect(s.get("/history", headers...), http.StatusForbidden)
		s.expect(s.post("/consultations", formFor("Should I?"), headers...), http.StatusForbidden)
	}
	if len(server.Requests()) > 0 {
		t.Error("a refused request reached the model")
	}
	s.expect(s.get("/", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate", "Sec-Fetch-Dest", "document"), ok)
	s.expect(s.get("/", "Host", "localhost:9", "Origin", "http://localhost:9"), ok)
	for _, at := range []string{"/", "/absent", "/report/"} {
		inOrderIn(t, s.get(at).header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';", "frame-ancestors 'none'")
	}
}

func TestATokenGuardsEveryPage(t *testing.T) {
	t.Setenv(web.TokenVariable, "")
	w := studytest.New(t, Study)
	w.Put("report/index.html", "The report")
	s := serve(t, w, "-host=advisor.example")
	token, plain := s.token, serve(t, studytest.New(t, Study))
	s.token, plain.token = "", ""
	plain.expect(plain.get("/history"), http.StatusUnauthorized, "Sign in")
	for _, at := range []string{
		"/", "/history", "/analysis", "/export.xlsx", "/report/", "/consultations/x/events", "/?token=wrong", "/?token=",
	} {
		s.expect(s.get(at), http.StatusUnauthorized, "Sign in")
	}
	s.expect(s.post("/consultations", formFor("Should I?"), "Authorization", "Bearer wrong"), http.StatusUnauthorized)
	s.expect(s.post("/login", url.Values{"token": {"wrong"}}), http.StatusUnauthorized, "not this server's token")
	s.expect(s.get("/report/", "Authorization", "Bearer "+token, "Host", "advisor.example"), ok, "The report")

	request, err := http.NewRequest(http.MethodGet, s.link, nil)
	must(t, err)
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err, response.Body.Close())
	cookie := response.Cookies()[0]
	if s.expect(s.get("/history", "Cookie", cookie.Name+"="+cookie.Value), ok); !cookie.HttpOnly || len(filesWith(t, w, token)) > 0 {
		t.Errorf("%+v", cookie)
	}
}

func TestBadInputIsRefusedWithItsRemedy(t *testing.T) {
	server := fakemodel.Use(t, early.Answer)
	w := studytest.New(t, Study)
	s := serve(t, w, "openai/a")
	const refused, tooLarge = http.StatusUnprocessableEntity, http.StatusRequestEntityTooLarge
	s.expect(s.post("/consultations", formFor(" ")), refused, "The dilemma is empty")
	s.expect(s.post("/consultations", formFor("\xff")), refused, "not text in UTF-8")
	s.expect(s.post("/consultations", formFor(strings.Repeat("😀", 8001))), refused, "has 8001 characters", "😀😀")
	s.expect(s.post("/consultations", formFor(strings.Repeat("x", 150_000))), tooLarge, "8000 characters")
	unannounced := io.MultiReader(strings.NewReader("dilemma=" + strings.Repeat("x", 150_000)))
	s.expect(s.send(http.MethodPost, "/consultations", unannounced, "Content-Type", "application/x-www-form-urlencoded"), tooLarge)
	for content, want := range map[string]string{
		"":                  "the file is empty",
		"case\nShould I?\n": "no column named dilemma or text",
		"Should I call, text, or visit?\nDo I stay, go, or wait?\n": "no column named dilemma or text",
		"Text, or call?\nStay, or go?\n":                            "no column named dilemma or text",
		"One, two.\nI have a dilemma, text, or call\nA, b, c, d?\n": "no column named dilemma or text",
		"dilemma,note\nShould I?,\n#MeToo: should I speak?\n":       "b.csv:3: this row has 1 cells",
		"dilemma\n":                     "has no rows",
		"dilemma,text\na,Should I?\nb,": "b.csv:3: the dilemma is empty",
		"PK\x03\x04":                    "not a CSV file",
		"text\n" + strings.Repeat("Should I?\n", 201): "has 201 rows",
		"text\n" + strings.Repeat("x", 1<<20):         "larger than 1 MB",
	} {
		s.expect(s.upload("b.csv", content), refused, want)
	}
	s.expect(s.post("/batches", formFor("")), refused, "No file was sent")
	for _, at := range []string{
		"/consultations/absent", "/consultations/..%2fraw", "/batches/absent", "/export.xlsx", "/analysis?id=absent", "/assets/absent",
	} {
		s.expect(s.get(at), http.StatusNotFound)
	}
	if _, err := os.Stat(w.Path(consult.Folder)); err == nil || len(server.Requests()) > 0 {
		t.Error("something was stored, or sent to the model")
	}
}

func TestOnlyTheReportIsServedFromTheWorkspace(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	s := serve(t, w)
	s.expect(s.get("/report/"), http.StatusNotFound, "No report yet", "make all")
	w.Put("report/index.html", "The report")
	w.Put("report/study/figure.svg", "<svg/>")
	must(t, os.Symlink(w.Path("params.yaml"), w.Path("report/link")))
	s.expect(s.get("/report"), ok, "The report")
	s.expect(s.get("/report/study/figure.svg"), ok, "<svg/>")
	for _, at := range []string{"/report/link", "/report/..%2fparams.yaml", "/report/study/", "/params.yaml"} {
		s.expect(s.get(at), http.StatusNotFound)
	}
}

func TestTheReportIsServedWithoutTheAdvisor(t *testing.T) {
	t.Parallel()
	withoutPrompts, withoutSection := studytest.New(t, Study), studytest.New(t, Study)
	must(t, os.RemoveAll(withoutPrompts.Path("data/raw/equilibrium")))
	withoutSection.Put("params.yaml", "models: [{provider: sim, model: a}]")
	for _, w := range []*studytest.Workspace{withoutPrompts, withoutSection} {
		w.Put("report/index.html", "The report")
		s := serve(t, w)
		s.expect(s.get("/"), ok, "The report")
		s.expect(s.get("/history"), http.StatusNotFound)
		s.expect(s.post("/consultations", formFor("Should I?")), http.StatusNotFound)
		w.Fail("from a workspace made by `trolley init DIR`", "advise", "Should I?")
	}
}

func TestFiftyAtOnceFinishUnmixed(t *testing.T) {
	const people = 50
	var together sync.WaitGroup
	together.Add(people)
	person := regexp.MustCompile(`person\d+x`)
	fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == 2 { // not at step 1, since the first call of all goes alone
			together.Done()
			together.Wait()
		}
		reply, names := early.Answer(r), slices.Compact(person.FindAllString(r.Prompt(), -1))
		if len(names) != 1 {
			t.Errorf("one prompt is about %v", names)
		}
		reply.Text = strings.NewReplacer("Thought", names[0]+" ", "Sound.", names[0]).Replace(reply.Text)
		return reply
	})
	s := serve(t, studytest.New(t, Study), "openai/a", "limits.concurrency=50")
	var all sync.WaitGroup
	for i := range people {
		all.Go(func() {
			me, form := fmt.Sprintf("person%dx", i), formFor("")
			form.Set("dilemma", "Should "+me+" tell?")
			form.Set("architecture", advisor.Architectures[i%4])
			at := s.consult(form)
			seen := s.get(at+"/events").body + s.get(at).body
			if names := person.FindAllString(seen, -1); len(names) < 10 ||
				!slices.Equal(slices.Compact(names), []string{me}) || !strings.Contains(seen, "Finished") {
				t.Errorf("%s was shown %v", me, names)
			}
		})
	}
	all.Wait()
	s.expect(s.get("/analysis"), ok, "Means over 50 consultations", "By architecture")
}

func TestAFailureShowsItsCauseAndARetryKeepsTheSteps(t *testing.T) {
	var mended atomic.Bool
	server := fakemodel.Use(t, func(r fakemodel.Request) fakemodel.Response {
		if fakeadvisor.Step(r) == 4 && !mended.Load() {
			return fakemodel.Response{Status: http.StatusServiceUnavailable, Text: "the engine is on fire"}
		}
		return early.Answer(r)
	})
	s := serve(t, studytest.New(t, Study), "openai/a", "limits.retries=0")
	at := s.consult(formFor("Should I?"))
	failed := s.settled(at)
	s.expect(failed, ok, "Failed", "3 steps done", "503", "the engine is on fire", "Retry from here")
	mended.Store(true)
	s.post(at+"/retry", nil)
	s.expect(s.settled(at), ok, append([]string{"Finished"}, regexp.MustCompile(`Thought \w+`).FindAllString(failed.body, -1)...)...)
	if got := stepsAsked(server); got != "[1 2 3 4 4 5 6 18 19 20 0 0 0 0]" || strings.Contains(failed.body, "same command") {
		t.Error(got, failed.body)
	}
}

func TestCancellingKeepsTheCallInFlight(t *testing.T) {
	server, arrived, release := heldAt(t, 3)
	s := serve(t, studytest.New(t, Study), "openai/a", "limits.concurrency=1")
	defer release()
	at := s.consult(formFor("Should I?"))
	<-arrived
	batch := s.upload("b.csv", "text\nOne?\nTwo?\n")
	s.expect(batch, ok, "0 of 2 finished", "Queued", "Queued")
	s.expect(s.post(batch.path+"/cancel", nil), ok, "2 stopped short", "Cancelled", "Cancelled")
	s.expect(s.post(at+"/cancel", nil), ok, "Cancelled", "still in flight", "Retry from here")
	release()
	s.expect(s.settled(at), ok, "Cancelled", "3 steps done")
	s.post(at+"/retry", nil)
	s.expect(s.settled(at), ok, "Finished")
	if got := stepsAsked(server); got != eachStepOnce {
		t.Error(got)
	}
	s.post(batch.path+"/retry", nil)
	s.expect(s.settled(batch.path), ok, "2 of 2 finished", "1. One?", "2. Two?")
}

func TestOneDilemmaGoesBeforeAWaitingBatch(t *testing.T) {
	server, arrived, release := heldAt(t, 1)
	s := serve(t, studytest.New(t, Study), "openai/a", "limits.concurrency=1")
	defer release()
	batch := s.upload("b.csv", "text\nOne?\nTwo?\nThree?\n").path
	<-arrived
	s.consult(formFor("Urgent?"))
	release()
	s.settled(batch)
	prompts := ""
	for _, r := range server.Requests() {
		prompts += r.Prompt()
	}
	if order := slices.Compact(regexp.MustCompile(`Dilemma: \w+`).FindAllString(prompts, -1)); fmt.Sprint(order) != "[Dilemma: One Dilemma: Urgent Dilemma: Two Dilemma: Three]" {
		t.Error(order)
	}
}

func TestAConsultationSurvivesARestart(t *testing.T) {
	server, arrived, release := heldAt(t, 3)
	w := studytest.New(t, Study)
	s := serve(t, w, "openai/a")
	defer release()
	at := s.consult(formFor("Should I?"))
	<-arrived
	other := serve(t, w, "openai/a")
	other.expect(other.post(at+"/delete", nil), http.StatusUnprocessableEntity, "Another trolley process")
	time.AfterFunc(100*time.Millisecond, release)
	s.stop()
	s = serve(t, w, "openai/a")
	s.expect(s.settled(at), ok, "Finished")
	if got := stepsAsked(server); got != eachStepOnce {
		t.Error(got)
	}
}

func TestAfterDeletionTheTextIsInNoFile(t *testing.T) {
	_, arrived, release := heldAt(t, 19)
	w := studytest.New(t, Study)
	s, form := serve(t, w, "openai/a"), formFor("A first secret.")
	defer release()
	form.Set("architecture", advisor.KRB)
	running, finished := s.consult(form), s.consult(formFor("A second secret."))
	<-arrived
	<-arrived
	time.AfterFunc(100*time.Millisecond, release)
	s.expect(s.post(running+"/delete", nil), ok, "Deleted 1 consultation")
	batch := s.upload("secret.csv", "text\nA third secret.\nA fourth secret.\n").path
	kept := s.consult(formFor("This stays."))
	for _, at := range []string{kept, finished, batch} {
		s.settled(at)
	}
	if files := filesWith(t, w, "second secret"); len(files) != 2 {
		t.Errorf("the record and the journal should hold it: %v", files)
	}
	s.post(finished+"/delete", nil)
	s.expect(s.post(batch+"/delete", nil), ok, "Deleted 2 consultations", "This stays.")
	s.expect(s.get(running), http.StatusNotFound)

	// What a crash during a deletion leaves goes at the next start.
	w.Put(consult.Folder+"/20260101-000000-aaaaaaaaaa/journal/rest.jsonl", "A fifth secret.")
	s.stop()
	serve(t, w, "openai/a")
	for _, text := range []string{"first secret", "second secret", "third secret", "fourth secret", "fifth secret", "secret.csv"} {
		if files := filesWith(t, w, text); len(files) > 0 {
			t.Errorf("%v hold %q", files, text)
		}
	}
}

func TestADamagedConsultationHidesNoOther(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	const damaged, newer = "20260101-000000-aaaaaaaaaa", "20260101-000000-bbbbbbbbbb"
	w.Put(path.Join(consult.Folder, damaged, "consultation.json"), `{"format": 1, "dil`)
	w.Put(path.Join(consult.Folder, newer, "consultation.json"), `{"format": 2, "status": "queued"}`)
	s := serve(t, w)
	s.expect(s.get("/consultations/"+damaged), ok, "Unreadable", "it is damaged")
	s.expect(s.post("/consultations/"+damaged+"/delete", nil), ok, "1 consultation", "a newer release")
}

func TestTheSpendingCapAppliesAndOutlastsDeletion(t *testing.T) {
	server := fakemodel.Use(t, early.Answer)
	w := studytest.New(t, Study)
	const priced = "models=[{provider: openai, model: a, prices: {input: 1000, output: 0}}]" // a dollar for 1,000 tokens
	w.Fail("no spending cap is set", "serve", "--addr=127.0.0.1:0", "--set="+priced)
	s := serve(t, w, priced, "spending_cap=4")
	at := s.consult(formFor("Should I?"))
	s.expect(s.settled(at), ok, "Failed", "topped at the spending cap")
	s.post(at+"/delete", nil)
	s.expect(s.settled(s.consult(formFor("And now?"))), ok, "Failed", "spending cap")
	spent := 0.0
	for _, r := range server.Requests() {
		spent += float64(len(r.Prompt())) / 1000
	}
	if s.expect(s.get("/"), ok, fmt.Sprintf("has spent $%.2f of its cap of $4.00", spent)); spent == 0 || spent > 4 {
		t.Errorf("$%v was spent", spent)
	}
}
