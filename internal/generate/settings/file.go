package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"trolley/pipeline/workspace"
)

// File lists the settings in force. It makes shards agree, and lets a study start from
// what another has found out. Replay does not need it: a journal's records have their settings.
const File = "data/raw/settings.json"

const format = 1

// A List is the contents of the File.
type List struct {
	Format  int     `json:"format"`
	Entries []Entry `json:"settings"`
}

// An Entry is some settings of one model in one study.
type Entry struct {
	Study string `json:"study"`
	Model string `json:"model"` // provider/model
	Settings
	Untried bool `json:"untried,omitempty"` // the model has not yet answered with them
}

// Read returns a workspace's list. Without a workspace or the file, it is empty.
func Read(dir workspace.Dir) (list List, err error) {
	if dir == "" {
		return list, nil
	}
	data, err := dir.Read(File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return list, nil
	case err != nil:
		return list, err
	}
	err = json.Unmarshal(data, &list)
	if list.Format > format {
		return list, fmt.Errorf("%s: %w", dir.Path(File), workspace.ErrNewer)
	} else if err != nil {
		return list, fmt.Errorf("%s: the file is damaged (%w); restore or delete it. Recorded replies keep their settings either way", dir.Path(File), err)
	}
	return list, nil
}

// Record stores an entry. It replaces the entries of the same study and model whose
// settings are adaptations of the wish. It returns the list as it was before.
func Record(dir workspace.Dir, wish Wish, entry Entry) (before List, err error) {
	if dir == "" {
		return before, nil
	}
	release, err := dir.Lock("settings", func() {})
	if err != nil {
		return before, err
	}
	defer release()
	if before, err = Read(dir); err != nil {
		return before, err
	}
	entries := slices.DeleteFunc(slices.Clone(before.Entries), func(e Entry) bool {
		_, sameWish := wish.AdaptedTo(e.Settings)
		return sameWish && e.Study == entry.Study && e.Model == entry.Model
	})
	entries = append(entries, entry)
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Model, b.Model), cmp.Compare(a.Study, b.Study)) })
	return before, workspace.WriteJSON(dir, File, List{format, entries})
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
		if !ok || fromStudy {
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
