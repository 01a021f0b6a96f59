package codebook

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A Table is a file's columns, and what they mean.
type Table struct {
	Study, Kind, Name string
	File, About       string
	Columns           []Column
}

// A Column has a type in words.
type Column struct{ Name, Type, Meaning string }

var typeNames = map[tabular.Kind]string{tabular.Text: "text", tabular.Int: "whole number", tabular.Float: "number"}

// Read describes the stimuli, observations and results that a study's run has stored.
func Read(dir workspace.Dir, paths workspace.StudyOutputs, own string) (tables []Table, err error) {
	book, err := Open(own)
	if err != nil {
		return nil, err
	}
	for _, part := range []struct{ kind, folder string }{
		{"stimuli", paths.Sources()}, {"observations", paths.Observations()}, {"results", paths.Results()},
	} {
		files, err := dir.List(part.folder)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name, isTable := strings.CutSuffix(path.Base(file), ".parquet")
			if !isTable {
				continue
			}
			t := Table{Study: paths.Address(), Kind: part.kind, Name: name, File: file}
			if err := t.readColumns(dir); err != nil {
				return nil, fmt.Errorf("%s: %w; `%s` makes it again", file, err, paths.Command("run"))
			}
			book.Describe(&t)
			tables = append(tables, t)
		}
	}
	return tables, nil
}

func (t *Table) readColumns(dir workspace.Dir) error {
	f, err := os.Open(dir.Path(t.File))
	if err != nil {
		return err
	}
	defer f.Close()
	heading, err := tabular.ParquetHeading(f)
	if err != nil {
		return err
	}
	t.Columns = lists.Map(heading.Columns, func(c *tabular.Column) Column { return Column{Name: c.Name, Type: typeNames[c.Kind]} })
	if t.Kind != "results" {
		return nil
	}
	var stored result.Table
	err = json.Unmarshal([]byte(heading.Meta), &stored)
	t.About = strings.TrimSpace(Sentence(stored.Caption) + " " + stored.Method)
	return err
}

// Sentence ends a caption with a full stop, unless it is a question.
func Sentence(caption string) string {
	if caption == "" || strings.HasSuffix(caption, "?") || strings.HasSuffix(caption, ".") {
		return caption
	}
	return caption + "."
}

// Shared describes the tables of a run that belong to no one study: its deviations, and the comparison of variants.
func Shared(dir workspace.Dir, run workspace.Outputs) ([]Table, error) {
	tables, err := Read(dir, run.Of(workspace.Comparison), "")
	if err != nil {
		return nil, err
	}
	data, err := dir.Read(run.Deviations())
	if os.IsNotExist(err) {
		return tables, nil
	} else if err != nil {
		return nil, err
	}
	t := Table{Study: run.Path("frozen plans"), Kind: "results", Name: "deviations", File: run.Deviations()}
	header, _, _ := strings.Cut(string(data), "\n")
	for name := range strings.SplitSeq(header, ",") {
		t.Columns = append(t.Columns, Column{Name: name, Type: typeNames[tabular.Text]})
	}
	book, err := Open("")
	book.Describe(&t)
	return append(tables, t), err
}
