package study

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"trolley/pipeline/frame"
	"trolley/pipeline/prompt"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An importedFile is a user's table and the kind that its columns show it to be.
type importedFile struct {
	data  []byte
	sheet *tabular.Sheet
	table Importable
}

type importedTable struct {
	layout
	rows *frame.Table
}

func (s Study) importable() []Importable { return append(slices.Clip(s.Tables), Calls) }

// recognise finds the table whose required columns a file has. Of several, it
// takes the one that explains most of the file's columns.
func recognise(s Study, name string, data []byte) (importedFile, error) {
	var expected []string
	for _, t := range s.importable() {
		expected = append(expected, t.layout().all...)
	}
	slices.Sort(expected)
	sheet, err := tabular.Read(name, data, slices.Compact(expected))
	if err != nil {
		return importedFile{}, err
	}
	present := func(names []string) int { return len(names) - len(sheet.Missing(names)) }
	best := slices.MaxFunc(s.importable(), func(a, b Importable) int {
		x, y := a.layout(), b.layout()
		return slices.Compare(
			[]int{-min(1, len(sheet.Missing(x.required))), present(x.required), present(x.all)},
			[]int{-min(1, len(sheet.Missing(y.required))), present(y.required), present(y.all)})
	})
	if l := best.layout(); len(sheet.Missing(l.required)) > 0 {
		return importedFile{}, fmt.Errorf("%s: the columns fit no table of %s; the nearest is %s, which also needs %s",
			name, s.Name, l.name, strings.Join(sheet.Missing(l.required), ", "))
	}
	if ignored := sheet.Ignored(best.layout().all); len(ignored) > 0 {
		sheet.Notes = append(sheet.Notes, fmt.Sprintf("%s: ignored %s that the table %s does not have: %s",
			name, words.Count(len(ignored), "column"), best.layout().name, words.Clip(strings.Join(ignored, ", "), 200)))
	}
	if foreign, ok := best.(Foreign); ok {
		best, err = foreign.Table, foreign.Translate(sheet)
	}
	return importedFile{data, sheet, best}, err
}

// Foreign is somebody else's layout for one of a study's tables.
type Foreign struct {
	Table              Importable
	Required, Optional []string
	// Translate rewrites a sheet in the table's own layout. Rows keep their lines.
	Translate func(*tabular.Sheet) error
}

func (f Foreign) layout() layout {
	l := f.Table.layout()
	l.all, l.required = slices.Concat(f.Required, f.Optional), f.Required
	return l
}

func (f Foreign) decode(sheets []*tabular.Sheet) (*frame.Table, error) { return f.Table.decode(sheets) }

// readImports returns the files that were imported earlier, by path.
func readImports(from prompt.Files, s Study) (map[string]importedFile, error) {
	names, err := from.List(workspace.Imported(s.Name))
	if err != nil {
		return nil, err
	}
	files := map[string]importedFile{}
	for _, name := range names {
		data, err := from.Read(name)
		if err != nil {
			return nil, err
		}
		if files[name], err = recognise(s, name, data); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// decodeImports joins the files of each table, and validates them together.
func decodeImports(s Study, files map[string]importedFile) ([]importedTable, error) {
	var tables []importedTable
	for _, t := range s.importable() {
		var sheets []*tabular.Sheet
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if files[name].table.layout().name == t.layout().name {
				sheets = append(sheets, files[name].sheet)
			}
		}
		if _, isForeign := t.(Foreign); isForeign || sheets == nil {
			continue
		}
		rows, err := t.decode(sheets)
		if err != nil {
			return nil, err
		}
		tables = append(tables, importedTable{t.layout(), rows})
	}
	return tables, nil
}

// Import keeps copies of the user's tables. Unless all are valid, together with
// those imported before, it keeps none.
func (r *Runner) Import(s Study, paths []string) error {
	release, err := r.lock(s.Name)
	if err != nil {
		return err
	}
	defer release()
	earlier, err := readImports(r.Dir, s)
	if err != nil {
		return err
	}
	added, err := readNew(s, paths, earlier)
	if err != nil {
		return err
	}
	all := maps.Clone(earlier)
	maps.Copy(all, added)
	tables, err := decodeImports(s, all)
	if err != nil {
		return err
	}
	for _, target := range slices.Sorted(maps.Keys(added)) {
		f := added[target]
		if old, ok := earlier[target]; ok && !bytes.Equal(old.data, f.data) {
			kept := path.Join(workspace.Imported(s.Name), ".replaced", workspace.Sum(old.data)[:8]+"-"+path.Base(target))
			if err := r.Dir.Write(kept, old.data); err != nil {
				return err
			}
			r.Log.Printf("%s: %s replaces the earlier file of that name, which is now %s", s.Name, f.sheet.File, kept)
		}
		if err := r.Dir.Write(target, f.data); err != nil {
			return err
		}
		r.Log.Printf("%s: %s of %s kept as %s", s.Name, words.Count(len(f.sheet.Rows), "row"), f.table.layout().name, target)
		for _, note := range f.sheet.Notes {
			r.Log.Printf("%s: %s", s.Name, note)
		}
	}
	if slices.ContainsFunc(tables, func(t importedTable) bool { return !t.annotation }) {
		r.noteImported(s)
	}
	return nil
}

// readNew returns the files to import, by the paths that they will have.
func readNew(s Study, paths []string, earlier map[string]importedFile) (map[string]importedFile, error) {
	added := map[string]importedFile{}
	for _, name := range paths {
		data, err := tabular.ReadFile(name)
		if err != nil {
			return nil, err
		}
		f, err := recognise(s, name, data)
		if err != nil {
			return nil, err
		}
		// A name that looks hidden would be passed over when the folder is listed.
		base := strings.Trim(filepath.Base(name), ".~")
		target := path.Join(workspace.Imported(s.Name), base)
		for n := 2; added[target].table != nil; n++ {
			target = path.Join(workspace.Imported(s.Name), fmt.Sprintf("%d-%s", n, base))
		}
		// Raters hand in copies of one form, so there a shared name is no correction.
		if old, ok := earlier[target]; ok && !bytes.Equal(old.data, data) &&
			(old.table.layout().annotation || old.table.layout().name != f.table.layout().name) {
			return nil, fmt.Errorf("%s: another file was imported as %s; rename this one to add it, or remove that one to replace it", name, target)
		}
		added[target] = f
	}
	return added, nil
}

func (r *Runner) noteImported(s Study) {
	r.Log.Printf("%s: the imported tables are analysed, and no model is called; remove them from %s to generate again",
		s.Name, workspace.Imported(s.Name))
}

// adopt makes the imported tables the study's observations.
func (e *env) adopt(files []string) error {
	main := e.study.Tables[0].layout()
	if !slices.ContainsFunc(files, func(file string) bool { return path.Base(file) == main.name+".parquet" }) {
		return fmt.Errorf("%s lacks the table %s (%s); import it too, or remove the others to generate again",
			workspace.Imported(e.study.Name), main.name, strings.Join(main.required, ", "))
	}
	for _, file := range files {
		name := strings.TrimSuffix(path.Base(file), ".parquet")
		table, err := e.getFrame(file)
		if table != nil {
			err = e.putObservations(name, table)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
