package journal

import (
	"io"
	"path/filepath"

	"trolley/pipeline/workspace"
)

// A frame ends at either limit. That bounds what a flipped bit can cost.
const (
	frameRecords = 200
	frameBytes   = 1 << 20
)

// A packer writes a closed segment.
type packer struct {
	to     io.Writer
	offset int64
	index  index

	// Of the frame that is being filled.
	records, answers []byte
	entries          []entry
}

// writeClosed makes file a closed segment of the records that fill adds, or leaves it as it was.
func writeClosed(file string, fill func(*packer) error) error {
	err := workspace.Replace(file, func(w io.Writer) error {
		p := &packer{to: w}
		if err := fill(p); err != nil {
			return err
		}
		return p.finish()
	})
	workspace.SyncFolder(filepath.Dir(file))
	return err
}

// add takes a record's line, without its line end, and what describe says of it.
func (p *packer) add(text []byte, e entry, answer []byte) error {
	p.records = append(append(p.records, text...), '\n')
	p.answers = append(append(p.answers, answer...), '\n')
	p.entries = append(p.entries, e)
	if len(p.entries) < frameRecords && len(p.records) < frameBytes {
		return nil
	}
	return p.endFrame()
}

func (p *packer) endFrame() error {
	if len(p.entries) == 0 {
		return nil
	}
	stored := encoder().EncodeAll(p.records, make([]byte, 0, len(p.records)/3))
	f := frame{Offset: p.offset, RecordsSize: len(stored), Entries: p.entries}
	stored = appendSkippable(stored, encoder().EncodeAll(p.answers, nil))
	f.AnswersSize = len(stored) - f.RecordsSize
	f.CRC = crc(0, stored)
	p.index.Frames = append(p.index.Frames, f)
	p.offset += int64(len(stored))
	p.records, p.answers, p.entries = p.records[:0], p.answers[:0], nil
	_, err := p.to.Write(stored)
	return err
}

func (p *packer) finish() error {
	if err := p.endFrame(); err != nil {
		return err
	}
	last, err := p.index.encode()
	if err == nil {
		_, err = p.to.Write(last)
	}
	return err
}
