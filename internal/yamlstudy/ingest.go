package yamlstudy

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An item is a row of the user's table. A # keeps our columns apart from theirs.
type item struct {
	Name      string  `col:"item" means:"The item's id."`
	Reversed  int     `col:"#reversed" means:"1 if answers to the item are re-keyed, else 0."`
	Reference float64 `col:"#reference" means:"The item's value in the column that the mean answers are correlated with."`
	Columns   tabular.Others
}

// A level has columns only if it came from a file.
type level struct {
	Name    string `col:"#level" means:"The level's name."`
	Columns tabular.Others
}

const itemsSource study.Source[item] = "items"

func levelsSource(factor string) study.Source[level] { return study.Source[level]("levels-" + factor) }

func ingest(in *study.Ingest) error {
	d, analysis := study.Params[Design](in), study.Params[Analysis](in)
	table, err := d.openItems(in, analysis.Reference)
	if err != nil {
		return err
	}
	items, err := d.readItems(table, analysis.Reference)
	if err != nil {
		return err
	}
	e := &experiment{Design: d, items: items}
	for _, f := range d.allFactors() {
		levels, err := d.readLevels(in, f, table)
		if err == nil {
			err = levelsSource(f.Name).Put(in, levels)
		}
		if err != nil {
			return err
		}
		e.addFactor(f, levels)
	}
	return cmp.Or(e.checkSamples(), e.checkFlips(), e.ingestPayoffs(in), e.checkAnalysis(analysis),
		itemsSource.Put(in, items), e.ingestPeople(in, analysis.People, table))
}

// open reads a file that study.yaml names, by its path from the study's folder or from the workspace.
func (d Design) open(in *study.Ingest, key, file, sheet string, expected ...string) (*tabular.Records, error) {
	if !workspace.IsIn("data", file) && !path.IsAbs(file) {
		file = workspace.Raw(d.Study, file)
	}
	data, err := in.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, params.Invalid(key, "%s does not exist; put the table there, or correct its name", file)
	} else if err != nil {
		return nil, err
	}
	t, err := tabular.Options{Expected: expected, Sheet: sheet, Formats: true}.ReadRecords(file, data)
	if several, ok := errors.AsType[tabular.SeveralSheets](err); ok {
		return nil, params.Invalid(key, "the sheets %q of %s could each be the table; name one, as in sheet: %q", []string(several), file, several[0])
	}
	return t, err
}

// openItems also checks that the items have each column that study.yaml names.
func (d Design) openItems(in *study.Ingest, reference string) (*tabular.Records, error) {
	named := map[string][]string{"reference": {reference}}
	for _, measure := range d.measures() {
		key, a := d.keyOf(measure), d.answerOf(measure)
		named[key+".choice"] = append(named[key+".choice"], a.Choice...)
		named[key+".reverse"] = append(named[key+".reverse"], a.Reverse)
	}
	for _, f := range d.Factors {
		named["factors."+f.Name+".column"] = []string{f.Column}
	}
	keys := slices.Sorted(maps.Keys(named))
	expected := []string{"item"}
	for _, key := range keys {
		expected = append(expected, named[key]...)
	}
	t, err := d.open(in, "items", d.Items, d.Sheet, expected...)
	for _, key := range keys {
		for _, column := range named[key] {
			if err == nil && column != "" {
				err = among(key, "column", words.Identifier(column), t.Names)
			}
		}
	}
	return t, err
}

func (d Design) readLevels(in *study.Ingest, f Factor, items *tabular.Records) ([]level, error) {
	key := "factors." + f.Name
	names, columnsOf := f.Levels, map[string]tabular.Others{}
	var err error
	if f.Column != "" {
		names, err = items.Labels(words.Identifier(f.Column), false)
	} else if f.File != "" {
		names, columnsOf, err = d.readLevelsFile(in, f)
	}
	if err := cmp.Or(err, params.Distinct(key, f.Levels)); err != nil {
		return nil, err
	}
	names = lo.Uniq(names)
	for _, chosen := range f.Levels {
		if err := among(key, "level", chosen, names); err != nil {
			return nil, err
		}
	}
	if len(f.Levels) > 0 {
		names = f.Levels
	}
	var levels []level
	for _, name := range names {
		if name == "" || name == lineage.Pooled {
			return nil, params.Invalid(key, "no level can be called %q; rename it", name)
		}
		levels = append(levels, level{name, columnsOf[name]})
	}
	return levels, nil
}

// readLevelsFile takes the levels' names from the column that is named for that, or else from the first.
func (d Design) readLevelsFile(in *study.Ingest, f Factor) (names []string, columnsOf map[string]tabular.Others, err error) {
	candidates := []string{f.Name, "level", "name"}
	t, err := d.open(in, "factors."+f.Name, f.File, f.Sheet, candidates...)
	if err != nil {
		return nil, nil, err
	}
	column := cmp.Or(lo.FindOrElse(candidates, "", func(name string) bool { return slices.Contains(t.Names, name) }), t.Names[0])
	names, err = t.Labels(column, true)
	columnsOf = map[string]tabular.Others{}
	odd := t.OddRows(column)
	for i, name := range names {
		columnsOf[name] = cellsOfRow(t, i, odd)
		if shown := t.Formatted(i)[column]; shown != "" {
			columnsOf[name][shownSuffix] = shown // of the name
		}
	}
	if err != nil {
		return nil, nil, withOddRow(err, t, odd)
	}
	return names, columnsOf, nil
}
