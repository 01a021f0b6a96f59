package frame

import (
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

	held   string // if there is no spool
	spool  *os.File
	offset int32
	length int32
}

// spool is the file that takes new texts. It has no name, so its space is freed
// when no LongText refers to it any more, or the process ends.
var spool struct {
	sync.Mutex
	file     *os.File
	size     int
	unusable bool
}

// Long returns a text as a LongText. If there is no room for a scratch file, memory holds it.
func Long(text string) LongText {
	if len(text) < shortestLong || len(text) > spoolBytes {
		return LongText{held: text}
	}
	spool.Lock()
	defer spool.Unlock()
	if !spool.unusable && (spool.file == nil || spool.size > spoolBytes) {
		spool.file, spool.size = namelessFile(), 0
		spool.unusable = spool.file == nil
	}
	if !spool.unusable {
		_, err := spool.file.WriteString(text)
		spool.unusable = err != nil
	}
	if spool.unusable {
		return LongText{held: text}
	}
	spool.size += len(text)
	return LongText{spool: spool.file, offset: int32(spool.size - len(text)), length: int32(len(text))}
}

// namelessFile returns nil on Windows, where an open file cannot be removed.
func namelessFile() *os.File {
	file, err := os.CreateTemp("", "trolley-texts-")
	if err != nil {
		return nil
	}
	if os.Remove(file.Name()) != nil {
		_, _ = file.Close(), os.Remove(file.Name())
		return nil
	}
	return file
}

// String reads the text.
func (t LongText) String() string {
	if t.spool == nil {
		return t.held
	}
	text := make([]byte, t.length)
	if _, err := t.spool.ReadAt(text, int64(t.offset)); err != nil {
		// The disk has lost what it took. As when memory fails, there is no right way on.
		panic(fmt.Sprintf("frame: cannot read a scratch file: %v", err))
	}
	return string(text)
}

func (t LongText) size() int { return len(t.held) + int(t.length) }
