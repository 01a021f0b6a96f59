package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var sample = []file{{"trolley", []byte("#!/bin/sh\necho runs\n"), true}, {"docs/a.md", []byte("manual"), false}}

func TestAnUnpackedProgramRuns(t *testing.T) {
	if _, err := exec.LookPath("tar"); err != nil {
		t.Skip("tar is not installed")
	}
	name, data, err := target{"linux", "arm64"}.pack(sample)
	if err != nil || name != "trolley-linux-arm64.tar.gz" {
		t.Fatal(name, err)
	}
	unpack := exec.Command("tar", "-xzf", "-")
	unpack.Dir, unpack.Stdin = t.TempDir(), bytes.NewReader(data)
	if out, err := unpack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if out, err := exec.Command(filepath.Join(unpack.Dir, "trolley-linux-arm64", "trolley")).Output(); string(out) != "runs\n" {
		t.Errorf("%q, %v", out, err)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	name, data, err := target{"windows", "amd64"}.pack(sample)
	if err != nil || name != "trolley-windows-amd64.zip" {
		t.Fatal(name, err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := fs.ReadFile(archive, "trolley-windows-amd64/docs/a.md"); string(text) != "manual" {
		t.Errorf("%q, %v", text, err)
	}
}

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	t.Chdir("..")
	notices, err := target{"linux", "amd64"}.notices()
	if err != nil {
		t.Fatal(err)
	}
	home, _ := os.UserHomeDir()
	text := string(notices.data)
	if !strings.Contains(text, "===== github.com/spf13/cobra v") || !strings.Contains(text, "Apache License") ||
		strings.Contains(text, "rapid v") || strings.Contains(text, home+"/go") {
		t.Errorf("%.2000s", text)
	}
}
