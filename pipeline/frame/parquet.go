package frame

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const (
	versionKey    = "trolley.format"
	metaKey       = "trolley.meta"
	formatVersion = "1"
	rowGroup      = 1 << 16
)

// Parquet returns the table as a Parquet file. Equal tables give equal bytes.
func (t *Table) Parquet() ([]byte, error) {
	fields := make([]arrow.Field, len(t.Columns))
	arrays := make([]arrow.Array, len(t.Columns))
	for i, c := range t.Columns {
		arrays[i] = c.toArrow()
		defer arrays[i].Release()
		fields[i] = arrow.Field{Name: c.Name, Type: arrays[i].DataType(), Nullable: true}
	}
	meta := arrow.NewMetadata([]string{versionKey, metaKey}, []string{formatVersion, t.Meta})
	schema := arrow.NewSchema(fields, &meta)
	batch := array.NewRecordBatch(schema, arrays, int64(t.Len()))
	defer batch.Release()

	var out bytes.Buffer
	w, err := pqarrow.NewFileWriter(schema, &out, parquet.NewWriterProperties(
		parquet.WithCompression(compress.Codecs.Zstd),
		// A dictionary that overflows has its statistics written in map order.
		parquet.WithDictionaryDefault(false),
		parquet.WithMaxRowGroupLength(rowGroup),
		parquet.WithCreatedBy("trolley"),
	), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	err = errors.Join(w.Write(batch), w.Close())
	return out.Bytes(), err
}

func (c *Column) toArrow() arrow.Array {
	if c.Kind == Text {
		b := array.NewStringBuilder(memory.DefaultAllocator)
		defer b.Release()
		b.AppendValues(c.Texts, nil)
		return b.NewArray()
	}
	present := make([]bool, len(c.Numbers))
	for i, x := range c.Numbers {
		present[i] = !math.IsNaN(x)
	}
	if c.Kind == Int {
		whole := make([]int64, len(c.Numbers))
		for i, x := range c.Numbers {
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
	b.AppendValues(c.Numbers, present)
	return b.NewArray()
}

// ReadParquet reads any flat Parquet file. Columns that are neither integers
// nor floats become text.
func ReadParquet(data []byte) (*Table, error) {
	return ReadParquetIf(data, func(_, _, _ int64) error { return nil })
}

// ReadParquetIf is ReadParquet, but first lets allow refuse the file by the
// size that it declares. Bytes are those of its pages, once decompressed.
func ReadParquetIf(data []byte, allow func(rows, columns, bytes int64) error) (table *Table, err error) {
	defer func() {
		// The library panics on some damaged files.
		if r := recover(); r != nil {
			table, err = nil, fmt.Errorf("damaged Parquet file: %v", r)
		}
	}()
	pf, err := file.NewParquetReader(bytes.NewReader(data))
	if err != nil {
		return nil, fmt.Errorf("damaged or incomplete Parquet file: %w", err)
	}
	defer pf.Close()
	const largest = 1 << 40 // so that a damaged file's figures cannot overflow the sums
	var rows, size int64
	for i := range pf.NumRowGroups() {
		group := pf.MetaData().RowGroup(i)
		rows += min(max(0, group.NumRows()), largest)
		size += min(max(0, group.TotalByteSize()), largest)
	}
	if err := allow(max(rows, pf.NumRows()), int64(pf.MetaData().Schema.NumColumns()), size); err != nil {
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(pf, pqarrow.ArrowReadProperties{BatchSize: rowGroup}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	stored, err := reader.ReadTable(context.Background())
	if err != nil {
		return nil, err
	}
	defer stored.Release()

	table = new(Table)
	if meta := pf.MetaData().KeyValueMetadata().FindValue(metaKey); meta != nil {
		table.Meta = *meta
	}
	for i := range int(stored.NumCols()) {
		c, err := fromArrow(stored.Column(i))
		if err != nil {
			return nil, err
		}
		table.Columns = append(table.Columns, c)
		if len(c.Texts)+len(c.Numbers) != table.Len() {
			return nil, errors.New("damaged Parquet file: its columns differ in length")
		}
	}
	return table, nil
}

func fromArrow(stored *arrow.Column) (*Column, error) {
	c := &Column{Name: stored.Name()}
	switch id := stored.DataType().ID(); {
	case arrow.IsInteger(id):
		c.Kind = Int
		c.Numbers = make([]float64, 0, stored.Len())
	case arrow.IsFloating(id):
		c.Kind = Float
		c.Numbers = make([]float64, 0, stored.Len())
	default:
		c.Texts = make([]string, 0, stored.Len())
	}
	var last string // labels come in long runs, which share one copy
	for _, chunk := range stored.Data().Chunks() {
		for i := range chunk.Len() {
			switch {
			case c.Kind == Text && chunk.IsNull(i):
				c.Texts = append(c.Texts, "")
			case c.Kind == Text:
				if text := chunk.ValueStr(i); text != last {
					last = strings.Clone(text)
				}
				c.Texts = append(c.Texts, last)
			default:
				x, err := number(chunk, i)
				if err != nil {
					return nil, fmt.Errorf("column %s: %w", c.Name, err)
				}
				c.Numbers = append(c.Numbers, x)
			}
		}
	}
	return c, nil
}

func number(chunk arrow.Array, i int) (float64, error) {
	if chunk.IsNull(i) {
		return math.NaN(), nil
	}
	switch a := chunk.(type) {
	case *array.Float64:
		return a.Value(i), nil
	case *array.Int64:
		if n := a.Value(i); n > 1<<53 || n < -1<<53 {
			return 0, fmt.Errorf("%d is too large to hold exactly; store the column as text", n)
		}
		return float64(a.Value(i)), nil
	}
	return strconv.ParseFloat(chunk.ValueStr(i), 64)
}
