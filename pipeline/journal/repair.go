package journal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"trolley/pipeline/workspace"
)

// A Repaired segment is one that was damaged.
type Repaired struct {
	File     string
	SetAside string   // the file as it was
	Kept     int      // records
	Lost     []string // the keys of lost records, as far as they can be told
	// Counted says that Lost is complete, since the segment's index was whole.
	Counted bool
}

// Repair rewrites each damaged segment in a folder, under its own name, with the records
// whose checksums hold. It first copies the damaged file to the folder aside, which
// must be outside the journal. A segment of which nothing is left is removed.
//
// The caller must hold the study's lock.
func Repair(folder, aside string, report func(Repaired)) error {
	return eachSegment(folder, ignore, func(file string) error {
		damage := checkSegment(file)
		// One flipped bit can make a record look like a newer release's, but not its neighbours.
		if !errors.Is(damage, errDamaged) && (!errors.Is(damage, workspace.ErrNewer) || !hasWholeRecord(file)) {
			return damage
		}
		if strings.HasSuffix(file, openSuffix) {
			release, taken := tryLock(file)
			defer release()
			if !taken {
				return fmt.Errorf("%s is damaged, but cannot be locked; repair it when no run is writing it", file)
			}
		}
		repaired, err := repairSegment(file, aside)
		if err == nil {
			report(repaired)
		}
		return err
	})
}

func hasWholeRecord(file string) (found bool) {
	_ = salvage(file, func([]byte) error { found = true; return io.EOF }, func([]byte) {}) // the error only ends the search
	return found
}

func repairSegment(file, aside string) (r Repaired, err error) {
	r.File = file
	if r.SetAside, err = setAside(file, aside); err != nil {
		return r, err
	}
	index := readIndex(file)
	kept := map[string]int{}
	var broken []string
	copyWhole := func(write func(text []byte) error) error {
		err := salvage(file, func(text []byte) error {
			r.Kept++
			kept[keyOf(text)]++
			return write(text)
		}, func(text []byte) { broken = append(broken, keyOf(text)) })
		if err == nil && r.Kept == 0 {
			return errNoRecord
		}
		return err
	}
	if err = rewrite(file, copyWhole); errors.Is(err, errNoRecord) {
		err = os.Remove(file)
	}
	r.Counted = index != nil
	if r.Counted {
		r.Lost = index.without(kept)
	} else {
		r.Lost = slices.DeleteFunc(broken, func(key string) bool { return kept[key] > 0 })
	}
	return r, err
}

// rewrite replaces a segment, plain or closed, with the lines that fill writes.
func rewrite(file string, fill func(write func(text []byte) error) error) error {
	if strings.HasSuffix(file, openSuffix) {
		return workspace.Replace(file, func(w io.Writer) error {
			return fill(func(text []byte) error {
				_, err := fmt.Fprintf(w, "%s\n", text)
				return err
			})
		})
	}
	return writeClosed(file, func(p *packer) error {
		return fill(func(text []byte) error {
			var record Record
			if err := decode(text, &record); err != nil {
				return err
			}
			e, answer, err := describe(&record)
			if err != nil {
				return err
			}
			return p.add(text, e, answer)
		})
	})
}

// without returns the index's keys, but for so many of each.
func (x *index) without(kept map[string]int) (keys []string) {
	for _, f := range x.Frames {
		for _, e := range f.Entries {
			if kept[e.Key]--; kept[e.Key] < 0 {
				keys = append(keys, e.Key)
			}
		}
	}
	return keys
}

// setAside copies a file to a name that holds its hash, so that no other copy is overwritten.
func setAside(file, folder string) (copied string, err error) {
	hash, err := workspace.Dir(".").Hash(file)
	if err != nil {
		return "", err
	}
	copied = filepath.Join(folder, hash[:8]+"-"+filepath.Base(file))
	err = workspace.Copy(file, copied)
	workspace.SyncFolder(folder)
	return copied, err
}
