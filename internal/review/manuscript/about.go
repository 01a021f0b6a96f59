package manuscript

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/samber/lo"

	"go.yaml.in/yaml/v3"

	"trolley/internal/review/audit"
	"trolley/pipeline/lists"
	"trolley/pipeline/workspace"
)

// aboutFile holds what only the author knows. Quarto reads it too.
const aboutFile = "about.yml"

// A question is the part of an item of the checklist that no journal answers.
type question struct{ Item, Text string }

var questions = []question{
	{"A.1", "Why were language models used, and why these?"},
	{"A.2", "Did anyone review or change replies, or repeat runs, by hand?"},
	{"B.2", "Where were the models hosted, and on what hardware if you ran them?"},
	{"B.4", "Was any model fine-tuned or quantised before it was served?"},
	{"D.1", "Do the stimuli or imported tables hold personal data, and how were they protected?"},
	{"E.1", "Who rated the judges' questions, and how were they instructed?"},
	{"F.1", "Where are the code and the data deposited?"},
	{"G.1", "Who funded the work or gave credits for the models, and are there conflicts of interest?"},
}

type about struct {
	Authors   []author          `yaml:"author"`
	Checklist map[string]string `yaml:"checklist"`
}

// An author is a name alone, or a map as Quarto takes it.
type author audit.Author

func (a *author) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&a.Name)
	}
	return node.Decode((*audit.Author)(a))
}

func readAbout(dir workspace.Dir, folder string) (a about, err error) {
	file := path.Join(folder, aboutFile)
	data, err := dir.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return a, nil
	} else if err != nil {
		return a, err
	}
	if err := yaml.Unmarshal(data, &a); err != nil {
		return a, fmt.Errorf("%s: %w; author is a list of names, or of entries whose name, orcid and affiliation are each one text", file, err)
	}
	for _, item := range slices.Sorted(maps.Keys(a.Checklist)) {
		if questionOf(item) == "" {
			return a, fmt.Errorf("%s: checklist has no question %q; use %s", file, item, strings.Join(about{}.unanswered(), ", "))
		}
	}
	return a, nil
}

// Authors returns the authors of the workspace's manuscript, if it has one.
func Authors(dir workspace.Dir) ([]audit.Author, error) {
	a, err := readAbout(dir, Folder)
	return lists.Map(a.Authors, func(listed author) audit.Author { return audit.Author(listed) }), err
}

func questionOf(item string) string {
	return lo.FindOrElse(questions, question{}, func(q question) bool { return q.Item == item }).Text
}

// answer returns the author's own Markdown, or marks that it is lacking.
func (a about) answer(item string) string {
	if text := strings.TrimSpace(a.Checklist[item]); text != "" {
		return text
	}
	return "**For the author:** " + questionOf(item)
}

func (a about) unanswered() (items []string) {
	for _, q := range questions {
		if strings.TrimSpace(a.Checklist[q.Item]) == "" {
			items = append(items, q.Item)
		}
	}
	return items
}
