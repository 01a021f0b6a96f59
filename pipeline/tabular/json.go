package tabular

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"trolley/pipeline/words"
)

var (
	startsJSON    = words.LazyPattern(`^\s*(?:\{|\[\s*[{\]"]|\[\s*\[\s*[[{"\d])`)
	startsStrings = words.LazyPattern(`^\s*\[\s*"`)
	// JSON that was copied from a chat, or that has a heading of comments.
	wrappedJSON = words.LazyPattern("^(?:\\s*(?:```|//|#).*\n)+\\s*(?:(?:\\[\\s*)?\\{|\\[)\\s*\"")
)

// TextColumn names the one column of a list of texts.
const TextColumn = "text"

// A record is a JSON object whose members keep their order.
type record struct {
	members []member
	line    int
}

type member struct {
	name   string
	value  json.RawMessage
	offset int // of the value in the file
}

// readJSON reads an array of objects or strings, objects one after another, or one object
// that holds a whole table.
func readJSON(text string, expected []string) (*Sheet, error) {
	text, err := standardJSON(text)
	if err != nil {
		return nil, err
	}
	records, err := readRecords(text, 0, len(text))
	if err == nil && len(records) == 1 && strings.TrimSpace(text)[0] == '{' {
		records, err = unwrap(text, records[0], expected)
	}
	if err != nil {
		return nil, err
	}
	return sheetOf(records)
}

// standardJSON rewrites the NaN and Infinity that Python puts into JSON, and
// refuses deep nesting. Lines stay where they are.
func standardJSON(text string) (string, error) {
	var out strings.Builder
	copied, depth := 0, 0
	// replace rewrites word if it starts at this position, and returns the last position that it dealt with.
	replace := func(at int, word, with string) int {
		if !strings.HasPrefix(text[at:], word) {
			return at
		}
		out.WriteString(text[copied:at] + with)
		copied = at + len(word)
		return copied - 1
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			depth++
			if depth > deepestJSON {
				return "", errorAt(1+strings.Count(text[:i], "\n"),
					"the JSON is nested over %d deep, or its brackets are not closed; flatten or mend it", deepestJSON)
			}
		case '}', ']':
			depth--
		case 'N':
			i = replace(i, "NaN", "null")
		case 'I':
			i = replace(i, "Infinity", `"Infinity"`)
		case '-':
			i = replace(i, "-Infinity", `"-Infinity"`)
		}
	}
	return out.String() + text[copied:], nil
}

// readRecords reads the objects between two offsets, which may be in an array.
func readRecords(text string, from, to int) (records []record, err error) {
	decoder := json.NewDecoder(strings.NewReader(text[from:to]))
	lines := lineCounter{text: text}
	here := func() int { return lines.after(from + int(decoder.InputOffset())) }
	inArray := strings.HasPrefix(strings.TrimSpace(text[from:to]), "[")
	if inArray {
		_, _ = decoder.Token() // the bracket just seen
	}
	ofStrings := startsStrings().MatchString(text[from:to])
	for decoder.More() {
		r := record{line: here()}
		if ofStrings {
			r.members = []member{{name: TextColumn}}
			if value := &r.members[0].value; decoder.Decode(value) != nil || (*value)[0] != '"' {
				return nil, errorAt(r.line, "the list starts with a string, and what stands here is none; correct it, or remove a last comma")
			}
		} else if r.members, err = readMembers(decoder, from); err != nil {
			return nil, errorAt(r.line, "the record that starts here is not a valid JSON object (%v); correct or remove it", err)
		}
		records = append(records, r)
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return nil, errorAt(lines.after(to), "the JSON array is not closed; the file may have been cut short")
		}
	}
	line := here()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errorAt(line, "text follows the last JSON record; remove it")
	}
	return records, nil
}

func readMembers(decoder *json.Decoder, base int) (members []member, err error) {
	if opening, err := decoder.Token(); err != nil {
		return nil, err
	} else if opening != json.Delim('{') {
		return nil, errors.New("it does not start with {")
	}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		m := member{name: fmt.Sprint(name)}
		if err := decoder.Decode(&m.value); err != nil {
			return nil, err
		}
		m.offset = base + int(decoder.InputOffset()) - len(m.value)
		members = append(members, m)
	}
	if _, err = decoder.Token(); errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return members, err
}

// sheetOf gives each name a column. Names that are equal after words.Fold share
// one, unless a single record holds both.
func sheetOf(records []record) (*Sheet, error) {
	sheet := new(Sheet)
	columns, alike := map[string]int{}, map[string]int{} // by name, and by folded name
	for _, r := range records {
		for _, m := range r.members {
			if _, known := columns[m.name]; known {
				continue
			}
			at, similar := alike[words.Fold(m.name)]
			fillsSame := func(other member) bool {
				j, known := columns[other.name]
				return known && j == at
			}
			if !similar || slices.ContainsFunc(r.members, fillsSame) {
				at = len(sheet.Header)
				sheet.Header = append(sheet.Header, m.name)
			}
			columns[m.name], alike[words.Fold(m.name)] = at, at
			if err := checkShape(len(records), len(sheet.Header)); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range records {
		row := make([]string, len(sheet.Header))
		taken := make([]bool, len(row))
		for _, m := range r.members {
			j := columns[m.name]
			if taken[j] {
				return nil, errorAt(r.line, "the record that starts here gives %q twice; remove one", words.Clip(m.name, 60))
			}
			taken[j] = true
			// Strings lose their quotes and null is empty; all else stays as written.
			isStringOrNull := m.value[0] == '"' || m.value[0] == 'n'
			if !isStringOrNull || json.Unmarshal(m.value, &row[j]) != nil {
				row[j] = string(m.value)
			}
		}
		if filled(trim(row)) > 0 {
			sheet.Rows, sheet.Lines = append(sheet.Rows, row), append(sheet.Lines, r.line)
		}
	}
	return sheet, nil
}

// unwrap returns the records of a file that is one object: those in its only
// list of objects, or its columns row by row, as pandas and R write them. Any
// other object is itself the one record.
func unwrap(text string, whole record, expected []string) ([]record, error) {
	var lists []member // of objects
	namesColumns := false
	allNested := len(whole.members) > 0
	for _, m := range whole.members {
		_, isExpected := words.Match(m.name, expected)
		namesColumns = namesColumns || isExpected
		allNested = allNested && (m.value[0] == '[' || m.value[0] == '{')
		if m.value[0] == '[' && bytes.TrimSpace(m.value[1:])[0] == '{' {
			lists = append(lists, m)
		}
	}
	var split struct {
		Columns []string
		Data    [][]json.RawMessage
	}
	switch {
	case namesColumns && allNested, len(whole.members) == 1 && startsStrings().Match(whole.members[0].value):
		return byColumns(whole)
	case namesColumns && len(lists) == 0: // the object is one row
	case len(lists) == 1:
		return readRecords(text, lists[0].offset, lists[0].offset+len(lists[0].value))
	case len(lists) > 1 && !namesColumns:
		return nil, fmt.Errorf("both %q and %q could be the table; save the one you mean as a file of its own",
			lists[0].name, lists[1].name)
	case json.Unmarshal([]byte(text), &split) == nil && len(split.Columns) > 0:
		return byRows(split.Columns, split.Data)
	}
	return []record{whole}, nil
}

// byColumns joins columns that are lists, or objects keyed by row. Such rows have no line, and are numbered from 1.
func byColumns(whole record) (records []record, err error) {
	rowOf := map[string]int{}
	length := -1 // of the columns so far
	for _, column := range whole.members {
		var cells []member
		if column.value[0] == '{' {
			cells, err = readMembers(json.NewDecoder(bytes.NewReader(column.value)), 0)
		} else {
			var values []json.RawMessage
			err = json.Unmarshal(column.value, &values)
			for i, value := range values {
				cells = append(cells, member{name: fmt.Sprint(i), value: value})
			}
		}
		if err != nil {
			return nil, err
		}
		if length >= 0 && len(cells) != length {
			return nil, fmt.Errorf("the column %q has %s, and those before it %d; make them equally long",
				column.name, words.Count(len(cells), "value"), length)
		}
		length = len(cells)
		for _, cell := range cells {
			if _, known := rowOf[cell.name]; !known {
				rowOf[cell.name] = len(records)
				records = append(records, record{line: len(records) + 1})
			}
			r := &records[rowOf[cell.name]]
			r.members = append(r.members, member{name: column.name, value: cell.value})
		}
	}
	return records, nil
}

func byRows(columns []string, rows [][]json.RawMessage) (records []record, err error) {
	for i, row := range rows {
		if len(row) != len(columns) {
			return nil, fmt.Errorf("row %d of data has %s for %s; fill in or remove it",
				i+1, words.Count(len(row), "value"), words.Count(len(columns), "column"))
		}
		r := record{line: i + 1}
		for j, value := range row {
			r.members = append(r.members, member{name: columns[j], value: value})
		}
		records = append(records, r)
	}
	return records, nil
}

// A lineCounter turns rising offsets into line numbers.
type lineCounter struct {
	text             string
	offset, newlines int
}

// after returns the line of the first value at or after offset.
func (c *lineCounter) after(offset int) int {
	offset = max(c.offset, len(c.text)-len(strings.TrimLeft(c.text[offset:], ", \t\n")))
	c.newlines += strings.Count(c.text[c.offset:offset], "\n")
	c.offset = offset
	return c.newlines + 1
}
