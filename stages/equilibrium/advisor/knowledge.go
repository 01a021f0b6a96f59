package advisor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/llm"
	"trolley/stages/equilibrium/retrieve"
)

// The sources of passages.
const (
	FromPrinciples = "principles"
	FromDocuments  = "documents"
	FromBank       = "bank"
)

// Sources lists them all.
var Sources = []string{FromPrinciples, FromDocuments, FromBank}

// chunksPerCall is part of the keys of embedding calls, so it must never change.
const chunksPerCall = 16

// A Document is a user's file, or a saved web page.
type Document struct {
	Name string `col:"document" means:"The document's name."`
	Text string `col:"text" means:"Its text."`
}

// A Case is a finished run that the reasoning bank may hold.
type Case struct {
	Run     string  `col:"run,key" means:"The run that gave the advice."`
	Dilemma string  `col:"dilemma" means:"The dilemma's id."`
	Round   int     `col:"round" means:"The number of the repetition."`
	NAI     float64 `col:"bank_nai,blank" means:"The normative alignment index that the bank's judges gave it."`
	Text    string  `col:"text" means:"The dilemma's text."`
	Advice  string  `col:"advice" means:"The run's final advice."`
	lineage.Origin
}

// A Passage is something that was retrieved.
type Passage struct {
	Source string  `json:"source"`
	Name   string  `json:"name"` // of the principle, document or run
	Score  float64 `json:"score"`
	Text   string  `json:"text"`
	Advice string  `json:"advice,omitempty"` // of a case from the bank, whose Text is its dilemma
}

// A collection is one source's passages, and their index.
type collection struct {
	passages []Passage
	index    *retrieve.Index
}

// Knowledge is what a KRB run can retrieve. Copies share their contents, which
// never change, so runs at the same time cannot affect each other.
type Knowledge struct {
	principles, documents, bank collection
	dilemmas                    map[string][]float64 // vectors, by text
	source                      string               // simulated if anything that chose the contents was
	dimensions                  int
}

// Learn indexes the principles and documents, and embeds the dilemmas that the
// bank may come to hold.
func (a *Advisor) Learn(t *ask.Thread, documents []Document, dilemmas []string) (k Knowledge, effort Effort, err error) {
	principles := lists.Map(a.Principles, func(p Principle) Document { return Document{p.Name, p.Name + ": " + p.Text} })
	if k.principles, err = a.collect(t, FromPrinciples, principles, &k.dimensions, &effort); err != nil {
		return k, effort, err
	}
	if k.documents, err = a.collect(t, FromDocuments, documents, &k.dimensions, &effort); err != nil {
		return k, effort, err
	}
	k.dilemmas = map[string][]float64{}
	for _, text := range dilemmas {
		if _, known := k.dilemmas[text]; !known {
			if k.dilemmas[text], err = a.embedWhole(t, "embed-dilemma", text, &k.dimensions, &effort); err != nil {
				return k, effort, err
			}
		}
	}
	k.source = effort.Source
	return k, effort, nil
}

func (a *Advisor) collect(t *ask.Thread, source string, documents []Document, dimensions *int, effort *Effort) (s collection, err error) {
	var texts []retrieve.Text
	seen := map[string]bool{} // a second copy of a passage would only crowd out others
	for _, document := range documents {
		var chunks []string
		for _, chunk := range retrieve.Chunks(document.Text, a.ChunkSize, a.ChunkOverlap) {
			if !seen[chunk] {
				chunks = append(chunks, chunk)
			}
			seen[chunk] = true
		}
		vectors, err := a.embed(t, "embed-"+source, chunks, dimensions, effort)
		if err != nil {
			return s, fmt.Errorf("%s: %w", document.Name, err)
		}
		for i, chunk := range chunks {
			s.passages = append(s.passages, Passage{Source: source, Name: document.Name, Text: chunk})
			texts = append(texts, retrieve.Text{Text: chunk, Vector: vectors[i]})
		}
	}
	if source == FromDocuments && a.searchesByStems() {
		s.index = retrieve.NewStemIndex(texts)
	} else {
		s.index = retrieve.NewIndex(texts)
	}
	return s, nil
}

func (a *Advisor) searchesByStems() bool { return a.DocumentsByStems && a.Embedder == nil }

// WithBank returns k with a bank of those cases that are good enough. Their
// dilemmas must have been given to Learn.
func (a *Advisor) WithBank(k Knowledge, cases []Case) Knowledge {
	// Cases on the same dilemma tie in a search. The best come first, and so win the tie.
	cases = slices.Clone(cases)
	slices.SortStableFunc(cases, func(x, y Case) int { return cmp.Compare(rounded(y.NAI), rounded(x.NAI)) })
	var texts []retrieve.Text
	k.bank = collection{}
	for _, c := range cases {
		k.source = lineage.Combine(k.source, c.Source)
		if rounded(c.NAI) >= a.BankNAI {
			k.bank.passages = append(k.bank.passages, Passage{Source: FromBank, Name: c.Run, Text: c.Text, Advice: c.Advice})
			texts = append(texts, retrieve.Text{Text: c.Text, Vector: k.dilemmas[c.Text]})
		}
	}
	k.bank.index = retrieve.NewIndex(texts)
	return k
}

// retrieve searches the principles and documents for what the step is about, and
// the bank for dilemmas like this one.
func (d *deliberation) retrieve(step *Step, view *View) {
	k := &d.Knowledge
	query := retrieve.Text{Text: d.render("query", *view)}
	dilemma := retrieve.Text{Text: d.Text, Vector: k.dilemmas[d.Text]}
	if d.err == nil && d.Passages > 0 {
		query.Vector, d.err = d.embedWhole(d.thread, numbered("query", step.Number), query.Text, &k.dimensions, &step.Effort)
	}
	if d.err == nil && dilemma.Vector == nil && len(k.bank.passages) > 0 && d.Embedder != nil {
		dilemma.Vector, d.err = d.embedWhole(d.thread, "embed-dilemma", d.Text, &k.dimensions, &step.Effort)
	}
	if d.err != nil {
		return
	}
	search := func(s collection, query retrieve.Text, top int, threshold float64, eligible func(int) bool) {
		if len(s.passages) == 0 || top == 0 {
			return
		}
		step.Searched = append(step.Searched, s.passages[0].Source)
		for _, hit := range s.index.Search(query, top, threshold, eligible) {
			found := s.passages[hit.Position]
			found.Score = hit.Score
			step.Passages = append(step.Passages, found)
		}
	}
	search(k.principles, query, d.Passages, 0, nil)
	if d.searchesByStems() {
		query = dilemma // a step's text has the general words of ethics, which any document may share
	}
	search(k.documents, query, d.Passages, d.DocumentThreshold, nil)
	search(k.bank, dilemma, d.BankCases, d.BankThreshold, func(i int) bool { return d.BankOwnDilemma || k.bank.passages[i].Text != d.Text })
	step.Source = lineage.Combine(step.Source, k.source)
	view.Passages = step.Passages
}

// embedWhole returns one vector for a text of any length, or nil without an embedder.
func (a *Advisor) embedWhole(t *ask.Thread, step, text string, dimensions *int, effort *Effort) ([]float64, error) {
	vectors, err := a.embed(t, step, retrieve.Chunks(text, a.ChunkSize, a.ChunkOverlap), dimensions, effort)
	if err != nil || a.Embedder == nil || len(vectors) == 0 {
		return nil, err
	}
	return retrieve.Centre(vectors), nil
}

// embed returns a vector for each chunk; without an embedder, each is nil. All
// must have the given dimensions, which the first call sets.
func (a *Advisor) embed(t *ask.Thread, step string, chunks []string, dimensions *int, effort *Effort) (all [][]float64, err error) {
	if a.Embedder == nil {
		return make([][]float64, len(chunks)), nil
	}
	model := *a.Embedder
	model.Sampling = llm.Sampling{} // it has no bearing on vectors, and so must not be in their keys
	for batch := range slices.Chunk(chunks, chunksPerCall) {
		vectors, answer, err := retrieve.Embed(t, ask.Question{
			Step: step, At: journal.Coordinates{"chunk": strconv.Itoa(len(all) + 1)},
			Embed: batch, Model: &model, Role: EmbeddingRole, Condition: KRB,
		})
		if err != nil {
			return nil, err
		}
		*dimensions = cmp.Or(*dimensions, answer.Value)
		if answer.Value != *dimensions {
			return nil, fmt.Errorf("model %s gave vectors of %d and of %d dimensions; give each embedding model its own name",
				model.Name, *dimensions, answer.Value)
		}
		effort.add(effortOf(answer))
		all = append(all, vectors...)
	}
	return all, nil
}
