package tabular

import (
	"bytes"
	"errors"
	"io"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const (
	versionKey    = "trolley.format"
	metaKey       = "trolley.meta"
	formatVersion = "1"

	// A row group, which is encoded in memory, ends at either limit.
	rowGroup      = 1 << 16
	rowGroupBytes = 24 << 20 // of texts
)

// Parquet returns the table as a Parquet file. Equal tables give equal bytes.
func (t *Table) Parquet() ([]byte, error) {
	var out bytes.Buffer
	err := t.WriteParquet(&out)
	return out.Bytes(), err
}

// WriteParquet writes what Parquet returns.
func (t *Table) WriteParquet(to io.Writer) error {
	if err := t.scratchError(); err != nil {
		return err
	}
	fields := make([]arrow.Field, len(t.Columns))
	for i, name := range t.names() {
		fields[i] = arrow.Field{Name: name, Type: arrowTypes[t.Columns[i].Kind], Nullable: true}
	}
	meta := arrow.NewMetadata([]string{versionKey, metaKey}, []string{formatVersion, t.Meta})
	schema := arrow.NewSchema(fields, &meta)
	// The library would close a writer that can be closed.
	w, err := pqarrow.NewFileWriter(schema, struct{ io.Writer }{to}, parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Zstd),
		// A dictionary that overflows has its statistics written in map order.
		parquet.WithDictionaryDefault(false),
		parquet.WithMaxRowGroupLength(rowGroup),
		parquet.WithCreatedBy("trolley"),
	), pqarrow.DefaultWriterProps())
	if err != nil {
		return err
	}
	for first := 0; ; {
		end := t.endOfRowGroup(first)
		if err := t.writeRowGroup(w, first, end); err != nil || end == t.Len() {
			return errors.Join(err, w.Close())
		}
		first = end
	}
}

var arrowTypes = [...]arrow.DataType{Text: arrow.BinaryTypes.String, Int: arrow.PrimitiveTypes.Int64, Float: arrow.PrimitiveTypes.Float64}

func (t *Table) endOfRowGroup(first int) (end int) {
	size := 0
	for end = first; end < min(t.Len(), first+rowGroup) && size < rowGroupBytes; end++ {
		for _, c := range t.Columns {
			if c.Kind == Text {
				size += c.text(end).size()
			}
		}
	}
	return end
}

func (t *Table) writeRowGroup(w *pqarrow.FileWriter, first, end int) error {
	if err := w.NewRowGroupChecked(); err != nil {
		return err
	}
	for _, c := range t.Columns {
		values := c.toArrow(first, end)
		err := w.WriteColumnData(values)
		values.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Column) toArrow(first, end int) arrow.Array {
	if c.Kind == Text {
		b := array.NewStringBuilder(memory.DefaultAllocator)
		defer b.Release()
		size := 0
		for row := first; row < end; row++ {
			size += c.text(row).size()
		}
		b.Reserve(end - first)
		b.ReserveData(size)
		for row := first; row < end; row++ {
			b.Append(c.Cell(row))
		}
		return b.NewArray()
	}
	numbers := c.Numbers[first:end]
	present := make([]bool, len(numbers))
	for i, x := range numbers {
		present[i] = !math.IsNaN(x)
	}
	if c.Kind == Int {
		whole := make([]int64, len(numbers))
		for i, x := range numbers {
			if present[i] {
				whole[i] = int64(x)
			}
		}
		b := array.NewInt64Builder(memory.DefaultAllocator)
		defer b.Release()
		b.AppendValues(whole, present)
		return b.NewArray()
	}
	b := array.NewFloat64Builder(memory.DefaultAllocator)
	defer b.Release()
	b.AppendValues(numbers, present)
	return b.NewArray()
}
