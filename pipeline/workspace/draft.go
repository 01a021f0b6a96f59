package workspace

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// WriteDraft returns the path of a draft that holds what write produces. If it has at least
// syncFrom bytes, it is flushed to the disk, so that it survives the loss of the machine.
func WriteDraft(file string, syncFrom int64, write func(io.Writer) error) (path string, err error) {
	folder, base := filepath.Split(file)
	if err := os.MkdirAll(filepath.Clean(folder), 0o777); err != nil {
		return "", err
	}
	// A fixed name, so that the next run reuses what a killed one left behind.
	draft, err := os.Create(filepath.Join(folder, "."+base+".tmp"))
	if err != nil {
		return "", err
	}
	err = write(draft)
	if info, unknown := draft.Stat(); err == nil && (unknown != nil || info.Size() >= syncFrom) {
		err = draft.Sync()
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		_ = os.Remove(draft.Name()) // the first error is the one to report
		return "", fmt.Errorf("cannot write %s: %w", file, err)
	}
	return draft.Name(), nil
}
