// Package frozen keeps a plan as it was at one time, and says how a run deviates from it.
package frozen

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/workspace"
)

const format = 1

// A Plan is the contents of plan.json.
type Plan struct {
	Format  int              `json:"format"`
	Name    workspace.Frozen `json:"-"`       // that of its folder
	Time    string           `json:"time"`    // by this computer's clock, in UTC
	Version string           `json:"version"` // of trolley
	// ParamsHash is the SHA-256 of the plan's params.yaml.
	ParamsHash string  `json:"params_sha256"`
	Studies    []Study `json:"studies"`
}

// A Study is what a plan fixes of one study.
type Study struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	stage.Recipe
	Design string `json:"design,omitempty"` // in words
	// Stopping gives the looks of an adaptive run, and its rule.
	Stopping string  `json:"stopping,omitempty"`
	Claims   []Claim `json:"claims"`
	Calls    []Calls `json:"calls"` // none if imported tables take their place
	// Journal counts the study's real replies at that time, whether or not the design uses them.
	Journal     int      `json:"journal_calls"`
	Imported    bool     `json:"imported,omitempty"`
	Undecidable []string `json:"undecidable,omitempty"`
}

// A Claim is one that the study will decide.
type Claim struct {
	ID        string   `json:"id"`
	Statement string   `json:"statement"`
	Published *float64 `json:"published"`
	Unit      string   `json:"unit,omitempty"`
	Estimator string   `json:"estimator,omitempty"`
	Rule      string   `json:"rule,omitempty"`
	Family    string   `json:"family,omitempty"`
}

// Calls are one model's part of a design.
type Calls struct {
	Model     string `json:"model"`
	ID        string `json:"id"`
	Simulated bool   `json:"simulated,omitempty"`
	Recorded  int    `json:"recorded"`
	// The calls still to make, at the least and at the most.
	Fewest int `json:"fewest_to_make"`
	Most   int `json:"most_to_make"`
}

// Names returns the names of the workspace's plans.
func Names(dir workspace.Dir) []string { return dir.Folders(workspace.FrozenPlans) }

// Of returns the plan that these outputs are a run of, or "".
func Of(dir workspace.Dir, outputs workspace.Outputs) workspace.Frozen {
	if name := outputs.Variant(); slices.Contains(Names(dir), name) {
		return workspace.Frozen(name)
	}
	return ""
}

// Read returns a plan.
func Read(dir workspace.Dir, name workspace.Frozen) (*Plan, error) {
	p := &Plan{Name: name}
	err := workspace.ReadJSON(dir, name.Manifest(), p)
	if err == nil && (p.Format < 1 || len(p.Studies) == 0) {
		err = errors.New("it has no format or no study")
	}
	switch {
	case p.Format > format:
		return nil, fmt.Errorf("%s: %w", name.Manifest(), workspace.ErrNewer)
	case err != nil:
		return nil, fmt.Errorf("%s: the plan cannot be read (%w); restore it, or move its folder out of %s", name.Manifest(), err, workspace.FrozenPlans)
	}
	return p, nil
}

// All returns the workspace's plans.
func All(dir workspace.Dir) (plans []*Plan, err error) {
	for _, name := range Names(dir) {
		p, err := Read(dir, workspace.Frozen(name))
		if err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}

// Study returns the plan of one study, or nil.
func (p *Plan) Study(name string) *Study {
	if at := slices.IndexFunc(p.Studies, func(s Study) bool { return s.Name == name }); at >= 0 {
		return &p.Studies[at]
	}
	return nil
}

// ModelsNamed reports whether the command line chose the plan's models.
func (p *Plan) ModelsNamed() bool { return string(p.Studies[0].Params["models_named"]) == "true" }

// files returns the hashes of all studies' files, by their paths in the workspace.
func (p *Plan) files() map[string]string {
	files := map[string]string{}
	for _, s := range p.Studies {
		maps.Copy(files, s.Files)
	}
	return files
}

// CheckFree refuses the name of a plan that exists.
func CheckFree(dir workspace.Dir, name workspace.Frozen) error {
	if _, err := os.Lstat(dir.Path(name.Path())); err == nil {
		return fmt.Errorf("%s exists, and a plan is never overwritten; freeze the amended one under another name", name.Path())
	}
	return nil
}

// Write stores a new plan, with its parameters and copies of its files, and returns
// the SHA-256 of plan.json. Its folder appears whole or not at all.
func (p *Plan) Write(dir workspace.Dir, params []byte) (hash string, err error) {
	release, err := dir.Lock("frozen", func() {})
	if err != nil {
		return "", err
	}
	defer release()
	draft := "." + p.Name
	if err := errors.Join(CheckFree(dir, p.Name), os.RemoveAll(dir.Path(draft.Path()))); err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir.Path(draft.Path())) }() // it is hidden, and the next try removes it
	for file, hash := range p.files() {
		if err := keepCopy(dir, file, hash, draft); err != nil {
			return "", err
		}
	}
	p.Format, p.ParamsHash = format, workspace.Sum(params)
	manifest, err := workspace.EncodeJSON(p)
	if err != nil {
		return "", err
	}
	hash = workspace.Sum(manifest)
	text, err := p.preregistration(hash)
	if err != nil {
		return "", err
	}
	err = errors.Join(dir.Write(draft.Manifest(), manifest), dir.Write(draft.Params(), params), dir.Write(draft.Preregistration(), text))
	if err != nil {
		return "", err
	}
	return hash, os.Rename(dir.Path(draft.Path()), dir.Path(p.Name.Path()))
}

func keepCopy(dir workspace.Dir, file, hash string, to workspace.Frozen) error {
	if !filepath.IsLocal(file) {
		return fmt.Errorf("%s is outside the workspace, so a plan cannot keep it; copy it to data/raw, and name the copy in %s", file, workspace.ParamsFile)
	}
	if err := workspace.Copy(dir.Path(file), dir.Path(to.Copy(file))); err != nil {
		return err
	}
	if copied, err := dir.Hash(to.Copy(file)); err != nil || copied != hash {
		return cmp.Or(err, fmt.Errorf("%s changed while it was being frozen; run the same command again", file))
	}
	return nil
}

// Altered returns what is wrong with the plan's own folder, by file.
func (p *Plan) Altered(dir workspace.Dir) (map[string]string, error) {
	frozen := map[string]string{p.Name.Params(): p.ParamsHash}
	for file, hash := range p.files() {
		frozen[p.Name.Copy(file)] = hash
	}
	problems := map[string]string{}
	for file, then := range frozen {
		switch now, err := dir.Hash(file); {
		case err != nil:
			return nil, err
		case now == "":
			problems[file] = "is missing"
		case now != then:
			problems[file] = "has changed since it was frozen"
		}
	}
	copies, err := dir.List(p.Name.Copy(""))
	if err != nil {
		return nil, err
	}
	for _, file := range copies {
		if frozen[file] == "" {
			problems[file] = "was added after the plan was frozen"
		}
	}
	// People may add to the preregistration, so only the hash that it states is checked.
	hash, err := dir.Hash(p.Name.Manifest())
	if text, unreadable := dir.Read(p.Name.Preregistration()); unreadable != nil {
		problems[p.Name.Preregistration()] = "is missing"
	} else if !bytes.Contains(text, []byte(hash)) {
		problems[p.Name.Manifest()] = "is not the file whose hash the preregistration states"
	}
	return problems, err
}
