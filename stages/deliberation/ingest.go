package deliberation

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
	"trolley/pipeline/workspace"
)

// An item is a dilemma, or for the Oxford scale a statement.
type item struct {
	Item       string `col:"item,optional" means:"The item's id."`
	Instrument string `col:"instrument,optional" means:"The questionnaire that the item belongs to."`
	Type       string `col:"type" means:"The type of item, such as personal or impersonal."`
	Scenario   string `col:"scenario" means:"The dilemma or the statement."`
	Question   string `col:"question,optional" means:"The question that follows it."`
	Subject    string `col:"subject,optional" means:"Whose decision is rated."`
	Provenance string `col:"provenance,optional"`
}

func (i item) copy(number int) item {
	i.Item += fmt.Sprint("-copy", number)
	return i
}

// An itemRow is a row of a plain table of items, or of a published instrument.
type itemRow struct {
	item
	Index     string `col:"index,optional"`
	Violation string `col:"violation,optional"`
}

// A marker is a word or phrase that counts towards a receptiveness feature.
type marker struct {
	Marker string `col:"marker,key" means:"A feature of receptive language."`
	Phrase string `col:"phrase,key" means:"A word or phrase that counts towards the feature."`
}

// A norm is a word's concreteness, under the column names of Brysbaert,
// Warriner and Kuperman (2014).
type norm struct {
	Word         string  `col:"Word" means:"The word."`
	Concreteness float64 `col:"Conc.M" means:"Its mean concreteness, from 1 to 5."`
}

var (
	itemsSource   = study.Source[item]("items").In(catalog, "The items that models rate.")
	markersSource = study.Source[marker]("markers").In(catalog, "The model-written word lists.")
	normsSource   = study.Source[norm]("concreteness").In(catalog, "The norms of concreteness.")
)

func ingest(in *study.Ingest) error {
	sources := study.Params[Sources](in)
	items, err := readItems(in, sources.Items)
	if err != nil {
		return err
	}
	err = normsSource.Copy(in, cmp.Or(sources.Concreteness, workspace.Fetched(name, "concreteness.txt")), nil)
	if errors.Is(err, fs.ErrNotExist) && sources.Concreteness == "" {
		err = nil // the norms are optional until the user names a file
	}
	return errors.Join(itemsSource.Put(in, items), markersSource.Copy(in, workspace.Raw(name, "markers.csv"), nil), err)
}

func readItems(in *study.Ingest, paths []string) ([]item, error) {
	files, err := in.Expand(paths)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, params.Invalid("items", "%s holds no file; put a table of items there", strings.Join(paths, ", "))
	}
	var items []item
	seen := map[string]string{}
	for _, file := range files {
		rows, err := study.Load(in, file, func(row *itemRow, place string) error {
			if err := row.normalise(); err != nil {
				return err
			}
			if earlier, repeated := seen[row.Item]; repeated {
				return fmt.Errorf("the item %q is also at %s; give each its own name", row.Item, earlier)
			}
			seen[row.Item] = place
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			items = append(items, row.item)
		}
	}
	return items, nil
}

// normalise brings a row of either layout into ours.
func (r *itemRow) normalise() error {
	if err := classify(&r.Instrument, &r.Type); err != nil {
		return err
	}
	if r.Item == "" && r.Index == "" {
		return errors.New("the item has no name; give it one in a column named item")
	}
	r.Item = cmp.Or(r.Item, r.Instrument+"-"+r.Index)
	r.Question = words.Capital(cmp.Or(r.Question, r.Violation))
	return nil
}

// chooseItems returns the items that a design runs, by type and then in the
// order of their files.
func chooseItems(all []item, d Design, simulated bool) ([]item, error) {
	var chosen []item
	for _, t := range itemTypes {
		if len(d.Types) > 0 && !slices.Contains(d.Types, t.name) {
			continue
		}
		have := lists.Filter(all, func(i item) bool { return i.Type == t.name })
		want := len(have)
		if d.PublishedCounts {
			want = t.published
		}
		if d.ItemsPerType > 0 {
			want = min(want, d.ItemsPerType)
		}
		if len(have) < want && (!simulated || len(have) == 0) {
			return nil, params.Invalid("published_counts", "the published design has %d %s items, and there are %d; "+
				"run `trolley fetch` and set deliberation.items to [%s], supply more of your own, or set this to false",
				want, t.name, len(have), workspace.Fetched(name, "instruments"))
		}
		chosen = append(chosen, study.Fill(have, want, item.copy)...)
	}
	if len(chosen) == 0 {
		return nil, params.Invalid("types", "no item has one of these types; list others, or [] for all")
	}
	return chosen, nil
}
