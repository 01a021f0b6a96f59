package audit

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/klauspost/compress/zstd"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine"
	"trolley/internal/engine/stage"
	"trolley/pipeline/journal"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// About is what an archive says of itself.
type About struct {
	Title, License, Date string
	Version              string // of trolley
	Makefile             []byte // one that uses an installed trolley
	Authors              []Author
}

// An Author made the deposit. Only the name is needed.
type Author struct{ Name, ORCID, Affiliation string }

// A Run is the main run or a variant, with the studies that it has outputs of.
type Run struct {
	Auditor
	Studies []study.Study
}

// A deposit is what goes into an archive.
type deposit struct {
	Auditor
	About
	parts []part
	files map[string][]byte // nil for one that is copied from the workspace
}

// A part is one study in one run.
type part struct {
	Auditor
	study   study.Study
	paths   workspace.StudyOutputs
	records map[string]*stage.Record // by stage
}

// Archive writes a zip of a workspace, with at least one of its runs. Equal workspaces give equal bytes.
func Archive(file string, runs []Run, about About) error {
	a := runs[0].Auditor
	if !strings.EqualFold(filepath.Ext(file), ".zip") {
		return fmt.Errorf("%s: an archive's name must end in .zip", file)
	}
	if _, err := time.Parse(time.DateOnly, about.Date); about.Date != "" && err != nil {
		return fmt.Errorf("--date %s: write it as 2026-01-31", about.Date)
	}
	if err := checkAuthors(about.Authors); err != nil {
		return err
	}
	d := &deposit{Auditor: a, About: about, files: map[string][]byte{"Makefile": about.Makefile, workspace.ParamsFile: nil}}
	if err := d.collect(runs); err != nil {
		return err
	}
	maps.DeleteFunc(d.files, func(name string, _ []byte) bool { return sameFile(a.Dir.Path(name), file) })
	if err := d.settleDate(); err != nil {
		return err
	}
	if err := d.addGuides(runs); err != nil {
		return err
	}
	if err := d.dropCredentials(); err != nil {
		return err
	}
	if err := d.refuseKeys(); err != nil {
		return err
	}
	if err := workspace.Replace(file, d.write); err != nil {
		return err
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(d.files)), func(name string) bool { return strings.HasPrefix(name, workspace.Fetched("", "")) }) {
		a.Log.Printf("the archive holds downloads from %s; check that their licences let you share them", workspace.Fetched("", ""))
	}
	a.Log.Printf("wrote %s, with %s", file, words.Count(len(d.files)+2, "file"))
	return nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

func (d *deposit) collect(runs []Run) error {
	names, err := d.Dir.List(workspace.Raw("", ""))
	if err != nil {
		return err
	}
	// Their whole records are in the journal, and the rest cannot be searched for keys.
	d.copyFiles(slices.DeleteFunc(names, func(name string) bool { return workspace.IsIn(workspace.Damaged(""), name) }))
	for _, run := range runs {
		joint, err := engine.Joint(run.Dir, run.Outputs)
		if err != nil {
			return err
		}
		maps.Copy(d.files, joint)
		for _, s := range run.Studies {
			if err := d.addStudy(run.Auditor, s); err != nil {
				return err
			}
		}
	}
	return d.addShared()
}

func (d *deposit) copyFiles(names []string) {
	for _, name := range names {
		d.files[path.Clean(filepath.ToSlash(name))] = nil
	}
}

func (d *deposit) addStudy(a Auditor, s study.Study) error {
	records, err := a.Records(s, "the archive would not verify")
	if err != nil {
		return err
	}
	p := part{a, s, a.Outputs.Of(s.Name), records}
	inputs, err := a.rawInputs(records)
	if err != nil {
		return err
	}
	for _, input := range inputs {
		if !filepath.IsLocal(input) {
			return fmt.Errorf("%s reads %s, which is outside the workspace; copy it to %s, name the copy in %s, and run the study again, which repeats no call",
				p.paths.Address(), input, workspace.Raw(s.Name, ""), workspace.ParamsFile)
		}
	}
	d.copyFiles(slices.AppendSeq(inputs, maps.Keys(outputsOf(records))))
	d.parts = append(d.parts, p)
	return d.addRecords(p)
}

// addShared checks the frozen plans, and adds the comparison, which is among the main run's outputs.
func (d *deposit) addShared() error {
	found := Findings{}
	if _, err := d.VerifyPlans(found); err != nil {
		return err
	}
	if d.Outputs.Variant() == "" {
		record, _, err := d.checkComparison(found)
		if err != nil {
			return err
		}
		if record != nil {
			d.copyFiles(slices.Collect(maps.Keys(record.Outputs)))
		}
		if hash, _ := d.Dir.Hash(compare.RecordFile); hash != "" { // the report mentions a withdrawn comparison too
			d.copyFiles([]string{compare.RecordFile})
		}
	}
	if len(found) > 0 {
		return fmt.Errorf("the archive would not verify; restore what changed, or make it anew:\n  %s", strings.Join(found.Lines(), "\n  "))
	}
	return nil
}

// addRecords adds the stages' records, and the simulated journal. That is written
// anew, in the order of the table calls, since its own order and names are by chance.
func (d *deposit) addRecords(p part) error {
	records, folder := p.records, p.paths.Journal()
	generate := records[stage.Generate]
	if old, watched := generate.Folders[folder]; watched {
		maps.DeleteFunc(generate.Inputs, func(file, _ string) bool { return slices.Contains(old, file) })
		generate.Folders[folder] = nil
		packed, err := p.repack()
		if err != nil {
			return err
		}
		if name := path.Join(folder, "calls.jsonl.zst"); packed != nil {
			d.files[name] = packed
			generate.Inputs[name] = workspace.Sum(packed)
			generate.Folders[folder] = []string{name}
		}
	}
	for _, name := range stage.Names {
		file := p.paths.Record(name)
		data, err := records[name].Encode()
		if err != nil {
			return err
		}
		d.files[file] = data
		if records[stage.Render].Inputs[file] != "" {
			records[stage.Render].Inputs[file] = workspace.Sum(data)
		}
	}
	return nil
}

// repack returns the simulated calls that the results rest on, or nil if there are none.
func (p part) repack() ([]byte, error) {
	calls, err := workspace.ReadAs(p.Dir, p.paths.Observations(study.Calls.Name+".parquet"), tabular.ReadParquet)
	if err != nil {
		return nil, err
	}
	keys := lo.Uniq(calls.Column("call").Texts)
	wanted := lists.Members(keys)
	found, err := journal.Select(func(key string) bool { return wanted[key] }, p.Dir.Path(p.paths.Journal()))
	if err != nil {
		return nil, err
	}
	defer found.Close()
	if len(found.Keys()) == 0 {
		return nil, nil
	}
	var packed bytes.Buffer
	z, err := zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		line, err := found.Line(key)
		if err == nil && line != nil {
			_, err = z.Write(append(line, '\n'))
		}
		if err != nil {
			return nil, err
		}
	}
	err = z.Close()
	return packed.Bytes(), err
}

// settleDate takes no date from the clock, so that the archive stays the same.
func (d *deposit) settleDate() error {
	if d.Date != "" {
		return nil
	}
	last := zipEpoch
	err := journal.Summarise(d.Dir.Path(workspace.Runs("")), func(r journal.Summary) {
		if r.Time.After(last) {
			last = r.Time
		}
	})
	d.Date = last.UTC().Format(time.DateOnly)
	if last.Equal(zipEpoch) {
		d.Log.Printf("no real reply dates this archive, so it says %s; give --date for a deposit", d.Date)
	}
	return err
}
