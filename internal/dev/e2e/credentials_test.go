package e2e

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/generate/batches"
	"trolley/pipeline/workspace"
)

const password = "planted-in-an-address"

// filesWithPassword searches a whole folder, also inside compressed journals and hidden folders.
func filesWithPassword(t *testing.T, dir string) (found []string) {
	t.Helper()
	check(t, filepath.WalkDir(dir, func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data := []byte(read(t, file))
		if strings.HasSuffix(file, ".zst") {
			z, err := zstd.NewReader(bytes.NewReader(data))
			check(t, err)
			defer z.Close()
			data, err = io.ReadAll(z)
			check(t, err)
		}
		if name, _ := filepath.Rel(dir, file); bytes.Contains(data, []byte(password)) {
			found = append(found, filepath.ToSlash(name))
		}
		return nil
	}))
	return found
}

func TestCredentialsInAnAddressReachNoFileOrMessage(t *testing.T) {
	t.Parallel()
	b := newBatchRun(t, "anthropic", 2)
	b.Password = "ann:" + password
	address := strings.Replace(b.URL, "://", "://"+b.Password+"@", 1) + "?token=" + password
	entry := `[{provider: anthropic, model: m, base_url: "` + address + `", prices: {input: 2, output: 8}}]`
	b.more = []string{"--set=models=" + entry}
	// The entry is in params.yaml as well.
	parameters := strings.Replace(shipped(t, "params.yaml"), "\nmodels:\n", "\nmodels:\n  - "+strings.Trim(entry, "[]")+"\n", 1)
	write(t, filepath.Join(b.dir, "params.yaml"), parameters)
	embedding := `--set=equilibrium.embedding=[{provider: openai, model: e, base_url: "` + address + `"}]`

	said := b.leavePending(t, func(run *exec.Cmd) { check(t, run.Process.Signal(os.Interrupt)) })
	said += b.run(t, "status") + b.run(t, "cluster", "--dry-run") + b.run(t, "plan", "--json") + run(t, b.dir, nil, "freeze", "early", "equilibrium", embedding)
	intents, _ := filepath.Glob(filepath.Join(b.dir, batches.Folder("pain"), "*.json"))
	intent := read(t, intents[0])
	whilePending := filesWithPassword(t, b.dir)
	said += b.run(t, "cancel")
	whilePending = append(whilePending, filesWithPassword(t, b.dir)...)
	said += b.run(t, "run") + run(t, b.dir, nil, "status", "pain")
	said += run(t, b.dir, b.Env, "advise", "Should I tell her?", "--yes", "--model=anthropic/m")
	failure, _ := b.command("run", "--set=models="+strings.TrimSuffix(entry, "]")).CombinedOutput()
	if found := append(whilePending, filesWithPassword(t, b.dir)...); strings.Join(found, " ") != "params.yaml params.yaml params.yaml" {
		t.Errorf("the password is in %v", found)
	}
	if said += string(failure); strings.Contains(said, password) {
		t.Errorf("the password was shown:\n%s", said)
	}

	// A release kept the whole address in a batch's files.
	released := filepath.Join(b.dir, batches.Folder("forum"))
	write(t, filepath.Join(released, filepath.Base(intents[0])), strings.Replace(intent, b.URL, address, 1))
	write(t, filepath.Join(released, "old.replies.jsonl"), `{"ending":{"format":1,"host":{"provider":"anthropic","model":"m","base_url":"`+address+`"}}}`+"\n")
	archive := filepath.Join(t.TempDir(), "a.zip")
	run(t, b.dir, nil, "archive", archive)
	unpacked := unzip(t, archive)
	if found := filesWithPassword(t, string(unpacked)); len(found) > 0 || !strings.Contains(read(t, unpacked.Path(workspace.ParamsFile)), b.URL+`"`) {
		t.Errorf("in the archive, the password is in %v", found)
	}
	run(t, string(unpacked), nil, "verify")

	write(t, filepath.Join(b.dir, "data/raw/notes.txt"), password)
	mustFail(t, command(b.dir, nil, "archive", archive), "data/raw/notes.txt holds")
}

func TestTheAnalysisJobAsksForNoGPU(t *testing.T) {
	t.Parallel()
	args := []string{"cluster", "pain", "--dry-run"}
	for _, option := range strings.Fields("--gpus=1 --time=4:00 -G 2 --gres gpu:1 --mem-per-gpu=8G --exclusive --gres=tmp:9 -A lab") {
		args = append(args, "--sbatch="+option)
	}
	shards, analysis, _ := strings.Cut(run(t, newWorkspace(t), nil, args...), "trolley-analysis")
	if !strings.Contains(shards, "--gpus=1 --time=4:00 -G 2") || !strings.Contains(analysis, ".log --time=4:00 --exclusive --gres=tmp:9 -A lab\n") {
		t.Errorf("%s\n%s", shards, analysis)
	}
}
