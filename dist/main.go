// Dist builds the release archives: trolley, its manual and the licences, for
// each system. Run it from the root of the checkout, as `make dist` does.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"trolley/pipeline/workspace"
)

const everyTarget = "linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64"

func main() {
	out := flag.String("out", "bin/dist", "write the archives to this `folder`")
	targets := flag.String("targets", everyTarget, "the `systems` to build for, as OS/ARCH")
	flag.Parse()
	if err := release(workspace.Dir(*out), strings.Fields(*targets)); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func release(out workspace.Dir, targets []string) error {
	var sums strings.Builder
	for _, name := range targets {
		system, arch, ok := strings.Cut(name, "/")
		if !ok {
			return fmt.Errorf("write the target %q as OS/ARCH, such as linux/amd64", name)
		}
		t := target{system, arch}
		files, err := t.contents()
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		archive, data, err := t.pack(files)
		if err == nil {
			err = out.Write(archive, data)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%s  %s\n", workspace.Sum(data), archive)
		fmt.Println(out.Path(archive))
	}
	return out.Write("SHA256SUMS", []byte(sums.String()))
}

type target struct{ system, arch string }

// A file is one entry of an archive.
type file struct {
	name       string
	data       []byte
	executable bool
}

func (t target) contents() ([]file, error) {
	program, err := t.build()
	if err != nil {
		return nil, err
	}
	notices, err := t.notices()
	if err != nil {
		return nil, err
	}
	checkout := workspace.Dir(".")
	manual, err := checkout.List("docs")
	if err != nil {
		return nil, err
	}
	files := []file{program, notices}
	for _, name := range append([]string{"LICENSE", "README.md"}, manual...) {
		data, err := checkout.Read(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data})
	}
	return files, nil
}

func (t target) goCommand(args ...string) (string, error) {
	c := exec.Command("go", args...)
	c.Env, c.Stderr = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0"), os.Stderr
	out, err := c.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}

func (t target) build() (program file, err error) {
	folder, err := os.MkdirTemp("", "trolley-dist")
	if err != nil {
		return program, err
	}
	defer os.RemoveAll(folder)
	program = (file{name: "trolley", executable: true})
	if t.system == "windows" {
		program.name += ".exe"
	}
	built := filepath.Join(folder, program.name)
	if _, err := t.goCommand("build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", built, "."); err != nil {
		return program, err
	}
	program.data, err = os.ReadFile(built)
	return program, err
}
