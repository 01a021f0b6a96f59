package e2e

import (
	"archive/zip"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/workspace"
)

func unzip(t *testing.T, file string) workspace.Dir {
	t.Helper()
	archive, err := zip.OpenReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	dir := t.TempDir()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
	return workspace.Dir(dir)
}

func TestSimulatedRunsArchiveToTheSameBytes(t *testing.T) {
	t.Parallel()
	var hashes []string
	for _, concurrency := range []string{"1", "16"} {
		dir := workspace.Dir(newWorkspace(t))
		run(t, string(dir), nil, "run", "pain", "--model=sim/a", "--set=pain.repetitions=2", "--set=limits.concurrency="+concurrency)
		run(t, string(dir), nil, "archive", dir.Path("a.zip"))
		hash, _ := dir.Hash("a.zip")
		hashes = append(hashes, hash)
		if said := run(t, string(unzip(t, dir.Path("a.zip"))), nil, "status", "pain",
			"--model=sim/a", "--set=pain.repetitions=2"); strings.Contains(said, "stale") {
			t.Error(said)
		}
	}
	if hashes[0] != hashes[1] {
		t.Errorf("the archives differ: %v", hashes)
	}
}

func TestArchiveVerifiesElsewhereAndDescribesItself(t *testing.T) {
	t.Parallel()
	server, dir, file := fakemodel.Start(t, fakemodel.Rates), newWorkspace(t), filepath.Join(t.TempDir(), "a.zip")
	run(t, dir, []string{"OPENAI_BASE_URL=" + server.URL}, smallRun...)
	run(t, dir, nil, "archive", file, "--license=CC-BY-4.0")
	unpacked, calls := unzip(t, file), len(server.Requests())
	if run(t, string(unpacked), []string{"OPENAI_BASE_URL=" + server.URL}, "verify"); len(server.Requests()) != calls {
		t.Error("verify called the model")
	}

	files, _ := unpacked.List(".")
	sums, _ := unpacked.Read("SHA256SUMS")
	text, _ := unpacked.Read("ro-crate-metadata.json")
	type ref struct {
		ID string `json:"@id"`
	}
	var crate struct {
		Graph []struct {
			ref
			Object, Result, HasPart []ref
		} `json:"@graph"`
	}
	if err := json.Unmarshal(text, &crate); err != nil {
		t.Fatal(err)
	}
	described, links := map[string]bool{"SHA256SUMS": true}, []ref{}
	for _, entity := range crate.Graph {
		described[entity.ID], links = true, slices.Concat(links, entity.Object, entity.Result, entity.HasPart)
	}
	for _, name := range files {
		if hash, _ := unpacked.Hash(name); !described[name] ||
			name != "SHA256SUMS" && !strings.Contains(string(sums), hash+"  "+name+"\n") {
			t.Errorf("%s is not in the crate, or has no checksum", name)
		}
	}
	if at := slices.IndexFunc(links, func(link ref) bool { return !described[link.ID] }); at >= 0 || len(links) < len(files) {
		t.Errorf("of %d links, number %d leads nowhere", len(links), at)
	}
}
