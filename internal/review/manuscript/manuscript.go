// Package manuscript writes the makings of a paper from what has run: methods, prompts, numbers,
// references, a codebook, a reporting checklist, and a Quarto skeleton that uses them.
// It reads only what the stages stored, and never replaces a file that the author has changed.
package manuscript

import (
	"bytes"
	"cmp"
	"embed"
	"fmt"
	"maps"
	"path"
	"strings"
	"text/template"

	"trolley/internal/render/methods"
	"trolley/internal/review/audit"
	"trolley/internal/review/codebook"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// Folder holds the main run's manuscript. A variant's is in Folder/variants/NAME.
const Folder = "manuscript"

// A Request says what to write about.
type Request struct {
	Run     audit.Run         // the first that has outputs
	Wanted  workspace.Outputs // the run that the user named
	Known   []study.Study     // their references are listed, whether or not they ran
	Version string            // of trolley
}

// A draft is what the templates see.
type draft struct {
	Request
	Studies   []*account
	Simulated bool // any of them is
	Runs      runsAccount
	about     about
	files     map[string][]byte // by path from the folder
}

// HasSeveral reports whether each study needs a heading.
func (d *draft) HasSeveral() bool { return len(d.Studies) > 1 }

// Pilots names the studies whose results are a pilot's.
func (d *draft) Pilots() []string {
	pilots := lists.Filter(d.Studies, func(a *account) bool { return a.Mark() == lineage.PilotMark })
	return lists.Map(pilots, func(a *account) string { return a.Name })
}

// Write brings the manuscript's folder up to date.
func Write(r Request) error {
	if r.Run.Outputs != r.Wanted {
		return fmt.Errorf("the main run has no outputs; run `make all`, or write about a variant with `trolley manuscript%s`",
			r.Run.Outputs.Flag())
	}
	dir, folder := r.Run.Dir, folderOf(r.Wanted)
	release, err := dir.Lock(Folder, func() {})
	if err != nil {
		return err
	}
	defer release()
	// This is taken first, so that a result which changes meanwhile leaves the manuscript stale.
	record, err := recordOf(dir, r.Wanted, lists.Map(r.Run.Studies, func(s study.Study) string { return s.Name }))
	if err != nil {
		return err
	}
	d := &draft{Request: r, files: map[string][]byte{}}
	if d.about, err = readAbout(dir, folder); err != nil {
		return err
	}
	for _, s := range r.Run.Studies {
		a, err := readAccount(r.Run.Auditor, s)
		if err != nil {
			return err
		}
		d.Studies = append(d.Studies, a)
		d.Simulated = d.Simulated || a.Simulated
	}
	if d.Runs, err = readRuns(r.Run); err != nil {
		return err
	}
	for _, add := range []func() error{d.addParts, d.addNumbers, d.addCodebook, d.addTexts, d.addWordStyles} {
		if err := add(); err != nil {
			return err
		}
	}
	d.addReferences()
	if err := save(dir, folder, d.files, r.Run.Log); err != nil {
		return err
	}
	if err := workspace.WriteJSON(dir, path.Join(folder, recordFile), record); err != nil {
		return err
	}
	r.Run.Log.Printf("wrote %s; `quarto render %[1]s` makes Word and PDF", folder)
	if open := d.about.unanswered(); len(open) > 0 {
		r.Run.Log.Printf("only you can answer %s of the checklist; do so in %s, and run this again",
			words.List(open), path.Join(folder, aboutFile))
	}
	return nil
}

//go:embed templates/*
var templates embed.FS

// texts are the files that each come from a template of the same name.
var texts = []string{
	"manuscript.qmd", "_quarto.yml", aboutFile, "own.bib",
	"methods.md", "analyses.md", "prompts.md", "prompts-as-sent.md", "checklist.md", "parts/notice.md",
}

func (d *draft) addTexts() error {
	// Quarto's shortcodes have Go's usual delimiters.
	set, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{
		"plain": words.Markdown, "paragraph": words.MarkdownParagraph, "quote": words.MarkdownQuote, "sentence": codebook.Sentence,
		"count": words.Count, "list": words.List[string], "capital": words.Capital,
		"mark":       func() string { return lineage.SimulatedMark },
		"pilotMark":  func() string { return lineage.PilotMark },
		"exclusions": func() string { return methods.ExclusionsHeading },
		"author":     d.about.answer, "questions": func() []question { return questions },
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	for _, name := range texts {
		var out bytes.Buffer
		if err := set.ExecuteTemplate(&out, path.Base(name), d); err != nil {
			return err
		}
		d.files[name] = out.Bytes()
	}
	return nil
}

func (d *draft) addCodebook() error {
	var tables []codebook.Table
	for _, a := range d.Studies {
		described, err := codebook.Read(d.Run.Dir, a.paths, a.Study)
		if err != nil {
			return err
		}
		tables = append(tables, described...)
	}
	shared, err1 := codebook.Shared(d.Run.Dir, d.Run.Outputs)
	tables = append(tables, shared...)
	if lacking := codebook.Undescribed(tables); len(lacking) > 0 {
		d.Run.Log.Printf("warning: the codebook has no words for %s; add them to the tables' declarations, or to the study's Codebook",
			words.Clip(strings.Join(lacking, ", "), 200))
	}
	files, err2 := codebook.Files(tables)
	maps.Copy(d.files, files)
	return cmp.Or(err1, err2)
}

func (d *draft) addReferences() {
	bib := []byte("% The papers that the studies follow, and their instruments. Complete the entries that are marked Incomplete.\n")
	for _, s := range d.Known {
		if s.References != "" {
			bib = fmt.Appendf(bib, "\n%% %s\n\n%s", s.Name, s.References)
		}
	}
	d.files["references.bib"] = bib
}
