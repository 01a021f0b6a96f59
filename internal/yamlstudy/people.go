package yamlstudy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/result"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A response is one person's answer or, without a participant, the mean of people's.
type response struct {
	Participant string `col:"participant" means:"Who answered. It is empty for a mean or a share of people's answers."`
	Item        string `col:"item" means:"The item's id."`
	Columns     tabular.Others
	Value       float64 `col:"answer" means:"The answer as it is analysed, after re-keying. It is empty if none was given."`
	lineage.Origin
}

var peopleTable = study.Table[response]{Name: "people"}

func init() {
	Catalog.Add(result.Spec{
		Kind: result.Observations, Name: peopleTable.Name, About: "One row for each answer of a person, or for each mean of people's answers.",
		Columns: study.ColumnsOf[response](), Others: "The level of a factor, which is empty if people had no such factor, or the measure.",
	})
}

// participantKey is where an answer keeps its participant. No column of a user's has a #.
const participantKey = "#participant"

func (a answer) participant() string { return a.Columns[participantKey] }

// peopleBeside returns people's answers to the items that the models were asked, as the answers of the model people.
func (e *experiment) peopleBeside(final answers, a *study.Analyze) (answers, error) {
	responses, err := peopleTable.Get(a)
	people := lineage.Convert(responses, func(r *response) answer {
		columns := tabular.Others{participantKey: r.Participant}
		maps.Copy(columns, r.Columns)
		return answer{Model: peopleLevel, Item: r.Item, Columns: columns, Value: r.Value, Origin: r.Origin}
	})
	asked := lists.Set(final.Rows(), answer.item)
	return people.Where("the items that the models were asked", func(a answer) bool { return asked[a.Item] }), err
}

// ingestPeople stores people's answers: those that study.yaml names, and those that were imported.
func (e *experiment) ingestPeople(in *study.Ingest, p People, items *tabular.Records) error {
	files, err := e.importedPeople(in)
	if err != nil {
		return err
	}
	if p.File != "" || p.Column != "" {
		named, err := e.openPeople(in, p, items)
		if err != nil {
			return err
		}
		files = append(files, named)
	}
	var all []response
	for _, file := range files {
		responses, err := e.readPeople(file)
		if err != nil {
			return err
		}
		all = append(all, responses...)
	}
	isMean := func(r response) bool { return r.Participant == "" }
	if mean, found := lo.Find(all, isMean); found && !lo.EveryBy(all, isMean) {
		return fmt.Errorf("%s: this is a mean, and other rows name participants; keep people's answers in one of the two forms", mean.Line)
	} else if len(all) == 0 {
		return nil
	}
	return peopleTable.Give(in, all)
}

// A peopleFile is a table that holds people's answers.
type peopleFile struct {
	*tabular.Records
	rows                []int
	answer, participant string // columns; there may be none of participants
	isItems             bool   // it is the table of items, so its rows are theirs
	isImported          bool
	asGiven             bool // its answers are not re-keyed yet
}

func (e *experiment) openPeople(in *study.Ingest, p People, items *tabular.Records) (f peopleFile, err error) {
	f = peopleFile{Records: items, answer: words.Identifier(cmp.Or(p.Column, "answer")), isItems: p.File == ""}
	if !f.isItems {
		if f.Records, err = e.open(in, "people", p.File, p.Sheet, "participant", "item", f.answer); err != nil {
			return f, err
		}
		if !slices.Contains(f.Names, "item") {
			return f, fmt.Errorf("%s: no column is named item; people's answers need item and %s, and participant unless they are means", f.File, f.answer)
		}
		f.participant = firstAmong(f.Names, "participant")
	}
	rekeys := slices.ContainsFunc(e.measures(), func(m string) bool { return e.answerOf(m).Reverse != "" || len(e.answerOf(m).Flip) > 0 })
	if rekeys && p.Rekeyed == nil {
		return f, params.Invalid("people", "the study re-keys some answers; add rekeyed: false if people's are as they gave them, or else rekeyed: true")
	}
	f.rows, f.asGiven = lo.Range(len(f.Records.Records)), rekeys && !*p.Rekeyed
	return f, among("people.column", "column", f.answer, f.Names)
}

// firstAmong returns the first of the wanted columns that a table has, or "".
func firstAmong(names []string, wanted ...string) string {
	return lo.FindOrElse(wanted, "", func(name string) bool { return slices.Contains(names, name) })
}

func (e *experiment) readPeople(f peopleFile) (responses []response, err error) {
	rowsOf := lo.GroupBy(e.items, func(it item) string { return it.Name })
	placeOfMean := map[string]string{}
	for _, row := range f.rows {
		r, its, err := e.readWho(f, row, rowsOf)
		if err != nil {
			return nil, err
		}
		if r.Columns, err = e.readLevelsOfPeople(f, row, its[0]); err != nil {
			return nil, err
		}
		it := lo.FindOrElse(its, its[0], func(it item) bool {
			return lo.EveryBy(e.factors, func(f factor) bool { return f.Column == "" || f.levelOf(it) == r.Columns[f.Name] })
		})
		if r.Value, err = e.readValue(f, row, r, it); err != nil {
			return nil, err
		}
		isChosen := lo.EveryBy(e.factors, func(f factor) bool {
			return r.Columns[f.Name] == "" || slices.Contains(f.levelNames(), r.Columns[f.Name])
		})
		if !isChosen || r.Participant == "" && math.IsNaN(r.Value) { // an empty mean says that nobody was asked
			continue
		}
		key := fmt.Sprintf("%q %q", r.Item, r.Columns)
		if earlier, seen := placeOfMean[key]; seen && r.Participant == "" {
			return nil, fmt.Errorf("%s: this item and condition repeat %s; add a column participant, or give one mean for each", r.Line, earlier)
		}
		placeOfMean[key] = r.Line
		responses = append(responses, r)
	}
	return responses, nil
}

// readWho returns a row's participant, item and origin, and the item's rows in the table of items.
func (e *experiment) readWho(f peopleFile, row int, rowsOf map[string][]item) (r response, its []item, err error) {
	cells := f.Records.Records[row]
	r = response{Participant: cells[f.participant], Origin: lineage.Origin{Source: cells["source"]}}
	r.ImportedAt(f.Place(row))
	if f.participant != "" && r.Participant == "" {
		return r, nil, f.Errorf(row, f.participant, "the value is missing; fill it in or remove the row")
	}
	if its = rowsOf[cells["item"]]; f.isItems {
		its = e.items[row : row+1]
	} else if its == nil {
		names := slices.Sorted(maps.Keys(rowsOf))
		name, err := tabular.Label(cells["item"], names)
		if err != nil {
			return r, nil, f.Errorf(row, "item", "no item is called %q; did you mean %q?", words.Clip(cells["item"], 60), words.Nearest(cells["item"], names))
		}
		its = rowsOf[name]
	}
	r.Item = its[0].Name
	return r, its, nil
}

// readLevelsOfPeople returns the level of each factor, which is "" for one that people did not have, and the measure.
func (e *experiment) readLevelsOfPeople(f peopleFile, row int, it item) (levels tabular.Others, err error) {
	levels = tabular.Others{}
	read := func(name, column string, choices []string) {
		if column == "" || f.isItems || err != nil {
			return
		}
		if levels[name], err = tabular.Label(f.Records.Records[row][column], choices); err != nil {
			err = f.Errorf(row, column, "%v", err)
		}
	}
	for _, factor := range e.factors {
		if levels[factor.Name] = ""; !factor.crossed() || f.isItems && factor.Column != "" {
			levels[factor.Name] = factor.levelOf(it)
		} else {
			read(factor.Name, firstAmong(f.Names, factor.Name, words.Identifier(factor.Column)), factor.levelNames())
		}
	}
	if e.namesMeasures() {
		levels[measureColumn] = e.measures()[0]
		read(measureColumn, firstAmong(f.Names, measureColumn), e.measures())
	}
	return levels, err
}

// readValue takes a number on the analysed scale, or an option's name.
func (e *experiment) readValue(f peopleFile, row int, r response, it item) (float64, error) {
	kind, cell := e.answerOf(e.measureOf()(answer{Columns: r.Columns})), f.Records.Records[row][f.answer]
	scale, options := kind.analysed(), kind.optionNames()
	value, err := f.Number(cell)
	isMean := r.Participant == "" && !kind.isUnordered()
	// Options that are numbers themselves could be taken for positions. A mean, and any imported answer, is a position.
	if at := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, cell) }); at >= 0 && (err != nil || !isMean && !f.isImported) {
		value, err = float64(at), nil
	}
	wanted := fmt.Sprintf("a number from %v to %v", scale.Low, scale.High)
	if len(options) > 0 {
		wanted += ", or one of " + words.Clip(strings.Join(options, ", "), 200)
	}
	switch {
	case err != nil, value < scale.Low, value > scale.High:
		return 0, f.Errorf(row, f.answer, "%s is not %s; correct it, or leave it empty", strconv.Quote(words.Clip(cell, 60)), wanted)
	case kind.isUnordered() && (r.Participant == "" || value != math.Trunc(value) && !math.IsNaN(value)):
		return 0, f.Errorf(row, f.answer, "unordered options have no mean; give each participant's option in a row of its own")
	case f.asGiven && isRekeyed(kind, it, r.Columns):
		return scale.Low + scale.High - value, nil
	}
	return value, nil
}

// isRekeyed reports whether reverse and flip turn an answer round. Two reversals undo each other.
func isRekeyed(kind Answer, it item, levels tabular.Others) bool {
	reversals := lo.CountBy(kind.Flip, func(flip Flip) bool { return slices.Contains(flip.levels(), levels[flip.Factor]) })
	if kind.Reverse != "" {
		reversals += it.Reversed
	}
	return reversals%2 == 1
}
