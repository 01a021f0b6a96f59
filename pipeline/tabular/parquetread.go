package tabular

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
)

const rowsAtOnce = 2048

// ReadParquet reads any flat Parquet file. Columns that are neither integers
// nor floats become text.
func ReadParquet(data []byte) (*Table, error) {
	return ReadParquetIf(data, anySize)
}

func anySize(_, _, _ int64) error { return nil }

// StreamParquet is ReadParquet for a file whose texts might not fit in memory. It
// keeps the long ones as LongText does, so they are read with Column.Cell or ToStructs.
func StreamParquet(f *os.File) (*Table, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	return parquetTable(io.NewSectionReader(f, 0, info.Size()), anySize, true)
}

// ReadParquetIf is ReadParquet, but first lets allow refuse the file by the
// size that it declares. Bytes is the size of its pages, once decompressed.
func ReadParquetIf(data []byte, allow func(rows, columns, bytes int64) error) (table *Table, err error) {
	return parquetTable(bytes.NewReader(data), allow, false)
}

// ParquetHeading returns a file's columns and metadata, without reading any row.
func ParquetHeading(f *os.File) (*Table, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	pf, err := file.NewParquetReader(io.NewSectionReader(f, 0, info.Size()))
	if err != nil {
		return nil, fmt.Errorf("damaged or incomplete Parquet file: %w", err)
	}
	defer pf.Close()
	schema, err := pqarrow.FromParquet(pf.MetaData().Schema, nil, nil)
	if err != nil {
		return nil, err
	}
	return emptyTable(pf, schema, 0), nil
}

func emptyTable(pf *file.Reader, schema *arrow.Schema, capacity int) *Table {
	table := new(Table)
	if meta := pf.MetaData().KeyValueMetadata().FindValue(metaKey); meta != nil {
		table.Meta = *meta
	}
	for _, field := range schema.Fields() {
		table.Columns = append(table.Columns, newColumn(field, capacity))
	}
	return table
}

func parquetTable(from parquet.ReaderAtSeeker, allow func(rows, columns, bytes int64) error, spooling bool) (table *Table, err error) {
	defer func() {
		// The library panics on some damaged files.
		if r := recover(); r != nil {
			table, err = nil, fmt.Errorf("damaged Parquet file: %v", r)
		}
	}()
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = spooling
	pf, err := file.NewParquetReader(from, file.WithReadProps(properties))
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
	reader, err := pqarrow.NewFileReader(pf, pqarrow.ArrowReadProperties{BatchSize: rowsAtOnce}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	batches, err := reader.GetRecordReader(context.Background(), nil, nil)
	if err != nil {
		return nil, err
	}
	defer batches.Release()

	table = emptyTable(pf, batches.Schema(), int(min(rows, 1<<20)))
	for batches.Next() {
		for i, c := range table.Columns {
			if err := c.appendArrow(batches.RecordBatch().Column(i), spooling); err != nil {
				return nil, fmt.Errorf("column %s: %w", c.Name, err)
			}
		}
	}
	if err := batches.Err(); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, c := range table.Columns {
		if int64(len(c.Texts)+len(c.Numbers)) != rows {
			return nil, errors.New("damaged Parquet file: its columns differ in length")
		}
	}
	return table, nil
}

func newColumn(field arrow.Field, capacity int) *Column {
	switch id := field.Type.ID(); {
	case arrow.IsInteger(id):
		return &Column{Name: field.Name, Kind: Int, Numbers: make([]float64, 0, capacity)}
	case arrow.IsFloating(id):
		return &Column{Name: field.Name, Kind: Float, Numbers: make([]float64, 0, capacity)}
	}
	return &Column{Name: field.Name, Texts: make([]string, 0, capacity)}
}

func (c *Column) appendArrow(values arrow.Array, spooling bool) error {
	var last string // labels come in long runs, which share one copy
	for i := range values.Len() {
		if c.Kind != Text {
			x, err := number(values, i)
			if err != nil {
				return err
			}
			c.Numbers = append(c.Numbers, x)
			continue
		}
		text := ""
		if !values.IsNull(i) {
			text = values.ValueStr(i)
		}
		switch {
		case spooling && len(text) >= shortestLong:
			long := Long(text)
			if long.err != nil {
				return long.err
			}
			c.long = append(c.long, make([]LongText, len(c.Texts)-len(c.long))...)
			c.long = append(c.long, long)
			last = ""
		case text != last:
			last = strings.Clone(text)
		}
		c.Texts = append(c.Texts, last)
	}
	return nil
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
