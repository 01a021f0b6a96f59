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
	return eachLine(folder, note, func(l line) error {
		var record T
		switch err := decode(l.text, &record); {
		case err == nil:
			return visit(&record)
		case errors.Is(err, errNewer):
			return fmt.Errorf("%s:%d: %w", l.File, l.Line, err)
		case l.unfinished:
			note(fmt.Sprintf("%s:%d: skipped a torn last line, left by a run that was cut off or is still going", l.File, l.Line))
			return nil
		default:
			return l.damaged(err)
		}
	})
}

// A Place is where a record stands.
type Place struct {
	File string
	Line int
}

func (p Place) damaged(err error) error {
	return fmt.Errorf("%s:%d: the journal is damaged: %w; restore the file from a backup, "+
		"or remove what is damaged to have those calls made again", p.File, p.Line, err)
}

// A line is one of a segment that is not blank.
type line struct {
	Place
	text       []byte // valid only during the visit
	unfinished bool   // the segment ends before the line does
}

// eachLine visits the lines of all segments in a folder.
func eachLine(folder string, note func(string), visit func(line) error) error {
	dir := workspace.Dir(folder)
	names, err := dir.List(".")
	for _, name := range names {
		if !strings.HasSuffix(name, openSuffix) && !strings.HasSuffix(name, closedSuffix) {
			note(fmt.Sprintf("%s: skipped, since a journal's files end in %s or %s; rename it, or move it away",
				dir.Path(name), openSuffix, closedSuffix))
		} else if err := readFollowing(dir.Path(name), visit); err != nil {
			return err
		}
	}
	return err
}

// readFollowing follows a segment that another shard closes meanwhile. One that
// was closed empty is gone without a trace.
func readFollowing(file string, visit func(line) error) error {
	err := readSegment(file, visit)
	plain, open := strings.CutSuffix(file, openSuffix)
	if _, gone := os.Lstat(file); err == nil || !open || !errors.Is(gone, fs.ErrNotExist) {
		return err
	}
	if err := readSegment(plain+closedSuffix, visit); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func readSegment(file string, visit func(line) error) error {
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
	reader := bufio.NewReaderSize(source, 1<<18)
	for at := (Place{file, 1}); ; at.Line++ {
		text, err := nextLine(reader)
		last := errors.Is(err, io.EOF)
		text = bytes.TrimSpace(text)
		switch {
		case err != nil && !last:
			return at.damaged(err)
		case len(text) > 0:
			if err := visit(line{at, text, last}); err != nil {
				return err
			}
		case last && closed && at.Line == 1:
			return at.damaged(errors.New("the file is empty"))
		}
		if last {
			return nil
		}
	}
}

// nextLine copies only a line that is longer than the reader's buffer.
func nextLine(reader *bufio.Reader) ([]byte, error) {
	text, err := reader.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return text, err
	}
	start := bytes.Clone(text)
	rest, err := reader.ReadBytes('\n')
	return append(start, rest...), err
}
