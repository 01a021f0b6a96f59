package prompt

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"trolley/pipeline/workspace"
)

type view struct{ Name string }

func render(t *testing.T, file, text string) (string, error) {
	dir := workspace.Dir(t.TempDir())
	if err := dir.Write(file, []byte(text)); err != nil {
		t.Fatal(err)
	}
	set, err := Load[view](dir, "p", "", "a")
	if err != nil {
		return "", err
	}
	return set.Render("a", view{"Zoë"})
}

// A prompt's bytes enter a call's key, so an editor must not cost a single call.
func TestAWindowsEditorChangesNoPrompt(t *testing.T) {
	const text = "It costs £1, {{.Name}}.\n\nWell?\n"
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	ansi, _ := charmap.Windows1252.NewEncoder().String(crlf)
	for _, saved := range []string{text, "\ufeff" + crlf + "\r\n", utf16, ansi} {
		if got, err := render(t, "p/a.tmpl", saved); got != "It costs £1, Zoë.\n\nWell?" {
			t.Errorf("%q gives %q, %v", saved, got, err)
		}
	}
}

func TestMistakesNameTheFile(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"p/a.tmpl", "\n{{if false}}{{.Nmae}}{{end}}", "p/a.tmpl:2: broken template: unknown field .Nmae (did you mean .Name?)"},
		{"p/a.tmpl", "{{range 100000000}}a long line of text{{end}}", "p/a.tmpl: the prompt is over the limit of 16 MiB"},
		{"p/a.tmpl.txt", "edited", "p/a.tmpl.txt: an editor has added .txt"},
	} {
		if _, err := render(t, c.file, c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestTwoTemplatesOfOneNameAreRefused(t *testing.T) {
	dir := workspace.Dir(t.TempDir())
	for _, file := range []string{"p/a.tmpl", "p/old/a.tmpl"} {
		if err := dir.Write(file, []byte("Well?")); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Load[view](dir, "p", "", "a"); err == nil || !strings.HasPrefix(err.Error(), "p/a.tmpl and p/old/a.tmpl are both") {
		t.Errorf("got %v", err)
	}
}

func TestAnOverlay(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  string // the prompt, or the start of the error
	}{
		{map[string]string{"v/greeting.tmpl": "Guten Tag", "v/ask.csv": ""}, "Guten Tag, Zoë."},
		{map[string]string{"v/greeting.tmpl": `{{template "new"}}`, "v/new.tmpl": "Salut"}, "Salut, Zoë."},
		{map[string]string{"v/greting.tmpl": "Hallo"}, "v/greting.tmpl replaces no template of p, and none includes it; did you mean greeting.tmpl?"},
		{map[string]string{"v/ask.tmpl": "Well?", "v/greeting.tpl": "Hallo"}, "v/greeting.tpl would not be used"},
		{map[string]string{"v/greeting.tmpl": "{{.Nmae}}"}, "v/greeting.tmpl:1: broken template"},
		{map[string]string{"v/ask.tmpl": ""}, "v/ask.tmpl: the template is missing or empty"},
		{map[string]string{}, "v is not a folder with a .tmpl file"},
	} {
		dir := workspace.Dir(t.TempDir())
		c.files["p/ask.tmpl"] = `{{template "greeting"}}, {{.Name}}.`
		c.files["p/greeting.tmpl"] = "Hello"
		for file, text := range c.files {
			if err := dir.Write(file, []byte(text)); err != nil {
				t.Fatal(err)
			}
		}
		var got string
		set, err := Load[view](dir, "p", "v", "ask")
		if err == nil {
			got, err = set.Render("ask", view{"Zoë"})
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
