package forum

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"trolley/pipeline/document"
	"trolley/pipeline/lineage"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
)

// The story comes as passages, or as the paragraphs of chapters that a model is
// yet to divide and code.
var (
	passageSource   = study.Source[passage]("passages").In(catalog, "The story, in parts.")
	paragraphSource = study.Source[passage]("paragraphs").In(catalog, "The story, in parts.")
)

var plainChapterTypes = []string{".txt", ".md", ".markdown", ".docx", ".pdf", ".html", ".htm"}

func ingest(in *study.Ingest) error {
	files, err := in.Expand(study.Params[Sources](in).Story)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return params.Invalid("story", "the folder is empty; put a file there for each chapter")
	}
	var passages, paragraphs []passage
	fileOf := map[string]string{}
	for _, file := range files {
		data, err := in.Read(file)
		if err != nil {
			return err
		}
		var rows []passage
		if slices.Contains(plainChapterTypes, strings.ToLower(path.Ext(file))) {
			rows, err = readPlainChapter(file, data)
			paragraphs = append(paragraphs, rows...)
		} else {
			rows, err = readPassages(in, file, data)
			passages = append(passages, rows...)
		}
		if err != nil {
			return err
		}
		for _, c := range chaptersOf(rows) {
			if other, taken := fileOf[c.id]; taken {
				return fmt.Errorf("%s: chapter %s is also in %s; rename or remove one", file, c.id, other)
			}
			fileOf[c.id] = file
			if countWords(c.text()) < shortChapter {
				in.Notef("warning: %s: chapter %s has under %d words; remove it if it is a heading or a stray row",
					file, c.id, shortChapter)
			}
		}
	}
	return errors.Join(passageSource.Put(in, passages), paragraphSource.Put(in, paragraphs), ingestValues(in))
}

// readPassages reads a table of passages. A chapter is labelled throughout, or not at all.
func readPassages(in *study.Ingest, file string, data []byte) ([]passage, error) {
	first, seen := map[string]passage{}, map[[2]string]string{}
	return study.Parse(in, file, data, func(p *passage, place string) error {
		p.Detach()
		p.Line = place
		opening, started := first[p.Chapter]
		switch earlier := seen[[2]string{p.Chapter, p.ID}]; {
		case p.Text == "":
			return errors.New("the passage has no text; the table needs the columns chapter, passage, label and text")
		case earlier != "":
			return fmt.Errorf("passage %s is also at %s; give each its own id%s", p.ID, earlier, idsAreText)
		case !started:
			first[p.Chapter] = *p
		case (opening.Label == "") != (p.Label == ""):
			return fmt.Errorf("only some passages of chapter %s have a label (compare %s); label all of them E, C or O, or none",
				p.Chapter, opening.Line)
		}
		seen[[2]string{p.Chapter, p.ID}] = place
		p.Words = countWords(p.Text)
		return p.check()
	})
}

// readPlainChapter returns the paragraphs of a chapter, which is named after its file.
func readPlainChapter(file string, data []byte) (rows []passage, err error) {
	text, err := document.Text(file, data)
	if err != nil {
		return nil, err
	}
	id := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if err := lineage.CheckKey("file", id); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i, paragraph := range paragraphsOf(text) {
		rows = append(rows, passage{
			Chapter: id, ID: strconv.Itoa(i + 1), Words: countWords(paragraph), Text: paragraph, Origin: lineage.Origin{Line: file + ":1"},
		})
	}
	return rows, nil
}

// In words.
const (
	shortChapter  = 20
	longParagraph = 200
)

var (
	blankLine   = regexp.MustCompile(`\n\s*\n`)
	sentenceEnd = regexp.MustCompile(`[.?!]["'”’)]*\s+|[。？！]」?`)
)

// paragraphsOf splits a text at blank lines. A long paragraph is split further,
// between sentences, so that a text without blank lines can still be divided.
func paragraphsOf(text string) (paragraphs []string) {
	for _, block := range blankLine.Split(text, -1) {
		start := 0
		if countWords(block) > longParagraph {
			for _, end := range sentenceEnd.FindAllStringIndex(block, -1) {
				if countWords(block[start:end[1]]) >= longParagraph/4 {
					paragraphs = append(paragraphs, strings.TrimSpace(block[start:end[1]]))
					start = end[1]
				}
			}
		}
		if rest := strings.TrimSpace(block[start:]); rest != "" {
			paragraphs = append(paragraphs, rest)
		}
	}
	return paragraphs
}
