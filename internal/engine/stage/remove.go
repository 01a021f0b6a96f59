package stage

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"trolley/pipeline/workspace"
)

// StudiesWithOutputs returns the names of the studies that have begun to run among the context's outputs.
func (c Context) StudiesWithOutputs() []string {
	return slices.DeleteFunc(c.Dir.Folders(c.Outputs.Path(workspace.DerivedFolder)), func(study string) bool {
		_, err := os.Stat(c.Dir.Path(c.Outputs.Of(study).Record(Ingest)))
		return err != nil
	})
}

// RemoveStudy removes all of a study's outputs, apart from the sheets that people have filled in.
func (c Context) RemoveStudy(study string, note func(string)) error {
	if err := c.KeepFilledSheets(study, note); err != nil {
		return err
	}
	paths := c.Outputs.Of(study)
	// The records go last, so that a removal that is interrupted is taken up again.
	for _, name := range []string{
		paths.In(workspace.Figures), paths.In(workspace.Tables), paths.Workbook(),
		paths.In(workspace.Report), paths.Page(), paths.In(workspace.DerivedFolder),
	} {
		if err := os.RemoveAll(c.Dir.Path(name)); err != nil {
			return err
		}
	}
	return nil
}

// KeepFilledSheets sets aside each spreadsheet among a study's tables that is not as render wrote it.
// That is a form which was filled in, or a copy that was saved beside it.
func (c Context) KeepFilledSheets(study string, note func(string)) error {
	paths := c.Outputs.Of(study)
	record, err1 := c.Load(paths.Record(Render))
	files, err2 := c.Dir.List(paths.In(workspace.Tables))
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	kinds := []string{".xlsx", ".xls", ".ods", ".csv", ".tsv"}
	if record == nil { // nothing tells our many CSV files from theirs, and the forms are workbooks
		record, kinds = new(Record), kinds[:3]
	}
	for _, file := range files {
		if !slices.Contains(kinds, path.Ext(file)) {
			continue
		}
		hash, err := c.Dir.Hash(file)
		if err == nil && hash != record.Outputs[file] {
			err = setAside(c.Dir, file, hash, note)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setAside moves an edited output under data/raw, where `make clean` does not reach.
func setAside(dir workspace.Dir, file, hash string, note func(string)) error {
	kept := workspace.Raw("filled", hash[:8]+"-"+path.Base(file))
	data, err := dir.Read(file)
	if err == nil {
		err = dir.Write(kept, data)
	}
	if err != nil {
		return err
	}
	note(fmt.Sprintf("%s had been edited; that copy is now %s", file, kept))
	return os.Remove(dir.Path(file))
}
