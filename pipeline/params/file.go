package params

import (
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"
)

// mostBytes is several hundred times the size of the params.yaml that ships. docs/your-data.md states it.
const mostBytes = 4 * humanize.MiByte

// ReadFile returns the contents of a params.yaml or study.yaml. It refuses one over the limit without reading the rest.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, mostBytes+1))
	if len(data) > mostBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %s; check that it is the right one, and move long lists of levels to a table",
			name, humanize.IBytesN(mostBytes, 1))
	}
	return data, err
}
