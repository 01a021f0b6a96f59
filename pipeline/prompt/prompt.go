// Package prompt turns a study's templates into the text that models see.
package prompt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"

	"github.com/dustin/go-humanize"

	"trolley/pipeline/words"
)

const suffix = ".tmpl"

// Files is the part of a workspace that Load needs.
type Files interface {
	List(folder string) ([]string, error)
	Read(name string) ([]byte, error)
}

// A Set holds the templates of one folder, which all take a T. They are Go text
// templates named by their file, less ".tmpl", and can include one another.
type Set[T any] struct {
	folder string
	root   *template.Template
	*catalogue
}

// A catalogue is what is known of a set's templates, by name. A Set points to it, and so can be compared with ==.
type catalogue struct {
	fileOf   map[string]string
	included map[string]bool // the templates that another includes
	// Restate renders the template restate, for ask.Question. It is nil where models are not asked to restate.
	Restate Restater
}

// Load reads a folder's templates. Those of the folder overlay, unless that is "", replace
// those of the same name. It checks that the needed ones are there, and that no template
// names a field that T lacks, even in a branch that is rarely taken: a typo should stop
// a run before it costs anything.
func Load[T any](files Files, folder, overlay string, needed ...string) (*Set[T], error) {
	originals, _, err := list(files, folder)
	if err != nil {
		return nil, err
	}
	if _, supplied := originals[restateName]; !supplied {
		originals[restateName] = "" // an overlay may replace it all the same
	}
	var replacements map[string]string
	if overlay != "" {
		if replacements, err = listOverlay(files, overlay, originals); err != nil {
			return nil, err
		}
	}
	s := newSet[T](folder, maps.Clone(originals))
	maps.Copy(s.fileOf, replacements)
	if s.Restate, err = loadRestate(files, folder, s.fileOf[restateName]); err != nil {
		return nil, err
	}
	delete(s.fileOf, restateName) // it takes other fields than T
	if takesFields[T]() {
		s.root.Funcs(template.FuncMap{"index": index})
	}
	for _, name := range slices.Sorted(maps.Keys(s.fileOf)) {
		if err := s.read(files, name); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(s.checkNeeded(needed), s.checkAll(), s.checkUsed(replacements, originals, needed)); err != nil {
		return nil, err
	}
	return s, nil
}

func newSet[T any](folder string, fileOf map[string]string) *Set[T] {
	root := template.New("").Option("missingkey=error")
	return &Set[T]{folder: folder, root: root, catalogue: &catalogue{fileOf: fileOf, included: map[string]bool{}}}
}

// list returns the files of a folder's templates by name, and its other files.
func list(files Files, folder string) (fileOf map[string]string, others []string, err error) {
	names, err := files.List(folder)
	if err != nil {
		return nil, nil, err
	}
	fileOf = map[string]string{}
	for _, file := range names {
		name, isTemplate := strings.CutSuffix(path.Base(file), suffix)
		switch {
		case strings.HasSuffix(strings.ToLower(name), suffix+".txt"):
			return nil, nil, fmt.Errorf("%s: an editor has added .txt to this template's name, so it would not be used; rename it to %s, or move it away",
				file, name[:len(name)-len(".txt")])
		case !isTemplate:
			others = append(others, file)
		case fileOf[name] != "":
			return nil, nil, fmt.Errorf("%s and %s are both the template %q; rename one, or move it out of %s", fileOf[name], file, name, folder)
		default:
			fileOf[name] = file
		}
	}
	return fileOf, others, nil
}

func (s *Set[T]) read(files Files, name string) error {
	data, err := files.Read(s.file(name))
	if err != nil {
		return err
	}
	text, err := words.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", s.file(name), err)
	}
	if _, err := s.root.New(name).Parse(strings.TrimRight(text, " \t\n")); err != nil {
		return s.explain(err)
	}
	return nil
}

// file returns where a template is, or where it should be.
func (s *Set[T]) file(name string) string {
	return cmp.Or(s.fileOf[name], path.Join(s.folder, name+suffix))
}

func (s *Set[T]) checkNeeded(needed []string) error {
	for _, name := range needed {
		if t := s.root.Lookup(name); t == nil || t.Tree == nil || parse.IsEmptyTree(t.Root) {
			return fmt.Errorf("%s: the template is missing or empty; `trolley %s, which you can copy",
				s.file(name), words.Either(takesFields[T](), "new NAME` writes an example", "init DIR` writes the original"))
		}
	}
	return nil
}

func (s *Set[T]) checkAll() error {
	fields := map[string]bool{}
	collectFields(reflect.TypeFor[T](), fields)
	templates := s.root.Templates()
	slices.SortFunc(templates, func(a, b *template.Template) int { return strings.Compare(a.Name(), b.Name()) })
	for _, t := range templates {
		if err := s.check(t, t.Root, slices.Sorted(maps.Keys(fields))); err != nil {
			return err
		}
	}
	return nil
}

// Has reports whether there is a template of this name.
func (s *Set[T]) Has(name string) bool { return s.fileOf[name] != "" }

// Render fills in a template. Space at either end is dropped.
func (s *Set[T]) Render(name string, data T) (string, error) {
	out := buffers.Get().(*limited)
	defer buffers.Put(out)
	out.text.Reset()
	if err := s.root.ExecuteTemplate(out, name, data); errors.Is(err, errTooLong) {
		return "", fmt.Errorf("%s: %w", s.file(name), err)
	} else if fields, ok := any(data).(Fields); ok && err != nil {
		return "", fields.explain(s.explain(err))
	} else if err != nil {
		return "", s.explain(err)
	}
	return strings.TrimSpace(out.text.String()), nil
}

// mostBytes is some four million tokens, which no model reads.
const mostBytes = 16 * humanize.MiByte

var errTooLong = fmt.Errorf("the prompt is over the limit of %s; shorten the stimulus, or look for a loop in the template",
	humanize.IBytesN(mostBytes, 1))

// Without reuse, the growing of prompts would be half of a run's garbage.
var buffers = sync.Pool{New: func() any { return new(limited) }}

type limited struct{ text bytes.Buffer }

func (l *limited) Write(p []byte) (int, error) {
	if l.text.Len()+len(p) > mostBytes {
		return 0, errTooLong
	}
	return l.text.Write(p)
}

var templateError = regexp.MustCompile(`(?s)^template: ([^:]+):(\d+)(?::\d+)?: (.*)`)

// explain restates an error of text/template with the file's path.
func (s *Set[T]) explain(err error) error {
	m := templateError.FindStringSubmatch(err.Error())
	if m == nil {
		return fmt.Errorf("%s: %w", s.folder, err)
	}
	return fmt.Errorf("%s:%s: broken template: %s; correct the {{…}} action there", s.file(m[1]), m[2], m[3])
}

func collectFields(t reflect.Type, fields map[string]bool) {
	switch t.Kind() {
	case reflect.Slice, reflect.Pointer:
		collectFields(t.Elem(), fields)
	case reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if f.IsExported() && !fields[f.Name] {
				fields[f.Name] = true
				collectFields(f.Type, fields)
			}
		}
	}
}

// check walks a template for fields and templates that do not exist.
func (s *Set[T]) check(t *template.Template, node parse.Node, fields []string) error {
	fail := func(format string, args ...any) error {
		place, _ := t.ErrorContext(node)
		return s.explain(fmt.Errorf("template: %s: %s", place, fmt.Sprintf(format, args...)))
	}
	switch n := node.(type) {
	case *parse.TemplateNode:
		if s.root.Lookup(n.Name) == nil {
			return fail("there is no %s%s to include", n.Name, suffix)
		}
		s.included[n.Name] = true
	case *parse.FieldNode:
		for _, name := range n.Ident {
			if !slices.Contains(fields, name) && !takesFields[T]() {
				return fail("unknown field .%s (did you mean .%s?)", name, words.Nearest(name, fields))
			}
		}
	}
	for _, child := range childrenOf(node) {
		if err := s.check(t, child, fields); err != nil {
			return err
		}
	}
	return nil
}
