package cli

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strings"

	"trolley/internal"
	"trolley/pipeline"
)

// hash identifies the program by its source, its dependencies and the Go
// release. A hash of the executable would not do: it also holds the starter
// files, so editing one study's prompt would make every study stale.
func (p Program) hash() (string, error) {
	sum := sha256.New()
	if build, known := debug.ReadBuildInfo(); known {
		fmt.Fprintln(sum, build.GoVersion)
		for _, module := range build.Deps {
			fmt.Fprintln(sum, module.Path, module.Version, module.Sum)
		}
	}
	sources := []fs.FS{p.Code, pipeline.Source, internal.Source}
	for _, s := range p.Studies {
		sources = append(sources, s.Source)
	}
	for _, source := range sources {
		if source == nil {
			continue
		}
		if err := writeCode(sum, source); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// writeCode writes each file's name and content, and leaves out the tests.
func writeCode(out io.Writer, source fs.FS) error {
	return fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		data, err := fs.ReadFile(source, name)
		if err != nil {
			return err
		}
		fmt.Fprintln(out, name, len(data))
		_, err = out.Write(data)
		return err
	})
}
