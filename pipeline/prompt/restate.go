package prompt

import (
	"cmp"
	_ "embed"
	"path"

	"trolley/pipeline/workspace"
)

// restateName is the template that asks a model what it answered. Every study has it, and it takes a Restatement.
const restateName = "restate"

// usualRestate is that template where a workspace has none. Its words enter calls' keys, so they never change.
//
//go:embed restate.tmpl
var usualRestate []byte

// A Restatement is all that the template restate can show.
type Restatement struct {
	JSON  bool   // an object is asked for, and not a line
	Label string // empty if the answer is itself an object

	Options         []string // the allowed answers, if they are listed
	Lowest, Highest string   // or else their range, if they are numbers
	Whole           bool
}

// A Restater words the request for a restatement.
type Restater func(Restatement) (string, error)

// SupplyRestate writes the template restate into a folder of templates that lacks it.
func SupplyRestate(dir workspace.Dir, folder string) error {
	files, err := dir.List(folder)
	if err != nil || len(files) == 0 {
		return err
	}
	for _, file := range files {
		if path.Base(file) == restateName+suffix {
			return nil
		}
	}
	return dir.Write(path.Join(folder, restateName+suffix), usualRestate)
}

// IsUsualRestate reports whether a file with this hash is the template that SupplyRestate writes.
// A run has the same words with that file as without it.
func IsUsualRestate(file, hash string) bool {
	return path.Base(file) == restateName+suffix && hash == workspace.Sum(usualRestate)
}

// usualFiles stands in for a workspace without the template: one that is only being read, or a plan frozen without it.
type usualFiles struct{ Files }

func (usualFiles) Read(string) ([]byte, error) { return usualRestate, nil }

// loadRestate reads the template from a file, or takes the usual one if that is "".
func loadRestate(files Files, folder, file string) (Restater, error) {
	if file == "" {
		files = usualFiles{}
	}
	s := newSet[Restatement](folder, map[string]string{restateName: file})
	if err := s.read(files, restateName); err != nil {
		return nil, err
	}
	render := func(r Restatement) (string, error) { return s.Render(restateName, r) }
	return render, cmp.Or(s.checkNeeded([]string{restateName}), s.checkAll())
}
