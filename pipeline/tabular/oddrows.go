package tabular

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/words"
)

// This file finds the rows that people put into a table for its readers, and that are no data.

var (
	summaryLabel = words.LazyPattern(`(?i)^(?:(?:grand|sub|overall|column)[ -]?)?` +
		`(?:totals?|sums?|means?|averages?|avg|median|sd|count|overall|summe|gesamt|mittelwert|moyenne|somme|promedio|totale|totaal|合计|合計)` +
		`(?: (?:score|rating|items|of all items))?(?: ?\(.*\))?[:.]?$`)
	unitLabel   = words.LazyPattern(`^(?:\(.{1,30}\)|\[.{1,30}\]|[%$€£])$`)
	headerLabel = words.LazyPattern(`(?i)^(?:id|item|name|label|text|wording|scenario|story|vignette|prompt|question|description|condition|string)$`)
)

// OddRows says of each row that looks like no data what it looks like, as in "a row of totals".
// The columns of names may hold any text, also among numbers.
func (s *Sheet) OddRows(names ...string) map[int]string {
	odd := map[int]string{}
	if len(s.Rows) < 2 {
		return odd
	}
	for i := range s.Rows {
		if s.isSummary(i) {
			odd[i] = "a row of totals"
		}
	}
	nameColumns := lists.Map(names, s.Column)
	for _, i := range []int{0, 1, len(s.Rows) - 1} {
		texts := s.textsAmongNumbers(i, nameColumns)
		switch {
		case i == 0 && s.isSecondHeader(texts): // which may well have the word Mean
			odd[i] = "a second header, or a row of units"
		case odd[i] != "":
		case slices.ContainsFunc(s.Rows[i], unitLabel().MatchString) && s.lacksSentence(i),
			len(texts) > 0 && lo.EveryBy(texts, unitLabel().MatchString):
			odd[i] = "a row of units"
		}
	}
	return odd
}

// isSummary asks for more than a label, since "mean" may be one of a list of adjectives.
func (s *Sheet) isSummary(row int) bool {
	if !slices.ContainsFunc(s.Rows[row], func(cell string) bool { return len(cell) < 60 && summaryLabel().MatchString(cell) }) {
		return false
	}
	if slices.ContainsFunc(s.Rows[row], func(cell string) bool { return isSentence(cell) && !summaryLabel().MatchString(cell) }) {
		return false
	}
	return s.lacksSentence(row) || row >= len(s.Rows)-3 && s.addsUp(row)
}

// addsUp reports whether a cell is the sum or the mean of the differing numbers above it.
func (s *Sheet) addsUp(row int) bool {
	for j, cell := range s.Rows[row] {
		above := lists.Map(s.Rows[:row], func(cells []string) float64 { return s.numberIn(cells[j]) })
		sum, x := lo.Sum(above), s.numberIn(cell)
		if len(lo.Uniq(above)) > 1 && (math.Abs(x-sum) < 0.006 || math.Abs(x-sum/float64(row)) < 0.006) {
			return true
		}
	}
	return false
}

// isSecondHeader judges the first row, given its texts in columns of numbers.
func (s *Sheet) isSecondHeader(texts []string) bool {
	if len(lo.Uniq(texts)) > 1 {
		return true
	}
	namesAColumn := false
	for j, cell := range s.Rows[0] {
		isUnderGap := j > 0 && s.Header[j] == "" && cell != "" && math.IsNaN(s.numberIn(cell))
		namesAColumn = namesAColumn || isUnderGap || headerLabel().MatchString(cell) && cell != s.Rows[1][j]
	}
	return (len(texts) > 0 || namesAColumn) && s.lacksSentence(0)
}

// textsAmongNumbers returns a row's texts in the columns where nearly all other cells are numbers.
func (s *Sheet) textsAmongNumbers(row int, except []int) (texts []string) {
	for j, cell := range s.Rows[row] {
		if IsMissing(cell) || strings.ContainsFunc(cell[:1], unicode.IsDigit) && !strings.ContainsAny(cell, "-–") ||
			!math.IsNaN(s.numberIn(cell)) || slices.Contains(except, j) {
			continue
		}
		numbers := lo.CountBy(s.Rows, func(cells []string) bool { return !math.IsNaN(s.numberIn(cells[j])) })
		others := lo.CountBy(s.Rows, func(cells []string) bool { return !IsMissing(cells[j]) }) - 1
		if numbers >= 2 && numbers >= others-others/4 {
			texts = append(texts, cell)
		}
	}
	return texts
}

// lacksSentence reports whether a row has only labels, in a table where most others have a sentence.
func (s *Sheet) lacksSentence(row int) bool {
	hasSentence := func(cells []string) bool {
		return slices.ContainsFunc(cells, func(cell string) bool { return isSentence(cell) && !summaryLabel().MatchString(cell) })
	}
	sample := s.Rows[:min(len(s.Rows), 100)]
	return !hasSentence(s.Rows[row]) && 2*lo.CountBy(sample, hasSentence) >= len(sample)
}

// numberIn is NaN for a cell that holds no number.
func (s *Sheet) numberIn(cell string) float64 {
	x, err := s.Number(strings.TrimSuffix(cell, "%"))
	if err != nil {
		return math.NaN()
	}
	return x
}

// isSentence also knows one in a script without spaces, by its last mark.
func isSentence(cell string) bool {
	last, _ := utf8.DecodeLastRuneInString(cell)
	return len(strings.Fields(cell)) > 2 && !unitLabel().MatchString(cell) || strings.ContainsRune("。？！", last)
}

// HeaderLikeData returns a header cell that reads like the sentences below it, as when a list has no header. It may be "".
func (s *Sheet) HeaderLikeData() string {
	for j, header := range s.Header {
		last, _ := utf8.DecodeLastRuneInString(header)
		isLongOrEnded := len(strings.Fields(header)) > 5 || strings.ContainsRune(".?!。？！", last)
		sentences := lo.CountBy(s.Rows, func(cells []string) bool { return isSentence(cells[j]) })
		if isSentence(header) && isLongOrEnded && 2*sentences >= len(s.Rows) {
			return header
		}
	}
	return ""
}
