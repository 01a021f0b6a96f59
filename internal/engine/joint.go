package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"trolley/internal/layout"
	"trolley/pipeline/report"
	"trolley/pipeline/sheet"
	"trolley/pipeline/workspace"
)

// Joint returns the files that all rendered studies share, by path:
// tables/numbers.tex and the front of the report.
func Joint(dir workspace.Dir, outputs layout.Outputs) (map[string][]byte, error) {
	entries, err := fs.Glob(os.DirFS(dir.Path(".")), outputs.Of("*").In(layout.Derived, numbersFile))
	if err != nil {
		return nil, err
	}
	numbers, studies := []byte(sheet.MacrosPreamble), []string{}
	for _, file := range entries {
		macros, err := dir.Read(file)
		if err != nil {
			return nil, err
		}
		numbers, studies = append(numbers, macros...), append(studies, path.Base(path.Dir(file)))
	}
	files, err := report.FrontOf(dir, outputs, studies)
	if err != nil {
		return nil, fmt.Errorf("report: %w", err)
	}
	files[outputs.Path(layout.Tables, numbersFile)] = numbers
	return files, nil
}

// writeJoint writes the joint files. Under `make -j` several processes do so, hence the lock.
func (e *Engine) writeJoint() error {
	release, err := e.Dir.Lock("numbers", func() {})
	if err != nil {
		return err
	}
	defer release()
	files, err := Joint(e.Dir, e.Outputs)
	for name, data := range files {
		err = errors.Join(err, e.Dir.Write(name, data))
	}
	return err
}
