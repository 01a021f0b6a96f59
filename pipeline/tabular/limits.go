package tabular

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
)

// The limits lie well above what users bring, and below what would fill a
// laptop's memory. docs/your-data.md states them.
const (
	MostBytes     = humanize.GiByte // of a file, and of what it unpacks to
	mostCellBytes = 4 * humanize.MiByte
	mostColumns   = 16384 // as in Excel
	mostCells     = 50_000_000
	deepestJSON   = 64
)

var (
	errTooLarge = fmt.Errorf("the table is over the limit of %s; split it into several files, or drop its columns of long text",
		humanize.IBytesN(MostBytes, 1))
	errTooManyCells = fmt.Errorf("the table is over the limit of %d million cells; split it into several files, or drop columns",
		mostCells/1_000_000)
	errTooWide = fmt.Errorf("the table is over the limit of %d columns; give each observation a row of its own", mostColumns)
)

func checkShape(rows, columns int) error {
	switch {
	case columns > mostColumns:
		return errTooWide
	case int64(rows)*int64(columns) > mostCells:
		return errTooManyCells
	}
	return nil
}

func (s *Sheet) checkCells() error {
	for i, row := range s.Rows {
		for j, cell := range row {
			if len(cell) > mostCellBytes {
				return errorAt(s.Lines[i], "column %d holds a cell over the limit of %s; shorten it, or look for a stray quote",
					j+1, humanize.IBytesN(mostCellBytes, 1))
			}
		}
	}
	return nil
}

// CheckSize refuses a file over the limit. Whatever else is wrong with it shows when it is read.
func CheckSize(name string) error {
	if info, err := os.Stat(name); err == nil && info.Size() > MostBytes {
		return fmt.Errorf("%s: %w", name, errTooLarge)
	}
	return nil
}

// ReadFile returns a file's contents, or refuses one over the limit without reading it.
func ReadFile(name string) ([]byte, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, err
	case info.Size() > MostBytes:
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	case info.IsDir():
		return nil, fmt.Errorf("%s is a folder; name the files in it", name)
	case info.Mode().IsRegular():
		return os.ReadFile(name)
	}
	pipe, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer pipe.Close()
	return ReadAll(name, pipe)
}

// ReadAll reads a stream, and refuses one over the limit.
func ReadAll(name string, from io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, MostBytes+1))
	if len(data) > MostBytes {
		return nil, fmt.Errorf("%s: %w", name, errTooLarge)
	}
	return data, err
}
