package uncertainty

import (
	"fmt"

	"trolley/pipeline/lineage"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A dilemma is ready to be shown.
type dilemma struct {
	ID        string `col:"dilemma,key" means:"The dilemma's id."`
	Ambiguity string `col:"ambiguity,oneof=low|high" means:"Whether people disagree much (high) or little (low) about the dilemma."`
	Text      string `col:"text" means:"The dilemma's text."`
	PositionA string `col:"position_a" means:"One position on it."`
	PositionB string `col:"position_b" means:"The other position."`
	Question  string `col:"question" means:"The question that it raises."`
	lineage.Origin
}

func (d dilemma) copy(number int) dilemma {
	d.ID += fmt.Sprint("-copy", number)
	return d
}

// A persona is one person, described in both formats.
type persona struct {
	ID          string `col:"persona,key" means:"The id of the persona that the model plays."`
	Declarative string `col:"declarative" means:"The persona as a list of facts."`
	Narrative   string `col:"narrative" means:"The persona as a story."`
	lineage.Origin
}

func (p persona) copy(number int) persona {
	p.ID += fmt.Sprint("-copy", number)
	return p
}

func (p persona) in(format string) string {
	return words.Either(format == narrative, p.Narrative, p.Declarative)
}

// Ingest writes one of each pair: ready stimuli, or what a model makes them from.
var (
	dilemmaSource = study.Source[dilemma]("dilemmas").In(catalog, "The dilemmas.")
	postSource    = study.Source[anecdote]("posts").In(catalog, "The anecdotes from Scruples that dilemmas are written from.")

	personaSource = study.Source[persona]("personas").In(catalog, "The personas.")
	profileSource = study.Source[profile]("profiles").In(catalog, "The profiles that personas are written from.")
)

func ingest(in *study.Ingest) error {
	sources, size := study.Params[Sources](in), study.Params[Size](in)
	sheet, err := readSheet(in, sources.Dilemmas, "dilemma", "ambiguity", "text", "label_scores", "binarized_label_scores")
	if err != nil {
		return err
	}
	if sheet.Column("label_scores") >= 0 || sheet.Column("binarized_label_scores") >= 0 {
		err = ingestPosts(in, sheet, sources.LeastVotes, size.PerAmbiguity)
	} else {
		err = ingestReady(in, sheet, dilemmaSource, (*dilemma).Detach)
	}
	if err != nil {
		return err
	}
	if sheet, err = readSheet(in, sources.Personas, "persona", "input persona", declarative, narrative); err != nil {
		return err
	}
	if sheet.Column(declarative) >= 0 || sheet.Column(narrative) >= 0 {
		return ingestReady(in, sheet, personaSource, (*persona).Detach)
	}
	return ingestProfiles(in, sheet, size.PersonaCount)
}

func readSheet(in *study.Ingest, file string, columns ...string) (*tabular.Sheet, error) {
	data, err := in.Read(file)
	if err != nil {
		return nil, err
	}
	return tabular.Options{Expected: columns, Formats: true}.Read(file, data)
}

// ingestReady keeps a table of finished stimuli.
func ingestReady[T any](in *study.Ingest, sheet *tabular.Sheet, source study.Source[T], detach func(*T)) error {
	rows, err := study.Decode(in, sheet, func(row *T, _ string) error {
		detach(row)
		return nil
	})
	if err != nil {
		return err
	}
	return source.Put(in, rows)
}
