package tabular

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"sync"
)

const (
	shortestLong = 512      // bytes; a shorter text stays in memory
	spoolBytes   = 64 << 20 // after which another spool is begun
)

// A LongText is a text that waits in a scratch file, such as a model's reply. A row
// has one in place of a string where the texts of all rows might not fit in memory.
// The zero value is the empty text.
type LongText struct {
	_ [0]func() // equal texts may lie in different places, so == would mislead

	held   string // a short text, or one that could not be written
	err    error  // why it could not be written
	spool  *os.File
	offset int64
	length int
}

// spool is the file that takes new texts. It has no name, so its space is freed
// when no LongText refers to it any more, or the process ends.
var spool struct {
	sync.Mutex
	file *os.File
	size int64
}

// Long returns a text as a LongText. If the scratch file cannot be written,
// WriteParquet returns that error for any table that has the text.
func Long(text string) LongText {
	if len(text) < shortestLong {
		return LongText{held: text}
	}
	long, err := addToSpool(text)
	if err != nil {
		return LongText{held: text, err: fmt.Errorf("cannot write a scratch file; free some space or set TMPDIR: %w", err)}
	}
	return long
}

func addToSpool(text string) (LongText, error) {
	spool.Lock()
	defer spool.Unlock()
	if spool.file == nil || spool.size > spoolBytes {
		file, err := namelessFile()
		if err != nil {
			return LongText{}, err
		}
		spool.file, spool.size = file, 0
	}
	long := LongText{spool: spool.file, offset: spool.size, length: len(text)}
	written, err := spool.file.WriteString(text)
	spool.size += int64(written)
	return long, err
}

// namelessFile opens its file through an os.Root, because Windows then lets it be removed while it is open.
func namelessFile() (*os.File, error) {
	folder, err := os.OpenRoot(os.TempDir())
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := "trolley-texts-" + rand.Text()
	file, err := folder.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	if err := folder.Remove(name); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// scratchError returns the error of the first text in the table that could not be written to a scratch file.
func (t *Table) scratchError() error {
	for _, c := range t.Columns {
		for _, text := range c.long {
			if text.err != nil {
				return text.err
			}
		}
	}
	return nil
}

// String reads the text.
func (t LongText) String() string {
	if t.spool == nil {
		return t.held
	}
	text := make([]byte, t.length)
	if _, err := t.spool.ReadAt(text, t.offset); err != nil {
		// The disk has lost what it took. As when memory fails, there is no right way on.
		panic(fmt.Sprintf("frame: cannot read a scratch file: %v", err))
	}
	return string(text)
}

func (t LongText) size() int { return len(t.held) + t.length }
