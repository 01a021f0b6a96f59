package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"trolley/pipeline/workspace"
)

const (
	openSuffix   = ".jsonl"
	closedSuffix = ".jsonl.zst"
)

// Scan calls visit with every record in a folder, which may be absent. It tells
// note of a torn last line, and fails on damage anywhere else.
func Scan(folder string, note func(string), visit func(*Record) error) error {
	return scan(folder, note, visit)
}

// scan decodes into any type, so that Open can skip the prompts.
func scan[T any](folder string, note func(string), visit func(*T) error) error {
	dir := workspace.Dir(folder)
	names, err := dir.List(".")
	for _, name := range names {
		if strings.HasSuffix(name, openSuffix) || strings.HasSuffix(name, closedSuffix) {
			if err := scanFollowing(dir.Path(name), note, visit); err != nil {
				return err
			}
		}
	}
	return err
}

// scanFollowing follows a segment that another shard closes meanwhile. One that
// was closed empty is gone without a trace.
func scanFollowing[T any](file string, note func(string), visit func(*T) error) error {
	err := scanSegment(file, note, visit)
	plain, open := strings.CutSuffix(file, openSuffix)
	if _, gone := os.Lstat(file); err == nil || !open || !errors.Is(gone, fs.ErrNotExist) {
		return err
	}
	if err := scanSegment(plain+closedSuffix, note, visit); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func scanSegment[T any](file string, note func(string), visit func(*T) error) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	var source io.Reader = f
	closed := strings.HasSuffix(file, closedSuffix)
	if closed {
		z, err := zstd.NewReader(f)
		if err != nil {
			return err
		}
		defer z.Close()
		source = z
	}
	damaged := func(number int, err error) error {
		if errors.Is(err, errNewer) {
			return fmt.Errorf("%s:%d: %w", file, number, err)
		}
		return fmt.Errorf("%s:%d: the journal is damaged: %w; restore the file from a backup, "+
			"or remove what is damaged to have those calls made again", file, number, err)
	}
	lines := bufio.NewReaderSize(source, 1<<16)
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		last := err == io.EOF
		if err != nil && !last {
			return damaged(number, err)
		}
		if line = bytes.TrimSpace(line); len(line) > 0 {
			var record T
			switch err := decode(line, &record); {
			case err == nil:
				if err := visit(&record); err != nil {
					return err
				}
			case last && !errors.Is(err, errNewer):
				note(fmt.Sprintf("%s:%d: skipped a torn last line, left by a run that was cut off or is still going", file, number))
			default:
				return damaged(number, err)
			}
		} else if last && closed && number == 1 {
			return damaged(number, errors.New("the file is empty"))
		}
		if last {
			return nil
		}
	}
}
