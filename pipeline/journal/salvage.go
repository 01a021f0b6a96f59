package journal

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"
)

var frameMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}

// salvage visits, once each, all whole records that a damaged segment still yields. It
// calls broken for each line that began as a record and is not whole.
func salvage(file string, whole func(text []byte) error, broken func(text []byte)) error {
	f, err := os.Open(file)
	if err != nil {
		return err
	}
	defer f.Close()
	seen := map[string]bool{}
	visit := func(text []byte) error {
		found := recordsIn(text)
		if len(found) == 0 && keyOf(text) != "" {
			broken(text)
		}
		for _, record := range found {
			if id := identity(record); !seen[id] {
				seen[id] = true
				if err := whole(record); err != nil {
					return err
				}
			}
		}
		return nil
	}
	if !strings.HasSuffix(file, closedSuffix) {
		return eachReadable(f, visit)
	}
	starts, err := frameStarts(f)
	if err != nil {
		return err
	}
	z, err := zstd.NewReader(nil, zstd.IgnoreChecksum(true), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer z.Close()
	for _, start := range starts {
		if err := eachReadable(frameAt(f, start, z), visit); err != nil {
			return err
		}
	}
	return nil
}

// recordsIn returns the whole records of a line. It has several if a line end was damaged.
func recordsIn(text []byte) (found [][]byte) {
	if text = bytes.TrimSpace(text); check(text) == nil {
		return [][]byte{text}
	}
	for _, rest := range bytes.Split(text, linePrefix)[1:] {
		record := append(bytes.Clone(linePrefix), rest[:bytes.LastIndexByte(rest, '}')+1]...)
		if check(record) == nil {
			found = append(found, record)
		}
	}
	return found
}

// eachReadable visits lines as far as they can be decoded. Only a failing disk is an error.
func eachReadable(from io.Reader, visit func(text []byte) error) error {
	reader := bufio.NewReaderSize(from, 1<<18)
	for {
		text, ended := nextLine(reader)
		if errors.As(ended, new(*os.PathError)) {
			return ended
		}
		if err := visit(text); err != nil || ended != nil {
			return err
		}
	}
}

// frameStarts returns every place where a frame may start. Some are there by chance.
func frameStarts(f *os.File) ([]int64, error) {
	starts := []int64{0}
	block := make([]byte, 1<<20)
	for offset := int64(1); ; offset += int64(len(block) - len(frameMagic) + 1) {
		n, err := f.ReadAt(block, offset)
		for from := 0; ; from++ {
			next := bytes.Index(block[from:n], frameMagic)
			if next < 0 {
				break
			}
			from += next
			starts = append(starts, offset+int64(from))
		}
		if errors.Is(err, io.EOF) {
			return starts, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// frameAt decodes from a place, whatever has become of the magic number there.
// It stops at the end of the frame if that states its size.
func frameAt(f *os.File, start int64, z *zstd.Decoder) io.Reader {
	rest := io.NewSectionReader(f, start+int64(len(frameMagic)), 1<<62)
	stored := bufio.NewReader(io.MultiReader(bytes.NewReader(frameMagic), rest))
	var header zstd.Header
	head, _ := stored.Peek(zstd.HeaderMaxSize) // a short one fails to decode
	if header.Decode(head) != nil || z.Reset(stored) != nil {
		return bytes.NewReader(nil)
	}
	if header.HasFCS {
		return io.LimitReader(z, int64(header.FrameContentSize))
	}
	return z
}
