package history

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// Folder is outside the journal's folder, so that it is not lost together with that.
func Folder(study string) string { return workspace.Raw("history", study) }

func lockOf(study string) string { return study + "-history" }

func notesOf(dir workspace.Dir, study string) *workspace.Notes[History] {
	return &workspace.Notes[History]{
		Dir: dir, Folder: Folder(study), Format: 2, Join: join,
		Remedy:   "If it is lost, delete it once the journal is known to be whole",
		Released: Folder(study) + ".json", Convert: fromReleased,
	}
}

// Read returns a study's history, which is empty if there is no file.
func Read(dir workspace.Dir, study string) (*History, error) {
	h, err := notesOf(dir, study).Read()
	if err != nil {
		return nil, err
	}
	return &h, nil
}

// Update lets change alter a study's history, and stores what is new.
func Update(dir workspace.Dir, study string, change func(*History) error) error {
	release, err := dir.Lock(lockOf(study), func() {})
	if err != nil {
		return err
	}
	defer release()
	notes := notesOf(dir, study)
	before, err := notes.Read()
	if err != nil {
		return err
	}
	after := before.clone()
	if err := change(&after); err != nil {
		return err
	}
	news := after.since(before)
	if len(news.Segments)+len(news.Excused)+len(news.Runs)+len(news.Bases)+len(news.Buyers) == 0 {
		return nil
	}
	return notes.Add(news)
}

// Migrate moves each history that an earlier release kept in one file into its Folder. It returns the first error.
func Migrate(dir workspace.Dir) error {
	files, err := dir.List(Folder(""))
	for _, file := range files {
		study, isJSON := strings.CutSuffix(strings.TrimPrefix(file, Folder("")+"/"), ".json")
		if isJSON && !strings.Contains(study, "/") {
			err = cmp.Or(err, notesOf(dir, study).Migrate(lockOf(study)))
		}
	}
	return err
}

// clone shares the runs' parameters, which are replaced and never changed.
func (h History) clone() History {
	return History{slices.Clone(h.Segments), slices.Clone(h.Excused), slices.Clone(h.Runs), maps.Clone(h.Bases), maps.Clone(h.Buyers)}
}

// since returns what has been added to an earlier state.
func (h History) since(before History) History {
	news := History{
		Segments: lo.Without(withoutClosed(sorted(h.Segments)), before.Segments...),
		Excused:  lo.Without(sorted(h.Excused), before.Excused...),
		Bases:    lo.PickBy(h.Bases, func(key string, b Basis) bool { return b.Revision > before.Bases[key].Revision }),
		Buyers:   lo.PickBy(h.Buyers, func(stem, buyer string) bool { return buyer != before.Buyers[stem] }),
	}
	for i, run := range h.Runs {
		if i >= len(before.Runs) || len(run.Params) > len(before.Runs[i].Params) || run.Options != before.Runs[i].Options {
			news.Runs = append(news.Runs, run)
		}
	}
	return news
}

func join(notes []History) History {
	all := History{Bases: map[string]Basis{}, Buyers: map[string]string{}}
	var runs []Run
	for _, note := range notes {
		all.Segments = append(all.Segments, note.Segments...)
		all.Excused = append(all.Excused, note.Excused...)
		runs = append(runs, note.Runs...)
		for key, basis := range note.Bases {
			if known := all.Bases[key]; inOrder(known.Revision, basis.Revision, known, basis) < 0 {
				all.Bases[key] = basis
			}
		}
		for stem, buyer := range note.Buyers {
			all.Buyers[stem] = max(all.Buyers[stem], buyer)
		}
	}
	all.Segments, all.Excused = withoutClosed(sorted(all.Segments)), sorted(all.Excused)
	// The fullest state of a run comes first, so that a part of it is not taken for another run.
	slices.SortFunc(runs, func(a, b Run) int {
		if order := cmp.Or(cmp.Compare(a.Date, b.Date), cmp.Compare(a.Number, b.Number)); order != 0 {
			return order
		}
		return inOrder(len(b.Params), len(a.Params), a, b)
	})
	for _, run := range runs {
		all.include(run)
	}
	return all
}

// inOrder compares two numbers. Where clones have used the same one, it orders their values in a way that all agree on.
func inOrder(rankOfA, rankOfB int, a, b any) int {
	if rankOfA != rankOfB {
		return cmp.Compare(rankOfA, rankOfB)
	}
	return slices.Compare(encode(a), encode(b))
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // its raw values are valid JSON
	return data
}

// fromReleased reads format 1.
func fromReleased(data []byte) (History, error) {
	var released struct {
		History
		Segments map[string]int64 `json:"segments"`
		Excused  []string         `json:"excused"`
	}
	err := json.Unmarshal(data, &released)
	h := released.History
	h.Segments = sorted(lo.MapToSlice(released.Segments, func(file string, size int64) Segment { return Segment{file, size} }))
	h.Excused = lists.Map(released.Excused, func(file string) Segment { return Segment{File: file} })
	for i := range h.Runs {
		h.Runs[i].Number = i
	}
	for key, basis := range h.Bases {
		basis.Revision = 1
		h.Bases[key] = basis
	}
	return h, err
}
