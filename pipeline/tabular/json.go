package tabular

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// readJSON reads an array of objects, or objects one after another.
func readJSON(text string) (*Sheet, error) {
	decoder, lines := json.NewDecoder(strings.NewReader(text)), lineCounter{text: text}
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if inArray {
		_, _ = decoder.Token() // the bracket just seen
	}
	var (
		objects []map[string]json.RawMessage
		starts  []int
		names   = map[string]bool{}
	)
	for decoder.More() {
		line := lines.after(int(decoder.InputOffset()))
		var object map[string]json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return nil, &lineError{line, fmt.Sprintf("the record that starts here is not a valid JSON object (%v); correct or remove it", err)}
		}
		for name := range object {
			names[name] = true
		}
		objects, starts = append(objects, object), append(starts, line)
	}
	if inArray {
		if _, err := decoder.Token(); err != nil {
			return nil, &lineError{lines.after(len(text)), "the JSON array is not closed; the file may have been cut short"}
		}
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, &lineError{lines.after(int(decoder.InputOffset())), "text follows the last JSON record; remove it"}
	}

	sheet := &Sheet{Header: slices.Sorted(maps.Keys(names))}
	for i, object := range objects {
		row := make([]string, len(sheet.Header))
		for j, name := range sheet.Header {
			// Strings lose their quotes and null is empty; all else stays as written.
			if raw := object[name]; raw != nil && json.Unmarshal(raw, &row[j]) != nil {
				row[j] = string(raw)
			}
		}
		sheet.Rows, sheet.Lines = append(sheet.Rows, trim(row)), append(sheet.Lines, starts[i])
	}
	return sheet, nil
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
