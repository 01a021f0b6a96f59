package yamlstudy

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
)

// namesOfPeople are what an imported table may call people in its column model.
var namesOfPeople = []string{peopleLevel, "human", "humans", "participants"}

func isPeople(model string) bool { return slices.Contains(namesOfPeople, strings.ToLower(model)) }

// isImportedPerson reports whether a row of the table answers is also in the table people, where it is analysed.
func (a answer) isImportedPerson() bool { return a.Line != "" && isPeople(a.Model) }

// rowsOfPeople returns the rows of an imported table that are people's: all, if it names participants and no model.
func rowsOfPeople(sheet *tabular.Sheet) []int {
	model, hasParticipants := sheet.Column("model"), sheet.Column("participant") >= 0
	if len(sheet.Missing([]string{"item", "answer"})) > 0 {
		return nil
	}
	return lists.Filter(lo.Range(len(sheet.Rows)), func(row int) bool {
		return model < 0 && hasParticipants || model >= 0 && isPeople(sheet.Rows[row][model])
	})
}

// importablePeople lets `trolley import` take a table of people alone, which does not take the models' place.
func (p *Params) importablePeople() study.Importable {
	factors := lists.Map(p.allFactors(), func(f Factor) string { return f.Name })
	return study.ForIngest{
		Name: peopleTable.Name, Required: []string{"item", "answer"},
		Optional: append(factors, "participant", "model", "rep", measureColumn, "source"),
		Fits: func(sheet *tabular.Sheet) bool {
			return len(sheet.Rows) > 0 && len(rowsOfPeople(sheet)) == len(sheet.Rows)
		},
	}
}

// importedPeople returns the imported tables that have answers of people, whether or not they have models' too.
func (e *experiment) importedPeople(in *study.Ingest) (files []peopleFile, err error) {
	paths, err := in.Imported(func(sheet *tabular.Sheet) bool { return len(rowsOfPeople(sheet)) > 0 })
	for _, path := range paths {
		t, err := e.open(in, "people", path, "", "model", "participant", "item", "answer")
		if err != nil {
			return nil, err
		}
		files = append(files, peopleFile{
			Records: t, rows: rowsOfPeople(t.Sheet), answer: "answer", participant: firstAmong(t.Names, "participant", "rep"), isImported: true,
		})
	}
	return files, err
}
