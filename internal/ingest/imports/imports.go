// Package imports recognises and validates the tables that users bring.
package imports

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trolley/internal/progress"
	"trolley/pipeline/lists"
	"trolley/pipeline/prompt"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// A Kind is a table that a study imports.
type Kind struct {
	Name          string
	Annotation    bool // it joins the generated data, and does not replace them
	All, Required []string
	IDs           []string // the columns of text that name a model, an item or the like
	Decode        func([]*tabular.Sheet) (*tabular.Table, error)
	// Translate is set for somebody else's layout of the table, and rewrites a sheet in ours.
	Translate func(*tabular.Sheet) error
	// Fits is set for a kind that is known by its rows. It has no Decode, since the study's ingest reads it.
	Fits func(*tabular.Sheet) bool
}

// A Study is a study's name and the kinds that it imports.
type Study struct {
	Name  string
	Kinds []Kind
}

// A File is a user's table, and the kind that its columns show it to be.
type File struct {
	Kind
	Data  []byte
	Sheet *tabular.Sheet
}

// A Table is the validated rows of all files of one kind.
type Table struct {
	Kind
	Rows *tabular.Table
}

// A match says how well a file's columns fit a kind.
type match struct {
	complete      bool // no required column is missing
	required, all int  // columns that are present
}

func matchOf(sheet *tabular.Sheet, k Kind) match {
	missing := len(sheet.Missing(k.Required))
	return match{missing == 0, len(k.Required) - missing, len(k.All) - len(sheet.Missing(k.All))}
}

func (m match) better(other match) bool {
	if m.complete != other.complete {
		return m.complete
	}
	return m.required > other.required || m.required == other.required && m.all > other.all
}

// recognise finds the table whose required columns a file has. Of several, it
// takes the one that explains most of the file's columns.
func (s Study) recognise(name string, data []byte) (File, error) {
	var expected []string
	for _, k := range s.Kinds {
		expected = append(expected, k.All...)
	}
	sheet, err := tabular.Read(name, data, lists.SortedDistinct(expected))
	if err != nil {
		return File{}, err
	}
	best := s.Kinds[0]
	for _, k := range s.Kinds[1:] {
		if k.Fits != nil && k.Fits(sheet) {
			best = k
			break
		} else if k.Fits == nil && matchOf(sheet, k).better(matchOf(sheet, best)) {
			best = k
		}
	}
	if missing := sheet.Missing(best.Required); len(missing) > 0 {
		return File{}, fmt.Errorf("%s: the columns fit no table of %s; the nearest is %s, which also needs %s",
			name, s.Name, best.Name, strings.Join(missing, ", "))
	}
	if ignored := sheet.Ignored(best.All); len(ignored) > 0 {
		sheet.Notes = append(sheet.Notes, fmt.Sprintf("%s: ignored %s that the table %s does not have: %s",
			name, words.Count(len(ignored), "column"), best.Name, words.Clip(strings.Join(ignored, ", "), 200)))
	}
	if best.Translate != nil {
		err = best.Translate(sheet)
	}
	for _, name := range best.IDs {
		if at := sheet.Column(name); at >= 0 && err == nil {
			tabular.TidyIDs(sheet.Rows, at)
		}
	}
	return File{best, data, sheet}, err
}

// Kept returns the files that were imported earlier, by path.
func (s Study) Kept(from prompt.Files) (map[string]File, error) {
	names, err := from.List(workspace.Imported(s.Name))
	if err != nil {
		return nil, err
	}
	files := map[string]File{}
	for _, name := range names {
		data, err := from.Read(name)
		if err != nil {
			return nil, err
		}
		if files[name], err = s.recognise(name, data); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Tables joins the files of each table, and validates them together.
func (s Study) Tables(files map[string]File) ([]Table, error) {
	var tables []Table
	for _, t := range s.Kinds {
		var sheets []*tabular.Sheet
		for _, f := range lists.SortedByKey(files) {
			if f.Name == t.Name {
				sheets = append(sheets, f.Sheet)
			}
		}
		if t.Translate != nil || t.Fits != nil || sheets == nil {
			continue
		}
		if t.Annotation {
			if err := refuseCopies(sheets, t.All); err != nil {
				return nil, err
			}
		}
		rows, err := t.Decode(sheets)
		if err != nil {
			return nil, err
		}
		tables = append(tables, Table{t, rows})
	}
	return tables, nil
}

// Add keeps copies of the user's tables. Unless all are valid, together with
// those imported before, it keeps none. It returns all that are then imported.
func (s Study) Add(dir workspace.Dir, paths []string, log *progress.Log) ([]Table, error) {
	earlier, err := s.Kept(dir)
	if err != nil {
		return nil, err
	}
	added, err := s.readNew(paths, earlier)
	if err != nil {
		return nil, err
	}
	all := maps.Clone(earlier)
	maps.Copy(all, added)
	tables, err := s.Tables(all)
	if err != nil {
		return nil, err
	}
	for _, target := range slices.Sorted(maps.Keys(added)) {
		f := added[target]
		if old, ok := earlier[target]; ok && !bytes.Equal(old.Data, f.Data) {
			kept := path.Join(workspace.Imported(s.Name), ".replaced", workspace.Sum(old.Data)[:8]+"-"+path.Base(target))
			if err := dir.Write(kept, old.Data); err != nil {
				return nil, err
			}
			log.Printf("%s: %s replaces the earlier file of that name, which is now %s", s.Name, f.Sheet.File, kept)
		}
		if err := dir.Write(target, f.Data); err != nil {
			return nil, err
		}
		log.Printf("%s: %s of %s kept as %s", s.Name, words.Count(len(f.Sheet.Rows), "row"), f.Name, target)
		for _, note := range f.Sheet.Notes {
			log.Printf("%s: %s", s.Name, note)
		}
	}
	return tables, nil
}

// readNew returns the files to import, by the paths that they will have.
func (s Study) readNew(paths []string, earlier map[string]File) (map[string]File, error) {
	added := map[string]File{}
	for _, name := range paths {
		data, err := tabular.ReadFile(name)
		if err != nil {
			return nil, err
		}
		f, err := s.recognise(name, data)
		if err != nil {
			return nil, err
		}
		// A name that looks hidden would be passed over when the folder is listed.
		base := strings.Trim(filepath.Base(name), ".~")
		target := path.Join(workspace.Imported(s.Name), base)
		for n := 2; added[target].Sheet != nil; n++ {
			target = path.Join(workspace.Imported(s.Name), fmt.Sprintf("%d-%s", n, base))
		}
		// Raters hand in copies of one form, so there a shared name is no correction.
		if old, ok := earlier[target]; ok && !bytes.Equal(old.Data, data) &&
			(old.Annotation || old.Name != f.Name) {
			return nil, fmt.Errorf("%s: another file was imported as %s; rename this one to add it, or remove that one to replace it", name, target)
		}
		added[target] = f
	}
	return added, nil
}
