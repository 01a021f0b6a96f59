package journal

import (
	"bytes"
	"encoding/json"
	"errors"
)

// Check reads every record in a folder, and holds each index against the records that
// it describes. Open trusts an index whose checksums hold, and Check trusts none.
func Check(folder string) error { return eachSegment(folder, ignore, checkSegment) }

func checkSegment(file string) error {
	var at Place
	err := eachFrame(file, func(r *frameReader, f frame, firstLine int) error {
		at = Place{file, firstLine}
		answers, err := r.answers(f)
		if err != nil {
			return err
		}
		// The answers stay in the reader's buffer, so the records need another.
		records, err := (&frameReader{file: r.file}).records(f)
		for i, text := range records {
			if !describes(f.Entries[i], answers[i], text) {
				at.Line += i
				return errIndex
			}
		}
		return err
	})
	if !errors.Is(err, errIndex) {
		return err
	}
	if err := eachRecord(file, ignore, func(line, *Record) error { return nil }); err != nil || at.File == "" {
		return err
	}
	return at.damaged(errIndex)
}

// describes reports whether a line is a whole record with that entry and answer.
func describes(e entry, answer, text []byte) bool {
	var (
		record  Record
		indexed Outcome
	)
	if decode(text, &record) != nil || json.Unmarshal(answer, &indexed) != nil {
		return false
	}
	wantEntry, wantAnswer, err := describe(&record)
	if err != nil {
		return false
	}
	// Text that is not UTF-8 changes as it is stored, and so does its length.
	wantEntry.ReplyBytes, wantEntry.PromptBytes = e.ReplyBytes, e.PromptBytes
	answer, err = json.Marshal(indexed)
	return err == nil && e == wantEntry && bytes.Equal(answer, wantAnswer)
}
