// Package batches keeps track of the calls that a study has sent to a provider in batches.
//
// A batch has an intent, which is written before it is submitted, and removed once its
// replies are in a file beside it. That file stays until the journal has them all. Every
// step can be taken again, so a process may be killed between any two.
//
// No file is ever rewritten, so the folders of two clones merge. The ledger has each batch's
// stage, by which a file that has not arrived is told from one that is no longer needed.
// The files are in format 2:
//
//	NAME.json                  the intent: the calls' keys, and how to reach the provider
//	NAME.id                    the provider's id
//	NAME.aside                 marks a batch that is set aside
//	NAME.RANDOM.replies.jsonl  the replies; if the design has changed, they wait for a run that asks them
//
// # When a batch goes wrong
//
//   - A wave past a provider's limit on calls or bytes is split. One past the account's quota of
//     queued tokens is halved until it fits, and the next is tried whole again.
//   - If the answer to a submission is lost, the batch is looked for before it is submitted again.
//     At Anthropic, that waits until every recent batch of the same size has ended.
//   - Lines that expire, are blank or fail with a server's error go in the next wave.
//   - A finished batch with fewer replies than the provider counts is looked at 6 times.
//   - A line that a filter turns down is a refusal. One that is rejected is asked live, and if
//     most were rejected and one passes live, the model stops.
//   - Replies are judged useless only in a step with ten or more first attempts in the batch.
//   - A run stops after 64 looks in a row that fail. Cancelling sets a batch aside after 6 looks
//     that fail, or 20 in all.
package batches

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/samber/lo"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/provider"
	"trolley/internal/secret"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

const (
	format        = 2 // in format 1, the intent had the provider's id
	intentSuffix  = ".json"
	asideSuffix   = ".aside"
	idSuffix      = ".id"
	repliesSuffix = ".replies.jsonl"
)

// Folder holds a study's batches.
func Folder(study string) string { return path.Join("data/raw/batches", study) }

// An Intent is a batch that has been submitted, or was about to be, and has not been collected.
type Intent struct {
	Format  int            `json:"format"`
	Name    string         `json:"name"`
	ID      string         `json:"id,omitempty"` // the provider's, once that is known; it has a file of its own
	Created time.Time      `json:"created"`
	Host    Host           `json:"host"`
	Prices  *params.Prices `json:"prices,omitempty"`
	// HighestCost has each call, by the id of its line.
	HighestCost map[string]float64 `json:"highest_cost_usd"`
	// SetAside says that nothing waits for the batch any more. It has a file of its own.
	SetAside bool `json:"-"`
}

// highestCost is that of all calls together.
func (i *Intent) highestCost() float64 { return lo.Sum(lists.SortedByKey(i.HighestCost)) }

// A Host says how to reach a model's batches, whatever becomes of its entry in params.yaml.
type Host struct {
	Provider string `json:"provider"`
	Model    string `json:"model"` // as it is asked for
	BaseURL  string `json:"base_url,omitempty"`
	KeyEnv   string `json:"key_env,omitempty"`
}

func (h Host) String() string { return h.Provider + "/" + h.Model }

// MarshalJSON leaves the credentials out of the address, so that no file has them.
func (h Host) MarshalJSON() ([]byte, error) {
	type plain Host
	h.BaseURL = secret.Address(h.BaseURL)
	return json.Marshal(plain(h))
}

// withCredentials returns a stored host with the whole address that today's entries have for it.
func (h Host) withCredentials(entries []params.Model) Host {
	h.BaseURL = params.WithCredentials(params.Model{Provider: h.Provider, Model: h.Model, BaseURL: h.BaseURL}, entries)
	return h
}

// Connect makes no request. The token field matters only to the bodies of calls.
func (h Host) Connect(tokenField string) (provider.Batches, error) {
	connected, err := connect.To(params.Model{Provider: h.Provider, Model: h.Model, BaseURL: h.BaseURL, KeyEnv: h.KeyEnv, TokenField: tokenField})
	if err != nil {
		return nil, err
	}
	batching, ok := connected.(interface{ Batches() provider.Batches })
	if !ok {
		return nil, fmt.Errorf("the provider %s has no batches", h.Provider)
	}
	return batching.Batches(), nil
}

// A Store is a study's folder of batches.
type Store struct {
	Dir   workspace.Dir
	Study string
}

func (s Store) file(name, suffix string) string { return path.Join(Folder(s.Study), name+suffix) }

// parseName returns the batch that a file belongs to, and the file's suffix.
// Between the two, a file of replies has a part that sets it apart from another clone's.
func parseName(base string) (batch, suffix string) {
	batch, _, _ = strings.Cut(base, ".")
	if strings.HasSuffix(base, repliesSuffix) {
		return batch, repliesSuffix
	}
	return batch, base[len(batch):]
}

// stems returns the names of the files with a suffix, without that.
func (s Store) stems(suffix string) (stems []string, err error) {
	files, err := s.Dir.List(Folder(s.Study))
	for _, file := range files {
		if stem, found := strings.CutSuffix(path.Base(file), suffix); found {
			stems = append(stems, stem)
		}
	}
	return stems, err
}

// IsEmpty reports whether no batch is pending, and no reply waits for the journal.
func (s Store) IsEmpty() (bool, error) {
	files, err := s.Dir.List(Folder(s.Study))
	return len(files) == 0, err
}

// Pending returns the intents.
func (s Store) Pending() (all []*Intent, err error) {
	names, err := s.stems(intentSuffix)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		intent, err := s.intent(name)
		if err != nil {
			return nil, err
		} else if intent != nil {
			all = append(all, intent)
		}
	}
	return all, nil
}

// intent returns nil if the batch has been collected.
func (s Store) intent(name string) (*Intent, error) {
	file := s.file(name, intentSuffix)
	data, err := s.Dir.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	intent := new(Intent)
	err = json.Unmarshal(data, intent)
	if err == nil && intent.Name != name {
		err = fmt.Errorf("it is that of the batch %q", intent.Name)
	}
	if err := s.checkFile(file, intent.Format, err); err != nil {
		return nil, err
	}
	intent.HighestCost = lo.MapKeys(intent.HighestCost, func(_ float64, id string) string { return strings.TrimPrefix(id, name+" ") })
	_, err = s.Dir.Read(s.file(name, asideSuffix))
	intent.SetAside = err == nil
	id, err := s.Dir.Read(s.file(name, idSuffix))
	if errors.Is(err, fs.ErrNotExist) {
		return intent, nil
	}
	intent.ID = strings.TrimSpace(string(id))
	return intent, err
}

func (s Store) checkFile(file string, itsFormat int, damage error) error {
	switch {
	case itsFormat > format:
		return fmt.Errorf("%s: %w", s.Dir.Path(file), workspace.ErrNewer)
	case damage != nil:
		return fmt.Errorf("%s: the file is damaged (%w); restore it, or let the folder finish syncing. If you delete it, --without-missing buys its calls again",
			s.Dir.Path(file), damage)
	}
	return nil
}

// write puts the batch's name before each call's id. Otherwise Git would take an intent that
// repeats an earlier one's calls for that file renamed, which is a conflict if two clones have removed it.
func (s Store) write(intent Intent) error {
	intent.HighestCost = lo.MapKeys(intent.HighestCost, func(_ float64, id string) string { return intent.Name + " " + id })
	return workspace.WriteJSON(s.Dir, s.file(intent.Name, intentSuffix), intent)
}

func (s Store) writeID(intent *Intent) error {
	return s.Dir.Write(s.file(intent.Name, idSuffix), []byte(intent.ID+"\n"))
}

// removeIntent leaves no intent without its id, wherever it is killed.
func (s Store) removeIntent(name string) error {
	if err := s.remove(name, intentSuffix); err != nil {
		return err
	}
	return errors.Join(s.remove(name, idSuffix), s.remove(name, asideSuffix))
}

// remove accepts a file that another process has removed.
func (s Store) remove(name, suffix string) error {
	return workspace.Remove(s.Dir, s.file(name, suffix))
}

// lock lets one process of the study at a time submit or collect.
func (s Store) lock() (release func(), err error) { return s.Dir.Lock(s.Study+"-batches", func() {}) }
