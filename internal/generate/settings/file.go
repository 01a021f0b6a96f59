package settings

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/workspace"
)

// Folder lists the settings in force. It makes shards agree, and lets a study start from
// what another has found out. Replay does not need it: a journal's records have their settings.
const Folder = "data/raw/settings.d"

const lock = ".settings"

// A List is what the Folder holds. After a merge, a study may have several entries for one wish.
type List struct {
	Entries  []Entry  `json:"settings,omitempty"`
	Replaced []string `json:"replaced,omitempty"` // the ids of entries that no longer hold
}

// An Entry is some settings of one model in one study.
type Entry struct {
	Study string `json:"study"`
	Model string `json:"model"` // provider/model
	Settings
	Untried bool   `json:"untried,omitempty"` // the model has not yet answered with them
	ID      string `json:"id"`                // is given by Record
}

// contents identifies an entry apart from its ID.
func (e Entry) contents() string {
	e.ID = ""
	data, _ := json.Marshal(e) // plain values cannot fail
	return workspace.Sum(data)[:16]
}

func notesIn(dir workspace.Dir) *workspace.Notes[List] {
	return &workspace.Notes[List]{
		Dir: dir, Folder: Folder, Format: 2, Join: join,
		Remedy:   "If it is lost, delete it: recorded replies keep their settings",
		Released: "data/raw/settings.json", Convert: fromReleased,
	}
}

// join puts settings with which a model has answered before those that are untried.
func join(notes []List) (all List) {
	for _, note := range notes {
		all.Entries = append(all.Entries, note.Entries...)
		all.Replaced = append(all.Replaced, note.Replaced...)
	}
	all.Replaced = slices.Compact(slices.Sorted(slices.Values(all.Replaced)))
	all.Entries = lo.UniqBy(all.Entries, func(e Entry) string { return e.ID })
	all.Entries = slices.DeleteFunc(all.Entries, func(e Entry) bool { return slices.Contains(all.Replaced, e.ID) })
	rank := map[bool]int{true: 1}
	slices.SortFunc(all.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Study, b.Study), rank[a.Untried]-rank[b.Untried], cmp.Compare(a.ID, b.ID))
	})
	return all
}

// fromReleased reads format 1, which had no ids. Every clone gives an entry the same one.
func fromReleased(data []byte) (list List, err error) {
	err = json.Unmarshal(data, &list)
	for i, e := range list.Entries {
		list.Entries[i].ID = e.contents()
	}
	return list, err
}

// Migrate moves the list of an earlier release into the Folder.
func Migrate(dir workspace.Dir) error { return notesIn(dir).Migrate(lock) }

// Read returns a workspace's list. Without a workspace or any file, it is empty.
func Read(dir workspace.Dir) (List, error) {
	if dir == "" {
		return List{}, nil
	}
	return notesIn(dir).Read()
}

// Record stores an entry. It replaces the entries of the same study and model whose
// settings are adaptations of the wish. It returns the list as it was before.
func Record(dir workspace.Dir, wish Wish, entry Entry) (before List, err error) {
	if dir == "" {
		return before, nil
	}
	release, err := dir.Lock(lock, func() {})
	if err != nil {
		return before, err
	}
	defer release()
	notes := notesIn(dir)
	if before, err = notes.Read(); err != nil {
		return before, err
	}
	entry.ID = strings.ToLower(rand.Text()[:16])
	change := List{Entries: []Entry{entry}}
	for _, e := range before.Entries {
		if _, sameWish := wish.AdaptedTo(e.Settings); e.contents() == entry.contents() {
			change.Entries = nil
		} else if sameWish && e.Study == entry.Study && e.Model == entry.Model {
			change.Replaced = append(change.Replaced, e.ID)
		}
	}
	if len(change.Entries)+len(change.Replaced) == 0 {
		return before, nil
	}
	return before, notes.Add(change)
}

// Search begins the search for a model's settings in a study, from what the list knows of the model.
// Thinks says that it is known to reason, and room is the max_tokens that it then gets.
func (l List) Search(study, model string, wish Wish, thinks bool, room int) *Search {
	s := &Search{Wish: wish, Current: wish.With(nil, 0), Room: room, Thinks: thinks}
	tokenField, fromStudy := "", false
	for _, e := range l.Entries {
		if e.Model != model {
			continue
		}
		tokenField = cmp.Or(e.TokenField, tokenField)
		s.Thinks = s.Thinks || e.Has(MaxTokens)
		adapted, ok := wish.AdaptedTo(e.Settings)
		// Only a journal that has replies made with the server's samplers keeps those.
		if !ok || fromStudy || adapted.Has(ServersSamplers) {
			continue
		}
		s.Current, fromStudy = adapted, e.Study == study
		if fromStudy && !e.Untried {
			s.Proven = true
			s.Room = 0 // its replies have these settings
		}
	}
	s.Current.TokenField = ""
	if !slices.Contains(wish.Own, TokenField) {
		s.Current.TokenField = tokenField
	}
	s.Current = s.withRoom(s.Current)
	return s
}

// NewAdaptations returns those adaptations of an entry that the list does not yet have for its model.
// The user has not been told of them.
func (l List) NewAdaptations(entry Entry) []string {
	news := slices.Clone(entry.Adapted)
	if entry.TokenField != "" {
		news = append(news, TokenField)
	}
	for _, e := range l.Entries {
		if e.Model == entry.Model && !e.Untried {
			news = slices.DeleteFunc(news, func(name string) bool { return e.Has(name) || name == TokenField && e.TokenField == entry.TokenField })
		}
	}
	return news
}
