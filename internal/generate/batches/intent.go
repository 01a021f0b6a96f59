// Package batches keeps track of the calls that a study has sent to a provider in batches.
//
// A batch has an intent, which is written before it is submitted, and removed once its
// replies are in a file beside it. That file stays until the journal has them all. Every
// step can be taken again, so a process may be killed between any two.
package batches

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"trolley/internal/generate/connect"
	"trolley/internal/generate/provider"
	"trolley/pipeline/params"
	"trolley/pipeline/workspace"
)

const (
	format        = 1
	intentSuffix  = ".json"
	repliesSuffix = ".replies.jsonl"
)

// Folder holds a study's batches.
func Folder(study string) string { return path.Join("data/raw/batches", study) }

// An Intent is a batch that has been submitted, or was about to be, and has not been collected.
type Intent struct {
	Format  int            `json:"format"`
	Name    string         `json:"name"`
	ID      string         `json:"id,omitempty"` // the provider's, once that is known
	Created time.Time      `json:"created"`
	Host    Host           `json:"host"`
	Prices  *params.Prices `json:"prices,omitempty"`
	// HighestCost has each call, by the id of its line.
	HighestCost map[string]float64 `json:"highest_cost_usd"`
}

// A Host says how to reach a model's batches, whatever becomes of its entry in params.yaml.
type Host struct {
	Provider string `json:"provider"`
	Model    string `json:"model"` // as it is asked for
	BaseURL  string `json:"base_url,omitempty"`
	KeyEnv   string `json:"key_env,omitempty"`
}

func (h Host) String() string { return h.Provider + "/" + h.Model }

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

// names returns the names of the batches that have a file with the suffix.
func (s Store) names(suffix string) (names []string, err error) {
	files, err := s.Dir.List(Folder(s.Study))
	for _, file := range files {
		if name, found := strings.CutSuffix(path.Base(file), suffix); found {
			names = append(names, name)
		}
	}
	return names, err
}

// IsEmpty reports whether no batch is pending, and no reply waits for the journal.
func (s Store) IsEmpty() (bool, error) {
	files, err := s.Dir.List(Folder(s.Study))
	return len(files) == 0, err
}

// Pending returns the intents.
func (s Store) Pending() (all []*Intent, err error) {
	names, err := s.names(intentSuffix)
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
	return intent, s.checkFile(file, intent.Format, err)
}

func (s Store) checkFile(file string, itsFormat int, damage error) error {
	switch {
	case itsFormat > format:
		return fmt.Errorf("%s: %w", s.Dir.Path(file), workspace.ErrNewer)
	case damage != nil:
		return fmt.Errorf("%s: the file is damaged (%w); restore it, or let the folder finish syncing. If you delete it, its calls are bought again",
			s.Dir.Path(file), damage)
	}
	return nil
}

func (s Store) write(intent *Intent) error {
	return workspace.WriteJSON(s.Dir, s.file(intent.Name, intentSuffix), intent)
}

// remove accepts a file that another process has removed.
func (s Store) remove(name, suffix string) error {
	return workspace.Remove(s.Dir, s.file(name, suffix))
}

// lock lets one process of the study at a time submit or collect.
func (s Store) lock() (release func(), err error) { return s.Dir.Lock(s.Study+"-batches", func() {}) }
