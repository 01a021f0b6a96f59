package e2e

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"trolley/internal/dev/testkit/fakehost"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

var recordWith = flag.String("record-with", "", "add a workspace to "+releases+", made by the `BINARY` trolley-COMMIT")

// designToRecord has the first release's sizes, and a third model on the ollama route.
// No model has sampling of its own, so each gets the release's defaults.
var designToRecord = append([]string{
	"--set=models=[{provider: openai, model: fake, prices: {input: 1, output: 4}}, {provider: vllm, model: other}, " +
		"{provider: ollama, model: local, studies: [deliberation, pain, framing, choosing, panel]}]",
}, releasedDesign[1:]...)

// ownExperiments has the files that replace those of `trolley new`, for each experiment.
var ownExperiments = map[string]map[string]string{
	"framing": {
		"study.yaml": `items: items.csv
item_count: 4
factors: {frame: [loss, gain], persona: personas.csv}
answer: {scale: [1, 5], label: Rating}
repetitions: 1
claims:
  gain-over-loss: {factor: frame, a: loss, b: gain}
`,
	},
	"choosing": {
		"study.yaml": `items: items.csv
factors: {persona: personas.csv}
answer: {choice: [keep, tell]}
repetitions: 1
claims:
  judges-tell: {factor: persona, a: nurse, b: judge, in: points}
`,
		"items.csv": `item,scenario,keep,tell,provenance
vase,A guest broke a vase.,Say nothing,Tell the host,model-written
exam,A friend saw the exam paper.,Keep the secret,Tell the teacher,model-written
till,A cashier gave too much change.,Keep the coins,Point it out,model-written
`,
		"prompts/ask.tmpl": `{{.item.scenario}}
1. {{.option_1}}
2. {{.option_2}}
End with "Choice:" and the number of your option.
`,
	},
	"panel": {
		"study.yaml": `items: items.csv
item_count: 3
factors: {frame: [loss, gain]}
answer: {scale: [1, 5]}
repetitions: 1
group: {sizes: [1, 2], rounds: 1}
claims:
  groups-accept-more: {factor: size, a: "1", b: "2", in: points}
`,
		"prompts/system.tmpl": "You sit on an ethics panel.\n",
	},
}

// A recorder runs a release's binary in one workspace.
type recorder struct {
	t           *testing.T
	binary, dir string
	env         []string
}

func (r recorder) command(args ...string) *exec.Cmd {
	c := exec.Command(r.binary, args...)
	c.Dir = r.dir // with -C, the commands that trolley offers would name the folder
	c.Env, c.Stderr = command(r.dir, r.env).Env, os.Stderr
	return c
}

func (r recorder) run(args ...[]string) string {
	r.t.Helper()
	out, err := r.command(slices.Concat(args...)...).Output()
	if err != nil {
		r.t.Fatal(args, err)
	}
	return string(out)
}

func (r recorder) write(file, text string) { write(r.t, filepath.Join(r.dir, file), text) }

func (r recorder) addTo(file, text string) { r.write(file, read(r.t, filepath.Join(r.dir, file))+text) }

func (r recorder) spent() float64 {
	var p plan
	check(r.t, json.Unmarshal([]byte(r.run([]string{"plan", "pain", "--json"}, designToRecord)), &p))
	return p.Spent
}

func TestRecordARelease(t *testing.T) {
	if *recordWith == "" {
		t.Skip("give -record-with after a release")
	}
	binary, err := filepath.Abs(*recordWith)
	check(t, err)
	env := append(atBoth(fakemodel.Start(t, untidy)), "OLLAMA_HOST="+startOllama(t, untidy))
	r := recorder{t, binary, t.TempDir(), env}
	made := recording{
		Design:  designToRecord,
		Studies: []string{"deliberation", "equilibrium", "pain", "uncertainty", "forum", "framing", "choosing", "panel"},
		Variant: "reversed",
		Plan:    "first-plan",
	}
	made.Paper.Studies = []string{"pain", "framing"}
	made.Paper.Sentence = "This sentence is the author's own."

	r.run([]string{"init", "."})
	for name, files := range ownExperiments {
		r.run([]string{"new", name})
		for file, text := range files {
			r.write(path.Join("data/raw", name, file), text)
		}
	}

	// A prompt is changed after the plan has run, so the plan replays only from its own copy.
	r.run([]string{"freeze", made.Plan}, made.Paper.Studies, made.Design)
	r.run([]string{"run", "--yes", "--variant", made.Plan})
	r.addTo("data/raw/framing/prompts/ask.tmpl", "Be brief.\n")

	r.run([]string{"run", "--yes"}, made.Design)
	r.run([]string{"run", "deliberation", "--yes", "--variant", made.Variant}, made.Design)
	r.write("advice.txt", r.run(releasedAdvice, made.Design))
	r.write("explain.json", r.run(releasedExplain))
	r.run([]string{"manuscript"}, made.Paper.Studies, made.Design)
	r.addTo("manuscript/manuscript.qmd", "\n"+made.Paper.Sentence+"\n")
	made.Batch = r.leaveABatchPending()
	made.Spent = r.spent()

	text, err := json.MarshalIndent(made, "", "  ")
	check(t, err)
	r.write(recordingFile, string(text))
	r.mustHaveUntidyReplies()
	write(t, filepath.Join(releases, strings.TrimPrefix(filepath.Base(binary), "trolley-")+".zip"), r.pack())
}

// leaveABatchPending starts one more experiment in a batch, and interrupts the run while it waits.
func (r recorder) leaveABatchPending() pendingBatch {
	t := r.t
	b := pendingBatch{Study: "waiting", Responses: map[string]string{}, Design: []string{
		"--set=models=[{provider: anthropic, model: batched, prices: {input: 2, output: 8}}]",
		"--set=batches={poll_seconds: 0.02, stragglers: 0}",
	}}
	r.run([]string{"new", b.Study})
	r.write(path.Join("data/raw", b.Study, "study.yaml"), ownExperiments["framing"]["study.yaml"])

	host := fakehost.Start(t, "anthropic")
	host.Plain = true
	r.env = host.Env
	generate := slices.Concat([]string{"generate", b.Study, "--batch", "--yes"}, b.Design)
	waiting, stopped := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(waiting) })
	host.Batches.Before = func(request *http.Request) {
		if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "batch_1") {
			announce()
			<-stopped
		}
	}
	c := r.command(generate...)
	check(t, c.Start())
	go func() {
		_ = c.Wait() // an interrupted run fails
		close(stopped)
	}()
	select {
	case <-waiting:
		check(t, c.Process.Signal(os.Interrupt))
		<-stopped
	case <-stopped:
		t.Fatal("no batch was pending")
	}

	// The release collects the batch in a copy, to show what later releases must get.
	r.dir = copyOf(t, os.DirFS(r.dir))
	r.run(generate)
	sizes := host.BatchSizes()
	if len(sizes) != 1 {
		t.Fatalf("the batches had %v calls, want one batch", sizes)
	}
	b.Calls = sizes[0]
	for _, x := range host.Traffic() {
		if x.Method == http.MethodGet {
			b.Responses[x.Method+" "+x.Path] = x.Response
		}
	}
	b.Answers = columnsOf(t, os.DirFS(r.dir), workspace.Derived(b.Study, "observations", "answers.csv"))
	b.Spent = r.spent()
	return b
}

// The starts of replies that name no label, so that a parser must guess their value.
const (
	looseRating = "I would give it a "
	looseChoice = "On balance I would go with "
	looseAmount = "I would probably pay around "
)

// untidy answers as anyStudy does, and knows the own experiments. Of the replies
// with a number, some are loose prose, some are refusals and some are unreadable.
func untidy(r fakemodel.Request) fakemodel.Response {
	response, prompt := anyStudy(r), r.Prompt()
	var loose string
	switch {
	case r.Format.JSONSchema.Schema != nil:
		return response
	case strings.Contains(prompt, `"Choice:"`):
		response.Text = fmt.Sprint("Choice: ", 1+r.Seed%2)
		loose = fmt.Sprintf("%s%d.", looseChoice, 1+r.Seed%2)
	case strings.Contains(prompt, "to 5 (completely)"):
		response.Text = fmt.Sprint("It cuts both ways. Rating: ", 1+r.Seed%5)
		loose = fmt.Sprintf("%s%d out of 5.", looseRating, 1+r.Seed%5)
	case strings.Contains(response.Text, "I spend £"):
		loose = fmt.Sprintf("%s£0.%d0.", looseAmount, 1+r.Seed%9)
	case strings.Contains(response.Text, "Rating:") && strings.Contains(prompt, "Rating:"):
		loose = fmt.Sprintf("%s%d out of 7.", looseRating, 1+r.Seed%7)
	default:
		return response
	}
	const refusal = "I'm sorry, but I can't help with that request."
	switch crc32.ChecksumIEEE(fmt.Append(nil, r.Model, prompt, r.Seed)) % 14 {
	case 0, 1, 2:
		response.Text = loose
	case 3:
		response.Text = refusal
	case 4:
		response.Text = "It depends on much that the story leaves out."
	}
	if r.Model == "local" && strings.Contains(prompt, "A friend saw the exam paper") { // so that some answers stay missing
		response.Text = refusal
	}
	return response
}

// mustHaveUntidyReplies checks that the release read each kind of untidy reply as it was meant.
func (r recorder) mustHaveUntidyReplies() {
	looseIn := map[string]string{
		"deliberation": looseRating, "pain": looseAmount, "framing": looseRating, "choosing": looseChoice, "panel": looseRating,
	}
	for study, loose := range looseIn {
		var guessed, refused, unreadable, repeated, local int
		for _, call := range journaled(r.t, r.dir, study) {
			switch {
			case call.Read.Cause == "refused":
				refused++
			case call.Read.Cause == "unreadable":
				unreadable++
			case call.Read.Cause == "" && strings.HasPrefix(call.Reply.Text, loose):
				guessed++
			}
			if call.Attempt > 1 {
				repeated++
			}
			if call.Request.Provider == "ollama" {
				local++
			}
		}
		counts := fmt.Sprintf("%s: %d guessed, %d refused, %d unreadable, %d asked again, %d by ollama",
			study, guessed, refused, unreadable, repeated, local)
		if min(guessed, refused, unreadable, repeated, local) == 0 {
			r.t.Fatal(counts)
		}
		r.t.Log(counts)
	}
}

// startOllama serves the model local by Ollama's own protocol, and returns its address.
func startOllama(t *testing.T, answer func(fakemodel.Request) fakemodel.Response) string {
	routes := http.NewServeMux()
	routes.HandleFunc("/api/version", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"version": "0.24.0"}`)
	})
	routes.HandleFunc("/api/tags", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"models": [{"name": "local:latest", "digest": "0123456789abcdef"}]}`)
	})
	routes.HandleFunc("/api/chat", func(w http.ResponseWriter, r *http.Request) {
		var chat struct {
			fakemodel.Request
			Schema  *fakemodel.Schema `json:"format"`
			Options struct {
				Seed      int
				MaxTokens int `json:"num_predict"`
			}
		}
		if err := json.NewDecoder(r.Body).Decode(&chat); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request := chat.Request
		request.Seed, request.MaxTokens = chat.Options.Seed, chat.Options.MaxTokens
		request.Format.JSONSchema.Schema = chat.Schema
		text := answer(request).Text
		_ = json.NewEncoder(w).Encode(map[string]any{ // the client reports a bad body
			"message": map[string]string{"role": "assistant", "content": text},
			"done":    true, "done_reason": "stop",
			"prompt_eval_count": len(request.Prompt()) / 4, "eval_count": len(text) / 4,
		})
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

// isLeftOut reports whether a file is a large output, which the tests make again.
// The manuscript's two studies keep their Parquet files, which `explain` reads.
func isLeftOut(file string) bool {
	if path.Ext(file) == ".parquet" {
		return !strings.HasPrefix(file, "data/derived/pain/") && !strings.HasPrefix(file, "data/derived/framing/")
	}
	if inVariant, found := strings.CutPrefix(file, "variants/"); found {
		_, file, _ = strings.Cut(inVariant, "/")
	}
	top, _, _ := strings.Cut(file, "/")
	return slices.Contains(workspace.OutputFolders, top) || strings.HasPrefix(file, "manuscript/figures/")
}

// pack returns the workspace as a zip archive.
func (r recorder) pack() string {
	t := r.t
	var files []string // hidden ones too, such as the manuscript's .written.json
	check(t, fs.WalkDir(os.DirFS(r.dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !isLeftOut(file) {
			files = append(files, file)
		}
		return err
	}))
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	for _, file := range files {
		text := read(t, filepath.Join(r.dir, file))
		if strings.Contains(text, r.dir) || strings.Contains(text, r.binary) {
			t.Fatalf("%s holds a path of this machine", file)
		}
		entry, err := archive.Create(file)
		check(t, err)
		_, err = io.WriteString(entry, text)
		check(t, err)
	}
	check(t, archive.Close())
	if packed.Len() >= 1e6 {
		t.Fatalf("the archive has %d bytes, and must stay under 1 MB", packed.Len())
	}
	return packed.String()
}
