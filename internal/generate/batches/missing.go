package batches

import (
	"fmt"
	"path"
	"slices"

	"trolley/internal/generate/limit"
	"trolley/pipeline/lists"
)

// Missing returns a sentence for each batch that the ledger knows of, and whose files are needed and not here.
func (s Store) Missing() (sentences []string, err error) {
	missing, err := s.missing(limit.NewLedger(s.Dir, nil))
	for _, b := range missing {
		sentences = append(sentences, fmt.Sprintf("%s is gone: it is a batch that counts as %s, and whose replies are not in the journal",
			s.file(b.Name, ".*"), limit.Dollars(b.Dollars)))
	}
	return sentences, err
}

// GiveUpMissing stops expecting those batches. One that was pending stays at its highest cost, unless its files turn up.
func (s Store) GiveUpMissing() error {
	ledger := limit.NewLedger(s.Dir, nil)
	missing, err := s.missing(ledger)
	if err != nil {
		return err
	}
	for _, b := range missing {
		if b.Stage == limit.Collected {
			b.Stage = limit.Finished
		} else {
			b.Stage = limit.Lost
		}
		if err := ledger.Advance(b); err != nil {
			return err
		}
	}
	return nil
}

func (s Store) missing(ledger *limit.Ledger) ([]limit.Batch, error) {
	// Files are listed before and after, since another process may be submitting or finishing a batch.
	before, err := s.Dir.List(Folder(""))
	if err != nil {
		return nil, err
	}
	all, err := ledger.Batches()
	if err != nil {
		return nil, err
	}
	after, err := s.Dir.List(Folder(""))
	present := map[string]bool{}
	for _, file := range slices.Concat(before, after) {
		if name, kind := parseName(path.Base(file)); kind == intentSuffix || kind == repliesSuffix {
			present[name] = true
		}
	}
	return lists.Filter(lists.SortedByKey(all), func(b limit.Batch) bool {
		return (b.Study == s.Study || b.Study == "") && b.Stage.NeedsFiles() && !present[b.Name]
	}), err
}
