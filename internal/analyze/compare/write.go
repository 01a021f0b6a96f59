package compare

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"text/tabwriter"

	"trolley/internal/engine/stage"
	"trolley/internal/render/report/pages"
	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// The comparison is one of the main run's outputs.
var (
	outputs workspace.Outputs
	paths   = outputs.Of(workspace.Comparison)
)

// RecordFile says what the last comparison read and wrote. It is named as an analysis is, for `trolley explain`.
var RecordFile = paths.Record(stage.Analyze)

// requestKey is the one parameter in that record.
const requestKey = "request"

// Last returns the record of the workspace's comparison, which is nil if there is none, and what it compared.
func Last(dir workspace.Dir) (record *stage.Record, request Request, err error) {
	if record, err = (stage.Context{Dir: dir}).Load(RecordFile); record == nil {
		return nil, request, err
	}
	if err := json.Unmarshal(record.Params[requestKey], &request); err != nil {
		return nil, request, fmt.Errorf("%s: %w; `trolley compare` makes it again", RecordFile, err)
	}
	return record, request, nil
}

func contextOf(dir workspace.Dir, program string, request Request) stage.Context {
	return stage.Context{Dir: dir, Program: program, Params: map[string]any{requestKey: request}}
}

// Stale returns why the workspace's comparison must be made again, and whether there is one.
func Stale(dir workspace.Dir, program string) (reasons []string, exists bool, err error) {
	record, request, err := Last(dir)
	if record == nil {
		return nil, false, err
	}
	changes, err := contextOf(dir, program, request).Changes(record)
	return lists.Map(changes, func(change stage.Change) string { return change.Reason }), true, err
}

// A State says whether a run's report has a comparison to lead to.
type State struct{ Exists, Outdated bool }

// StateOf looks only at the claims that were compared, so that every run can afford it.
func StateOf(dir workspace.Dir, run workspace.Outputs) (State, error) {
	if run != outputs {
		return State{}, nil
	}
	record, err := stage.Context{Dir: dir}.Load(RecordFile)
	if record == nil {
		return State{}, err
	}
	outdated, err := isOutdated(dir, record)
	return State{Exists: true, Outdated: outdated}, err
}

// isOutdated reports whether the claims have changed since they were compared, or the comparison was withdrawn.
func isOutdated(dir workspace.Dir, record *stage.Record) (bool, error) {
	if page, err := dir.Hash(outputs.ComparisonPage()); page == "" {
		return true, err
	}
	for file, then := range record.Inputs {
		if path.Base(file) != claimsName {
			continue
		}
		if now, err := dir.Hash(file); err != nil || now != then {
			return true, err
		}
	}
	return false, nil
}

// IsWithdrawn reports whether nothing is left of a comparison but its record.
func IsWithdrawn(dir workspace.Dir, record *stage.Record) bool {
	return len(outputsOnDisk(dir, record)) == 0
}

func outputsOnDisk(dir workspace.Dir, record *stage.Record) []string {
	return lists.Filter(slices.Sorted(maps.Keys(record.Outputs)), func(file string) bool {
		_, err := os.Stat(dir.Path(file))
		return err == nil && fs.ValidPath(file) && outputs.Holds(file)
	})
}

// Withdraw removes an outdated comparison's tables, figures and page, and reports whether it found any.
// The record stays, so that `trolley status` and the report can say what is missing.
func Withdraw(dir workspace.Dir) (withdrawn bool, err error) {
	if state, err := StateOf(dir, outputs); !state.Outdated || err != nil {
		return false, err
	}
	release, err := dir.Lock(workspace.Comparison, func() {})
	if err != nil {
		return false, err
	}
	defer release()
	record, err := stage.Context{Dir: dir}.Load(RecordFile)
	if record == nil {
		return false, err
	}
	if outdated, err := isOutdated(dir, record); !outdated || err != nil { // another process may have renewed it
		return false, err
	}
	files := outputsOnDisk(dir, record)
	for _, file := range files {
		err = errors.Join(err, workspace.Remove(dir, file))
	}
	return len(files) > 0, err
}

// Write replaces the workspace's comparison.
func (c *Comparison) Write(dir workspace.Dir, program string) error {
	release, err := dir.Lock(workspace.Comparison, func() {})
	if err != nil {
		return err
	}
	defer release()
	context := contextOf(dir, program, c.request)
	previous, err := context.Load(RecordFile)
	if err != nil {
		return err
	}
	work := context.Begin(workspace.Comparison)
	defer work.Discard()
	work.Use(requestKey)
	for _, file := range lists.SortedDistinct(c.read) {
		f, err := work.Open(file)
		if err == nil {
			err = f.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	files, err := c.Files()
	if err != nil {
		return err
	}
	for name, data := range files {
		work.Write(name, data)
	}
	if err := c.copyReports(dir, work.Write); err != nil {
		return err
	}
	return work.Commit(RecordFile, previous, func(string) {}) // it has no form to set aside
}

// Files returns the comparison's outputs by path, without the copies of the variants' reports.
func (c *Comparison) Files() (map[string][]byte, error) {
	encoders := map[string]func() ([]byte, error){}
	tables := []*result.Table{c.summary, c.rows, c.changes}
	for _, t := range tables {
		encoders[paths.Results(t.Name+".parquet")] = t.Parquet
		encoders[outputs.Path(workspace.Tables, t.Name+".csv")] = t.Frame().CSV
		encoders[outputs.Path(workspace.Tables, t.Name+".tex")] = func() ([]byte, error) { return sheet.LaTeX(workspace.Comparison, t), nil }
	}
	encoders[paths.Workbook()] = sheet.Book{Study: workspace.Comparison, Title: "Do the findings survive?", Tables: tables}.Workbook
	encoders[paths.In(workspace.Report, rowsResult.Name+".csv")] = c.rows.Frame().CSV
	var index []result.Figure
	for _, s := range c.studies {
		figure := c.figure(s)
		if figure.IsEmpty() {
			continue
		}
		for i, page := range figure.Pages() {
			name := workspace.PaperPage(s.Name, i+1)
			index = append(index, result.Figure{Name: name, Title: figure.Title, Note: figure.Note, Tables: []string{rowsResult.Name}})
			for _, format := range chart.Formats {
				encoders[paths.In(workspace.Figures, name+"."+format)] = func() ([]byte, error) { return page.Encode(format) }
			}
		}
		encoders[paths.In(workspace.Report, s.Name+".svg")] = func() ([]byte, error) { return figure.Encode("svg") }
		encoders[paths.In(workspace.Report, s.Name+pages.PhoneFigure)] = figure.EncodeForPhone
	}
	encoders[paths.FigureIndex()] = func() ([]byte, error) { return json.MarshalIndent(index, "", "  ") }
	encoders[outputs.ComparisonPage()] = c.page

	names := slices.Sorted(maps.Keys(encoders))
	encoded := make([][]byte, len(names))
	errs := lists.InParallel(len(names), func(i int) (err error) {
		if encoded[i], err = encoders[names[i]](); err != nil {
			return fmt.Errorf("%s: %w", names[i], err)
		}
		return nil
	})
	files := map[string][]byte{}
	add := func(name string, data []byte) { files[name] = data }
	for i, name := range names {
		if path.Dir(name) == paths.In(workspace.Report) && !strings.HasSuffix(name, pages.PhoneFigure) {
			pages.WriteDownload(add, name, encoded[i])
		} else {
			add(name, encoded[i])
		}
	}
	return files, errors.Join(errs...)
}

// Text sums each claim up, for a terminal.
func (c *Comparison) Text() string {
	var text strings.Builder
	for _, s := range c.studies {
		fmt.Fprintf(&text, "%s, in %s\n", s.Name, list(lists.Map(s.runs, (*run).name)))
		if s.runs[0].simulated() {
			fmt.Fprintf(&text, "  %s. The verdicts are those that real data would have got.\n", lineage.SimulatedMark)
		}
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range c.summary.Where("study", s.Name).Rows {
			fmt.Fprintln(table, strings.TrimRight("  "+row.Text("claim")+"\t"+holding(row)+"\t"+exceptions(row), "\t"))
		}
		_ = table.Flush() // a Builder cannot fail
	}
	return words.Printable(text.String())
}
