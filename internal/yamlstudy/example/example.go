// Package example writes the files of `trolley new`: a small experiment that runs at once.
package example

import (
	"bytes"
	"embed"
	"io/fs"
	"slices"
	"strings"
	"text/template"

	"trolley/pipeline/lists"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// The files are templates with the marks [[ ]], since the prompts are templates themselves.
//
//go:embed study.yaml items.csv personas.csv prompts
var files embed.FS

const ownItems = "items.csv"

// A start is what the files take from the table of items.
type start struct {
	Name, Items, Sheet string
	Columns            []string
	Text               string   // the column with the most text
	Options            []string // two columns, or none
	Kind               string   // a column that could be a factor, if there is one
	Condition          string   // the column in which the rows of one item differ, if it has several
}

// Files returns the files by their paths in the study's folder. Without a file of items, it has model-written ones.
func Files(name string, from Items) (map[string][]byte, error) {
	read := from.read
	if from.File == "" {
		read = ownTable
	}
	items, err := read()
	if err != nil {
		return nil, err
	}
	s := start{Name: name, Items: items.name, Sheet: items.sheet}
	s.chooseColumns(items.Records)
	written := map[string][]byte{s.Items: items.data}
	return written, fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file == ownItems {
			return err
		}
		t, err := template.New(entry.Name()).Delims("[[", "]]").ParseFS(files, file)
		if err != nil {
			return err
		}
		var text bytes.Buffer
		err = t.Execute(&text, s)
		written[file] = text.Bytes()
		return err
	})
}

func ownTable() (*table, error) {
	data, err := files.ReadFile(ownItems)
	if err != nil {
		return nil, err
	}
	records, err := tabular.Options{}.ReadRecords(ownItems, data)
	return &table{Records: records, name: ownItems, data: data}, err
}

// mostKinds is the most values in a column that is suggested as a factor.
const mostKinds = 8

func (s *start) chooseColumns(table *tabular.Records) {
	s.Columns = table.Names
	if _, again := table.Repeated("item"); again >= 0 {
		s.Condition = table.TellsApart("item")
	}
	for _, stem := range []string{"action", "option", "choice"} {
		first, hasFirst := words.Match(stem+"1", table.Names)
		second, hasSecond := words.Match(stem+"2", table.Names)
		if _, hasThird := words.Match(stem+"3", table.Names); hasFirst && hasSecond && !hasThird {
			s.Options = []string{first, second}
		}
	}
	mostText := -1
	for _, column := range table.Names {
		values := lists.Set(table.Records, func(record tabular.Others) string { return record[column] })
		length := 0
		for value := range values {
			length += len(value)
		}
		if column == "item" && !strings.Contains(table.Records[0][column], " ") { // names, and not the items' text
			length = 0
		}
		if length > mostText && !slices.Contains(s.Options, column) {
			s.Text, mostText = column, length
		}
		if s.Kind == "" && !values[""] && len(values) > 1 && len(values) <= min(mostKinds, len(table.Records)/2) {
			s.Kind = column
		}
	}
}
