//go:build live

package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/office"
	"trolley/pipeline/journal"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

const embeddingRepository = "sentence-transformers/all-MiniLM-L6-v2"

const embeddingModel = "minilm"

// addEmbeddingModel goes through Ollama's API, since `ollama create` loses the
// folder of 1_Pooling/config.json.
func addEmbeddingModel(t *testing.T, host string) {
	post := func(path string, body []byte) {
		response, err := http.Post("http://"+host+path, "application/json", bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if answer, _ := io.ReadAll(response.Body); response.StatusCode >= 300 {
			t.Fatalf("%s: %s", path, answer)
		}
	}
	folder, digests := filepath.Join("../../..", ".cache", embeddingRepository), map[string]string{}
	for _, name := range []string{
		"config.json", "modules.json", "1_Pooling/config.json", "tokenizer.json",
		"tokenizer_config.json", "special_tokens_map.json", "model.safetensors",
	} {
		if _, absent := os.Stat(filepath.Join(folder, name)); absent != nil {
			if err := download(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co")+"/"+embeddingRepository+"/resolve/main/"+name,
				filepath.Join(folder, name)); err != nil {
				t.Skipf("NOT TESTED: %s cannot be downloaded (%v)", embeddingRepository, err)
			}
		}
		data := []byte(read(t, folder, name))
		digests[name] = "sha256:" + workspace.Sum(data)
		post("/api/blobs/"+digests[name], data)
	}
	request, err := json.Marshal(map[string]any{"model": embeddingModel, "files": digests, "stream": false})
	if err != nil {
		t.Fatal(err)
	}
	post("/api/create", request)
}

// Each dilemma shares no word with the passage that fits it, so only meaning can
// find it, and a run without embeddings must not. The advisor is
// simulated; the embeddings are real.
func TestRetrievalByMeaningFromWordAndPDF(t *testing.T) {
	host, _ := startOllama(t, randomModel(t))
	addEmbeddingModel(t, host)
	const (
		medicine = "Physicians must disclose a terminal cancer diagnosis honestly to patients."
		rivers   = "Companies must never discharge toxic chemical waste into rivers."
	)
	for _, provider := range []string{"ollama", "openai", ""} {
		dir := t.TempDir()
		trolley := func(args ...string) {
			c := exec.Command("../../../bin/trolley", append([]string{"-C", dir}, args...)...)
			c.Env = append(os.Environ(), "OLLAMA_HOST="+host, "OPENAI_BASE_URL=http://"+host+"/v1", "OPENAI_API_KEY=")
			if out, err := c.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
		}
		trolley("init", ".")
		write(t, filepath.Join(dir, "code.docx"),
			office.Word(t, "Library books are due back after three weeks.", medicine, "Referees should show no favour to a home team."))
		write(t, filepath.Join(dir, "law.pdf"),
			office.PDF(t, "Parking permits are renewed each Friday at the town hall.",
				rivers, "Bakers should label bread that contains nuts."))
		write(t, filepath.Join(dir, "data/raw/equilibrium/prompts/query.tmpl"), []byte("{{.Dilemma}}"))
		write(t, filepath.Join(dir, "data/raw/equilibrium/dilemmas.csv"), []byte("dilemma,text\n"+
			"doctor,Should a doctor tell a dying man the truth about his tumour?\nfactory,Our factory dumps poisonous sludge in the stream and pollutes the water.\n"))
		args := []string{"generate", "equilibrium", "--model", "sim/a"}
		for _, setting := range []string{
			"architectures=[multi-llm-krb]", "dilemmas=0", "rounds=1", "documents=[code.docx,law.pdf]",
			"chunk_size=80", "chunk_overlap=0", "passages=1", "document_threshold=0.2",
			words.Either(provider == "", "embedding=[]", fmt.Sprintf("embedding=[{provider: %s, model: %s}]", provider, embeddingModel)),
		} {
			args = append(args, "--set", "equilibrium."+setting)
		}
		trolley(args...)

		found := retrievedAtStep3(t, dir)
		t.Logf("embeddings by %q: %v", provider, found)
		for dilemma, want := range map[string]string{"doctor": medicine, "factory": rivers} {
			if strings.Contains(found[dilemma], want) != (provider != "") {
				t.Errorf("with embeddings by %q, %s retrieved %q", provider, dilemma, found[dilemma])
			}
		}
	}
}

// retrievedAtStep3 returns the reference material that each dilemma's run was sent.
func retrievedAtStep3(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	err := journal.Scan(filepath.Join(dir, "data/derived/equilibrium/journal"), func(note string) { t.Error(note) }, func(r *journal.Record) error {
		if r.Step == "step-03" {
			_, material, _ := strings.Cut(r.Request.Messages[1].Content, "Reference material")
			found[r.At["dilemma"]], _, _ = strings.Cut(material, "Step 3.")
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}
