package journal

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"os"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// A closed segment is a row of zstd frames:
//
//	records, answers, records, answers, …, index
//
// Answers and the index are skippable frames, so any zstd reader sees the records
// alone. They only spare us reading those: a segment without them, or one in
// which they do not hold, is read line by line.
const (
	skippableMagic  = 0x184D2A5B
	skippableHeader = 8 // bytes: the magic number and a size

	// indexMark ends the file, after the size of the index. It holds the format's version.
	indexMark   = "trolley index 1"
	indexFooter = 4 + len(indexMark)
)

// An index describes a closed segment. Its fields are exported for gob.
type index struct{ Frames []frame }

// A frame is some records, with their answers as JSON Lines.
type frame struct {
	Offset                   int64
	RecordsSize, AnswersSize int    // as stored
	CRC                      uint32 // of both, as stored
	Entries                  []entry
}

func (f frame) size() int { return f.RecordsSize + f.AnswersSize }

var errIndex = errors.New("its index does not match its records")

var (
	// Only invalid options can fail.
	encoder = sync.OnceValue(func() *zstd.Encoder {
		z, _ := zstd.NewWriter(nil, zstd.WithWindowSize(frameBytes), zstd.WithEncoderConcurrency(2))
		return z
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		z, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<30))
		return z
	})
)

func crc(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

func appendSkippable(to, content []byte) []byte {
	to = binary.LittleEndian.AppendUint32(to, skippableMagic)
	to = binary.LittleEndian.AppendUint32(to, uint32(len(content)))
	return append(to, content...)
}

// encode returns the last frame of a segment.
func (x *index) encode() ([]byte, error) {
	var plain bytes.Buffer
	if err := gob.NewEncoder(&plain).Encode(x); err != nil {
		return nil, err
	}
	content := encoder().EncodeAll(plain.Bytes(), nil)
	content = binary.LittleEndian.AppendUint32(content, uint32(len(content)))
	return appendSkippable(nil, append(content, indexMark...)), nil
}

// readIndex returns nil unless a file ends in a whole index, which accounts for all that is before it.
func readIndex(file string) *index {
	if !strings.HasSuffix(file, closedSuffix) {
		return nil
	}
	content, start := indexContent(file)
	plain, err := decoder().DecodeAll(content, nil)
	x := new(index)
	if content == nil || err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(x) != nil {
		return nil
	}
	var end int64
	for _, f := range x.Frames {
		if f.Offset != end || f.RecordsSize <= 0 || f.AnswersSize < skippableHeader || int64(f.size()) > start || f.size() < 0 {
			return nil
		}
		end += int64(f.size())
	}
	if end != start {
		return nil
	}
	return x
}

// indexContent returns the compressed index, or nil, and where its frame starts.
func indexContent(file string) (content []byte, start int64) {
	f, err := os.Open(file)
	if err != nil {
		return nil, 0
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, 0
	}
	footer := make([]byte, indexFooter)
	if _, err := f.ReadAt(footer, info.Size()-int64(indexFooter)); err != nil || string(footer[4:]) != indexMark {
		return nil, 0
	}
	size := int64(binary.LittleEndian.Uint32(footer))
	start = info.Size() - int64(indexFooter) - size - skippableHeader
	if start < 0 {
		return nil, 0
	}
	whole := make([]byte, info.Size()-start)
	if _, err := f.ReadAt(whole, start); err != nil || !bytes.Equal(whole, appendSkippable(nil, whole[skippableHeader:])) {
		return nil, 0
	}
	return whole[skippableHeader:][:size], start
}

// A frameReader reads the frames of one segment. What it returns is valid until its next call.
type frameReader struct {
	file          *os.File
	stored, plain []byte
}

func (r *frameReader) records(f frame) ([][]byte, error) {
	if err := r.load(f); err != nil {
		return nil, err
	}
	return r.lines(f, r.stored[:f.RecordsSize])
}

func (r *frameReader) answers(f frame) ([][]byte, error) {
	if err := r.load(f); err != nil {
		return nil, err
	}
	return r.lines(f, r.stored[f.RecordsSize+skippableHeader:])
}

func (r *frameReader) load(f frame) error {
	r.stored = append(r.stored[:0], make([]byte, f.size())...)
	if _, err := r.file.ReadAt(r.stored, f.Offset); err != nil || crc(0, r.stored) != f.CRC {
		return errIndex
	}
	return nil
}

func (r *frameReader) lines(f frame, compressed []byte) (lines [][]byte, err error) {
	r.plain, err = decoder().DecodeAll(compressed, r.plain[:0])
	lines = bytes.Split(bytes.TrimSuffix(r.plain, []byte("\n")), []byte("\n"))
	if err != nil || len(lines) != len(f.Entries) {
		return nil, errIndex
	}
	return lines, nil
}

// eachFrame visits the frames of a segment, with the number of each one's first line.
// It returns errIndex if there is no index, or as soon as that proves wrong.
func eachFrame(file string, visit func(r *frameReader, f frame, firstLine int) error) error {
	x := readIndex(file)
	if x == nil {
		return errIndex
	}
	opened, err := os.Open(file)
	if err != nil {
		return err
	}
	defer opened.Close()
	reader, line := &frameReader{file: opened}, 1
	for _, f := range x.Frames {
		if err := visit(reader, f, line); err != nil {
			return err
		}
		line += len(f.Entries)
	}
	return nil
}
