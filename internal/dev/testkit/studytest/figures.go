package studytest

import (
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// LongNames returns the option that names so many simulated models, at the length of real ones' names.
func LongNames(models int) string {
	var entries []string
	for i := range models {
		entries = append(entries, fmt.Sprintf("{provider: sim, model: Meta-Llama-3.1-%d0B-Instruct-Turbo}", i+1))
	}
	return "--set=models=[" + strings.Join(entries, ", ") + "]"
}

// CheckFigures reads every SVG file. Each must fit on a page. No text may leave it,
// lie on another text, or show a name from the code.
func (w *Workspace) CheckFigures() {
	w.t.Helper()
	const pageHeight = 9 * 72
	codeNames := w.codeNames()
	for _, file := range w.filesIn(workspace.Figures, ".svg") {
		page, labels := w.readSVG(file)
		if page.top > pageHeight {
			w.t.Errorf("%s is %v points tall", file, page.top)
		}
		for i, l := range labels {
			if l.left < 0 || l.foot < 0 || l.right > page.right || l.top > page.top {
				w.t.Errorf("%s: %q is clipped", file, l.text)
			}
			if at := slices.IndexFunc(labels[:i], l.overlaps); at >= 0 {
				w.t.Errorf("%s: %q lies on %q", file, l.text, labels[at].text)
			}
			if codeNames[l.text] && !l.continues(labels[:i]) || codeLike.MatchString(l.text) {
				w.t.Errorf("%s shows the code name %q", file, l.text)
			}
		}
	}
}

var codeLike = regexp.MustCompile(`_|\b[Tt]he (table|figure) [a-z]|multi-llm|\bwh\b`)

// codeNames returns the keys of the results that are words of ours, and not names that a user gave.
func (w *Workspace) codeNames() map[string]bool {
	names := map[string]bool{lineage.Pooled: true}
	for _, name := range w.tablesIn(workspace.Derived(w.name, "results")) {
		table := w.Result(name)
		for _, key := range table.Keys() {
			for _, level := range table.Levels(key) {
				if level != "" && level[0] >= 'a' && level[0] <= 'z' && !strings.HasPrefix(level, "sim-") {
					names[level] = true
				}
			}
		}
	}
	return names
}

func (w *Workspace) filesIn(folder, extension string) []string {
	w.t.Helper()
	files, err := w.List(folder)
	w.must(err)
	files = lists.Filter(files, func(file string) bool { return path.Ext(file) == extension })
	if len(files) == 0 {
		w.t.Fatalf("there is no %s file in %s", extension, folder)
	}
	return files
}

// A label is one line of text, and the box that it fills.
type label struct {
	text                   string
	left, right, foot, top float64
}

func (l label) overlaps(other label) bool {
	return l.left < other.right && other.left < l.right && l.foot < other.top && other.foot < l.top
}

// continues reports whether the label is a further line of the one that was written before it.
func (l label) continues(before []label) bool {
	if len(before) == 0 {
		return false
	}
	l.top += 4
	return l.overlaps(before[len(before)-1])
}

type svgGroup struct {
	Transform string     `xml:"transform,attr"`
	Groups    []svgGroup `xml:"g"`
	Texts     []struct {
		X      float64 `xml:"x,attr"`
		Y      float64 `xml:"y,attr"`
		Length float64 `xml:"textLength,attr"`
		Style  string  `xml:"style,attr"`
		Text   string  `xml:",chardata"`
	} `xml:"text"`
}

var fontSize = regexp.MustCompile(`font-size:([\d.]+)px`)

func (w *Workspace) readSVG(file string) (page label, labels []label) {
	w.t.Helper()
	var svg struct {
		ViewBox string   `xml:"viewBox,attr"`
		Root    svgGroup `xml:"g"`
	}
	w.must(xml.Unmarshal([]byte(w.Text(file)), &svg))
	_, err := fmt.Sscan(svg.ViewBox, &page.left, &page.foot, &page.right, &page.top)
	w.must(err)
	for _, group := range append([]svgGroup{svg.Root}, svg.Root.Groups...) {
		upright := group.Transform == "rotate(90)"
		if !upright && group.Transform != svg.Root.Transform {
			w.t.Fatalf("%s has the transform %q, which this check cannot follow", file, group.Transform)
		}
		for _, t := range group.Texts {
			size, err := strconv.ParseFloat(fontSize.FindStringSubmatch(t.Style)[1], 64)
			w.must(err)
			l := label{t.Text, t.X, t.X + t.Length, -t.Y - 0.2*size, -t.Y + 0.72*size} // descenders and capitals
			if upright {
				l = label{t.Text, -l.top, -l.foot, l.left, l.right}
			}
			labels = append(labels, l)
		}
	}
	return page, labels
}
