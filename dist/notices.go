package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)([-._].*)?$`)

// notices gathers the licences of Go and of the modules that are linked in,
// most of which ask to travel with the binary.
func (t target) notices() (file, error) {
	modules, err := t.goCommand("list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", ".")
	if err != nil {
		return file{}, err
	}
	root, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return file{}, err
	}
	var text strings.Builder
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules + "Go\t" + root))) {
		module, folder, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return file{}, err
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
				return file{}, err
			}
			fmt.Fprintf(&text, "===== %s: %s =====\n\n%s\n\n", module, entry.Name(), licence)
		}
	}
	return file{name: "THIRD-PARTY-LICENSES.txt", data: []byte(text.String())}, nil
}
