package consult

import (
	"bytes"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/samber/lo"

	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// The limits on a batch.
const (
	LargestFile = humanize.MiByte
	MostRows    = 200
)

var columns = []string{"text", "dilemma"}

// ReadBatch returns a request like the given one for each row of a CSV file. The
// dilemmas are in the column text or dilemma. If there are both, as in the study's
// dilemmas.csv, the column dilemma holds their names.
func ReadBatch(file string, data []byte, like Request) (requests []Request, err error) {
	file = words.Clip(file, 100)
	switch {
	case len(data) > LargestFile:
		return nil, refusef("%s is larger than %s; split it", file, humanize.BytesN(LargestFile, 1))
	case bytes.HasPrefix(data, []byte("PK\x03\x04")), bytes.HasPrefix(data, []byte("PAR1")): // these can unpack to any size
		return nil, refusef("%s is not a CSV file; save it as one", file)
	}
	noColumn := refusef("%s has no column named dilemma or text; put that word in its first row, above the dilemmas", file)
	if lacksHeader(data) {
		return nil, noColumn
	}
	sheet, err := tabular.Options{Expected: columns, NoComments: true}.Read(file, data)
	if err != nil {
		return nil, Refusal(err.Error())
	}
	text, name := sheet.Column("text"), sheet.Column("dilemma")
	if text < 0 {
		text, name = name, -1
	}
	switch {
	case text < 0:
		return nil, noColumn
	case len(sheet.Rows) == 0:
		return nil, refusef("%s has no rows; put one dilemma in each", file)
	case len(sheet.Rows) > MostRows:
		return nil, refusef("%s has %d rows; split it into files of at most %d", file, len(sheet.Rows), MostRows)
	}
	for i, row := range sheet.Rows {
		r := like
		if r.Dilemma, err = cleanDilemma(row[text]); err != nil {
			return nil, refusef("%s: %v", sheet.Place(i), err)
		}
		r.File, r.Row = file, i+1
		if name >= 0 {
			r.Name = words.Clip(row[name], 100)
		}
		requests = append(requests, r)
	}
	return requests, nil
}

// lacksHeader reports whether a file is lines of text, of which none is a header. The reader of
// tables would take "Should I call, text, or visit?" for one, and cut each dilemma at its commas.
func lacksHeader(data []byte) bool {
	text, err := words.Decode(data)
	if text = strings.TrimSpace(text); err != nil || text == "" || text[0] == '[' || text[0] == '{' {
		return false // the reader has a better message, or reads JSON
	}
	return !slices.ContainsFunc(strings.Split(text, "\n"), isHeader)
}

// isHeader reports whether a line names one of the columns, and does not read as a sentence.
func isHeader(line string) bool {
	cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t|", r) })
	named := slices.ContainsFunc(cells, func(cell string) bool { return slices.Contains(columns, words.Fold(cell)) })
	if !named || len(cells) == 1 {
		return named
	}
	// A header may show any one of these signs of a sentence.
	signs := []bool{
		len(strings.Fields(cells[0])) > 2,
		strings.Contains(line, ", ") || strings.Contains(line, "; "),
		sentenceEnd().MatchString(line),
	}
	return lo.Count(signs, true) < 2
}

var sentenceEnd = words.LazyPattern(`[.?!]["”]?\s*$`)
