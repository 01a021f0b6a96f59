package audit

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

const checksumsFile = "SHA256SUMS"

// The earliest time that a zip file can hold stands in for all.
var zipEpoch = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)

// An entry is a file that has been packed.
type entry struct {
	name, sha256 string
	size         int64
}

func (d *deposit) write(out io.Writer) error {
	archive := zip.NewWriter(out)
	var entries []entry
	add := func(name string, data []byte) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: zipEpoch}
		if slices.Contains([]string{".zst", ".parquet", ".png", ".xlsx"}, path.Ext(name)) {
			header.Method = zip.Store
		}
		header.SetMode(0o644)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		from, err := d.open(name, data)
		if err != nil {
			return err
		}
		defer from.Close()
		sum := sha256.New()
		size, err := io.Copy(io.MultiWriter(w, sum), from)
		entries = append(entries, entry{name, hex.EncodeToString(sum.Sum(nil)), size})
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(d.files)) {
		if err := add(name, d.files[name]); err != nil {
			return err
		}
	}
	crate, err := d.crate(entries)
	if err == nil {
		err = add(crateFile, crate)
	}
	if err != nil {
		return err
	}
	var sums []byte
	for _, e := range entries {
		sums = fmt.Appendf(sums, "%s  %s\n", e.sha256, e.name)
	}
	if err := add(checksumsFile, sums); err != nil {
		return err
	}
	return archive.Close()
}

func (d *deposit) open(name string, data []byte) (io.ReadCloser, error) {
	if data != nil {
		return io.NopCloser(bytes.NewReader(data)), nil
	}
	return os.Open(d.Dir.Path(name))
}
