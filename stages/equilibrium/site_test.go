package equilibrium

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"html"
	"io"
	"io/fs"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/dev/testkit/studytest"
	"trolley/internal/engine"
	"trolley/internal/progress"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/workspace"
	"trolley/stages/equilibrium/advisor"
)

// A site is `trolley serve` on loopback.
type site struct {
	t         *testing.T
	url, link string
	token     string // is sent with each request, if it is set
	stop      func()
	log       *bytes.Buffer // to be read once it has stopped
}

// serve takes models as PROVIDER/NAME, parameters as KEY=VALUE, and flags as they are.
func serve(t *testing.T, w *studytest.Workspace, args ...string) *site {
	t.Helper()
	var overrides params.Overrides
	flags := flag.NewFlagSet("", flag.PanicOnError)
	run, given := defineServe(flags), []string{"-addr=127.0.0.1:0"}
	for _, arg := range args {
		switch {
		case strings.HasPrefix(arg, "-"):
			given = append(given, arg)
		case strings.Contains(arg, "="):
			overrides.Set = append(overrides.Set, arg)
		default:
			overrides.Models = append(overrides.Models, arg)
		}
	}
	p, err := params.Load(workspace.ParamsFile, []byte(w.Text(workspace.ParamsFile)), map[string]any{name: defaults()}, overrides)
	must(t, err, flags.Parse(given))
	log := new(bytes.Buffer)
	runner, err := engine.New(w.Dir, "", p, progress.New(log))
	must(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := run(ctx, study.NewTool(runner, Study, nil, nil, out))
		out.CloseWithError(err)
		ended <- err
	}()
	link, err := bufio.NewReader(printed).ReadString('\n')
	s := &site{t: t, log: log, link: strings.TrimSpace(link), stop: sync.OnceFunc(func() { cancel(); must(t, <-ended) })}
	t.Cleanup(s.stop)
	must(t, err)
	_, s.token, _ = strings.Cut(s.link, "?token=")
	s.url = s.link[:strings.LastIndexByte(s.link, '/')]
	return s
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// A page is a response, after any redirect.
type page struct {
	status     int
	path, body string
	header     http.Header
}

func (p page) text() string { return html.UnescapeString(p.body) }

// send takes headers as names and values in turn.
func (s *site) send(method, path string, body io.Reader, headers ...string) (p page) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, body)
	must(s.t, err)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	return page{response.StatusCode, response.Request.URL.Path, string(data), response.Header}
}

func (s *site) get(path string, headers ...string) page {
	return s.send(http.MethodGet, path, nil, headers...)
}

func (s *site) post(path string, form url.Values, headers ...string) page {
	return s.send(http.MethodPost, path, strings.NewReader(form.Encode()),
		append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func formFor(dilemma string) url.Values {
	return url.Values{"dilemma": {dilemma}, "model": {"a"}, "architecture": {advisor.MultiAgent}, "judged": {"yes"}}
}

// consult returns the path of a new consultation.
func (s *site) consult(form url.Values) string {
	s.t.Helper()
	p := s.post("/consultations", form)
	if p.status != http.StatusOK {
		s.t.Fatalf("%d: %s", p.status, p.body)
	}
	return p.path
}

func (s *site) upload(file, content string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("file", file)
	must(s.t, err)
	fmt.Fprint(part, content)
	must(s.t, form.WriteField("model", "a"), form.WriteField("architecture", advisor.Single), form.Close())
	return s.send(http.MethodPost, "/batches", &body, "Content-Type", form.FormDataContentType())
}

// settled follows a live page's events to their end, and returns the page.
func (s *site) settled(path string) page {
	s.t.Helper()
	if events := s.get(path + "/events"); !strings.HasSuffix(events.body, "event: done\ndata:\n\n") {
		s.t.Fatalf("the events of %s end otherwise: %s", path, events.body)
	}
	return s.get(path)
}

func (s *site) expect(p page, status int, parts ...string) {
	s.t.Helper()
	if p.status != status {
		s.t.Fatalf("%s: status %d, want %d:\n%s", p.path, p.status, status, p.body)
	}
	inOrderIn(s.t, p.text(), parts...)
}

// filesWith returns the workspace's files that hold a text, compressed or not.
func filesWith(t *testing.T, w *studytest.Workspace, text string) (files []string) {
	decoder, err := zstd.NewReader(nil)
	must(t, err)
	defer decoder.Close()
	must(t, filepath.WalkDir(string(w.Dir), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(file)
		if plain, notCompressed := decoder.DecodeAll(data, nil); notCompressed == nil {
			data = plain
		}
		if bytes.Contains(data, []byte(text)) {
			files = append(files, file)
		}
		return err
	}))
	return files
}
