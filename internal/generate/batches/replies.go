package batches

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/samber/lo"

	"trolley/internal/generate/limit"
	"trolley/internal/generate/provider"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/pipeline/words"
)

// A file of replies is JSON Lines: a Reply for each answered call, and then an Ending.
type line struct {
	Reply  *Reply  `json:"call,omitempty"`
	Ending *Ending `json:"ending,omitempty"`
}

// A Reply is one that has been collected and paid for.
type Reply struct {
	ID    string     `json:"id"`
	Time  time.Time  `json:"time"`
	Cost  float64    `json:"cost_usd"`
	Reply llm.Reply  `json:"reply"`
	Batch *Collected `json:"-"` // is set by Inbox.Find
}

// An Ending says what became of a batch.
type Ending struct {
	Format   int                 `json:"format"`
	Host     Host                `json:"host"`
	State    provider.BatchState `json:"state"`
	Calls    int                 `json:"calls"`
	Answered int                 `json:"answered"`
	Cost     float64             `json:"cost_usd"` // format 1 lacks it
	// Lost counts the replies that the provider says it made, and never sent.
	Lost int `json:"lost,omitempty"`
	// Failure is why the whole batch failed.
	Failure string `json:"failure,omitempty"`
	// Rejected has the ids of the calls that another batch would reject too, and Rejection the last one's error.
	Rejected  []string `json:"rejected,omitempty"`
	Rejection string   `json:"rejection,omitempty"`
}

func (e Ending) String() string {
	text := fmt.Sprintf("a batch of %s has ended (%s), with replies to %d of its %d calls", e.Host, e.State, e.Answered, e.Calls)
	if e.Lost > 0 {
		text += fmt.Sprintf("; the provider counts %d more that it did not send, and those count at their highest cost", e.Lost)
	}
	return text
}

// Collected is a file of replies. Memory holds only where each is.
type Collected struct {
	Name string // of the batch
	Ending
	stem   string // of the file
	file   *os.File
	places map[string]place // by id
}

type place struct{ offset, length int64 }

// open returns nil if another process has removed the file.
func (s Store) open(stem string) (*Collected, error) {
	path := s.file(stem, repliesSuffix)
	file, err := os.Open(s.Dir.Path(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	name, _ := parseName(stem)
	c := &Collected{Name: name, stem: stem, file: file, places: map[string]place{}}
	damage := c.index()
	if err := s.checkFile(path, c.Format, damage); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return c, nil
}

func (c *Collected) index() error {
	for lines := json.NewDecoder(c.file); ; {
		start := lines.InputOffset()
		var l line
		switch err := lines.Decode(&l); {
		case err == io.EOF:
			return errors.New("its last line is missing")
		case err != nil:
			return fmt.Errorf("line %d: %w", len(c.places)+1, err)
		case l.Ending != nil:
			c.Ending = *l.Ending
			return nil
		case l.Reply != nil:
			c.places[l.Reply.ID] = place{start, lines.InputOffset() - start}
		}
	}
}

// An Inbox holds the replies that a study has collected.
type Inbox struct {
	Store
	Batches []*Collected
}

// Refresh opens the files that are new, and returns them.
func (in *Inbox) Refresh() (added []*Collected, err error) {
	stems, err := in.stems(repliesSuffix)
	for _, stem := range stems {
		if err != nil || slices.ContainsFunc(in.Batches, func(c *Collected) bool { return c.stem == stem }) {
			continue
		}
		var c *Collected
		if c, err = in.open(stem); c != nil {
			in.Batches, added = append(in.Batches, c), append(added, c)
		}
	}
	return added, err
}

// BatchOf returns the batch that has a line's reply, or nil. It is safe for concurrent use.
func (in *Inbox) BatchOf(id string) *Collected {
	for _, c := range in.Batches {
		if _, found := c.places[id]; found {
			return c
		}
	}
	return nil
}

// Find returns a line's reply, or nil. It is safe for concurrent use.
func (in *Inbox) Find(id string) (*Reply, error) {
	c := in.BatchOf(id)
	if c == nil {
		return nil, nil
	}
	var l line
	at := c.places[id]
	if err := json.NewDecoder(io.NewSectionReader(c.file, at.offset, at.length)).Decode(&l); err != nil {
		return nil, err
	}
	l.Reply.Batch = c
	return l.Reply, nil
}

// Drop forgets a reply that is kept elsewhere, and is not to be found again.
func (c *Collected) Drop(id string) { delete(c.places, id) }

// Spare returns the batches that have no reply but those that are kept elsewhere.
func (in *Inbox) Spare(isKept func(id string) bool) []*Collected {
	return lists.Filter(in.Batches, func(c *Collected) bool { return lo.EveryBy(slices.Collect(maps.Keys(c.places)), isKept) })
}

// Close closes all files.
func (in *Inbox) Close() (err error) {
	for _, c := range in.Batches {
		err = cmp.Or(err, c.file.Close())
	}
	return err
}

// Book has the ledger count collected batches, which may have come from another copy of the workspace.
func (d Desk) Book(collected []*Collected) error {
	for _, c := range collected {
		if err := d.book(c.Name, limit.Collected, c.Cost); err != nil {
			return err
		}
	}
	return nil
}

// Finish removes files of replies that are no longer needed. They must be closed.
func (d Desk) Finish(spare []*Collected) error {
	for _, c := range spare {
		if err := d.book(c.Name, limit.Finished, c.Cost); err != nil {
			return err
		}
		if err := d.remove(c.stem, repliesSuffix); err != nil {
			return err
		}
	}
	return nil
}

// Describe returns a sentence for each batch that is pending, or whose replies wait for the journal.
func (s Store) Describe() (sentences []string, err error) {
	pending, err := s.Pending()
	if err != nil {
		return nil, err
	}
	for _, intent := range pending {
		sentence := fmt.Sprintf("a batch of %s to %s is pending since %s, as %s", words.Count(len(intent.HighestCost), "call"), intent.Host,
			intent.Created.Format("2006-01-02 15:04 MST"), cmp.Or(intent.ID, "one whose submission is unconfirmed"))
		if highest := intent.highestCost(); highest > 0 {
			sentence += "; it counts as " + limit.Dollars(highest) + ", its highest cost"
		}
		if intent.SetAside {
			sentence += "; it is set aside, and no run waits for it"
		}
		sentences = append(sentences, sentence)
	}
	inbox := Inbox{Store: s}
	collected, err := inbox.Refresh()
	for _, c := range collected {
		if c.Answered > 0 {
			sentences = append(sentences, c.String()+"; a run that asks those calls takes them from "+s.file(c.stem, repliesSuffix))
		}
	}
	return sentences, errors.Join(err, inbox.Close())
}
