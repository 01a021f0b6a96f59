package limit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"trolley/pipeline/workspace"
)

// Folder holds what the workspace has spent. The dot keeps it apart from any study's folder.
const Folder = "data/raw/spending.d"

// An account is what one process, or one batch, has cost. Of two states of an account, the later revision counts.
type account struct {
	Revision int64   `json:"revision"` // for a batch, its Stage
	Spent    float64 `json:"usd"`
	// Held is the highest cost of calls whose true cost is not known yet. If their process was killed, it stays.
	Held  float64 `json:"held_usd,omitempty"`
	Study string  `json:"study,omitempty"` // of a batch
}

// later prefers the higher sum where two clones have given a batch the same revision.
func later(a, b account) account {
	if cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(a.Spent+a.Held, b.Spent+b.Held), cmp.Compare(a.Study, b.Study)) < 0 {
		return b
	}
	return a
}

// books are accounts by their names.
type books struct {
	Accounts map[string]account `json:"accounts,omitempty"`
	// Cleared has each account as it was when the count was last reset. So two clones that both reset subtract it once.
	Cleared map[string]account `json:"cleared,omitempty"`

	total float64 // is set by join
}

func entry(name string, a account) books { return books{Accounts: map[string]account{name: a}} }

func join(notes []books) books {
	all := books{Accounts: map[string]account{}, Cleared: map[string]account{}}
	for _, note := range notes {
		for name, a := range note.Accounts {
			all.Accounts[name] = later(all.Accounts[name], a)
		}
		for name, a := range note.Cleared {
			all.Cleared[name] = later(all.Cleared[name], a)
		}
	}
	for name, a := range all.Accounts {
		all.total += all.counted(name, a)
	}
	return all
}

// counted returns what an account adds to the count.
func (b books) counted(name string, a account) float64 {
	cleared := b.Cleared[name]
	if a.Revision <= cleared.Revision {
		return 0
	}
	return max(0, a.Spent+a.Held-cleared.Spent)
}

// rounded removes the error of adding up fractions.
func rounded(dollars float64) float64 { return max(0, math.Round(dollars*1e10)/1e10) }

func notesIn(dir workspace.Dir) workspace.Notes[books] {
	return workspace.Notes[books]{
		Dir: dir, Folder: Folder, Format: 3, Join: join,
		Remedy:   "If it is lost, delete it, and make up the difference to your provider's bill with `trolley spending --add DOLLARS`",
		Released: "data/raw/spending.json", Convert: fromReleased,
	}
}

// fromReleased reads formats 1 and 2. The account is named by its sum, so a count that clones share enters once.
// Counts that differ both enter, since the part that they have in common is not known, and a cap must not count too little.
func fromReleased(data []byte) (books, error) {
	var released struct {
		Spent *float64           `json:"spent_usd"`
		Held  map[string]float64 `json:"held_usd"` // the part of Spent that each pending batch has
	}
	if err := json.Unmarshal(data, &released); err != nil {
		return books{}, err
	} else if released.Spent == nil {
		return books{}, errors.New("it lacks spent_usd")
	}
	b, settled := books{Accounts: map[string]account{}}, *released.Spent
	for name, held := range released.Held {
		b.Accounts[batchPrefix+name] = account{Revision: int64(Intended), Held: held}
		settled -= held
	}
	b.Accounts[fmt.Sprintf("earlier-%.8f", rounded(settled))] = account{Revision: 1, Spent: rounded(settled)}
	return b, nil
}
