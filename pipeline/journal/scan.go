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
	openSuffix   = workspace.OpenSegmentSuffix
	closedSuffix = workspace.ClosedSegmentSuffix
)

// Scan calls visit with every record in a folder, which may be absent. It tells
// note of a torn last line, and fails on damage anywhere else.
func Scan(folder string, note func(string), visit func(*Record) error) error {
	return eachSegment(folder, note, func(file string) error {
		return eachRecord(file, note, func(_ line, r *Record) error { return visit(r) })
	})
}

func ignore(string) {}

// eachRecord is Scan for one segment.
func eachRecord(file string, note func(string), visit func(line, *Record) error) error {
	return eachLine(file, func(l line) error {
		record := new(Record)
		switch err := decode(l.text, record); {
		case err == nil:
			return visit(l, record)
		case errors.Is(err, workspace.ErrNewer):
			return fmt.Errorf("%s:%d: %w", l.File, l.Line, err)
		case l.unfinished:
			note(fmt.Sprintf("%s:%d: skipped a torn last line, left by a run that was cut off or is still going", l.File, l.Line))
			return nil
		default:
			return l.damaged(err)
		}
	})
}

// eachDescribed works out from a segment's records what an index holds of them.
func eachDescribed(file string, note func(string), visit func(l line, e entry, answer []byte) error) error {
	return eachRecord(file, note, func(l line, r *Record) error {
		e, answer, err := describe(r)
		if err != nil {
			return err
		}
		return visit(l, e, answer)
	})
}

// A Place is where a record stands.
type Place struct {
	File string
	Line int
}

var errDamaged = errors.New("the journal is damaged")

func (p Place) damaged(err error) error {
	return fmt.Errorf("%s:%d: %w: %w; restore the file from a backup, or run `trolley repair` to keep the records that are whole",
		p.File, p.Line, errDamaged, err)
}

// A line is one of a segment that is not blank.
type line struct {
	Place
	text       []byte // valid only during the visit
	unfinished bool   // the segment ends before the line does
}

// eachSegment visits the path of each segment in a folder.
func eachSegment(folder string, note func(string), visit func(file string) error) error {
	dir := workspace.Dir(folder)
	names, err := dir.List(".")
	for _, name := range names {
		switch file := dir.Path(name); {
		case !workspace.IsSegment(name):
			note(fmt.Sprintf("%s: skipped, since a journal's files end in %s or %s; rename it, or move it away",
				file, openSuffix, closedSuffix))
		case isLinkToNothing(file):
			note(file + ": skipped, since it is a link to nothing; restore what it points to, or delete it")
		default:
			if err := follow(file, visit); err != nil {
				return err
			}
		}
	}
	return err
}

func isLinkToNothing(file string) bool {
	_, notALink := os.Readlink(file)
	_, err := os.Stat(file)
	return notALink == nil && errors.Is(err, fs.ErrNotExist)
}

// follow visits a segment under its new name, if it was closed meanwhile. One that
// was closed empty is gone without a trace.
func follow(file string, visit func(file string) error) error {
	err := visit(file)
	if _, gone := os.Lstat(file); err == nil || !strings.HasSuffix(file, openSuffix) || !errors.Is(gone, fs.ErrNotExist) {
		return err
	}
	for _, closed := range closedForms(file) {
		if err := visit(closed); err != nil {
			return err
		}
	}
	return nil
}

func closedName(plain string) string { return strings.TrimSuffix(plain, openSuffix) + closedSuffix }

// eachLine visits the lines of a segment.
func eachLine(file string, visit func(line) error) error {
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
		case errors.As(err, new(*fs.PathError)):
			return err // the disk failed, and the file may be whole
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
