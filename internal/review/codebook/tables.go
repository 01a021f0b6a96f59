package codebook

import (
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A Table is a file's columns, and what they mean.
type Table struct {
	Study, Name string
	Kind        result.Kind
	File, About string
	Columns     []Column
}

// A Column has a type in words.
type Column struct{ Name, Type, Meaning string }

var typeNames = map[tabular.Kind]string{tabular.Text: "text", tabular.Int: "whole number", tabular.Float: "number"}

// Read describes the stimuli, observations and results that a study's run has stored.
func Read(dir workspace.Dir, paths workspace.StudyOutputs, s study.Study) (tables []Table, err error) {
	var written glossary
	if err := yaml.Unmarshal([]byte(s.Codebook), &written); err != nil {
		return nil, fmt.Errorf("the study's codebook: %w", err)
	}
	for _, part := range []struct {
		kind   result.Kind
		folder string
	}{
		{result.Stimuli, paths.Sources()}, {result.Observations, paths.Observations()}, {result.Results, paths.Results()},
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
			t.describe(s.Catalog, written)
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
	if t.Kind != result.Results {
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

var deviations = result.Shared.Add(result.Spec{
	Kind: result.Results, Name: "deviations", About: "How the run differs from the frozen plans.",
	Columns: slices.Concat(
		result.Text.Column("plan", "The frozen plan."),
		result.Text.Column("study", "The study."),
		result.Text.Column("kind", "What kind of thing differs, such as a parameter or a file."),
		result.Text.Column("name", "Which one."),
		result.Text.Column("frozen", "Its state in the plan."),
		result.Text.Column("now", "Its state in this run."),
	),
})

// Shared describes the tables of a run that belong to no one study: its deviations, and the comparison of variants.
func Shared(dir workspace.Dir, run workspace.Outputs) ([]Table, error) {
	tables, err := Read(dir, run.Of(workspace.Comparison), study.Study{})
	if err != nil {
		return nil, err
	}
	data, err := dir.Read(run.Deviations())
	if os.IsNotExist(err) {
		return tables, nil
	} else if err != nil {
		return nil, err
	}
	t := Table{Study: run.Path("frozen plans"), Kind: result.Results, Name: deviations.Name, File: run.Deviations()}
	header, _, _ := strings.Cut(string(data), "\n")
	for name := range strings.SplitSeq(header, ",") {
		t.Columns = append(t.Columns, Column{Name: name, Type: typeNames[tabular.Text]})
	}
	t.describe(nil, nil)
	return append(tables, t), nil
}
