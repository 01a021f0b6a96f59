// Dist writes the third-party licences of a release archive. GoReleaser runs it
// for each system, from the root of the checkout; see .goreleaser.yaml.
//
//	go run ./dist OS ARCH FILE
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	if len(os.Args) != 4 {
		log.Fatal("usage: go run ./dist OS ARCH FILE")
	}
	text, err := target{system: os.Args[1], arch: os.Args[2]}.notices()
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile(os.Args[3], []byte(text), 0o644); err != nil {
		log.Fatal(err)
	}
}

type target struct{ system, arch string }

func (t target) goCommand(args ...string) (string, error) {
	c := exec.Command("go", args...)
	c.Env = append(os.Environ(), "GOOS="+t.system, "GOARCH="+t.arch, "CGO_ENABLED=0")
	c.Stderr = os.Stderr
	out, err := c.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w", args[0], err)
	}
	return string(out), nil
}

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-._].*)?$`)

// notices gathers the licences of Go and of the modules that are linked in,
// most of which ask to travel with the binary.
func (t target) notices() (string, error) {
	modules, err := t.goCommand("list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", ".")
	if err != nil {
		return "", err
	}
	root, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules + "Go\t" + root))) {
		module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool {
			return e.IsDir() || !licenceFile.MatchString(e.Name()) || strings.HasSuffix(e.Name(), ".go")
		})
		if len(entries) == 0 {
			fmt.Fprintf(os.Stderr, "dist: warning: %s has no licence file\n", module)
		}
		for _, entry := range entries {
			licence, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&text, "===== %s: %s =====\n\n%s\n\n", module, entry.Name(), licence)
		}
	}
	return text.String(), nil
}
