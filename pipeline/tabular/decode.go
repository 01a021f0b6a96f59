package tabular

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"trolley/pipeline/words"
)

// Columns returns the names of all of T's columns, and of those a file must have.
func Columns[T any]() (all, required []string) {
	for _, f := range Fields[T]() {
		all = append(all, f.Name)
		if !f.Optional {
			required = append(required, f.Name)
		}
	}
	return all, required
}

// Load reads a file into structs; see Read and Decode.
func Load[T any](file string, data []byte, check func(row *T, place string) error) ([]T, error) {
	all, _ := Columns[T]()
	sheet, err := Read(file, data, all)
	if err != nil {
		return nil, err
	}
	return Decode([]*Sheet{sheet}, nil, check)
}

// Decode joins sheets into structs whose fields are tagged as Field describes, and
// refuses two rows with one key. A T with Others takes the columns named in others,
// which are required and part of the key. The check, which may be nil, sees each row
// with its "file:line", and may complete or refuse it.
func Decode[T any](sheets []*Sheet, others []string, check func(row *T, place string) error) ([]T, error) {
	var rows []T
	fields := Fields[T]()
	_, required := Columns[T]()
	required = append(required, others...)
	seen := map[string]string{} // each key's place
	names := spellings{map[[2]string]bool{}, map[[2]string]string{}}
	for _, sheet := range sheets {
		if missing := sheet.Missing(required); len(missing) > 0 {
			return nil, fmt.Errorf("%s: no column named %s; the header must have %s",
				sheet.File, strings.Join(missing, " or "), strings.Join(required, ", "))
		}
		if len(sheet.Rows) == 0 {
			return nil, fmt.Errorf("%s: there are no rows below the header", sheet.File)
		}
		positions := make([]int, len(fields))
		for j, f := range fields {
			positions[j] = sheet.Column(f.Name)
			if f.Lenient && positions[j] >= 0 {
				sheet.noteNonNumbers(positions[j])
			}
		}
		for i, cells := range sheet.Rows {
			var row T
			value, place := reflect.ValueOf(&row).Elem(), sheet.Place(i)
			for j, f := range fields {
				cell := ""
				if positions[j] >= 0 {
					cell = cells[positions[j]]
				}
				if err := sheet.set(value, f, cell); err != nil {
					return nil, fmt.Errorf("%s: column %s: %w", place, f.Name, err)
				}
			}
			otherCells := Others{}
			for _, name := range others {
				otherCells[name] = cells[sheet.Column(name)]
			}
			if len(others) > 0 {
				SetOthers(&row, otherCells)
			}
			if check != nil {
				if err := check(&row, place); err != nil {
					return nil, fmt.Errorf("%s: %w", place, err)
				}
			}
			key := keyOf(value, fields)
			for _, name := range others {
				key += ", " + name + "=" + otherCells[name]
			}
			if earlier, repeated := seen[key]; repeated && key != "" {
				return nil, fmt.Errorf("%s: this row repeats %s (%s); remove or correct one of them", place, earlier, key)
			}
			seen[key] = place
			names.note(sheet, i, value, fields)
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// noteNonNumbers says how many cells of a column will count as missing although they hold text.
func (s *Sheet) noteNonNumbers(column int) {
	var rows []int
	for i, row := range s.Rows {
		if _, err := s.Number(row[column]); errors.Is(err, ErrNotNumber) {
			rows = append(rows, i)
		}
	}
	if len(rows) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: column %s: %q is not a number, and counts as missing; the file has %s",
			s.Place(rows[0]), s.Header[column], words.Clip(s.Rows[rows[0]][column], 40), words.Count(len(rows), "such cell")))
	}
}

// Lookalike returns the same text for names that differ only by a likely slip
// of typing: in case, spacing, width or a final stop.
func Lookalike(name string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(name))), " "), ".,;")
}

// spellings holds the names that have been seen in key columns.
type spellings struct {
	seen  map[[2]string]bool   // by column and name
	first map[[2]string]string // by column and Lookalike
}

// note warns of a name that looks like an earlier one. It is not merged: both may be meant.
func (s spellings) note(sheet *Sheet, row int, value reflect.Value, fields []Field) {
	const mostNotes = 20
	for _, f := range fields {
		if !f.Key || f.Kind != Text || f.OneOf != nil {
			continue
		}
		name := value.FieldByIndex(f.Index).String()
		if s.seen[[2]string{f.Name, name}] {
			continue
		}
		s.seen[[2]string{f.Name, name}] = true
		like := [2]string{f.Name, Lookalike(name)}
		if other, known := s.first[like]; !known {
			s.first[like] = name
		} else if len(sheet.Notes) < mostNotes {
			sheet.Notes = append(sheet.Notes, fmt.Sprintf("%s: column %s: %q and %q count as different; if they are one, spell them alike",
				sheet.Place(row), f.Name, words.Clip(name, 60), words.Clip(other, 60)))
		}
	}
}

func keyOf(row reflect.Value, fields []Field) string {
	var parts []string
	for _, f := range fields {
		if f.Key {
			parts = append(parts, fmt.Sprintf("%s=%v", f.Name, row.FieldByIndex(f.Index)))
		}
	}
	return strings.Join(parts, ", ")
}

func (s *Sheet) set(row reflect.Value, f Field, cell string) error {
	mayBeEmpty := f.Optional || f.Blank || f.Lenient
	if IsMissing(cell) && (mayBeEmpty || f.Kind != Text) {
		cell = f.Default
	}
	if cell == "" && !mayBeEmpty {
		return errors.New("the value is missing; fill it in or remove the row")
	}
	if f.Kind == Text {
		var err error
		if cell != "" && f.OneOf != nil {
			cell, err = Label(cell, f.OneOf)
		}
		f.SetText(row, cell)
		return err
	}
	x, err := s.Number(cell)
	switch {
	case f.Lenient && errors.Is(err, ErrNotNumber):
		x = math.NaN()
	case errors.Is(err, ErrNotNumber):
		return fmt.Errorf("%w; correct it", err)
	case err != nil:
		return err
	case math.IsNaN(x):
	case f.Kind == Int && (x != math.Trunc(x) || math.Abs(x) > 1e15):
		return fmt.Errorf("%s is not a whole number; correct it", cell)
	case x < f.Min:
		return fmt.Errorf("%s is below the minimum of %v; correct it", cell, f.Min)
	case x > f.Max:
		return fmt.Errorf("%s is above the maximum of %v; correct it", cell, f.Max)
	}
	f.SetNumber(row, x)
	return nil
}

// Label returns the fixed label that a cell spells.
func Label(cell string, labels []string) (string, error) {
	label, ok := words.Match(cell, labels)
	if label != cell && IsDecimal(cell) { // 2.0 is 2, and not the 20 that its digits spell
		at := slices.IndexFunc(labels, func(label string) bool { return SameID(cell, label) })
		if at >= 0 {
			return labels[at], nil
		}
		ok = ok && !IsDecimal(label)
	}
	if ok {
		return label, nil
	}
	return "", fmt.Errorf("%q is unknown; use one of %s", words.Clip(cell, 60), strings.Join(labels, ", "))
}
