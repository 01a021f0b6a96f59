package tabular

import (
	"maps"
	"reflect"
	"slices"
	"strconv"

	"trolley/pipeline/lists"
)

// Others holds a row's texts in the columns that only a user's design names. A struct may
// have one such field, without a tag. Equal rows may share one map, so treat it as read-only.
type Others map[string]string

// othersField returns the index of T's Others, or nil, and how many tagged fields precede it.
func othersField[T any]() (index []int, position int) {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if f.Type == reflect.TypeFor[Others]() {
			return f.Index, position
		} else if _, tagged := f.Tag.Lookup("col"); tagged {
			position++
		}
	}
	return nil, 0
}

// SetOthers stores them in a row whose type has such a field.
func SetOthers[T any](row *T, others Others) {
	index, _ := othersField[T]()
	reflect.ValueOf(row).Elem().FieldByIndex(index).Set(reflect.ValueOf(others))
}

// addOthers gives the table their columns, in the order of their names.
func addOthers[T any](table *Table, rows []T) {
	index, position := othersField[T]()
	if index == nil {
		return
	}
	values, texts := reflect.ValueOf(rows), map[string][]string{}
	for i := range rows {
		for name, text := range values.Index(i).FieldByIndex(index).Interface().(Others) {
			if texts[name] == nil {
				texts[name] = make([]string, len(rows))
			}
			texts[name][i] = text
		}
	}
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		table.Columns = slices.Insert(table.Columns, position+i, &Column{Name: name, Kind: Text, Texts: texts[name]})
	}
}

// fillOthers undoes addOthers.
func fillOthers[T any](rows []T, table *Table) {
	index, _ := othersField[T]()
	if index == nil {
		return
	}
	tagged := lists.Set(Fields[T](), func(f Field) string { return f.Name })
	columns := lists.Filter(table.Columns, func(c *Column) bool { return !tagged[c.Name] })
	values, shared := reflect.ValueOf(rows), map[string]Others{}
	var key []byte
	for i := range rows {
		key = key[:0]
		for _, c := range columns {
			key = strconv.AppendQuote(key, c.Cell(i))
		}
		others := shared[string(key)]
		if others == nil {
			others = Others{}
			for _, c := range columns {
				others[c.Name] = c.Cell(i)
			}
			shared[string(key)] = others
		}
		values.Index(i).FieldByIndex(index).Set(reflect.ValueOf(others))
	}
}
