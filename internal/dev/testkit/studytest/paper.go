package studytest

import (
	"fmt"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"trolley/internal/review/trace"
	"trolley/pipeline/lineage"
	"trolley/pipeline/workspace"
)

// Numbers returns "Table 1", "Table 2" and so on, and then the figures and any further items.
func Numbers(tables, figures int, more ...string) (numbers []string) {
	for i := range tables {
		numbers = append(numbers, fmt.Sprint("Table ", i+1))
	}
	for i := range figures {
		numbers = append(numbers, fmt.Sprint("Figure ", i+1))
	}
	return append(numbers, more...)
}

var quotedPath = regexp.MustCompile("`([^`]+)`")

// CheckPaper holds the index of a simulated run against the paper's numbers, and against the files.
// It returns the numbers of the items that have no file.
func (w *Workspace) CheckPaper(numbers []string) (absent []string) {
	w.t.Helper()
	paths := workspace.Outputs{}.Of(w.name)
	index := paths.Paper(workspace.Tables, "index.md")
	var listed []string
	for line := range strings.Lines(w.Text(index)) {
		if cells := strings.Split(line, " | "); len(cells) == 3 && cells[0] != "| In the paper" {
			number := strings.TrimPrefix(cells[0], "| ")
			listed = append(listed, number)
			if !quotedPath.MatchString(cells[2]) {
				absent = append(absent, number)
			}
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(numbers))) {
		w.t.Errorf("the index has %v, and the paper %v", listed, numbers)
	}

	named := []string{index}
	for _, match := range quotedPath.FindAllStringSubmatch(w.Text(index), -1) {
		named = append(named, match[1])
		w.Text(match[1]) // it fails the test if there is no such file
	}
	outputs, err := trace.Open(w.Dir, workspace.Outputs{}, w.name)
	w.must(err)
	for _, folder := range []string{workspace.Tables, workspace.Figures} {
		files, err := w.List(paths.Paper(folder, ""))
		w.must(err)
		for _, file := range files {
			if !slices.Contains(named, file) {
				w.t.Errorf("the index lacks %s", file)
			}
			if file == index || path.Ext(file) == ".xlsx" {
				continue
			}
			if !strings.Contains(w.Text(file), lineage.SimulatedMark) {
				w.t.Errorf("%s is not marked as simulated", file)
			}
			if path.Ext(file) == ".md" {
				if e, err := outputs.Explain(workspace.Paper+"/"+path.Base(file), nil); err != nil || len(e.Results) == 0 {
					w.t.Errorf("%s leads to no rows: %v", file, err)
				}
			}
		}
	}
	return absent
}

// CompilePaper sets all of the paper's LaTeX files, if pdflatex is installed. Nothing may run off the page.
func (w *Workspace) CompilePaper() {
	w.t.Helper()
	if _, err := exec.LookPath("pdflatex"); err != nil {
		w.t.Log("pdflatex is not installed, so the paper's tables are not compiled")
		return
	}
	document := `\documentclass{article}\usepackage{booktabs,graphicx}\textwidth=6.5in\textheight=9in\begin{document}` + "\n"
	for _, file := range w.filesIn(".", ".tex") {
		if path.Base(path.Dir(file)) == workspace.Paper {
			document += `\input{` + file + `}\clearpage` + "\n"
		}
	}
	w.Put("paper.tex", document+`\end{document}`)
	latex := exec.Command("pdflatex", "-halt-on-error", "-draftmode", "paper.tex")
	latex.Dir = string(w.Dir)
	if out, err := latex.CombinedOutput(); err != nil || strings.Contains(string(out), "Overfull") || strings.Contains(string(out), "too large") {
		w.t.Errorf("pdflatex: %v\n%s", err, out)
	}
}
