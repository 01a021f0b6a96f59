package audit

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"trolley/internal/engine/stage"
	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

func (a Auditor) renderedByAnotherBuild() bool {
	records, _ := fs.Glob(os.DirFS(a.Dir.Path(".")), a.Outputs.Of("*").Record(stage.Render)) // the pattern is valid
	return slices.ContainsFunc(records, func(file string) bool {
		record, _ := stage.Context{Dir: a.Dir}.Load(file) // checkRecords reports one that cannot be read
		return record != nil && record.Program != a.Program
	})
}

// compareValues deals with outputs that another build made, which may have written other
// bytes. It compares the values of their tables, and makes want what was recorded.
func (a Auditor) compareValues(s study.Study, scratch workspace.Dir, recorded, want map[string]string, found Findings) error {
	var tables, others int
	for _, file := range slices.Sorted(maps.Keys(recorded)) {
		if want[file] == recorded[file] {
			continue
		}
		if extension := path.Ext(file); extension != ".csv" && extension != ".parquet" {
			others++
			continue
		}
		tables++
		if _, rebuilt := want[file]; !rebuilt {
			found.add(file, "is not made by this release")
			continue
		}
		now, err := readTable(scratch, file)
		if err != nil {
			return err
		}
		// A file that cannot be read has changed since it was written, which is reported already.
		if then, err := readTable(a.Dir, file); err == nil {
			if difference := firstDifference(then, now); difference != "" {
				found.add(file, "this release gives other values: %s", difference)
			}
		}
	}
	clear(want)
	maps.Copy(want, recorded)
	a.Log.Printf("%s: another build of trolley made these outputs", s.Name)
	if tables+others > 0 {
		a.Log.Printf("%s: this one writes other bytes for %s, whose values were compared instead, and for %s, "+
			"such as figures and the report, which could be compared only with their recorded hashes",
			s.Name, words.Count(tables, "table"), words.Count(others, "other file"))
	}
	return nil
}

// readTable returns the cells of a CSV or Parquet file, the header first.
func readTable(dir workspace.Dir, file string) ([][]string, error) {
	data, err := dir.Read(file)
	if err == nil && path.Ext(file) == ".parquet" {
		var table *tabular.Table
		if table, err = tabular.ReadParquet(data); err == nil {
			data, err = table.CSV()
		}
	}
	if err != nil {
		return nil, err
	}
	cells, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if len(cells) > 0 {
		cells[0] = tabular.DistinctNames(cells[0]) // the first release repeated a name
	}
	return cells, err
}

// firstDifference names a value of the earlier table that the later one lacks, or
// returns "". The later one may have more columns and rows.
func firstDifference(earlier, later [][]string) string {
	if len(earlier) == 0 || len(later) == 0 {
		return words.Either(len(earlier) == len(later), "", "one of the two is empty")
	}
	columns, places := earlier[0], make([]int, len(earlier[0]))
	for j, column := range columns {
		if places[j] = slices.Index(later[0], column); places[j] < 0 {
			return "it has no column " + column
		}
	}
	inEarlierColumns := func(row []string) []string {
		return lists.Map(places, func(place int) string { return row[place] })
	}
	available := map[string]int{}
	for _, row := range later[1:] {
		available[fmt.Sprintf("%q", inEarlierColumns(row))]++
	}
	for i := 1; i < len(earlier); i++ {
		if key := fmt.Sprintf("%q", earlier[i]); available[key] > 0 {
			available[key]--
			continue
		}
		if len(earlier) == len(later) {
			for j, cell := range inEarlierColumns(later[i]) {
				if cell != earlier[i][j] {
					return fmt.Sprintf("in row %d, %s was %q and is %q", i, columns[j], words.Clip(earlier[i][j], 60), words.Clip(cell, 60))
				}
			}
		}
		return fmt.Sprintf("it has no row like row %d", i)
	}
	return ""
}
