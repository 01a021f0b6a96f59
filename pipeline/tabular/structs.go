package tabular

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Field is a struct field of type string, LongText, int or float64 with a tag such as
//
//	Phase string `col:"phase,key,oneof=final|discussion"`
//
// The options describe what a user's file may hold in that column.
type Field struct {
	Name     string
	Kind     Kind
	Index    []int    // for reflect.Value.FieldByIndex
	Key      bool     // "key": the key columns together identify a row
	Optional bool     // "optional": the column may be absent, and a cell empty
	Blank    bool     // "blank": a cell may be empty; an int is then 0, and 0 is stored as null
	Lenient  bool     // "lenient": a cell that is no number counts as missing
	Default  string   // "default=X": stands for an empty cell
	OneOf    []string // "oneof=A|B"
	Min, Max float64  // "min=X", "max=X"
	Meaning  string   // for the codebook, from a tag of its own: `means:"The pounds kept."`
}

var longText = reflect.TypeFor[LongText]()

// Fields returns the tagged fields of T, those of embedded structs included.
func Fields[T any]() []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if tag, ok := f.Tag.Lookup("col"); ok {
			fields = append(fields, parseField(f, tag))
		}
	}
	return fields
}

var kinds = map[reflect.Kind]Kind{reflect.String: Text, reflect.Int: Int, reflect.Float64: Float}

func parseField(f reflect.StructField, tag string) Field {
	kind, ok := kinds[f.Type.Kind()]
	if f.Type == longText {
		kind, ok = Text, true
	}
	if !ok {
		panic(fmt.Sprintf("frame: field %s is a %s, not a string, LongText, int or float64", f.Name, f.Type))
	}
	options := strings.Split(tag, ",")
	field := Field{Name: options[0], Kind: kind, Index: f.Index, Meaning: f.Tag.Get("means"), Min: math.Inf(-1), Max: math.Inf(1)}
	for _, option := range options[1:] {
		var err error
		switch name, value, _ := strings.Cut(option, "="); name {
		case "key":
			field.Key = true
		case "optional":
			field.Optional = true
		case "blank":
			field.Blank = true
		case "lenient":
			field.Lenient = true
		case "default":
			field.Default = value
		case "oneof":
			field.OneOf = strings.Split(value, "|")
		case "min":
			field.Min, err = strconv.ParseFloat(value, 64)
		case "max":
			field.Max, err = strconv.ParseFloat(value, 64)
		default:
			err = strconv.ErrSyntax
		}
		if err != nil {
			panic(fmt.Sprintf("frame: field %s has the bad option %q", f.Name, option))
		}
	}
	return field
}

// FromStructs returns a table with a column for each tagged field of T.
func FromStructs[T any](rows []T) *Table {
	table := new(Table)
	values := reflect.ValueOf(rows)
	for _, f := range Fields[T]() {
		c := &Column{Name: f.Name, Kind: f.Kind}
		if f.Kind == Text {
			c.Texts = make([]string, len(rows))
		} else {
			c.Numbers = make([]float64, len(rows))
		}
		for i := range rows {
			switch v := values.Index(i).FieldByIndex(f.Index); {
			case v.Type() == longText:
				c.long = append(c.long, *v.Addr().Interface().(*LongText))
			case f.Kind == Text:
				c.Texts[i] = v.String()
			case f.Kind == Float:
				c.Numbers[i] = v.Float()
			case f.Blank && v.Int() == 0:
				c.Numbers[i] = math.NaN()
			default:
				c.Numbers[i] = float64(v.Int())
			}
		}
		table.Columns = append(table.Columns, c)
	}
	addOthers(table, rows)
	return table
}

// ToStructs undoes FromStructs. An optional column may be absent, as it is from a table that an earlier release wrote.
func ToStructs[T any](table *Table) ([]T, error) {
	rows := make([]T, table.Len())
	values := reflect.ValueOf(rows)
	for _, f := range Fields[T]() {
		c := table.Column(f.Name)
		if c == nil && f.Optional {
			c = f.emptyColumn(len(rows))
		}
		if c == nil || c.Kind != f.Kind {
			return nil, fmt.Errorf("column %s is absent or of another type", f.Name)
		}
		for i := range rows {
			if f.Kind == Text {
				f.setText(values.Index(i), c.text(i))
			} else {
				f.SetNumber(values.Index(i), c.Numbers[i])
			}
		}
	}
	fillOthers(rows, table)
	return rows, nil
}

func (f Field) emptyColumn(rows int) *Column {
	if f.Kind == Text {
		return &Column{Kind: Text, Texts: slices.Repeat([]string{f.Default}, rows)}
	}
	return &Column{Kind: f.Kind, Numbers: slices.Repeat([]float64{math.NaN()}, rows)}
}

// SetText stores a text in this field of a struct.
func (f Field) SetText(row reflect.Value, text string) { f.setText(row, LongText{held: text}) }

func (f Field) setText(row reflect.Value, text LongText) {
	if v := row.FieldByIndex(f.Index); v.Type() == longText {
		*v.Addr().Interface().(*LongText) = text
	} else {
		v.SetString(text.String())
	}
}

// SetNumber stores x, which may be NaN, in this numeric field of a struct.
func (f Field) SetNumber(row reflect.Value, x float64) {
	switch v := row.FieldByIndex(f.Index); {
	case f.Kind == Float:
		v.SetFloat(x)
	case !math.IsNaN(x):
		v.SetInt(int64(x))
	}
}
