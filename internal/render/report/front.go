package report

import (
	"bytes"
	"io/fs"

	"trolley/internal/analyze/compare"
	"trolley/internal/engine/frozen"
	"trolley/pipeline/workspace"
)

// A site is what all pages know.
type site struct {
	Studies    []*studyView
	Outdated   []string // studies that an earlier release rendered
	Variant    string
	Comparison compare.State
	HasPlans   bool
}

// A studyView is a summary, with what can change after the study has rendered.
type studyView struct {
	summary
	Kind       dataKind
	Plans      []frozen.Adherence
	Deviations int
}

// A page is the data of one template.
type page struct {
	*site
	Title  string
	Study  *studyView // nil unless the page is about one
	Script string     // the view that pages.js starts
}

// Front returns the pages and the assets, by path.
func Front(dir workspace.Dir, outputs workspace.Outputs, studies []string) (map[string][]byte, error) {
	s, err := readSite(dir, outputs, studies)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	type job struct {
		file, template string
		page
	}
	jobs := []job{
		{"index.html", "index", page{s, "Which claims held", nil, "index"}},
		{"trace.html", "loaded", page{s, "Tables", nil, "trace"}},
		{"transcripts.html", "loaded", page{s, "Transcripts", nil, "transcripts"}},
		{"failures.html", "loaded", page{s, "Failed replies", nil, "failures"}},
	}
	for _, study := range s.Studies {
		jobs = append(jobs, job{"study-" + study.Study + ".html", "study", page{s, study.Title, study, "study"}})
	}
	for _, j := range jobs {
		var out bytes.Buffer
		if err := templates().ExecuteTemplate(&out, j.template, j.page); err != nil {
			return nil, err
		}
		files[outputs.Path(workspace.Report, j.file)] = out.Bytes()
	}
	entries, err := fs.ReadDir(assets, "assets")
	for _, entry := range entries {
		if files[outputs.Path(workspace.Report, entry.Name())], err = assets.ReadFile("assets/" + entry.Name()); err != nil {
			break
		}
	}
	return files, err
}

func readSite(dir workspace.Dir, outputs workspace.Outputs, studies []string) (*site, error) {
	adherences, err := frozen.Compare(dir, outputs, studies)
	if err != nil {
		return nil, err
	}
	comparison, err := compare.StateOf(dir, outputs)
	if err != nil {
		return nil, err
	}
	s := &site{Variant: outputs.Variant(), Comparison: comparison, HasPlans: adherences != nil}
	var holdings map[compare.ClaimOf]string
	if comparison.Exists && !comparison.Outdated {
		holdings = compare.Holdings(dir)
	}
	for _, name := range studies {
		// A part that is absent or cut short is being written, by a process that comes here next.
		study := &studyView{Plans: adherences[name]}
		if workspace.ReadJSON(dir, summaryFile(outputs.Of(name)), &study.summary) != nil {
			continue
		}
		if study.Format != format {
			s.Outdated = append(s.Outdated, name)
			continue
		}
		if study.Kind, err = kindOf(dir, outputs, study.summary); err != nil {
			return nil, err
		}
		for _, plan := range study.Plans {
			study.Deviations += len(plan.Differences)
		}
		for _, line := range study.Scorecard.Lines {
			for _, f := range line.findings() {
				f.Holding = holdings[compare.ClaimOf{Study: name, Claim: f.ID}]
			}
		}
		s.Studies = append(s.Studies, study)
	}
	return s, nil
}
